package live

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"net/http"
	"slices"
	"strconv"
	"sync"

	"github.com/adaflow/adaflow/internal/jpegenc"
	"github.com/adaflow/adaflow/internal/page"
	"github.com/adaflow/adaflow/internal/pipeline"
	"github.com/adaflow/adaflow/picture"
	"github.com/adaflow/adaflow/stream"
	"github.com/adaflow/adaflow/viz"
)

func (s *Service) route(server *stream.Server) {
	for _, pattern := range page.Patterns() {
		server.Handle(pattern, stream.Public, page.Handler())
	}
	server.Handle("GET /wheel.png", stream.Public, fixedImage(func() image.Image { return viz.WheelImage(132) }))
	server.Handle("GET /ramp.png", stream.Public, fixedImage(func() image.Image { return viz.RampImage(256, 1) }))
	server.Handle("GET /healthz", stream.Public, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintln(w, "ok")
	}))

	server.Handle("GET /metrics", stream.Watch, s.metrics())
	server.Handle("GET /events", stream.Watch, s.dispatcher)
	server.Handle("GET /api/feed", stream.Watch, http.HandlerFunc(s.serveFeed))
	server.Handle("GET /api/cameras", stream.Watch, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		overview, _ := s.overview(r)
		_ = writeJSON(w, overview.Cameras)
	}))
	server.Handle("GET /api/cameras/{camera}/figures", stream.Watch, s.forCamera((*camera).serveFigures))
	server.Handle("GET /api/cameras/{camera}/probe", stream.Watch, s.forCamera((*camera).serveProbe))
	server.Handle("GET /api/cameras/{camera}/heat", stream.Watch, s.forCamera((*camera).serveHeat))
	server.Handle("GET /api/cameras/{camera}/snapshot/{view}", stream.Watch, s.forCamera((*camera).serveSnapshot))

	server.Handle("PATCH /api/cameras/{camera}/settings", stream.Control, s.forCamera(patch((*camera).changeSettings)))
	server.Handle("PATCH /api/cameras/{camera}/layout", stream.Control, s.forCamera(patch((*camera).changeLayout)))
}

// statusError is an answer other than 400, which is what a handler's other errors get.
type statusError struct {
	status  int
	message string
}

func (e statusError) Error() string { return e.message }

var errNoPicture = statusError{http.StatusServiceUnavailable, "the camera has no picture"}

type cameraHandler func(*camera, http.ResponseWriter, *http.Request) error

func (s *Service) forCamera(handle cameraHandler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		i := slices.IndexFunc(s.cameras, func(c *camera) bool { return c.name == r.PathValue("camera") })
		if i < 0 {
			http.Error(w, "there is no such camera", http.StatusNotFound)
			return
		}
		if err := handle(s.cameras[i], w, r); err != nil {
			failure := statusError{status: http.StatusBadRequest}
			errors.As(err, &failure)
			http.Error(w, err.Error(), failure.status)
		}
	})
}

// patch hands the request's body to change, and answers with the new set-up.
func patch(change func(*camera, []byte) error) cameraHandler {
	return func(c *camera, w http.ResponseWriter, r *http.Request) error {
		body, err := io.ReadAll(r.Body)
		if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
			return statusError{http.StatusRequestEntityTooLarge, fmt.Sprintf("the body is over %d bytes", tooLarge.Limit)}
		} else if err != nil {
			return err
		}
		changed, err := c.edit(func() error { return change(c, body) })
		if err != nil {
			return err
		}
		return writeJSON(w, changed)
	}
}

// decodeStrictly refuses unknown fields, which are most likely typing mistakes.
func decodeStrictly(object []byte, into any) error {
	if !json.Valid(object) || bytes.TrimSpace(object)[0] != '{' {
		return errors.New("the body must be one JSON object")
	}
	decoder := json.NewDecoder(bytes.NewReader(object))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

func (c *camera) serveFigures(w http.ResponseWriter, _ *http.Request) error {
	return writeJSON(w, c.currentFigures())
}

// reading is what the views show at one pixel.
type reading struct {
	X int `json:"x"`
	Y int `json:"y"`
	// U and V are in pixels, over DT seconds.
	U      float32 `json:"u"`
	V      float32 `json:"v"`
	DT     float64 `json:"dt"`
	Lambda float32 `json:"lambda"`
	Speed  float64 `json:"speed"`
	Unit   string  `json:"unit"`
}

func (c *camera) serveProbe(w http.ResponseWriter, r *http.Request) error {
	var at [2]float64
	for i, name := range []string{"x", "y"} {
		var err error
		if at[i], err = strconv.ParseFloat(r.URL.Query().Get(name), 64); err != nil || !(at[i] >= 0 && at[i] <= 1) {
			return fmt.Errorf("%s must be a share of the picture, from 0 to 1", name)
		}
	}
	var result *reading
	c.inspect(func(pair *pipeline.Pair) {
		if pair == nil {
			return
		}
		f := pair.Field
		x, y := min(int(at[0]*float64(f.Width)), f.Width-1), min(int(at[1]*float64(f.Height)), f.Height-1)
		u, v := f.At(x, y)
		result = &reading{
			X: x, Y: y, U: u, V: v, DT: pair.Interval().Seconds(), Lambda: f.Lambda[y*f.Width+x],
			Speed: c.analyzer.SpeedAt(x, y, u, v), Unit: c.config.Options.Scale.Speeds(),
		}
	})
	if result == nil {
		return errNoPicture
	}
	return writeJSON(w, result)
}

func (c *camera) serveHeat(w http.ResponseWriter, _ *http.Request) error {
	var heat *image.Gray
	c.inspect(func(*pipeline.Pair) { heat = c.analyzer.HeatMap() })
	if heat == nil {
		return errNoPicture
	}
	return writePNG(w, viz.HeatImage(heat))
}

func (c *camera) serveSnapshot(w http.ResponseWriter, r *http.Request) error {
	view := viz.View(r.PathValue("view"))
	if !slices.Contains(viz.Views(), view) {
		return statusError{http.StatusNotFound, fmt.Sprint("the views are ", viz.Views())}
	}
	var drawn *picture.I420
	c.inspect(func(pair *pipeline.Pair) {
		if pair != nil {
			drawn = c.drawSnapshot(pair, view)
		}
	})
	if drawn == nil {
		return errNoPicture
	}
	file, err := (&jpegenc.Encoder{Quality: 90}).AppendI420(nil, drawn)
	return writeFile(w, "image/jpeg", file, err)
}

func fixedImage(draw func() image.Image) http.Handler {
	draw = sync.OnceValue(draw)
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _ = writePNG(w, draw()) })
}

func writeJSON(w http.ResponseWriter, value any) error {
	file, err := json.Marshal(value)
	return writeFile(w, "application/json", append(file, '\n'), err)
}

func writePNG(w http.ResponseWriter, img image.Image) error {
	var file bytes.Buffer
	err := png.Encode(&file, img)
	return writeFile(w, "image/png", file.Bytes(), err)
}

// writeFile sends a file, unless encoding it has failed.
func writeFile(w http.ResponseWriter, contentType string, file []byte, encoding error) error {
	if encoding != nil {
		return statusError{http.StatusInternalServerError, encoding.Error()}
	}
	w.Header().Set("Content-Type", contentType)
	_, _ = w.Write(file) // a client that has gone cannot be told
	return nil
}
