package events

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"github.com/adaflow/adaflow/internal/config"
)

// serverErrorTries bounds the attempts at one event while the receiver answers, as the event itself may be what it fails on.
const serverErrorTries = 5

type webhook struct {
	template *http.Request
	client   *http.Client
	failed   *message
	failures int
}

func newWebhook(settings config.Webhook) (*webhook, error) {
	template, err := http.NewRequest(http.MethodPost, settings.URL, nil)
	if err != nil {
		return nil, errors.New("the webhook's URL is not valid")
	}
	template.Header.Set("Content-Type", "application/json")
	template.Header.Set("User-Agent", "adaflow")
	for name, value := range settings.Headers {
		template.Header.Set(name, value)
	}
	// Following a redirect would drop the body, or take the headers' secrets elsewhere.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &webhook{template: template, client: &http.Client{Timeout: patience, CheckRedirect: stay}}, nil
}

func (w *webhook) deliver(ctx context.Context, m *message) error {
	request, body := w.template.Clone(ctx), m.json(true)
	request.Body, request.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	response, err := w.client.Do(request)
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err // the URL is often a secret
	}
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, 1<<16) // lets the connection be used again
	status := response.StatusCode
	if status/100 == 2 {
		return nil
	}
	if w.failed != m {
		w.failed, w.failures = m, 0
	}
	w.failures++
	err = fmt.Errorf("it answered %d %s", status, http.StatusText(status))
	away := status == http.StatusTooManyRequests || status >= http.StatusBadGateway && status <= http.StatusGatewayTimeout
	if away || status/100 == 5 && w.failures < serverErrorTries {
		return err
	}
	return refusal{err}
}
