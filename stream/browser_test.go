package stream

import (
	"context"
	"fmt"
	"image/color"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/adaflow/adaflow/internal/browsertest"
	"github.com/adaflow/adaflow/internal/testkit"
	"github.com/adaflow/adaflow/picture"
	"github.com/adaflow/adaflow/stream/internal/streamtest"
)

const playFlow = `window.running = client.play(video, "flow", show)`

func waitColor(t *testing.T, page *browsertest.Page, want color.RGBA) {
	t.Helper()
	testkit.Eventually(t, fmt.Sprint("the video shows ", want), func() bool { return near(page.Pixel("video", 0.5, 0.5), want, 4) })
}

// answerProxy passes requests under /sub/path/ on to s, and edits its SDP answers.
func answerProxy(t *testing.T, s *Server, edit func(string) string) string {
	proxy := httptest.NewServer(http.StripPrefix("/sub/path", &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(testkit.Must(url.Parse(s.URL())))
			r.SetXForwarded()
		},
		ModifyResponse: func(r *http.Response) error {
			if r.StatusCode == http.StatusCreated {
				r.Body = io.NopCloser(strings.NewReader(edit(string(testkit.Must(io.ReadAll(r.Body))))))
				r.Header.Del("Content-Length")
			}
			return nil
		},
	}))
	t.Cleanup(proxy.Close)
	return proxy.URL + "/sub/path/"
}

