package live

import (
	"context"
	"fmt"
	"math"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/internal/browsertest"
	"github.com/adaflow/adaflow/internal/config"
	"github.com/adaflow/adaflow/internal/rtsptest"
	"github.com/adaflow/adaflow/internal/scene"
	"github.com/adaflow/adaflow/internal/testkit"
	"github.com/adaflow/adaflow/motion"
	"github.com/adaflow/adaflow/stream"
	"github.com/adaflow/adaflow/viz"
)

// TestPage runs each story in the one browser, which is slow to start.
func TestPage(t *testing.T) {
	browser := browsertest.Start(t)
	for _, story := range []struct {
		name string
		run  func(*testing.T, tab)
	}{
		{"a pan has the colour for right, and the controls act on it", showsAPan},
		{"λ is darker at an occlusion", showsAnOcclusion},
		{"shapes are drawn with a mouse", drawsWithAMouse},
		{"shapes are drawn with a finger", drawsWithAFinger},
		{"a watcher cannot control", asksForAToken},
		{"it outlasts a camera and the server", recovers},
		{"the browser is the camera", sharesItsCamera},
	} {
		t.Run(story.name, func(t *testing.T) {
			page := tab{browser.In(t), t}
			browsertest.Run(page.Page, chromedp.EmulateViewport(1280, 1000))
			defer page.Open("about:blank")
			story.run(t, page)
		})
	}
}

type tab struct {
	*browsertest.Page
	t *testing.T
}

func query(selector string) string { return fmt.Sprintf("document.querySelector(%q)", selector) }

func (p tab) waitText(selector, text string) {
	p.t.Helper()
	p.Wait(fmt.Sprintf("%s?.checkVisibility() && %[1]s.textContent.includes(%q)", query(selector), text))
}

func (p tab) waitLive() { p.t.Helper(); p.Wait(query("#cover") + ".hidden") }

// place returns where a point, given in shares of an element, is in the window, once nothing covers or disables it.
func (p tab) place(selector string, at motion.Point) (x, y float64) {
	p.t.Helper()
	p.Wait(fmt.Sprintf(`((element) => {
		if (!element?.checkVisibility() || element.matches(":disabled")) return false;
		element.scrollIntoView({block: "nearest"});
		const {x, y, width, height} = element.getBoundingClientRect();
		return element.contains(document.elementFromPoint(x + %g * width, y + %g * height));
	})(%s)`, at[0], at[1], query(selector)))
	box := browsertest.Eval[struct{ X, Y, Width, Height float64 }](p.Page, query(selector)+".getBoundingClientRect().toJSON()")
	return box.X + at[0]*box.Width, box.Y + at[1]*box.Height
}

func (p tab) clickAt(selector string, at motion.Point) {
	p.t.Helper()
	browsertest.Run(p.Page, chromedp.MouseClickXY(p.place(selector, at)))
}

func (p tab) click(selector string) { p.t.Helper(); p.clickAt(selector, motion.Point{0.5, 0.5}) }

func (p tab) drag(from, to motion.Point) {
	p.t.Helper()
	for i, kind := range []input.DispatchMouseEventType{chromedp.MousePressed, chromedp.MouseMoved, chromedp.MouseReleased} {
		x, y := p.place("#tile", []motion.Point{from, to, to}[i])
		browsertest.Run(p.Page, chromedp.MouseEvent(kind, x, y, chromedp.ButtonLeft, chromedp.ClickCount(1)))
	}
}

// touch puts a finger on the picture at the first point, and moves it through the rest.
func (p tab) touch(path ...motion.Point) {
	p.t.Helper()
	send := func(kind input.DispatchTouchEventType, points ...*input.TouchPoint) {
		browsertest.Run(p.Page, chromedp.Func(func(ctx context.Context, target *chromedp.Target) error {
			_, err := cdp.Call(ctx, target, input.DispatchTouchEvent,
				input.DispatchTouchEventParams{Type: kind, TouchPoints: append([]*input.TouchPoint{}, points...)})
			return err
		}))
	}
	kind := input.DispatchTouchEventTypeTouchStart
	for _, at := range path {
		x, y := p.place("#tile", at)
		send(kind, &input.TouchPoint{X: x, Y: y})
		kind = input.DispatchTouchEventTypeTouchMove
	}
	send(input.DispatchTouchEventTypeTouchEnd)
}

