package stream

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/pion/webrtc/v3"

	"github.com/adaflow/adaflow/internal/testkit"
	"github.com/adaflow/adaflow/stream/internal/streamtest"
)

func TestAnswerAndResource(t *testing.T) {
	s := startServer(t, Options{Advertise: []string{"127.0.0.2", "127.0.0.3:9000"}})
	s.Camera()
	s.View("door/flow")
	for path, directions := range map[string][2]string{
		"whep/flow": {"recvonly", "sendonly"}, "whep/door/flow": {"sendrecv", "sendonly"}, "whip": {"sendrecv", "recvonly"},
	} {
		endpoint := s.URL() + path
		r := streamtest.Post(t, endpoint, strings.ReplaceAll(streamtest.DeadOffer(directions[0]), "\r", ""))
		session, etag := r.Location(endpoint), r.Header.Get("ETag")
		if r.Status != 201 || r.Header.Get("Content-Type") != typeSDP || !strings.HasPrefix(session, s.URL()+"session/") || !strings.HasPrefix(etag, `"`) {
			t.Fatalf("%s: %d %v %s", path, r.Status, r.Header, r.Body)
		}
		number := s.media.Address().Port()
		for _, want := range []string{
			"a=" + directions[1], "a=rtcp-mux-only", "a=end-of-candidates", "a=group:BUNDLE 0", "127.0.0.3 9000 typ host\r",
			fmt.Sprintf("127.0.0.2 %d typ host\r", number), fmt.Sprintf("127.0.0.1 %d typ host tcptype passive", number),
		} {
			if !strings.Contains(r.Body, want) {
				t.Errorf("%s: the answer lacks %q:\n%s", path, want, r.Body)
			}
		}
		if strings.Count(r.Body, "a=candidate:") != 6 {
			t.Errorf("%s: want UDP and TCP at three addresses:\n%s", path, r.Body)
		}
		const trickle = "a=ice-ufrag:abcd\r\nm=video 9 UDP/TLS/RTP/SAVPF 96\r\na=mid:0\r\na=candidate:1 1 quic 1 x.invalid 9 typ host\r\n"
		for _, c := range []struct {
			method, target, contentType, match, body string
			status                                   int
		}{
			{"GET", endpoint, "", "", "", 204},
			{"OPTIONS", endpoint, "", "", "", 200},
			{"PUT", endpoint, "", "", "", 405},
			{"GET", session, "", "", "", 204},
			{"POST", session, "", "", "", 405},
			{"PATCH", session, typeSDP, etag, trickle, 415},
			{"PATCH", session, typeFragment, "", trickle, 428},
			{"PATCH", session, typeFragment, `"old"`, trickle, 412},
			{"PATCH", session, typeFragment, etag, "nonsense", 400},
			{"PATCH", session, typeFragment, "*", "a=ice-ufrag:new1\r\n", 400},
			{"PATCH", session, typeFragment, etag, trickle, 204},
			{"DELETE", session, "", `"ignored"`, "", 200},
			{"DELETE", session, "", "", "", 404},
		} {
			r := streamtest.Call(t, c.method, c.target, c.body, "Content-Type", c.contentType, "If-Match", c.match)
			if r.Status != c.status || r.Header.Get("ETag") != "" {
				t.Errorf("%s: %+v: got %d %s", path, c, r.Status, r.Body)
			}
		}
	}
}