func TestInChromium(t *testing.T) {
	browser := browsertest.Start(t, "ignore-certificate-errors")

	t.Run("colours and sizes", func(t *testing.T) {
		page := browser.In(t)
		s := startServer(t, Options{})
		view := s.View("flow")
		view.Publish(solid(320, 180, red), 0)
		page.Open(s.URL())
		page.Do(playFlow)
		waitColor(t, page, red)
		for i, c := range []color.RGBA{{0, 255, 0, 255}, {0, 0, 255, 255}, {255, 255, 255, 255}, {0, 0, 0, 255}, {0, 209, 255, 255}, green} {
			size := [][2]int{{1280, 720}, {1920, 1080}, {333, 97}, {1, 1}, {2000, 3}, {640, 480}}[i]
			view.Publish(solid(size[0], size[1], c), 0)
			page.Wait(fmt.Sprintf("video.videoWidth == %d && video.videoHeight == %d", size[0], size[1]))
			waitColor(t, page, c)
		}
		page.Do("running.stop()")
		testkit.Eventually(t, "the viewer leaves", func() bool { return !view.Watched() })
	})

	t.Run("under a proxy's sub-path, with a token, over TCP", func(t *testing.T) {
		page := browser.In(t)
		s := startServer(t, Options{Access: Access{Token: "a+b/c="}})
		s.View("flow").Publish(solid(320, 180, green), 0)
		root := answerProxy(t, s, func(answer string) string {
			return regexp.MustCompile(`a=candidate:\S+ 1 udp .*\n`).ReplaceAllString(answer, "")
		})
		page.Open(root)
		page.Do(playFlow)
		page.Wait(`state == "denied" && document.body.innerText.includes("token")`)
		page.Do(`location.hash = "token=a+b/c="`)
		waitColor(t, page, green)
		if address := browsertest.Eval[string](page, "location.href"); address != root {
			t.Errorf("the address bar shows %s", address)
		}
		page.Open("about:blank")
		testkit.Eventually(t, "leaving the page ends its session", func() bool { return !s.View("flow").Watched() })
	})

	t.Run("HTTPS, and a server that restarts", func(t *testing.T) {
		page := browser.In(t)
		options := Options{TLS: testkit.Must(SelfSignedTLS())}
		first := startServer(t, options)
		first.View("flow").Publish(solid(320, 180, red), 0)
		page.Open(first.URL())
		page.Do(playFlow)
		waitColor(t, page, red)
		options.Listen = first.web.Addr().String()
		if err := first.Close(); err != nil {
			t.Fatal(err)
		}
		page.Wait(`state == "retrying"`)
		startServer(t, options).View("flow").Publish(solid(320, 180, green), 0)
		waitColor(t, page, green)
	})

	t.Run("a blocked port is explained", func(t *testing.T) {
		page := browser.In(t)
		s := startServer(t, Options{Access: Access{Token: "secret"}})
		deaf := testkit.Must(net.ListenPacket("udp", "127.0.0.1:0"))
		defer deaf.Close()
		_, number := splitAddress(deaf.LocalAddr().String())
		page.Open(answerProxy(t, s, func(answer string) string {
			answer = regexp.MustCompile(`a=candidate:\S+ 1 tcp .*\n`).ReplaceAllString(answer, "")
			return regexp.MustCompile(`\d+ typ host`).ReplaceAllString(answer, number+" typ host")
		}) + "#token=secret")
		page.Do(`const now = performance.now.bind(performance); performance.now = () => 10 * now();` + playFlow)
		page.Wait(fmt.Sprintf(`/port %s for UDP.*--advertise.*--turn/.test(document.body.innerText)`, number))
	})

	t.Run("only a named site may play", func(t *testing.T) {
		page := browser.In(t)
		site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>") }))
		defer site.Close()
		page.Open(site.URL)
		for _, origins := range [][]string{nil, {site.URL}} {
			s := startServer(t, Options{Access: Access{Origins: origins}})
			location := browsertest.Eval[string](page, fmt.Sprintf(
				`await fetch(%q, {method: "POST", headers: {"Content-Type": "application/sdp"}, body: %q})
					.then((r) => r.headers.get("Location"), () => "")`, s.URL()+"whep/flow", streamtest.DeadOffer("recvonly")))
			if named := origins != nil; (location != "") != named || s.View("flow").Watched() != named {
				t.Errorf("origins %v: location %q", origins, location)
			}
		}
	})

	t.Run("camera", func(t *testing.T) {
		page := browser.In(t)
		s := startServer(t, Options{})
		camera := s.Camera()
		page.Open(s.URL())
		page.Do(`window.running = client.sendCamera(await client.openCamera(), show)`)
		ctx, cancel := context.WithTimeout(t.Context(), browsertest.Patience)
		defer cancel()
		var p picture.I420
		for last, i := testkit.Must(camera.Read(ctx, &p)), 0; i < 10; i++ {
			if at := testkit.Must(camera.Read(ctx, &p)); at <= last {
				t.Errorf("time went from %v to %v", last, at)
			} else {
				last = at
			}
		}
		// Chromium's fake camera is green.
		if c := p.At(p.Width-10, p.Height-10).(color.RGBA); p.Width != 1280 || p.Height != 720 || c.G < 100 || c.R > 50 {
			t.Errorf("got %d×%d, %v", p.Width, p.Height, c)
		}
		page.Do("running.stop()")
		testkit.Eventually(t, "the sender leaves", func() bool { return !camera.Sending() })
	})

	t.Run("events", func(t *testing.T) {
		page := browser.In(t)
		s := startServer(t, Options{Access: Access{Token: "secret"}})
		s.Handle("GET /events", Watch, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, ": comment\n\nevent: λ\ndata: a\ndata: b\n\n")
		}))
		page.Open(s.URL() + "#token=secret")
		page.Do(`window.got = []; client.events("events", (data, name) => got.push(name + data))`)
		page.Wait(`got.length >= 2 && got.every((text) => text == "λa\nb")`)

		// More pages in the history than the browser has connections for one host.
		s.Handle("GET /lasting", Watch, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			for ; r.Context().Err() == nil; time.Sleep(50 * time.Millisecond) {
				_, _ = io.WriteString(w, "data: a\n\n")
				_ = http.NewResponseController(w).Flush()
			}
		}))
		for i := range 8 {
			page.Open(fmt.Sprint(s.URL(), "?", i))
			page.Do(`await new Promise((resolve) => client.events("lasting", resolve))`)
		}
		page.Open("about:blank")
	})
}
