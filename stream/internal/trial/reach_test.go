//go:build trial && linux

package trial

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/adaflow/adaflow/internal/browsertest"
	"github.com/adaflow/adaflow/stream/internal/streamtest"
)

// spy lets a test reach the page's peer connection, and notes when each frame is shown.
const spy = `
	window.RTCPeerConnection = class extends RTCPeerConnection { constructor(c) { super(c); window.peer = this; } };
	window.shown = [];
	addEventListener("DOMContentLoaded", () => {
		const note = (_, frame) => { shown.push(frame); window.onShown?.(frame); video.requestVideoFrameCallback(note); };
		window.video?.requestVideoFrameCallback(note);
	});`

// openPage plays a view on the real page, in a Chromium with no rights that a user's would lack.
func openPage(t *testing.T, root, view string, flags ...string) *browsertest.Page {
	p := browsertest.Start(t, append([]string{
		"allow-loopback-in-peer-connection=false", "use-fake-ui-for-media-stream=false", "disable-features=MediaRouter",
	}, flags...)...)
	if _, err := chromedp.Call(p.Context, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: spy}); err != nil {
		t.Fatal(err)
	}
	p.Open(root + "?view=" + view + "#token=secret")
	return p
}

// route waits for pictures, and says which way they come.
func route(t *testing.T, p *browsertest.Page) string {
	t.Helper()
	p.Wait("shown.length > 10")
	way := browsertest.Eval[string](p, `(({local, remote}) => [local.protocol, local.type, "to", remote.type, remote.address + ":" + remote.port].join(" "))(
		peer.getReceivers()[0].transport.iceTransport.getSelectedCandidatePair())`)
	at := browsertest.Eval[[2]float64](p,
		`[shown[0].presentationTime, performance.getEntriesByType("resource").find(({name}) => name.includes("/whep/")).startTime]`)
	t.Logf("%s; first picture %.0f ms after navigating, %.0f ms after asking for the view", way, at[0], at[0]-at[1])
	return way
}

type playback struct {
	Rate, LongestGap float64 // frames shown in a second, and ms
	Width            int
}

// measure watches for some time. It counts frames that reach the screen, not those decoded.
func measure(p *browsertest.Page, span time.Duration) playback {
	p.Do("shown.splice(0, shown.length - 1)")
	time.Sleep(span)
	return browsertest.Eval[playback](p, fmt.Sprintf(`{
		Rate: (shown.at(-1).presentedFrames - shown[0].presentedFrames) / Math.max(%g, (shown.at(-1).presentationTime - shown[0].presentationTime) / 1000),
		LongestGap: Math.max(0, ...shown.slice(1).map((frame, i) => frame.presentationTime - shown[i].presentationTime)),
		Width: video.videoWidth}`, span.Seconds()))
}

const (
	forwarding = "chain forward { type filter hook forward priority 0; ct state established,related accept; "
	// behindNAT lets nothing pass but the ports that are forwarded.
	behindNAT = forwarding + `ct status dnat accept; drop; }
		chain in { type nat hook prerouting priority -100; tcp dport 9000 dnat to 10.2.0.2:8080; `
)

func TestReach(t *testing.T) {
	direct, forwarded := "http://"+serverAddress+":8080/", "http://"+routerAddress+":9000/"
	turn := []string{"--turn-user=me", "--turn-password=word", "--media=:8189"}
	for _, c := range []struct {
		name, rules, root, want string
		arguments               []string
	}{
		{name: "open", root: direct, want: "udp"},
		{name: "UDP blocked", rules: forwarding + "meta l4proto udp drop; }", root: direct, want: "tcp"},
		{name: "NAT", rules: behindNAT + "udp dport 9000 dnat to 10.2.0.2:8080; }", root: forwarded, want: "udp host to host 10.1.0.1:9000"},
		{name: "NAT with TCP alone", rules: behindNAT + "}", root: forwarded, want: "tcp"},
		{
			name: "NAT with an advertised port", rules: behindNAT + "udp dport 7000 dnat to 10.2.0.2:8189; }", root: forwarded,
			arguments: []string{"--media=:8189", "--advertise=10.1.0.1:7000"}, want: "10.1.0.1:7000",
		},
		{name: "TURN", rules: behindNAT + "}", root: forwarded, arguments: append(turn, "--turn=10.1.0.1:3478"), want: "relay"},
		{
			name: "TURN with UDP blocked", root: forwarded, arguments: append(turn, "--turn=turn:10.1.0.1:3478?transport=tcp"), want: "relay",
			rules: behindNAT + "}\nchain input { type filter hook input priority 0; iifname != lo meta l4proto udp drop; }",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			buildNetwork(t, c.rules)
			if c.want == "relay" {
				start(t, command("router", "turnserver", "-n", "--listening-ip=10.1.0.1", "--relay-ip=10.1.0.1", "--lt-cred-mech", "--realm=trial",
					"--user=me:word", "--no-tls", "--no-dtls", "--no-cli", "--log-file=stdout", "--pidfile=", "--userdb="+t.TempDir()+"/db"))
				shell(t, "ip netns exec router timeout 30 sh -c 'until ss -ltn | grep -q 3478; do sleep 0.1; done'")
			}
			serve(t, "server", append(c.arguments, "--listen=:8080", "--token=secret", "--size=320x180")...)
			if way := route(t, openPage(t, c.root, "flow")); !strings.Contains(way, c.want) {
				t.Errorf("want %s", c.want)
			}
		})
	}
}

