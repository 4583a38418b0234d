package live

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"image/png"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/internal/browsertest"
	"github.com/adaflow/adaflow/internal/config"
	"github.com/adaflow/adaflow/internal/scene"
	"github.com/adaflow/adaflow/internal/testkit"
	"github.com/adaflow/adaflow/stream"
)

// The test scenes' size. Pictures play at 25 a second, so 2 pixels a frame are 50 a second.
const width, height = 256, 144

func panRight() *scene.Scene { return scene.Pan(width, height, 2, 0, 1) }

// passingDisc has a disc go from left to right in 60 frames.
func passingDisc() *scene.Scene {
	return scene.Still(width, height, 2).Add(scene.Disc(20), scene.Steady(scene.Pose{X: 40, Y: 72}, scene.Pose{X: 3}))
}

// film writes frames of a scene to a folder.
func film(t *testing.T, s *scene.Scene, frames int) string {
	t.Helper()
	folder := t.TempDir()
	for i := range frames {
		var file bytes.Buffer
		if err := (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&file, s.Gray(float64(i))); err != nil {
			t.Fatal(err)
		}
		testkit.WriteFile(t, filepath.Join(folder, fmt.Sprintf("%03d.png", i)), file.String())
	}
	return folder
}

func configFile(t *testing.T, format string, args ...any) string {
	t.Helper()
	return testkit.WriteFile(t, filepath.Join(t.TempDir(), "adaflow.yaml"), fmt.Sprintf(format, args...))
}

func optionsFor(path string) Options {
	file := testkit.Must(config.Load(path))
	return Options{Config: file, Cameras: file.Cameras, Settings: SettingsOf(flow.Balanced.Options()), Threads: 1}
}

// site is a running service.
type site struct {
	t     *testing.T
	url   string
	token string
	stop  func()
}

func serve(t *testing.T, options Options, network stream.Options) *site {
	t.Helper()
	service, err := New(options)
	if err != nil {
		t.Fatal(err)
	}
	network.Listen = cmp.Or(network.Listen, "127.0.0.1:0")
	server, err := stream.New(network)
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- service.Run(ctx, server) }()
	stop := sync.OnceFunc(func() {
		cancel()
		if err := <-done; err != nil {
			t.Errorf("the service ended with %v", err)
		}
		server.Close()
		service.Close()
	})
	t.Cleanup(stop)
	return &site{t, server.URL(), network.Access.Token, stop}
}

func (s *site) call(method, path, body string) (status int, answer string) {
	s.t.Helper()
	request := testkit.Must(http.NewRequestWithContext(s.t.Context(), method, s.url+path, strings.NewReader(body)))
	if s.token != "" {
		request.Header.Set("Authorization", "Bearer "+s.token)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		s.t.Fatal(err)
	}
	defer response.Body.Close()
	if response.Header.Get("Content-Type") == "text/event-stream" {
		return response.StatusCode, ""
	}
	return response.StatusCode, string(testkit.Must(io.ReadAll(response.Body)))
}

func (s *site) expect(want int, method, path, body string) string {
	s.t.Helper()
	status, answer := s.call(method, path, body)
	if status != want {
		s.t.Fatalf("%s %s %.80s: %d %s, want %d", method, path, body, status, answer, want)
	}
	return answer
}

// await polls a route until its JSON satisfies the condition.
func await[T any](s *site, path string, condition func(T) bool) T {
	s.t.Helper()
	var value T
	var status int
	var answer string
	if !testkit.Poll(browsertest.Patience, func() bool {
		value = *new(T)
		status, answer = s.call(http.MethodGet, path, "")
		return status == http.StatusOK && json.Unmarshal([]byte(answer), &value) == nil && condition(value)
	}) {
		s.t.Fatalf("%s never gave what was wanted; at last %d %s", path, status, answer)
	}
	return value
}

func (s *site) awaitState(camera string, want state) figures {
	s.t.Helper()
	return await(s, "api/cameras/"+camera+"/figures", func(f figures) bool { return f.State == want })
}