func TestBadOffersDoNoHarm(t *testing.T) {
	s := startServer(t, Options{MaxViewers: 2})
	publish(t, s.View("flow"), noise(64, 48))
	endpoint, good := s.URL()+"whep/flow", streamtest.DeadOffer("recvonly")
	bystander := streamtest.Watch(t, endpoint)
	for name, c := range map[string]struct {
		offer  string
		status int
	}{
		"empty":          {"", 400},
		"JSON":           {`{"type":"offer"}`, 400},
		"cut short":      {good[:70], 400},
		"no fingerprint": {regexp.MustCompile("a=fingerprint.*\n").ReplaceAllString(good, ""), 400},
		"no mid":         {strings.Replace(good, "a=mid:0\r\n", "", 1), 400},
		"no password":    {strings.Replace(good, "ice-pwd", "x", 1), 400},
		"H.264 only":     {strings.Replace(good, "VP8", "H264", 1), 422},
		"wrong way":      {streamtest.DeadOffer("sendonly"), 422},
		"inactive":       {streamtest.DeadOffer("inactive"), 422},
		"two videos":     {good + good[strings.Index(good, "m="):], 422},
		"no video":       {strings.Replace(good, "m=video", "m=audio", 1), 422},
		"data channel":   {good + "m=application 9 UDP/DTLS/SCTP webrtc-datachannel\r\na=mid:1\r\n", 422},
		"too large":      {good + strings.Repeat("a=x\r\n", MaxBodySize/5), 413},
	} {
		if r := streamtest.Post(t, endpoint, c.offer); r.Status != c.status || r.Body == "" {
			t.Errorf("%s: %d %s", name, r.Status, r.Body)
		}
	}
	if r := streamtest.Call(t, "POST", endpoint, good, "Content-Type", "text/plain"); r.Status != 415 {
		t.Errorf("wrong type: %d", r.Status)
	}
	for _, path := range []string{"whep/none", "whip"} {
		if r := streamtest.Post(t, s.URL()+path, good); r.Status != 404 {
			t.Errorf("%s: %d", path, r.Status)
		}
	}
	for _, network := range []string{"udp", "tcp"} {
		for _, junk := range []string{"\x00\x14" + strings.Repeat("\x01", 20), "\x80junk", "\x16\x03", "\x00"} {
			conn := testkit.Must(net.Dial(network, s.media.Address().String()))
			testkit.Must(io.WriteString(conn, junk))
			_ = conn.Close()
		}
	}
	bystander.WaitFrames(t, 5)
	streamtest.Watch(t, endpoint).WaitFrames(t, 1) // no bad offer has kept the last place
}

func FuzzOffer(f *testing.F) {
	f.Add(streamtest.DeadOffer("recvonly"), "a=ice-ufrag:new1\r\na=ice-pwd:0123456789012345678902\r\n")
	f.Add(streamtest.DeadOffer("sendrecv")+"a=extmap:3 "+playoutDelayURI+"\r\na=ssrc:1 cname:a\r\na=rid:a send\r\nm=audio 0 RTP/AVP 0\r\na=mid:1\r\n", "a=end-of-candidates")
	s := startServer(f, Options{})
	s.Camera()
	s.pace[Control].SetLimit(1e9)
	do := func(method, path, contentType, body string) *httptest.ResponseRecorder {
		request, response := httptest.NewRequest(method, "http://localhost"+path, strings.NewReader(body)), httptest.NewRecorder()
		request.RemoteAddr, request.Header = "127.0.0.1:1", http.Header{"Content-Type": {contentType}, "If-Match": {"*"}}
		s.ServeHTTP(response, request)
		return response
	}
	f.Fuzz(func(t *testing.T, offer, fragment string) {
		if strings.Contains(offer, "mozilla") {
			t.Skip("would open sockets beyond loopback")
		}
		for _, path := range []string{"/whep/flow", "/whip"} {
			r := do("POST", path, typeSDP, offer)
			if r.Code == http.StatusCreated {
				session := "/" + strings.TrimPrefix(r.Header().Get("Location"), "../")
				r = do("PATCH", session, typeFragment, fragment)
				do("DELETE", session, "", "")
			}
			if r.Code >= 500 || s.View("flow").Watched() {
				t.Errorf("%s: %d %s", path, r.Code, r.Body)
			}
		}
	})
}

func TestAClientMayInsistOnItsDTLSRole(t *testing.T) {
	s := startServer(t, Options{})
	s.View("flow").Publish(solid(64, 48, red), 0)
	for _, role := range []string{"active", "passive"} {
		c := streamtest.NewClient(t, webrtc.NetworkTypeUDP4)
		t.Cleanup(c.Close)
		c.Setup = role
		c.Play(t, s.URL()+"whep/flow").WaitFrames(t, 1)
	}
}

