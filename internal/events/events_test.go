package events

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"image"
	"image/color"
	"image/jpeg"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/adaflow/adaflow/capture"
	"github.com/adaflow/adaflow/internal/config"
	"github.com/adaflow/adaflow/internal/testkit"
	"github.com/adaflow/adaflow/motion"
	"github.com/adaflow/adaflow/picture"
)

func open(t *testing.T, settings config.Events, cameras []config.Camera, stdout io.Writer) *Dispatcher {
	t.Helper()
	d, err := Open(settings, cameras, stdout)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(d.Close)
	return d
}

var orange = color.RGBA{240, 120, 10, 255}

func orangeFrame(width, height int) *capture.Frame {
	frame := &capture.Frame{Gray: image.NewGray(image.Rect(0, 0, width, height)), Color: picture.NewI420(width, height)}
	y, cb, cr := picture.FromRGB(orange)
	copy(frame.Color.Y, bytes.Repeat([]byte{y}, width*height))
	copy(frame.Color.Cb, bytes.Repeat([]byte{cb}, width*height))
	copy(frame.Color.Cr, bytes.Repeat([]byte{cr}, width*height))
	return frame
}

func TestWebhookGetsEachEventInOrderWithItsSnapshot(t *testing.T) {
	received, attempts := make(chan Record, 10), 0
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var record Record
		if err := json.NewDecoder(r.Body).Decode(&record); err != nil || r.Header.Get("X-Key") != "k" {
			t.Errorf("%v, with the headers %v", err, r.Header)
		}
		switch attempts++; {
		case attempts == 1:
			w.WriteHeader(http.StatusServiceUnavailable)
		case record.Type == motion.Cut:
			http.Redirect(w, r, "/elsewhere", http.StatusFound)
		default:
			received <- record
		}
	}))
	defer server.Close()
	var stdout testkit.Output
	d := open(t, config.Events{Snapshots: true, Webhook: &config.Webhook{URL: server.URL, Headers: map[string]string{"X-Key": "k"}}}, nil, &stdout)

	frame := orangeFrame(1921, 1081)
	d.Publish("door", motion.Event{Type: motion.MotionStart, Zone: "step", Index: 7}, frame)
	clear(frame.Color.Y) // it was only borrowed
	d.Publish("door", motion.Event{Type: motion.Cut, Index: 8}, frame)
	d.Status("door", errors.New("unplugged"))
	if _, news := d.Status("door", errors.New("still unplugged")); news {
		t.Error("a camera went offline twice")
	}

	start, lost := <-received, <-received
	if start.Source != "door" || start.Zone != "step" || lost.Type != motion.Offline || lost.Reason != "unplugged" || lost.Index != 8 || lost.ID == start.ID {
		t.Errorf("got %+v and %+v", start.Event, lost)
	}
	snapshot, err := jpeg.Decode(bytes.NewReader(start.Snapshot))
	if err != nil {
		t.Fatal(err)
	}
	got := color.RGBAModel.Convert(snapshot.At(960, 540)).(color.RGBA)
	if snapshot.Bounds().Dx() != 961 || got.R-orange.R+3 > 6 || got.G-orange.G+3 > 6 || got.B-orange.B+3 > 6 {
		t.Errorf("the snapshot is %v and %v", snapshot.Bounds(), got)
	}
	d.Drain(t.Context())
	if lines := stdout.String(); d.Lost()["webhook"] != 1 || strings.Count(lines, "\n") != 3 || strings.Contains(lines, "snapshot") {
		t.Errorf("lost %v, and printed\n%s", d.Lost(), lines)
	}
}

func TestDeadReceiversStallNothingAndTheirLossIsCounted(t *testing.T) {
	var log testkit.Output
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&log, nil)))

	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer server.Close()
	silent := testkit.Must(net.Listen("tcp", "127.0.0.1:0")) // it takes connections and never answers
	defer silent.Close()
	unread, stdout := io.Pipe()
	defer unread.Close()
	d := open(t, config.Events{
		Webhook: &config.Webhook{URL: server.URL + "/s3cret"},
		MQTT:    &config.MQTT{Broker: "mqtt://" + silent.Addr().String(), Username: "u", Password: "s3cret", Topic: "t"},
	}, config.Default().Cameras, stdout)
	_, cancel := d.hub.subscribe("")
	defer cancel()

	const count = 10_000
	for range count {
		d.Publish(config.DefaultName, motion.Event{Type: motion.MotionStart, Zone: motion.WholeFrame}, nil)
	}
	if lost := d.Lost(); lost["webhook"] != count-eventBacklog || lost["stdout"] != count-lineBacklog || lost["sse"] != count-2*history {
		t.Errorf("while running, lost %v", lost)
	}
	testkit.Within(t, 30*time.Second, "a warning", func() bool { return strings.Contains(log.String(), "webhook") })
	d.Close()
	if lost := d.Lost(); lost["webhook"] != count || lost["mqtt"] != count || lost["stdout"] != count {
		t.Errorf("in the end, lost %v", lost)
	}
	if strings.Contains(log.String(), "s3cret") {
		t.Error("a secret is in the log:", log.String())
	}
}

func TestServerSentEventsResumeWhereTheyBrokeOff(t *testing.T) {
	d := open(t, config.Events{}, nil, nil)
	server := httptest.NewServer(d)
	defer server.Close()
	seen := d.Publish("a", motion.Event{Type: motion.Cut, Index: 1}, nil)
	d.Publish("a", motion.Event{Type: motion.Cut, Index: 2}, nil)

	request, _ := http.NewRequest(http.MethodGet, server.URL, nil)
	request.Header.Set("Last-Event-ID", seen.ID)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	d.Publish("a", motion.Event{Type: motion.Offline, Index: 3, Reason: "two\n\nlines"}, nil)
	d.Close()

	var got []Record
	for lines := bufio.NewScanner(response.Body); lines.Scan(); {
		if data, ok := strings.CutPrefix(lines.Text(), "data: "); ok {
			got = append(got, Record{})
			_ = json.Unmarshal([]byte(data), &got[len(got)-1])
		}
	}
	if len(got) != 2 || got[0].Index != 2 || got[1].Reason != "two\n\nlines" {
		t.Errorf("got %+v", got)
	}
}
