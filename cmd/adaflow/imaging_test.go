package main

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/adaflow/adaflow/capture"
	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/flow/flowio"
	"github.com/adaflow/adaflow/internal/imaging/sample"
	"github.com/adaflow/adaflow/internal/scene"
	"github.com/adaflow/adaflow/internal/testkit"
	"github.com/adaflow/adaflow/picture"
)

func loadPicture(t *testing.T, name string) image.Image {
	t.Helper()
	img, err := capture.ReadImage(name)
	if err != nil {
		t.Fatal(err)
	}
	return img
}

// sharedOutputs are checked by checkSharedOutputs.
const sharedOutputs = " --lambda l.npy --energy e.csv --json"

func checkSharedOutputs(t *testing.T, width int) {
	t.Helper()
	if lambda, err := flowio.ReadPlaneFile("l.npy"); err != nil || lambda.Width != width || !(slices.Max(lambda.Values) > 0.1 && slices.Max(lambda.Values) <= 1) {
		t.Errorf("λ is wrong: %v", err)
	}
	if table, _ := os.ReadFile("e.csv"); !bytes.Contains(table, []byte("total\n0,")) || bytes.Contains(table, []byte("NaN")) {
		t.Errorf("the energy is %s", table)
	}
}

func TestDenoiseKeepsEachKindOfPicture(t *testing.T) {
	t.Chdir(t.TempDir())
	bounds := image.Rect(0, 0, 97, 65)
	for _, img := range []image.Image{image.NewGray(bounds), image.NewGray16(bounds), image.NewNRGBA(bounds), image.NewNRGBA64(bounds)} {
		if canvas, ok := img.(interface{ Set(int, int, color.Color) }); ok {
			canvas.Set(1, 2, color.NRGBA{A: 77})
		}
		truth, _ := sample.Shapes(97, 65, len(picture.PlanesOf(img).Channels), 3, 1)
		sample.Even(20).Add(truth, 1).Store(img)
		savePicture(t, "in.png", img)
		var printed struct{ Noise, Ms float64 }
		runForJSON(t, "denoise in.png -o out.png --repeat 2"+sharedOutputs, &printed)
		clean := loadPicture(t, "out.png")
		_, _, _, alpha := clean.At(1, 2).RGBA()
		_, _, _, wantAlpha := img.At(1, 2).RGBA()
		if psnr := sample.PSNR(picture.PlanesOf(clean), truth); clean.ColorModel() != img.ColorModel() || alpha != wantAlpha || psnr < 28 || math.Abs(printed.Noise-20) > 5 {
			t.Errorf("a %T came back as a %T at %.1f dB, with alpha %d, and %+v", img, clean, psnr, alpha, printed)
		}
		checkSharedOutputs(t, 97)
	}
}