func TestICERestart(t *testing.T) {
	s := startServer(t, Options{})
	publish(t, s.View("flow"), noise(64, 48))
	c := streamtest.Watch(t, s.URL()+"whep/flow")
	c.WaitFrames(t, 1)

	offer := testkit.Must(c.Peer.CreateOffer(&webrtc.OfferOptions{ICERestart: true}))
	if err := c.Peer.SetLocalDescription(offer); err != nil {
		t.Fatal(err)
	}
	credentials := regexp.MustCompile(`a=ice-ufrag:.*\na=ice-pwd:.*\n`)
	r := streamtest.Call(t, "PATCH", c.Session, credentials.FindString(offer.SDP), "Content-Type", typeFragment, "If-Match", `"*"`)
	old, renewed := c.Peer.RemoteDescription().SDP, credentials.FindString(r.Body)
	if r.Status != 200 || r.Header.Get("Content-Type") != typeFragment || r.Header.Get("ETag") == c.ETag ||
		strings.Contains(old, renewed) || !strings.Contains(r.Body, "a=candidate:") {
		t.Fatalf("%d %v\n%s", r.Status, r.Header, r.Body)
	}
	answer := webrtc.SessionDescription{Type: webrtc.SDPTypeAnswer, SDP: credentials.ReplaceAllLiteralString(old, renewed)}
	if err := c.Peer.SetRemoteDescription(answer); err != nil {
		t.Fatal(err)
	}
	c.WaitFrames(t, 10)
	if r := streamtest.Call(t, "PATCH", c.Session, "a=end-of-candidates", "Content-Type", typeFragment, "If-Match", c.ETag); r.Status != 412 {
		t.Errorf("the old entity-tag: %d", r.Status)
	}
}

func TestEveryRestartIsAnswered(t *testing.T) {
	s := startServer(t, Options{})
	s.patience = time.Minute
	endpoint := s.URL() + "whep/flow"
	session := streamtest.Post(t, endpoint, streamtest.DeadOffer("recvonly")).Location(endpoint)
	for i := range 300 { // the end of gathering races with the making of the answer
		credentials := fmt.Sprintf("a=ice-ufrag:%04d\r\na=ice-pwd:%022[1]d\r\n", i)
		if r := streamtest.Call(t, "PATCH", session, credentials, "Content-Type", typeFragment, "If-Match", "*"); r.Status != 200 {
			t.Fatalf("restart %d: %d %s", i, r.Status, r.Body)
		}
	}
}

func TestViewerLimitAndOfferRate(t *testing.T) {
	s := startServer(t, Options{MaxViewers: 1, Access: tokens})
	endpoint := s.URL() + "whep/flow"
	offer := func(token string) streamtest.Reply {
		return streamtest.Post(t, endpoint, streamtest.DeadOffer("recvonly"), "Authorization", token)
	}
	first := offer(asWatcher)
	if r := offer(asWatcher); r.Status != 503 || r.Header.Get("Retry-After") == "" || !strings.Contains(r.Body, "limit of 1") {
		t.Errorf("over the limit: %d %s", r.Status, r.Body)
	}
	streamtest.Call(t, "DELETE", first.Location(endpoint), "", "Authorization", asWatcher)
	s.pace[Watch].SetBurst(0)
	if r := offer(asWatcher); r.Status != 429 {
		t.Errorf("over the rate: %d", r.Status)
	}
	if r := offer(asControl); r.Status != 201 {
		t.Errorf("control, with a free place: %d %s", r.Status, r.Body)
	}
}

func TestSlowAndEndlessRequestsAreCutOff(t *testing.T) {
	t.Parallel()
	s := startServer(t, Options{})
	const head = "POST /whep/flow HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/sdp\r\n"
	conns := map[net.Conn]string{}
	for request, status := range map[string]string{
		"": "", "\x00": "", head: "",
		head + "Content-Length: 10\r\n\r\nv=0":                                             "408",
		head + "Content-Length: 1000000000\r\n\r\n":                                        "413",
		head + "Transfer-Encoding: chunked\r\n\r\n20000\r\n" + strings.Repeat("a", 70_000): "413",
	} {
		conn := testkit.Must(net.Dial("tcp", s.web.Addr().String()))
		defer conn.Close()
		testkit.Must(io.WriteString(conn, request))
		conns[conn] = status
	}
	for conn, status := range conns {
		_ = conn.SetReadDeadline(time.Now().Add(6 * RequestTimeout))
		line, err := bufio.NewReader(conn).ReadString('\n')
		if !strings.Contains(line, status) || status == "" && err != io.EOF {
			t.Errorf("want %q, got %q, %v", status, line, err)
		}
	}
}
