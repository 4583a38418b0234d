package capture_test

import (
	"encoding/binary"
	"fmt"
	"image"
	"path/filepath"
	"slices"
	"testing"

	"github.com/adaflow/adaflow/capture"
	"github.com/adaflow/adaflow/internal/testkit"
)

// writeRamps writes a 16-bit picture for each top, which rises from 0 to that.
func writeRamps(t *testing.T, tops ...int) (paths []string) {
	folder := t.TempDir()
	for i, top := range tops {
		ramp := image.NewGray16(image.Rect(0, 0, 256, 1))
		for x := range 256 {
			binary.BigEndian.PutUint16(ramp.Pix[2*x:], uint16(x*top/255))
		}
		paths = append(paths, testkit.WriteFile(t, filepath.Join(folder, fmt.Sprint(i, ".png")), encodePNG(t, ramp)))
	}
	return paths
}

func wantBrightest(t *testing.T, got *image.Gray, want int) {
	t.Helper()
	if brightest := int(slices.Max(got.Pix)); brightest < want-1 || brightest > want+1 {
		t.Errorf("the brightest pixel is %d, want %d", brightest, want)
	}
}

func TestAPairOfFewBitsInSixteenIsBrightenedAlike(t *testing.T) {
	for bits, want := range map[int]int{8: 128, 10: 128, 12: 128, 14: 128, 16: 255} {
		paths := writeRamps(t, 1<<(bits-1), 1<<bits-1)
		for _, ending := range []string{".tif", ".pgm"} {
			testkit.FFmpeg(t, nil, "-i", paths[1], paths[1]+ending)
			first, second, err := capture.ReadPair(paths[0], paths[1]+ending)
			if err != nil {
				t.Fatal(err)
			}
			wantBrightest(t, first, want/2)
			wantBrightest(t, second, want)
		}
	}
}

func TestASequenceOfFewBitsKeepsItsLevelAndIsNotClipped(t *testing.T) {
	paths := writeRamps(t, 0, 1000, 2000, 16000, 4000, 6000, 1000, 1000, 1000)
	frames := mustRead(t, filepath.Dir(paths[0]), capture.Options{}, len(paths))
	for i, want := range []int{0, 32, 64, 255, 128, 191, 32, 32, 32} {
		wantBrightest(t, frames[i].Gray, want)
	}
	if middle := frames[3].Gray.Pix[128]; middle != 128 {
		t.Errorf("the middle of a flash is %d", middle)
	}
}

func TestAFolderWithEachFrameTwiceNeedsAPattern(t *testing.T) {
	folder := writeCards(t, "1.png", "2.png", "1.jpg", "2.jpg")
	_, err := capture.Open(folder, capture.Options{})
	wantError(t, err, "1.jpg and 1.png")
	mustRead(t, filepath.Join(folder, "*.png"), capture.Options{}, 2)
}