func TestLoopbackInAPlainChromium(t *testing.T) {
	for _, address := range []string{"127.0.0.1:0", "[::1]:0"} {
		t.Run(address, func(t *testing.T) {
			buildNetwork(t, "")
			route(t, openPage(t, serve(t, "", "--listen="+address), "flow"))
		})
	}
}

func TestThePageExplainsAClosedPort(t *testing.T) {
	buildNetwork(t, behindNAT+"}")
	serve(t, "server", "--listen=:8080", "--media=:8189", "--token=secret", "--size=320x180")
	p := openPage(t, "http://"+routerAddress+":9000/", "flow")
	p.Wait(`document.body.innerText.includes("Open port 8189")`)
	t.Log(browsertest.Eval[string](p, `document.getElementById("cover").innerText`))
}

// The view "source" is the hardest, as it takes the whole bitrate.
func TestLossAndOutage(t *testing.T) {
	link, poor := buildNetwork(t, ""), wireState{loss: 0.05, delay: 50 * time.Millisecond}
	link.set(poor)
	serve(t, "server", "--listen=:8080", "--token=secret", "--size=1280x720")
	p := openPage(t, "http://"+serverAddress+":8080/", "source")
	route(t, p)
	got := measure(p, 15*time.Second)
	t.Logf("5%% loss each way, 100 ms round trip: %+v", got)
	t.Log(browsertest.Eval[string](p, `JSON.stringify([...(await peer.getStats()).values()].find(({type}) => type == "inbound-rtp"),
		["framesDecoded", "keyFramesDecoded", "framesDropped", "bytesReceived", "nackCount", "pliCount", "jitterBufferDelay"])`))
	if got.Rate < 20 {
		t.Error("want 20 frames a second")
	}
	for range 3 {
		link.set(wireState{loss: 1})
		time.Sleep(5 * time.Second)
		p.Do("shown.length = 0")
		link.set(poor)
		restored := time.Now()
		p.Wait("shown.length >= 3")
		video := time.Since(restored)
		p.Wait(`document.getElementById("cover").hidden`)
		back := time.Since(restored)
		t.Logf("after an outage of 5 s: video in %.2f s, the whole page in %.2f s, then %+v", video.Seconds(), back.Seconds(), measure(p, 3*time.Second))
		if back > 3*time.Second {
			t.Error("want 3 s")
		}
	}
}

func TestANarrowLinkBesideAWideOne(t *testing.T) {
	link := buildNetwork(t, "")
	link.set(wireState{delay: 20 * time.Millisecond, bitrate: 700e3})
	// This once the viewer's host serves, so that the wide link is loopback.
	serve(t, "", "--listen=:8080", "--token=secret", "--size=1280x720")
	wide := streamtest.Watch(t, "http://127.0.0.1:8080/whep/source", "Authorization", "Bearer secret")
	t.Setenv("CHROMIUM", chromiumOn(t, "server"))
	p := openPage(t, "http://10.1.0.2:8080/", "source")
	route(t, p)
	time.Sleep(5 * time.Second)
	before, began := wide.Frames.Load(), time.Now()
	narrow := measure(p, 15*time.Second)
	wideRate := float64(wide.Frames.Load()-before) / time.Since(began).Seconds()
	t.Logf("at 700 kbit/s: %+v; beside it %.1f frames a second, %d wide, %d key frames in all", narrow, wideRate, wide.Width.Load(), wide.KeyFrames.Load())
	if narrow.Rate < 25 || narrow.Width != 640 || wideRate < 29 || wide.Width.Load() != 1280 {
		t.Error("want both at full rate, and only the narrow one smaller")
	}
	link.set(wireState{delay: 20 * time.Millisecond})
	began = time.Now()
	p.Wait("video.videoWidth == 1280")
	t.Logf("full size again %v after the link has widened", time.Since(began).Round(time.Second))
}
