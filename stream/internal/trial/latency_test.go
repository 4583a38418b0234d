//go:build trial && linux

package trial

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/adaflow/adaflow/internal/browsertest"
	"github.com/adaflow/adaflow/internal/jpegenc"
	"github.com/adaflow/adaflow/internal/scene"
	"github.com/adaflow/adaflow/internal/testkit"
	"github.com/adaflow/adaflow/picture"
)

const codeBits = 7

// codedCamera is an HTTP camera at 720p and 30 frames a second. The top of each frame shows its number.
type codedCamera struct {
	frames [1 << codeBits][]byte
	mu     sync.Mutex
	taken  [1 << codeBits][]time.Time
}

func newCodedCamera() *codedCamera {
	c, demo, p := new(codedCamera), scene.NewDemo(1280, 720), picture.NewI420(1280, 720)
	for number := range c.frames {
		demo.Render(nil, p, time.Duration(min(number, len(c.frames)-number))*time.Second/30)
		for i := range 48 * p.Width {
			p.Y[i] = uint8(16 + 219*(number>>(i%p.Width*codeBits/p.Width)&1))
		}
		c.frames[number] = testkit.Must((&jpegenc.Encoder{Quality: 80}).AppendI420(nil, p))
	}
	return c
}

func (c *codedCamera) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "multipart/x-mixed-replace; boundary=frame")
	for i, tick := 0, time.Tick(time.Second/30); r.Context().Err() == nil; i = (i + 1) % len(c.frames) {
		now := <-tick
		c.mu.Lock()
		c.taken[i] = append(c.taken[i], now)
		c.mu.Unlock()
		fmt.Fprintf(w, "--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%s\r\n", len(c.frames[i]), c.frames[i])
		_ = http.NewResponseController(w).Flush()
	}
}

// age returns how long before a moment the frame with this number was last taken.
func (c *codedCamera) age(number int, at time.Time) time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	later, _ := slices.BinarySearchFunc(c.taken[number], at, time.Time.Compare)
	return at.Sub(c.taken[number][later-1])
}

// readCodes notes the number that each frame shows, and when it will be on the screen.
const readCodes = `
	window.codes = [];
	window.onShown = async ({expectedDisplayTime}) => {
		const frame = new VideoFrame(video), width = video.videoWidth * %g, bits = %d;
		const onScreen = Date.now() + Math.max(expectedDisplayTime - performance.now(), 0);
		const luma = new Uint8Array(width * 8);
		await frame.copyTo(luma, {rect: {x: 0, y: 8, width, height: 2}});
		frame.close();
		let number = 0;
		for (let bit = 0; bit < bits; bit++) number |= (luma[Math.floor((bit + 0.5) * width / bits)] > 128) << bit;
		codes.push([number, onScreen]);
	}`

// Views are drawn once their flow is solved. The mosaic shows the first frame of each pair, and so waits for the second.
func TestLatency(t *testing.T) {
	buildNetwork(t, "") // unused, but a browser on no network does no WebRTC
	camera := newCodedCamera()
	feed := httptest.NewServer(camera)
	t.Cleanup(feed.Close)
	for view, codeWidth := range map[string]float64{"source": 1, "mosaic": 0.5} {
		t.Run(view, func(t *testing.T) {
			p := openPage(t, serve(t, "", feed.URL+"/video.mjpg", "--listen=127.0.0.1:0"), view)
			route(t, p)
			time.Sleep(2 * time.Second)
			p.Do(fmt.Sprintf(readCodes, codeWidth, codeBits))
			played := measure(p, 15*time.Second)
			var ages []time.Duration
			for _, code := range browsertest.Eval[[][2]float64](p, "codes") {
				ages = append(ages, camera.age(int(code[0]), time.UnixMicro(int64(1000*code[1]))).Round(time.Millisecond))
			}
			slices.Sort(ages)
			median := ages[len(ages)/2]
			t.Logf("capture to display over %d frames: least %v, median %v, 95th percentile %v; %+v", len(ages), ages[0], median, ages[len(ages)*95/100], played)
			if median > 80*time.Millisecond {
				t.Error("want a median of 80 ms")
			}
		})
	}
}
