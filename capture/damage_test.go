package capture_test

import (
	"bytes"
	"errors"
	"image"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/adaflow/adaflow/capture"
	"github.com/adaflow/adaflow/internal/testkit"
)

func TestDamagedPacketsAreSkipped(t *testing.T) {
	for name, c := range map[string]struct {
		options    string
		first, end int
	}{
		"one.mp4":   {h264 + " -g 10", 15, 16},
		"many.mp4":  {h264 + " -g 10", 15, 75},
		"first.mp4": {h264 + " -g 10", 0, 1},
		"mjpeg.mov": {"-c:v mjpeg -q 2", 15, 17},
	} {
		t.Run(name, func(t *testing.T) {
			log := recordLog(t)
			path := clip(t, name, small, 100, c.options)
			data := testkit.ReadFile(t, path)
			for _, packet := range packets(t, path)[c.first:c.end] {
				copy(data[packet.start:], bytes.Repeat([]byte{0x7f}, packet.length))
			}
			frames, err := readAll(t, testkit.WriteFile(t, path, data), capture.Options{})
			recovered := testkit.Run(t, nil, "ffprobe", "-v", "quiet", "-show_entries", "frame=pict_type", "-of", "default=nw=1", path)
			if want := bytes.Count(recovered, []byte("pict_type")); err != nil || len(frames) != want || want == 100 {
				t.Fatalf("got %d frames and error %v, where FFmpeg recovers %d", len(frames), err, want)
			}
			start := 0
			if c.first == 0 {
				start = 100 - len(frames)
			}
			for i, frame := range frames[len(frames)-15:] {
				wantTime(t, frame, time.Duration(85+i-start)*tick)
			}
			if !strings.Contains(log.String(), "damaged") || !strings.Contains(log.String(), name) {
				t.Errorf("the log does not tell of the damage: %q", log)
			}
		})
	}
}

func TestConcealedDamageIsReported(t *testing.T) {
	log := recordLog(t)
	path := clip(t, "clip.mp4", small, 20, h264+" -g 10")
	data := testkit.ReadFile(t, path)
	packet := packets(t, path)[10]
	copy(data[packet.start+packet.length/2:], bytes.Repeat([]byte{0xff}, packet.length/4))
	mustRead(t, testkit.WriteFile(t, path, data), capture.Options{}, 20)
	if !strings.Contains(log.String(), "damaged") {
		t.Errorf("the log does not tell of the damage: %q", log)
	}
}

func TestTruncatedFileGivesItsFramesThenAnError(t *testing.T) {
	for name, options := range map[string]string{
		"clip.mp4":      h264 + " -movflags faststart",
		"sound.mp4":     "-f lavfi -i sine=d=1.6 " + h264 + " -movflags faststart",
		"fragments.mp4": h264 + " -g 16 -movflags frag_keyframe+empty_moov",
		"clip.mkv":      h264,
		"clip.avi":      "-c:v mjpeg",
		"clip.flv":      h264,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			path := clip(t, name, small, 70, options)
			data, packet := testkit.ReadFile(t, path), packets(t, path)[28]
			for _, length := range []int{packet.start + packet.length/2, packet.start} {
				frames, err := readAll(t, testkit.WriteFile(t, path, data[:length]), capture.Options{})
				if !errors.Is(err, capture.ErrTruncated) || len(frames) < 26 || len(frames) > 29 {
					t.Errorf("cut %d bytes into packet 28: got %d frames and error %v", length-packet.start, len(frames), err)
				}
			}
		})
	}
}

func TestRecordingWithNoDuration(t *testing.T) {
	path := clip(t, "live.webm", small, 9, "-c:v libvpx -crf 4 -b:v 1M -live 1")
	data, last := testkit.ReadFile(t, path), packets(t, path)[8]
	const blockID = 0xa3 // Chromium's MediaRecorder ends its files with this byte
	mustRead(t, testkit.WriteFile(t, path, append(data, blockID)), capture.Options{}, 9)
	if frames, err := readAll(t, testkit.WriteFile(t, path, data[:last.start+last.length-1]), capture.Options{}); !errors.Is(err, capture.ErrTruncated) {
		t.Errorf("cut inside its last frame, it gave %d frames and error %v", len(frames), err)
	}
}

func TestTruncatedTransportStream(t *testing.T) {
	path := clip(t, "clip.ts", small, 20, h264)
	if frames, err := readAll(t, testkit.WriteFile(t, path, testkit.ReadFile(t, path)[:188*20+7]), capture.Options{}); !errors.Is(err, capture.ErrTruncated) {
		t.Errorf("got %d frames and error %v", len(frames), err)
	}
}

func TestTruncatedFileThatPromisesNoLength(t *testing.T) {
	for name, options := range map[string]string{
		"clip.gif":   "",
		"clip.y4m":   "-pix_fmt yuv420p",
		"clip.mjpeg": "",
		"clip.ogv":   "-g 2",
		"clip.dv":    "-s 720x576 -pix_fmt yuv420p",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			path := clip(t, name, small, 12, options)
			data := testkit.ReadFile(t, path)
			frames, err := readAll(t, testkit.WriteFile(t, path, data[:len(data)*4/5]), capture.Options{})
			if !errors.Is(err, capture.ErrTruncated) || len(frames) < 4 || len(frames) > 10 {
				t.Errorf("got %d frames and error %v", len(frames), err)
			}
		})
	}
}

func TestBytesAfterTheEndAreNoCut(t *testing.T) {
	for name, extra := range map[string]string{"clip.gif": "Made with a free tool", "clip.mjpeg": "\x00\x00\x00"} {
		path := clip(t, name, small, 12, "")
		mustRead(t, testkit.WriteFile(t, path, append(testkit.ReadFile(t, path), extra...)), capture.Options{}, 12)
	}
}

func TestSizeChangeIsAnError(t *testing.T) {
	for name, options := range map[string]string{
		"h264.ts":   h264,
		"hevc.ts":   "-c:v libx265 -pix_fmt yuv420p -x265-params log-level=none",
		"mpeg2.ts":  "-c:v mpeg2video -q 2",
		"h264.mp4":  h264,
		"mpeg4.avi": "-c:v mpeg4 -q 2",
		"mjpeg.avi": "-c:v mjpeg -q 2",
		"vp8.webm":  "-c:v libvpx -b:v 1M",
		"vp9.webm":  "-c:v libvpx-vp9 -pix_fmt yuv420p",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			list := "file " + clip(t, name, small, 12, options) + "\nfile " + clip(t, name, image.Pt(64, 48), 12, options)
			path := filepath.Join(t.TempDir(), name)
			testkit.FFmpeg(t, nil, "-f", "concat", "-safe", "0", "-i", testkit.WriteFile(t, path+".txt", []byte(list)), "-c", "copy", path)
			frames, err := readAll(t, path, capture.Options{})
			if !errors.Is(err, capture.ErrSizeChanged) || len(frames) < 11 || len(frames) > 12 { // the MPEG-2 decoder drops one
				t.Fatalf("got %d frames and error %v", len(frames), err)
			}
			wantError(t, err, "64×48")
			for i, frame := range frames {
				if frame.Gray.Rect.Size() != small || numberOf(frame.Gray) != i {
					t.Errorf("frame %d is %v and shows card %d", i, frame.Gray.Rect, numberOf(frame.Gray))
				}
			}
		})
	}
}