func TestDenoiseWritesAVideo(t *testing.T) {
	t.Chdir(t.TempDir())
	pan := scene.Pan(96, 64, 1, 0, 1)
	if err := os.Mkdir("frames", 0o755); err != nil {
		t.Fatal(err)
	}
	truth := picture.PlanesOf(pan.Gray(5))
	pan.Noise = 15
	for i := range 6 {
		savePicture(t, fmt.Sprintf("frames/%d.png", i), pan.Gray(float64(i)))
	}
	var printed struct{ Frames int }
	runForJSON(t, "denoise frames -o out.mp4"+sharedOutputs, &printed)
	checkSharedOutputs(t, 96)
	source, err := capture.OpenFile("out.mp4", capture.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer source.Close()
	var frame capture.Frame
	for range 6 {
		if err := source.Read(context.Background(), &frame); err != nil {
			t.Fatal(err)
		}
	}
	gain := sample.PSNR(picture.PlanesOf(frame.Gray), truth) - sample.PSNR(picture.PlanesOf(pan.Gray(5)), truth)
	if printed.Frames != 6 || gain < 3 {
		t.Errorf("%d frames, the last %.1f dB better", printed.Frames, gain)
	}

	before, _ := os.ReadFile("out.mp4")
	savePicture(t, "frames/6.png", image.NewGray(image.Rect(0, 0, 8, 8)))
	status, _, _ := runCaptured(t, "denoise frames -o out.mp4")
	after, _ := os.ReadFile("out.mp4")
	if left, _ := filepath.Glob("out.mp4?*"); status != exitFailure || !bytes.Equal(before, after) || left != nil {
		t.Errorf("a failure gave status %d, and changed the output or left %v", status, left)
	}

	var photo bytes.Buffer
	if err := errors.Join(jpeg.Encode(&photo, pan.Gray(6), nil), os.WriteFile("frames/6.png", photo.Bytes()[:photo.Len()/2], 0o600)); err != nil {
		t.Fatal(err)
	}
	status, _, stderr := runCaptured(t, "denoise frames -o short.mp4")
	if kept, _ := os.ReadFile("short.mp4"); status != exitFailure || !strings.Contains(stderr, "cut short") || !bytes.Equal(kept, before) {
		t.Errorf("an input that is cut short gave status %d, %d bytes and %q", status, len(kept), stderr)
	}
}

// beepIn returns when a file's sound of 48 kHz first gets loud, and when it ends.
func beepIn(t *testing.T, name string) (beep, length float64) {
	samples := testkit.FFmpeg(t, nil, "-copyts", "-i", name, "-af", "aresample=async=1:first_pts=0", "-f", "u8", "-")
	return float64(slices.IndexFunc(samples, func(level byte) bool { return level > 136 })) / 48000, float64(len(samples)) / 48000
}

func TestDenoiseKeepsTheSoundInStepPastAJoinOrDamage(t *testing.T) {
	t.Chdir(t.TempDir())
	part := func(seconds, sound string) []byte {
		return testkit.FFmpeg(t, nil, "-f", "lavfi", "-i", "testsrc2=64x48:d="+seconds, "-f", "lavfi", "-i", sound,
			"-c:v", "libx264", "-c:a", "aac", "-f", "mpegts", "-")
	}
	joined := append(part("3", "anullsrc=r=48000:cl=mono:d=1.5"), part("1", "sine=r=48000:d=0.5,adelay=500")...)
	damaged := part("4", "sine=r=48000:d=0.5,adelay=3500")
	const soundHeader, timeByte = "\x00\x00\x01\xc0", 10
	damaged[len(bytes.Join(bytes.SplitAfter(damaged, []byte(soundHeader))[:5], nil))-len(soundHeader)+timeByte]++ // by 47 s
	for name, file := range map[string][]byte{"joined.ts": joined, "damaged.ts": damaged} {
		runForJSON(t, "denoise "+testkit.WriteFile(t, name, file)+" -o out.mp4 --json", new(any))
		if beep, length := beepIn(t, "out.mp4"); math.Abs(beep-3.5) > 0.05 || math.Abs(length-4) > 0.1 {
			t.Errorf("%s: the sound lasts %.3f s, with its beep at %.3f s", name, length, beep)
		}
	}
}

func TestDenoiseKeepsTheSoundInStep(t *testing.T) {
	t.Chdir(t.TempDir())
	const beepAt = 0.5
	for name, codec := range map[string]string{"a.mp4": "aac", "a.ts": "aac", "a.mkv": "flac", "pcm.mov": "pcm_s16le"} {
		testkit.FFmpeg(t, nil, "-f", "lavfi", "-i", "testsrc2=64x48:d=1", "-f", "lavfi", "-i", "sine=r=48000:d=0.5,adelay=500",
			"-c:v", "libx264", "-c:a", codec, name)
		runForJSON(t, "denoise "+name+" -o out.mp4 --json", new(any))
		if name == "pcm.mov" { // which an MP4 cannot hold
			continue
		}
		if beep, length := beepIn(t, "out.mp4"); math.Abs(beep-beepAt) > 0.03 || math.Abs(length-1) > 0.06 {
			t.Errorf("%s: the sound lasts %.3f s, with its beep at %.3f s", name, length, beep)
		}
	}
}

func TestSegmentTakesPicturesAndFlow(t *testing.T) {
	t.Chdir(t.TempDir())
	clean, truth := sample.Shapes(200, 150, 3, 3, 1)
	img := picture.Clone(picture.NewI420(200, 150))
	sample.Rising(40).Add(clean, 1).Store(img)
	savePicture(t, "in.png", img)
	field := &flow.Field{Width: 200, Height: 150, U: make([]float32, len(truth)), V: make([]float32, len(truth))}
	for i, label := range truth {
		field.U[i] = float32(label)
	}
	field.U[0] = float32(math.NaN())
	if err := flowio.WriteFile("in.flo", field); err != nil {
		t.Fatal(err)
	}
	for _, input := range []string{"in.flo", "in.png"} {
		var printed struct{ Regions []struct{ Pixels int } }
		runForJSON(t, "segment "+input+" -o out.png --labels 3 --picture p.png"+sharedOutputs, &printed)
		if accuracy := sample.NewOverlap(loadPicture(t, "out.png").(*image.Gray).Pix, truth).Accuracy(); accuracy < 0.99 || len(printed.Regions) != 3 {
			t.Errorf("%s: %.3f right, in %v", input, accuracy, printed)
		}
		checkSharedOutputs(t, 200)
	}
	if psnr := sample.PSNR(picture.PlanesOf(loadPicture(t, "p.png")), clean); psnr < 33 {
		t.Errorf("the picture is at %.1f dB", psnr)
	}
}

func saveStereo(t *testing.T) []float32 {
	t.Chdir(t.TempDir())
	left, right, truth := sample.Stereo(160, 120, 12, 1)
	savePicture(t, "l.png", left)
	savePicture(t, "r.png", right)
	return truth
}

func TestDepthWritesEachFormat(t *testing.T) {
	truth := saveStereo(t)
	runForJSON(t, "depth l.png r.png -o d.npy --picture p.jpg --metric z.pfm --focal 100 --baseline 0.5 --offset 1"+sharedOutputs, &struct{}{})
	runForJSON(t, "depth l.png r.png -o d.png --lambda lambda.png --json", &struct{}{})
	checkSharedOutputs(t, 160)
	plane, err := flowio.ReadPlaneFile("d.npy")
	if err != nil || sample.MeanError(plane.Values, truth) > 0.6 {
		t.Fatalf("the disparity is wrong: %v", err)
	}
	pfm, _ := os.ReadFile("z.pfm")
	pfm = bytes.TrimPrefix(pfm, []byte("Pf\n160 120\n-1.0\n"))
	fixed := loadPicture(t, "d.png").(*image.Gray16)
	for i, d := range plane.Values {
		x, y := i%160, i/160
		depth := math.Float32frombits(binary.LittleEndian.Uint32(pfm[4*((119-y)*160+x):]))
		if word := fixed.Gray16At(x, y).Y; math.Abs(float64(word)-256*float64(d)) > 1 || math.Abs(float64(depth*(d+1))-50) > 1e-3 {
			t.Fatalf("at (%d, %d) the disparity is %g, the PNG has %d and the depth is %g", x, y, d, word, depth)
		}
	}
}

func TestImagingMistakesNameTheirCause(t *testing.T) {
	saveStereo(t)
	savePicture(t, "small.png", image.NewGray(image.Rect(0, 0, 8, 8)))
	for _, c := range []struct {
		line   string
		status int
		says   string
	}{
		{"denoise l.png -o l.png", exitUsage, "overwrite"},
		{"denoise l.png -o out.gif", exitUsage, ".png"},
		{"denoise l.png -o out.png --noise 300", exitUsage, "noise"},
		{"denoise l.png -o out.png --static 1", exitUsage, "λ"},
		{"denoise clip.mov -o out.png", exitFailure, ".mp4"},
		{"segment l.png", exitUsage, "nothing to write"},
		{"segment l.png -o out.png --labels 1", exitUsage, "labels"},
		{"segment l.png -o out.png --picture out.png", exitUsage, "overwrite"},
		{"segment none.png -o out.png", exitFailure, "none.png"},
		{"depth l.png r.png", exitUsage, "nothing to write"},
		{"depth l.png r.png --metric out.png --focal 3", exitUsage, "--baseline"},
		{"depth l.png r.png -o out.png --focal 3 --baseline 1", exitUsage, "--metric"},
		{"depth l.png small.png -o out.png", exitFailure, "8×8"},
		{"depth r.png l.png -o out.png", exitFailure, "swapped"},
	} {
		status, _, stderr := runCaptured(t, c.line)
		if _, err := os.Stat("out.png"); status != c.status || !strings.Contains(stderr, c.says) || err == nil {
			t.Errorf("%s: status %d, %s", c.line, status, stderr)
		}
	}
}
