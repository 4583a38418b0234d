package stream

import (
	"context"
	"image/color"
	"io"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/adaflow/adaflow/picture"
)

// startServer serves on a free loopback port, with the view "flow", and a bare page that has the client module as `client`.
func startServer(t testing.TB, options Options) *Server {
	t.Helper()
	if options.Listen == "" {
		options.Listen = "127.0.0.1:0"
	}
	if options.Logger == nil {
		options.Logger = slog.New(slog.DiscardHandler)
	}
	s, err := New(options)
	if err != nil {
		t.Fatal(err)
	}
	s.View("flow")
	s.Handle("GET /webrtc.js", Public, http.FileServer(http.Dir("../internal/page")))
	s.Handle("GET /{$}", Public, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `<!DOCTYPE html><video></video><p></p><script type="module">
			import * as client from "./webrtc.js";
			const show = (status) => { window.state = status.state; document.querySelector("p").innerText = status.message; };
			Object.assign(window, {client, show, video: document.querySelector("video")});
		</script>`)
	}))
	served := make(chan error)
	go func() { served <- s.Serve(context.Background()) }()
	t.Cleanup(func() {
		if err := s.Close(); err != nil {
			t.Error(err)
		}
		if err := <-served; err != nil {
			t.Error(err)
		}
	})
	return s
}

func solid(width, height int, c color.RGBA) *picture.I420 {
	p := picture.NewI420(width, height)
	y, cb, cr := picture.FromRGB(c)
	for i := range p.Y {
		p.Y[i] = y
	}
	for i := range p.Cb {
		p.Cb[i], p.Cr[i] = cb, cr
	}
	return p
}

var (
	red   = color.RGBA{255, 0, 0, 255}
	green = color.RGBA{40, 200, 90, 255}
)

func near(got [3]int, want color.RGBA, tolerance int) bool {
	for i, value := range []uint8{want.R, want.G, want.B} {
		if max(got[i]-int(value), int(value)-got[i]) > tolerance {
			return false
		}
	}
	return true
}

// publish shows the pictures that draw returns at 30 a second, until the test ends.
func publish(t testing.TB, v *View, draw func(index int) *picture.I420) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		start := time.Now()
		for i, tick := 0, time.Tick(time.Second/30); ctx.Err() == nil; i++ {
			if <-tick; v.Watched() {
				v.Publish(draw(i), time.Since(start))
			}
		}
	})
	t.Cleanup(func() {
		cancel()
		running.Wait()
	})
}

// noise draws pictures that take all the bits they are given.
func noise(width, height int) func(int) *picture.I420 {
	p, random := solid(width, height, green), rand.New(rand.NewPCG(1, 2))
	return func(int) *picture.I420 {
		for i := range p.Y {
			p.Y[i] = uint8(120 + random.IntN(16))
		}
		return p
	}
}