func (p tab) eventually(look func() (ok bool, seen any)) {
	p.t.Helper()
	var seen any
	if !testkit.Poll(browsertest.Patience, func() (ok bool) { ok, seen = look(); return ok }) {
		p.t.Fatalf("the video shows %v", seen)
	}
}

// waitColour waits until the decoded video has the wheel's colour for a rightward motion of some share of the scale.
func (p tab) waitColour(x, y, share float64) {
	p.t.Helper()
	want := viz.FlowColor(share, 0)
	p.eventually(func() (bool, any) {
		got := p.Pixel("#video", x, y)
		off := func(i int, level uint8) float64 { return math.Abs(float64(got[i] - int(level))) }
		return max(off(0, want.R), off(1, want.G), off(2, want.B)) <= 14, fmt.Sprint(got, " for ", want)
	})
}

func showsAPan(t *testing.T, p tab) {
	options := optionsFor(configFile(t, "source: %q", film(t, panRight(), 40)))
	options.Settings.Scale = 62.5
	s := serve(t, options, stream.Options{})
	p.Open(s.url)
	p.waitLive()
	p.waitColour(0.25, 0.75, 0.8) // the mosaic's flow
	p.click("[value=flow]")
	p.Wait(fmt.Sprint(query("#video"), ".videoWidth === ", width))
	p.waitColour(0.5, 0.5, 0.8)
	p.waitText("#pan", "←")

	p.clickAt("#scale", motion.Point{0.5, 0.5}) // 100 px/s
	p.waitColour(0.5, 0.5, 0.5)
	p.waitText("#reach", "100 px/s")

	p.click("[value=constant]")
	p.clickAt("#constant", motion.Point{0.5, 0.5})
	x, y := p.place("#screen", motion.Point{0.501, 0.501})
	browsertest.Run(p.Page, chromedp.MouseEvent(chromedp.MouseMoved, x, y))
	p.waitText("#probe-pixel", "128, 72")
	p.waitText("#probe-lambda", "0.50")
	p.Wait("Math.abs(parseFloat(" + query("#probe-speed") + ".textContent) - 50) < 2")

	p.click("#stabilize")
	p.waitColour(0.5, 0.5, 0)

	p.click("[value=adaptive]")
	p.click("[value=fast]")
	p.clickAt("#alpha", motion.Point{0.001, 0.5})
	await(s, "api/cameras", func(all []setup) bool { return all[0].Settings.Preset == "fast" && all[0].Settings.Alpha == 0 })
	s.expect(200, change, theOnly+"settings", `{"preset": "best"}`) // as another viewer would
	p.Wait(query("[value=best]") + ".checked")

	foreign := `performance.getEntriesByType("resource").filter(({name}) => !name.startsWith(location.origin)).length`
	if n := browsertest.Eval[int](p.Page, foreign); n > 0 {
		t.Errorf("the page made %d requests to other hosts", n)
	}
}

func showsAnOcclusion(t *testing.T, p tab) {
	// Two frames loop, so every pair is the same: the box goes from 98..158 to 106..166, and hides 158..166.
	s := serve(t, optionsFor(configFile(t, "source: %q", film(t, scene.MovingBox(width, height, 60, 8, 0, 3), 2))), stream.Options{})
	p.Open(s.url + "?view=lambda")
	p.waitLive()
	lightness := func(x float64) (sum int) {
		for _, y := range []float64{0.4, 0.45, 0.5, 0.55, 0.6} {
			c := p.Pixel("#video", x/width, y)
			sum += (3*c[0] + 6*c[1] + c[2]) / 10
		}
		return sum / 5
	}
	p.eventually(func() (bool, any) {
		hidden, box, ground := lightness(162), lightness(125), lightness(215)
		return hidden < min(box, ground)-30, fmt.Sprintf("%d at the occlusion, %d on the box and %d behind", hidden, box, ground)
	})
}

