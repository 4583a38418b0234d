package capture

import (
	"encoding/binary"
	"fmt"
	"image"

	"gocv.io/x/gocv"
)

// ReadImage returns a picture file with its depth, colour and alpha: as a Gray, Gray16, NRGBA or NRGBA64.
// A JPEG is turned as its Exif data says.
func ReadImage(path string) (image.Image, error) {
	img, err := readImage(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", Name(path), err)
	}
	return img, nil
}

func readImage(path string) (image.Image, error) {
	mat, err := decodePictureAs(path, func(format string) gocv.IMReadFlag {
		if format == "jpeg" {
			return gocv.IMReadAnyColor
		}
		return gocv.IMReadUnchanged
	})
	if err != nil {
		return nil, err
	}
	defer mat.Close()
	bounds := image.Rectangle{Max: sizeOf(mat)}
	switch mat.Type() {
	case gocv.MatTypeCV8UC1:
		return &image.Gray{Pix: mat.ToBytes(), Stride: bounds.Dx(), Rect: bounds}, nil
	case gocv.MatTypeCV16UC1:
		return &image.Gray16{Pix: highByteFirst(mat.ToBytes()), Stride: 2 * bounds.Dx(), Rect: bounds}, nil
	case gocv.MatTypeCV8UC3, gocv.MatTypeCV8UC4:
		return &image.NRGBA{Pix: rgbaOf(mat), Stride: 4 * bounds.Dx(), Rect: bounds}, nil
	case gocv.MatTypeCV16UC3, gocv.MatTypeCV16UC4:
		return &image.NRGBA64{Pix: highByteFirst(rgbaOf(mat)), Stride: 8 * bounds.Dx(), Rect: bounds}, nil
	}
	return nil, fmt.Errorf("its samples are not whole numbers of 8 or 16 bits, but %v", mat.Type())
}

func rgbaOf(bgr gocv.Mat) []uint8 {
	rgba, code := gocv.NewMat(), gocv.ColorBGRToRGBA
	defer rgba.Close()
	if bgr.Channels() == 4 {
		code = gocv.ColorBGRAToRGBA
	}
	gocv.CvtColor(bgr, &rgba, code)
	return rgba.ToBytes()
}

func highByteFirst(pix []uint8) []uint8 {
	for i := 0; i < len(pix); i += 2 {
		binary.BigEndian.PutUint16(pix[i:], binary.NativeEndian.Uint16(pix[i:]))
	}
	return pix
}
