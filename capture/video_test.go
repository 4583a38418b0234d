package capture_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/adaflow/adaflow/capture"
	"github.com/adaflow/adaflow/internal/testkit"
)

const tick = 40 * time.Millisecond

func TestFormatsGiveEveryFrameOnTime(t *testing.T) {
	for name, options := range map[string]string{
		"b-frames.mp4":     h264,
		"fragments.mp4":    h264 + " -g 4 -movflags frag_keyframe+empty_moov",
		"part-indexed.mp4": h264 + " -g 4 -movflags frag_keyframe",
		"long-sound.mp4":   "-f lavfi -i sine=d=4 " + h264,
		"long-sound.mkv":   "-f lavfi -i sine=d=4 -c:a flac " + h264,
		"late-start.ts":    h264 + " -output_ts_offset 1000",
		"late-start.mkv":   h264 + " -output_ts_offset 1000",
		"raw.h264":         h264,
		"h264.avi":         h264,
		"h264.flv":         h264,
		"mpeg4.avi":        "-c:v mpeg4 -q 2 -bf 2",
		"piped.avi":        "-c:v mjpeg -q 2 -seekable 0",
		"mjpeg.avi":        "-c:v mjpeg -q 2",
		"mpeg2.mpg":        "-c:v mpeg2video -q 2 -bf 2",
		"wmv2.wmv":         "-c:v wmv2 -q 2",
		"no-duration.webm": "-c:v libvpx -crf 4 -b:v 1M -live 1",
		"10-bit.mkv":       "-c:v libx264 -crf 12 -pix_fmt yuv420p10le",
		"10-bit.mov":       "-c:v prores",
		"full-range.mp4":   "-c:v libx264 -crf 12 -pix_fmt yuvj420p",
		"vp9.webm":         "-c:v libvpx-vp9 -lossless 1 -pix_fmt yuv420p",
		"16-bit.mkv":       "-c:v ffv1 -pix_fmt gray16le",
		"raw.mjpeg":        "-q 2",
		"clip.gif":         "",
		"theora.ogv":       "-q 10",
		"raw.y4m":          "-pix_fmt yuv420p",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for i, frame := range mustRead(t, clip(t, name, small, 12, options), capture.Options{}, 12) {
				wantTime(t, frame, time.Duration(i)*tick)
				if frame.Index != i || numberOf(frame.Gray) != i {
					t.Errorf("frame %d has index %d and shows card %d", i, frame.Index, numberOf(frame.Gray))
				}
			}
		})
	}
}

func TestVariableRate(t *testing.T) {
	for _, name := range []string{"clip.mp4", "clip.mkv", "clip.ts"} {
		path := clip(t, name, small, 10, "-vf setpts=N*(N+1)/2 -vsync passthrough "+h264)
		for i, frame := range mustRead(t, path, capture.Options{}, 10) {
			wantTime(t, frame, time.Duration(i*(i+1)/2)*tick)
		}
	}
}

func TestRawStreamHasItsOwnRate(t *testing.T) {
	frames := mustRead(t, clip(t, "raw.h264", small, 5, "-r 50 "+h264), capture.Options{}, 10)
	wantTime(t, frames[9], 9*tick/2)
}

func TestEditListHidesFrames(t *testing.T) {
	path := filepath.Join(t.TempDir(), "trimmed.mp4")
	testkit.FFmpeg(t, nil, "-ss", "0.2", "-i", clip(t, "whole.mp4", small, 15, h264), "-c", "copy", path)
	for i, frame := range mustRead(t, path, capture.Options{}, 10) {
		wantTime(t, frame, time.Duration(i)*tick)
		if got := numberOf(frame.Gray); got != i+5 {
			t.Errorf("frame %d shows card %d", i, got)
		}
	}
}

func TestJoinedFilesKeepTimeRising(t *testing.T) {
	path := clip(t, "joined.ts", small, 12, h264)
	testkit.WriteFile(t, path, bytes.Repeat(testkit.ReadFile(t, path), 3))
	for i, frame := range mustRead(t, path, capture.Options{}, 36) {
		wantTime(t, frame, time.Duration(i)*tick)
	}
}