func expectPoints(t *testing.T, got []motion.Point, want ...motion.Point) {
	t.Helper()
	for i := range max(len(got), len(want)) {
		if len(got) != len(want) || math.Hypot(got[i][0]-want[i][0], got[i][1]-want[i][1]) > 0.015 {
			t.Fatalf("the file has %v, want %v", got, want)
		}
	}
}

func (p tab) save(path string) motion.Options {
	p.t.Helper()
	p.click("#save")
	p.Wait(query("#drawing") + ".hidden")
	return testkit.Must(config.Load(path)).Cameras[0].Options
}

func drawsWithAMouse(t *testing.T, p tab) {
	path := configFile(t, "source: %q\nzones: [{name: old, points: [[0.7, 0.1], [0.9, 0.1], [0.9, 0.3]], min_speed: 7}]", film(t, passingDisc(), 60))
	p.Open(serve(t, optionsFor(path), stream.Options{}).url)
	height := func() int { return browsertest.Eval[int](p.Page, query("#performance")+".offsetHeight") }
	before := height()
	p.waitLive()
	if p.waitText("#stages", " ms"); height() != before {
		t.Errorf("the first figures move the controls below them by %d px", height()-before)
	}
	p.click("#add-zone")
	p.waitLive()
	corners := []motion.Point{{0.1, 0.2}, {0.4, 0.2}, {0.4, 0.8}, {0.1, 0.8}}
	for _, at := range append(corners, corners[0]) {
		p.clickAt("#tile", at)
	}
	const name = `<img src=x>: "é"`
	p.Do(query("#shape-list li:nth-child(2) input") + ".select()")
	p.Do(query("#shape-list li:nth-child(2) input") + ".focus()")
	browsertest.Run(p.Page, chromedp.KeyEvent(name))
	p.click("#add-line")
	p.drag(motion.Point{0.5, 0.9}, motion.Point{0.5, 0.1})
	p.drag(motion.Point{0.87, 0.15}, motion.Point{0.87, 0.75}) // the old zone as a whole

	saved := p.save(path)
	expectPoints(t, saved.Zones[0].Points, motion.Point{0.7, 0.7}, motion.Point{0.9, 0.7}, motion.Point{0.9, 0.9})
	expectPoints(t, saved.Zones[1].Points, corners...)
	expectPoints(t, []motion.Point{saved.Lines[0].From, saved.Lines[0].To}, motion.Point{0.5, 0.9}, motion.Point{0.5, 0.1})
	if saved.Zones[0].MinSpeed != 7 || saved.Zones[1].Name != name {
		t.Errorf("the zones are %+v", saved.Zones)
	}

	p.waitText("#events", "Motion in "+name)
	p.waitText("#events", "Crossed line 1→")
	p.waitText("#regions", "→")
	p.waitText("#chart-key", name)
	p.click("#show-heat")
	p.Wait(query("#heat") + ".checkVisibility() && " + query("#heat") + ".naturalWidth > 0")

	p.click("#edit")
	p.click("#shape-list .quiet")
	p.click("#discard")
	p.waitText("#shape-list", "old")
	p.click("#edit")
	p.click("#shape-list .quiet")
	if saved = p.save(path); len(saved.Zones) != 1 || saved.Zones[0].Name != name {
		t.Errorf("after deleting the first, the zones are %+v", saved.Zones)
	}
}

