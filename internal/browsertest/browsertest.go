// Package browsertest drives headless Chromium from tests.
package browsertest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/adaflow/adaflow/internal/testkit"
)

// Patience is how long a page may take over one step, on a loaded machine.
const Patience = 90 * time.Second

// Page is a tab of a browser that closes with the test.
type Page struct {
	// Context is for calls to chromedp itself.
	Context context.Context
	t       testing.TB
}

// Start runs Chromium with a fake camera, and with further flags given as "name" or "name=value".
// "name=false" takes a flag away.
// The program is $CHROMIUM, or else the first of the usual names on the PATH.
func Start(t testing.TB, flags ...string) *Page {
	t.Helper()
	// Chromium leaves sockets behind when it is killed. Their paths must be shorter than those of t.TempDir.
	litter := testkit.Must(os.MkdirTemp("", "chromium"))
	t.Cleanup(func() { _ = os.RemoveAll(litter) })
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.Env("TMPDIR="+litter, "XDG_RUNTIME_DIR="+litter),
		chromedp.ExecPath(findChromium(t)), chromedp.WindowSize(1280, 800), chromedp.DisableGPU)
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	for _, flag := range append([]string{
		"allow-loopback-in-peer-connection",
		"use-fake-ui-for-media-stream",
		"use-fake-device-for-media-stream",
		"disable-features=WebRtcHideLocalIpsWithMdns,Translate,MediaRouter",
		"disable-component-update",
		"disable-quic",
		"no-proxy-server",
		"host-resolver-rules=MAP *.com ~NOTFOUND", // Chromium calls home even so
	}, flags...) {
		if name, value, _ := strings.Cut(flag, "="); value == "" || value == "false" {
			options = append(options, chromedp.Flag(name, value == ""))
		} else {
			options = append(options, chromedp.Flag(name, value))
		}
	}
	allocator, stopBrowser := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stopBrowser)
	ctx, closeTab := chromedp.NewContext(allocator)
	t.Cleanup(closeTab)
	if err := chromedp.Do(ctx); err != nil {
		t.Fatalf("starting Chromium: %v", err)
	}
	return &Page{ctx, t}
}

// In returns the same tab for use in a subtest.
func (p *Page) In(t testing.TB) *Page { return &Page{p.Context, t} }

func findChromium(t testing.TB) string {
	t.Helper()
	for _, name := range []string{os.Getenv("CHROMIUM"), "chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Fatal("this test needs Chromium: install the package chromium, or set CHROMIUM to its path")
	return ""
}

// Run does one chromedp action, and fails the test if that fails.
func Run[T any](p *Page, action chromedp.Action[T]) T {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.Context, Patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	if err != nil {
		p.t.Fatalf("in the browser: %v", err)
	}
	return result
}

// Open loads url.
func (p *Page) Open(url string) {
	p.t.Helper()
	Run(p, chromedp.Navigate(url))
}

// Eval returns the value of a JavaScript expression, which may use await.
func Eval[T any](p *Page, expression string) T {
	p.t.Helper()
	return Run(p, chromedp.Evaluate[T]("(async () => ("+expression+"))()", chromedp.EvalAwaitPromise))
}

// Do runs JavaScript statements, which may use await.
func (p *Page) Do(statements string) {
	p.t.Helper()
	Eval[bool](p, "await (async () => {"+statements+"\n})(), true")
}

// Wait polls a JavaScript expression until it is true.
func (p *Page) Wait(expression string) {
	p.t.Helper()
	if !testkit.Poll(Patience, func() bool { return Eval[bool](p, "Boolean("+expression+")") }) {
		p.t.Fatalf("never true: %s\nthe page says: %s", expression, Eval[string](p, "document.body.innerText"))
	}
}

// Pixel returns the red, green and blue that a <video> shows at x, y, given as fractions of its size.
func (p *Page) Pixel(selector string, x, y float64) [3]int {
	p.t.Helper()
	p.Wait(fmt.Sprintf("document.querySelector(%q)?.readyState >= 2", selector))
	return Eval[[3]int](p, fmt.Sprintf(`((video) => {
		const canvas = new OffscreenCanvas(1, 1).getContext("2d");
		canvas.drawImage(video, Math.floor(%g * video.videoWidth), Math.floor(%g * video.videoHeight), 1, 1, 0, 0, 1, 1);
		return [...canvas.getImageData(0, 0, 1, 1).data.slice(0, 3)];
	})(document.querySelector(%q))`, x, y, selector))
}

// Screenshot writes the window to a PNG file.
func (p *Page) Screenshot(path string) {
	p.t.Helper()
	if err := os.WriteFile(path, Run(p, chromedp.CaptureScreenshot()), 0o600); err != nil {
		p.t.Fatal(err)
	}
}