func TestOrientationIsThatOfAPlayer(t *testing.T) {
	path := clip(t, "clip.mp4", small, 2, h264)
	data := testkit.ReadFile(t, path)
	matrix := data[bytes.Index(data, []byte("tkhd"))+44:]
	for _, m := range [][4]int32{
		{1, 0, 0, 1}, {0, 1, -1, 0}, {-1, 0, 0, -1}, {0, -1, 1, 0}, {-1, 0, 0, 1}, {1, 0, 0, -1}, {0, 1, 1, 0}, {0, -1, -1, 0},
	} {
		for i, offset := range []int{0, 4, 12, 16} {
			binary.BigEndian.PutUint32(matrix[offset:], uint32(m[i]<<16))
		}
		testkit.WriteFile(t, path, data)
		frame := mustRead(t, path, capture.Options{Color: true}, 2)[0]
		gray := testkit.FFmpeg(t, nil, "-i", path, "-frames", "1", "-f", "rawvideo", "-pix_fmt", "gray", "-")
		color := testkit.FFmpeg(t, nil, "-i", path, "-frames", "1", "-f", "rawvideo", "-")
		if wide := frame.Gray.Rect.Dx() == small.X; wide != (m[0] != 0) ||
			meanDifference(frame.Gray.Pix, gray) > 2 || meanDifference(frame.Color.Y, color[:len(gray)]) > 2 {
			t.Errorf("with the matrix %v, the picture is not ffmpeg's", m)
		}
	}
}

func TestSizes(t *testing.T) {
	for _, c := range []struct {
		stored  image.Point
		filter  string
		options capture.Options
		want    image.Point
	}{
		{small, "setsar=4/3", capture.Options{}, image.Pt(128, 64)},
		{small, "setsar=1/2", capture.Options{}, image.Pt(96, 128)},
		{small, "setsar=4/3", capture.Options{ShortSide: 32}, image.Pt(64, 32)},
		{small, "null", capture.Options{Size: image.Pt(21, 15)}, image.Pt(21, 15)},
		{small, "null", capture.Options{Size: image.Pt(0, 128)}, image.Pt(192, 128)},
		{image.Pt(64, 96), "null", capture.Options{ShortSide: 32}, image.Pt(32, 48)},
		{image.Pt(97, 65), "null", capture.Options{}, image.Pt(97, 65)},
		{image.Pt(1, 1), "null", capture.Options{}, image.Pt(1, 1)},
		{image.Pt(1, 33), "null", capture.Options{}, image.Pt(1, 33)},
	} {
		c.options.Color = true
		frame := mustRead(t, clip(t, "clip.mkv", c.stored, 3, "-c:v libx264 -qp 0 -pix_fmt yuv444p -vf "+c.filter), c.options, 3)[2]
		if got := frame.Gray.Rect.Size(); got != c.want || frame.Color.Bounds().Size() != c.want || numberOf(frame.Gray) != 2 {
			t.Errorf("%v with %s is %v and shows card %d, want %v", c.stored, c.filter, got, numberOf(frame.Gray), c.want)
		}
	}
}

func TestShrinkingDoesNotAlias(t *testing.T) {
	path := clip(t, "stripes.mkv", image.Pt(700, 16), 1, "-vf geq=lum=255*mod(X\\,2) -c:v ffv1")
	for _, level := range mustRead(t, path, capture.Options{Size: image.Pt(100, 4)}, 1)[0].Gray.Pix {
		if level < 120 || level > 135 {
			t.Fatalf("fine stripes became the level %d, not grey", level)
		}
	}
}

