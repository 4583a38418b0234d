// Package streamtest has the clients with which the streaming server is tested.
package streamtest

import (
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/adaflow/adaflow/internal/testkit"
)

// Reply is an HTTP response.
type Reply struct {
	Status int
	Header http.Header
	Body   string
}

// Call sends a request with headers given as name, value, …
func Call(t testing.TB, method, target, body string, headers ...string) Reply {
	t.Helper()
	request := testkit.Must(http.NewRequest(method, target, strings.NewReader(body)))
	for i := 0; i < len(headers); i += 2 {
		if headers[i] == "Host" {
			request.Host = headers[i+1]
		} else if headers[i+1] != "" {
			request.Header.Set(headers[i], headers[i+1])
		}
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	return Reply{response.StatusCode, response.Header, string(testkit.Must(io.ReadAll(response.Body)))}
}

// Post sends an offer.
func Post(t testing.TB, endpoint, offer string, headers ...string) Reply {
	t.Helper()
	return Call(t, "POST", endpoint, offer, append([]string{"Content-Type", "application/sdp"}, headers...)...)
}

// Location returns the URL of the session that a POST to endpoint made.
func (r Reply) Location(endpoint string) string {
	return testkit.Must(testkit.Must(url.Parse(endpoint)).Parse(r.Header.Get("Location"))).String()
}

// DeadOffer is a good offer behind which there is nobody.
func DeadOffer(direction string) string {
	return strings.ReplaceAll(`v=0
o=- 1 2 IN IP4 127.0.0.1
s=-
t=0 0
a=group:BUNDLE 0
m=video 9 UDP/TLS/RTP/SAVPF 96
c=IN IP4 0.0.0.0
a=ice-ufrag:abcd
a=ice-pwd:0123456789012345678901
a=fingerprint:sha-256 `+strings.Repeat("AB:", 31)+`AB
a=setup:actpass
a=mid:0
a=`+direction+`
a=rtcp-mux
a=rtpmap:96 VP8/90000
`, "\n", "\r\n")
}
