package capture_test

import (
	"image"
	"os"
	"path/filepath"
	"testing"

	"gocv.io/x/gocv"

	"github.com/adaflow/adaflow/capture"
	"github.com/adaflow/adaflow/internal/testkit"
)

func TestTIFFsAsOpenCVWritesThem(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.tif")
	write := func(kind gocv.MatType, level float64) {
		mat := gocv.NewMatWithSizeFromScalar(gocv.NewScalar(level, level, level, level), 5, 7, kind)
		defer mat.Close()
		if !gocv.IMWrite(path, mat) {
			t.Fatal("OpenCV cannot write ", kind)
		}
	}
	for kind, white := range map[gocv.MatType]float64{gocv.MatTypeCV8UC4: 255, gocv.MatTypeCV16UC4: 65535, gocv.MatTypeCV16UC1: 65535} {
		write(kind, white)
		if got, err := capture.ReadGray(path); err != nil || got.Rect.Size() != image.Pt(7, 5) || got.Pix[0] != 255 {
			t.Errorf("%v: %v, %v", kind, got, err)
		}
	}
	write(gocv.MatTypeCV32FC3, 1)
	_, err := capture.ReadGray(path)
	wantError(t, err, "8 or 16 bits")

	whole, _ := os.ReadFile(path)
	for data, want := range map[string]string{
		string(whole[:len(whole)/3]): "cut short",
		"MM\x00*\x00\x00\x00\x08\x00\x02" + "\x01\x00\x00\x04\x00\x00\x00\x01\x00\x01\x00\x00" + "\x01\x01\x00\x03\x00\x00\x00\x01\x00\x02\x00\x00": "65536×2 is outside",
	} {
		_, err := capture.ReadGray(testkit.WriteFile(t, path, []byte(data)))
		wantError(t, err, want)
	}
}