func TestColour(t *testing.T) {
	for name, options := range map[string]string{
		"601":        "-vf format=yuv420p",
		"709":        "-vf scale=out_color_matrix=bt709,format=yuv420p -colorspace bt709",
		"2020":       "-vf scale=out_color_matrix=bt2020,format=yuv420p10 -colorspace bt2020nc",
		"full range": "-vf format=yuvj420p",
		"full 709":   "-vf scale=out_color_matrix=bt709:out_range=pc,format=yuv444p10 -colorspace bt709 -color_range pc",
		"RGB":        "-c:v libx264rgb",
	} {
		path := filepath.Join(t.TempDir(), "orange.mp4")
		testkit.FFmpeg(t, nil, append(strings.Fields("-f lavfi -i color=0xe06020:64x48:d=0.04,format=rgb24 "+options), path)...)
		for _, size := range []image.Point{{}, {33, 21}} {
			r, g, b, _ := mustRead(t, path, capture.Options{Color: true, Size: size}, 1)[0].Color.At(32, 20).RGBA()
			if got := []uint8{uint8(r), uint8(g), uint8(b)}; meanDifference(got, []uint8{0xe0, 0x60, 0x20}) > 3 {
				t.Errorf("%s at %v: got the colour %x, want e06020", name, size, got)
			}
		}
	}
}

func TestPixelFormatsMatchFFmpeg(t *testing.T) {
	for name, options := range map[string]string{
		"big-endian.nut": "-pix_fmt yuv420p10be -c:v rawvideo",
		"bottom-up.avi":  "-pix_fmt bgr24 -c:v rawvideo -flipped_raw_rgb 1",
		"nv12.nut":       "-vf format=yuv420p -pix_fmt nv12 -c:v rawvideo",
		"bgr.nut":        "-pix_fmt bgr24 -c:v rawvideo",
		"palette.mov":    "-pix_fmt pal8 -c:v png",
		"planar-rgb.mkv": "-pix_fmt gbrp10 -c:v ffv1",
		"gray-alpha.mov": "-pix_fmt ya8 -c:v png",
	} {
		path := clip(t, name, image.Pt(97, 65), 2, options)
		want := testkit.FFmpeg(t, nil, "-i", path, "-f", "rawvideo", "-pix_fmt", "gray", "-")
		frame := mustRead(t, path, capture.Options{Color: true}, 2)[1]
		if difference := meanDifference(frame.Gray.Pix, want[97*65:]); difference > 1 {
			t.Errorf("%s is %.1f levels from ffmpeg's picture", name, difference)
		}
	}
}

func TestOddEdgeKeepsItsColour(t *testing.T) {
	path := filepath.Join(t.TempDir(), "orange.mov")
	testkit.FFmpeg(t, nil, "-f", "lavfi", "-i", "color=0xe06020:33x21:d=0.04,format=rgb24", "-c:v", "png", path)
	p := mustRead(t, path, capture.Options{Color: true}, 1)[0].Color
	if p.At(32, 20) != p.At(0, 0) {
		t.Errorf("the corner is %v, and the rest %v", p.At(32, 20), p.At(0, 0))
	}
}

func TestEveryLevelSurvives(t *testing.T) {
	ramp := make([]byte, 256*16)
	for i := range ramp {
		ramp[i] = byte(i)
	}
	for name, options := range map[string]string{
		"vp9.webm":   "yuv420p -c:v libvpx-vp9 -lossless 1",
		"av1.mkv":    "yuv420p -c:v libaom-av1 -aom-params lossless=1 -cpu-used 8",
		"10-bit.mp4": "yuv420p10 -c:v libx264 -qp 0",
		"16-bit.mkv": "yuv422p16 -c:v ffv1",
		"410.mkv":    "yuv410p -c:v ffv1",
		"alpha.mkv":  "yuva444p -c:v ffv1",
		"packed.mkv": "yuyv422 -c:v rawvideo",
	} {
		for _, span := range []string{"pc", "tv"} {
			path := filepath.Join(t.TempDir(), name)
			args := fmt.Sprintf("-f rawvideo -pix_fmt gray -s 256x16 -i - -color_range %s -vf scale=out_range=%[1]s,format=%s", span, options)
			testkit.FFmpeg(t, ramp, append(strings.Fields(args), path)...)
			frame := mustRead(t, path, capture.Options{Color: true}, 1)[0]
			for i, want := range ramp {
				gray, shown := frame.Gray.Pix[i], frame.Color.At(i%256, i/256).(color.RGBA).G
				if meanDifference([]byte{gray}, []byte{want}) > 1 || meanDifference([]byte{shown}, []byte{want}) > 2 {
					t.Errorf("%s in %s range: level %d became %d in grey and %d in colour", name, span, want, gray, shown)
					break
				}
			}
		}
	}
}

