package capture_test

import (
	"fmt"
	"image"
	"image/jpeg"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/adaflow/adaflow/capture"
	"github.com/adaflow/adaflow/internal/rtsptest"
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
	frames := readSome(t, camera.URL(), 20)[2:] // FFmpeg has no timestamp for the first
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
	w := watch(t, camera.URL(), capture.Options{})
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
	frames := readSome(t, server.URL, 25)
	// FFmpeg would say 40 ms a frame.
	if last := frames[24]; last.Time < 24*tick*5/4 || numberOf(last.Gray) != 24 {
		t.Errorf("card %d is at %v", numberOf(last.Gray), last.Time)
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