func drawsWithAFinger(t *testing.T, p tab) {
	browsertest.Run(p.Page, chromedp.EmulateViewport(360, 740, chromedp.EmulateMobile, chromedp.EmulateTouch))
	path := configFile(t, "source: %q", film(t, panRight(), 30))
	p.Open(serve(t, optionsFor(path), stream.Options{}).url + "?view=source")
	p.waitLive()
	p.touch(motion.Point{0.5, 0.5})
	p.waitText("#probe-speed", "px/s →")

	p.click("#add-mask")
	for _, at := range []motion.Point{{0.1, 0.1}, {0.5, 0.1}, {0.9, 0.1}, {0.9, 0.9}, {0.1, 0.1}} {
		p.touch(at)
	}
	p.touch(motion.Point{0.5, 0.1}, motion.Point{0.7, 0.1}, motion.Point{0.9, 0.1}) // a corner, onto its neighbour
	p.touch(motion.Point{0.5, 0.5}, motion.Point{0.3, 0.7}, motion.Point{0.2, 0.8}) // the middle of a side
	if browsertest.Eval[bool](p.Page, "document.documentElement.scrollWidth > 360") {
		t.Error("the page is wider than the phone")
	}
	if browsertest.Eval[bool](p.Page, query("#viewer")+".scrollWidth > "+query("#viewer")+".clientWidth") {
		t.Error("a control is cut off at the phone's edge")
	}
	expectPoints(t, p.save(path).Masks[0], motion.Point{0.1, 0.1}, motion.Point{0.9, 0.1}, motion.Point{0.9, 0.9}, motion.Point{0.2, 0.8})
}

func asksForAToken(t *testing.T, p tab) {
	s := serve(t, optionsFor(configFile(t, "source: %q", film(t, panRight(), 30))),
		stream.Options{Access: stream.Access{Token: "control-token", WatchToken: "watch-token"}})
	const enabledControls = `document.querySelectorAll("aside :is(input, button):enabled, #stabilize:enabled").length`
	p.Open(s.url)
	p.click("#token")
	browsertest.Run(p.Page, chromedp.KeyEvent("mistyped\r"))
	p.waitText("#cover", "That is not")
	browsertest.Run(p.Page, chromedp.KeyEvent("watch-token\r"))
	p.waitLive()
	p.waitText("#watch-only", "Watch only")
	if n := browsertest.Eval[int](p.Page, enabledControls); n > 0 {
		t.Errorf("a watcher has %d controls", n)
	}
	p.Do(`location.hash = "token=control-token"`)
	p.Wait(enabledControls + " > 10")
}

func recovers(t *testing.T, p tab) {
	remote := rtsptest.New(t)
	path := configFile(t, "cameras: [{name: yard, source: %q}, {name: gate, source: %q}]", film(t, panRight(), 30), remote.URL())
	s := serve(t, optionsFor(path), stream.Options{})
	p.Open(s.url + "?view=source")
	p.waitLive()
	p.click("#cameras [data-state=offline]")
	p.waitText("#cover", "Camera offline")
	p.Wait(query("#video") + ".videoWidth === 640") // the notice, for players that have no cover

	remote.Start(testPattern(t, "200x100"))
	p.waitLive()
	p.Wait(query("#video") + ".videoWidth === 200")
	remote.Silent.Store(true)
	p.waitText("#cover", "Camera offline")
	remote.Stop()
	remote.Silent.Store(false)
	remote.Start(testPattern(t, "160x120"))
	p.waitLive()
	p.Wait(query("#video") + ".videoWidth === 160")
	p.waitText("#events", "gate: Camera offline")

	s.stop()
	p.waitText("#cover", "Reconnecting")
	serve(t, optionsFor(path), stream.Options{Listen: testkit.Must(url.Parse(s.url)).Host})
	p.waitLive()
	if shown := browsertest.Eval[string](p.Page, query("#source")+".textContent"); !strings.HasPrefix(shown, "rtsp://") {
		t.Errorf("it came back showing %s", shown)
	}
}

func sharesItsCamera(t *testing.T, p tab) {
	options := optionsFor(configFile(t, "source: browser"))
	options.Settings, options.MaxViewSide = SettingsOf(flow.Fast.Options()), 320
	s := serve(t, options, stream.Options{})
	p.Open(s.url + "?view=source")
	p.click("#share-camera")
	p.waitLive()
	p.eventually(func() (bool, any) { // Chromium's fake camera has a green ground
		c := p.Pixel("#video", 0.95, 0.9)
		return c[1] > 100 && c[0] < 40 && c[2] < 40, c
	})
	p.click("#stop-camera")
	p.waitText("#cover", "No camera")
	s.awaitState("camera", offline)
}