func TestInterlacedVideoShowsItsFirstField(t *testing.T) {
	for name, options := range map[string]string{
		"top.mov":    "-vf tinterlace=interleave_top,setfield=tff,setpts=N/25/TB -c:v mpeg2video -q 1 -top 1",
		"bottom.mov": "-vf tinterlace=interleave_bottom,setfield=bff,setpts=N/25/TB -c:v mpeg2video -q 1 -top 0",
		"top.mp4":    "-vf tinterlace=interleave_top,setfield=tff,setpts=N/25/TB -c:v libx264 -crf 5 -top 1",
	} {
		path := clip(t, name, small, 12, "-pix_fmt yuv420p -flags +ildct+ilme -r 25 "+options)
		for i, frame := range mustRead(t, path, capture.Options{}, 6) {
			wantTime(t, frame, time.Duration(i)*tick)
			if difference := meanDifference(frame.Gray.Pix[96*40:], card(small, 2*i).Pix[96*40:]); difference > 2 {
				t.Errorf("%s: frame %d is %.1f levels from its first field", name, i, difference)
			}
		}
	}
}

func TestInterlacingThatOnlyTheFramesTellOf(t *testing.T) {
	size := image.Pt(720, 576)
	path := clip(t, "tape.dv", size, 4, "-pix_fmt yuv420p -r 25 -vf tinterlace=interleave_bottom,setfield=bff,setpts=N/25/TB")
	for i, frame := range mustRead(t, path, capture.Options{Size: size}, 2) {
		if difference := meanDifference(frame.Gray.Pix[720*300:], card(size, 2*i).Pix[720*300:]); difference > 1.5 {
			t.Errorf("frame %d is %.1f levels from its first field", i, difference)
		}
	}
}

func TestShortClips(t *testing.T) {
	for _, name := range []string{"clip.mp4", "clip.mkv", "clip.avi"} {
		mustRead(t, clip(t, name, small, 1, h264), capture.Options{}, 1)
		wantTime(t, mustRead(t, clip(t, name, small, 2, h264), capture.Options{}, 2)[1], tick)
		if frames, err := readAll(t, clip(t, name, small, 0, h264), capture.Options{}); err == nil {
			t.Errorf("%s with no frames gave %d and no error", name, len(frames))
		}
	}
}

func TestOddNames(t *testing.T) {
	data := testkit.ReadFile(t, clip(t, "clip.mp4", small, 2, h264))
	t.Chdir(t.TempDir())
	for _, name := range []string{"a b.mp4", "100%.mp4", "a%04d.mp4", "a:b.mp4", "pipe:0", "été 日本.mp4", "123", "demo", "-x", "a?b#c*.mp4", "\xff.mp4"} {
		mustRead(t, testkit.WriteFile(t, name, data), capture.Options{}, 2)
	}
}

