package capture_test

import (
	"context"
	"fmt"
	"image"
	"image/jpeg"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/adaflow/adaflow/capture"
	"github.com/adaflow/adaflow/internal/rtsptest"
	"github.com/adaflow/adaflow/internal/testkit"
)

func rtspVideo(t *testing.T, size image.Point) rtsptest.Video {
	return rtsptest.Encode(t, "-i", clip(t, "clip.mp4", size, 40, h264))
}

func readSome(t *testing.T, name string, count int) []capture.Frame {
	t.Helper()
	source, err := capture.Open(name, capture.Options{Timeout: patience})
	if err != nil {
		t.Fatal(err)
	}
	defer source.Close()
	if !source.Info().Live {
		t.Error("the stream is not live")
	}
	frames := make([]capture.Frame, count)
	for i := range frames {
		if err := source.Read(t.Context(), &frames[i]); err != nil {
			t.Fatal(err)
		}
	}
	return frames
}

func TestRTSPKeepsTheCamerasTimes(t *testing.T) {
	t.Parallel()
	camera := rtsptest.New(t)
	camera.Start(rtspVideo(t, small))
	frames := readSome(t, camera.URL(), 20)[1:] // FFmpeg has no timestamp for the first
	for i, frame := range frames {
		wantTime(t, frame, frames[0].Time+time.Duration(i)*tick)
		if want := (numberOf(frames[0].Gray) + i) % 40; numberOf(frame.Gray) != want {
			t.Errorf("got card %d, want %d", numberOf(frame.Gray), want)
		}
	}
}

func TestRTSPCameraThatFails(t *testing.T) {
	t.Parallel()
	larger := image.Pt(128, 96)
	videos := []rtsptest.Video{rtspVideo(t, small), rtspVideo(t, larger)}
	camera := rtsptest.New(t)
	w := watch(t, camera.URL(), capture.Options{Timeout: 5 * time.Second})
	wantError(t, w.nextState(), "refused")

	camera.Start(videos[0])
	w.wantOnline(small)

	camera.Stop()
	wantError(t, w.nextState(), "stopped")
	camera.Start(videos[1])
	w.wantOnline(larger)

	camera.Silent.Store(true)
	wantError(t, w.nextState(), camera.URL())
	camera.Silent.Store(false)
	w.wantOnline(larger)
}

func TestRTSPChangeOfSizeWithinAConnection(t *testing.T) {
	t.Parallel()
	camera := rtsptest.New(t)
	camera.Start(append(rtspVideo(t, small), rtspVideo(t, image.Pt(64, 48))...))
	w := watch(t, camera.URL(), capture.Options{Timeout: patience})
	for seen := map[image.Point]bool{}; len(seen) < 2; {
		seen[receive(t, w.sizes)] = true
	}
}

func TestDeadCameraHoldsNothingUp(t *testing.T) {
	t.Parallel()
	mute, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer mute.Close()
	// Reading a file meanwhile must not wait for this timeout.
	watch(t, "rtsp://"+mute.Addr().String(), capture.Options{Timeout: time.Hour / 2})
	connection, err := mute.Accept()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { connection.Close() })
	mustRead(t, clip(t, "clip.mp4", small, 2, h264), capture.Options{}, 2)
}

func TestLiveStreamsOverHTTP(t *testing.T) {
	t.Parallel()
	playlist := clip(t, "live.m3u8", small, 40, h264+" -g 20 -hls_time 0.8 -hls_flags omit_endlist -vf setsar=2")
	stream := testkit.ReadFile(t, clip(t, "live.ts", small, 40, h264+" -vf setsar=2"))
	routes := http.NewServeMux()
	routes.Handle("/", http.FileServer(http.Dir(filepath.Dir(playlist))))
	routes.HandleFunc("/live.ts", func(w http.ResponseWriter, _ *http.Request) {
		w.(http.Flusher).Flush() // so that it has no length
		_, _ = w.Write(stream)
	})
	server := httptest.NewServer(routes)
	defer server.Close()
	for _, name := range []string{"/live.m3u8", "/live.ts"} {
		for i, frame := range readSome(t, server.URL+name, 12) {
			if wantTime(t, frame, time.Duration(i)*tick); numberOf(frame.Gray) != i || frame.Gray.Rect.Dx() != 2*small.X {
				t.Errorf("%s: frame %d is %v and shows card %d", name, i, frame.Gray.Rect, numberOf(frame.Gray))
			}
		}
	}
}

func TestStreamThatEndsAtOnceGivesItsFrames(t *testing.T) {
	t.Parallel()
	stream := testkit.ReadFile(t, clip(t, "live.ts", small, 3, h264))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.(http.Flusher).Flush()
		_, _ = w.Write(stream)
	}))
	defer server.Close()
	for range 30 { // the end races with the opening
		if last := readSome(t, server.URL, 3)[2]; numberOf(last.Gray) != 2 {
			t.Fatalf("the last frame shows card %d", numberOf(last.Gray))
		}
	}
}

func TestStreamHoldsNoFrameBack(t *testing.T) {
	t.Parallel()
	const sent = 40
	// In Matroska each packet has a length, so that nothing but the decoder could wait for the next.
	stream := testkit.ReadFile(t, clip(t, "live.mkv", small, sent, "-c:v libx264 -crf 12 -pix_fmt yuv420p -tune zerolatency"))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.(http.Flusher).Flush()
		_, _ = w.Write(stream)
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	}))
	defer server.Close()
	// The stream must not time out first, which would flush the decoder.
	source := testkit.Must(capture.Reconnect(server.URL, capture.Options{Timeout: 2 * patience}, nil))
	defer source.Close()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	var frame capture.Frame
	for i := range sent {
		if err := source.Read(ctx, &frame); err != nil || numberOf(frame.Gray) != i {
			t.Fatalf("frame %d of the %d that were sent did not come: %v", i, sent, err)
		}
	}
}

func TestPasswordsWorkAsTyped(t *testing.T) {
	t.Parallel()
	video := rtspVideo(t, small)
	for typed, password := range map[string]string{"p@ss#w?rd/1:+ é": "", "100%": "", "p%40ss": "p@ss"} {
		camera := rtsptest.New(t)
		if camera.User, camera.Password = "admin", password; password == "" {
			camera.Password = typed
		}
		camera.Start(video)
		readSome(t, "rtsp://admin:"+typed+"@"+camera.Address()+"/video", 1)
	}
}

// TestPasswordsReachNoLog runs itself again, to see all that the libraries write to standard error.
func TestPasswordsReachNoLog(t *testing.T) {
	const secret = "s3cr@t#Zq"
	if os.Getenv("PRINT_ERRORS") == "" {
		t.Parallel()
		child := exec.Command(os.Args[0], "-test.run=^TestPasswordsReachNoLog$")
		child.Env = append(os.Environ(), "PRINT_ERRORS=1")
		output, err := child.CombinedOutput()
		if text := string(output); err != nil || strings.Contains(text, "s3cr") || strings.Contains(text, "Zq") ||
			strings.Count(text, "401") < 2 || !strings.Contains(text, "refused") {
			t.Errorf("got error %v and output:\n%s", err, text)
		}
		return
	}
	running, absent := rtsptest.New(t), rtsptest.New(t)
	running.User, running.Password = "admin", "another"
	running.Start(rtspVideo(t, small))
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/locked" {
			w.WriteHeader(http.StatusUnauthorized)
		}
		fmt.Fprintln(w, "Welcome.")
	}))
	defer web.Close()
	for _, place := range []string{
		"rtsp://%s" + running.Address() + "/video", "rtsp://%s" + absent.Address(), "rtps://%s" + absent.Address(),
		"rtsp:/%s" + absent.Address(), "%s" + absent.Address() + "/video", "http://%s" + absent.Address(),
		"http://%s" + web.Listener.Addr().String() + "/locked", "http://%s" + web.Listener.Addr().String() + "/page?token=s3cr",
	} {
		_, err := capture.Open(fmt.Sprintf(place, "admin:"+secret+"@"), capture.Options{Timeout: patience})
		fmt.Println(err)
	}
}

func TestMotionJPEGIsTimedByArrival(t *testing.T) {
	t.Parallel()
	const pause = 100 * time.Millisecond
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "multipart/x-mixed-replace; boundary=frame")
		for i := 0; r.Context().Err() == nil; i++ {
			fmt.Fprint(w, "--frame\r\nContent-Type: image/jpeg\r\n\r\n")
			_ = jpeg.Encode(w, card(small, i), nil)
			fmt.Fprint(w, "\r\n")
			w.(http.Flusher).Flush()
			time.Sleep(pause)
		}
	}))
	defer server.Close()
	source := testkit.Must(capture.Open(server.URL, capture.Options{Timeout: patience}))
	defer source.Close()
	// FFmpeg would say 40 ms a frame, and so do frames that have queued up: a reader that was held up must catch up first.
	var frame capture.Frame
	for frame.Index < 24 || frame.Time < time.Duration(frame.Index)*tick*5/4 {
		if err := source.Read(t.Context(), &frame); err != nil || numberOf(frame.Gray) != frame.Index%44 || frame.Index > 200 {
			t.Fatalf("frame %d shows card %d at %v: %v", frame.Index, numberOf(frame.Gray), frame.Time, err)
		}
	}
}

func TestFileOverHTTPIsARecording(t *testing.T) {
	t.Parallel()
	path := clip(t, "clip.mp4", small, 9, h264)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "p@ss#" {
			w.Header().Set("WWW-Authenticate", `Basic realm="camera"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		http.ServeFile(w, r, path)
	}))
	defer server.Close()
	frames := mustRead(t, "http://me:p@ss#@"+server.Listener.Addr().String()+"/clip.mp4", capture.Options{Timeout: patience}, 9)
	wantTime(t, frames[8], 8*tick)
}