func TestWhatIsNotAVideo(t *testing.T) {
	folder := t.TempDir()
	sound := filepath.Join(folder, "sound.wav")
	testkit.FFmpeg(t, nil, "-f", "lavfi", "-i", "sine=d=0.1", sound)
	text := bytes.Repeat([]byte("Some words on a line.\n"), 200)
	whole := testkit.ReadFile(t, clip(t, "clip.mp4", small, 9, h264))
	for path, want := range map[string]string{
		filepath.Join(folder, "absent.mp4"):                                                                         "absent.mp4: no such file",
		testkit.WriteFile(t, filepath.Join(folder, "empty.mp4"), ""):                                                "empty",
		testkit.WriteFile(t, filepath.Join(folder, "text.mp4"), text):                                               "not a video",
		testkit.WriteFile(t, filepath.Join(folder, "notes.txt"), text):                                              "video",
		testkit.WriteFile(t, filepath.Join(folder, "unfinished.mp4"), whole[:bytes.Index(whole, []byte("moov"))-4]): "never finished",
		sound: "no video",
		clip(t, "wide.mkv", image.Pt(8200, 2), 1, "-c:v ffv1"): "8200×2 is outside the limits",
		t.TempDir():                "no pictures",
		"videotestsrc ! appsink":   "no such file",
		"ftp://127.0.0.1/clip.mp4": "only rtsp",
		"9999":                     "no such camera",
	} {
		_, err := capture.Open(path, capture.Options{})
		wantError(t, err, want)
	}
}

func TestOpenFileStaysOnTheDisk(t *testing.T) {
	for _, name := range []string{"9999", "demo", "", "rtsp://127.0.0.1:0/video", "http://127.0.0.1:0/a.png"} {
		_, err := capture.OpenFile(name, capture.Options{})
		wantError(t, err, "no such file")
	}
}

func TestKeepPassesOverFrames(t *testing.T) {
	path := clip(t, "clip.mp4", small, 11, "-vf setpts=N*(N+1)/2 -vsync passthrough "+h264)
	all := mustRead(t, path, capture.Options{}, 11)
	var asked, want []string
	for _, frame := range all {
		want = append(want, fmt.Sprint(frame.Index, frame.Time))
	}
	keep := func(index int, at time.Duration) bool {
		asked = append(asked, fmt.Sprint(index, at))
		return index%3 == 0
	}
	for i, frame := range mustRead(t, path, capture.Options{Keep: keep}, 4) {
		if same := all[3*i]; frame.Index != same.Index || frame.Time != same.Time || !bytes.Equal(frame.Gray.Pix, same.Gray.Pix) {
			t.Errorf("kept frame %d is not frame %d", i, 3*i)
		}
	}
	if !slices.Equal(asked, want) {
		t.Errorf("Keep was asked about %v, want %v", asked, want)
	}
}

func TestReadReusesTheFrame(t *testing.T) {
	source, err := capture.Open(clip(t, "clip.mp4", small, 120, h264), capture.Options{Color: true})
	if err != nil {
		t.Fatal(err)
	}
	defer source.Close()
	var frame capture.Frame
	ctx := t.Context()
	if allocations := testing.AllocsPerRun(50, func() { err = source.Read(ctx, &frame) }); allocations > 0 || err != nil {
		t.Errorf("Read made %v allocations, with error %v", allocations, err)
	}
}

func BenchmarkRead1080p(b *testing.B) {
	path := filepath.Join(b.TempDir(), "clip.mp4")
	testkit.FFmpeg(b, nil, append(strings.Fields("-f lavfi -i testsrc2=1920x1080:30:d=2 -preset veryfast -pix_fmt yuv420p -colorspace bt709"), path)...)
	for _, c := range []struct {
		name    string
		options capture.Options
	}{
		{"skip", capture.Options{Keep: func(index int, _ time.Duration) bool { return index%60 == 59 }}},
		{"gray", capture.Options{}},
		{"color", capture.Options{Color: true}},
		{"gray-340x256", capture.Options{Size: image.Pt(340, 256)}},
		{"color-720p", capture.Options{Color: true, ShortSide: 720}},
	} {
		b.Run(c.name, func(b *testing.B) {
			var frame capture.Frame
			for b.Loop() {
				source, err := capture.Open(path, c.options)
				if err != nil {
					b.Fatal(err)
				}
				for err == nil {
					err = source.Read(b.Context(), &frame)
				}
				source.Close()
			}
			b.ReportMetric(b.Elapsed().Seconds()*1000/60/float64(b.N), "ms/frame")
		})
	}
}
