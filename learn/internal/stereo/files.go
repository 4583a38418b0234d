package stereo

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gomlx/gomlx/pkg/core/tensors"
	"github.com/gomlx/gomlx/pkg/core/tensors/numpy"
	"github.com/kovidgoyal/imaging"

	"github.com/adaflow/adaflow/learn/depth"
	"github.com/adaflow/adaflow/learn/internal/atomicfile"
)

const (
	maxPixels = 1 << 28
	pngScale  = 256 // KITTI's: a 16-bit level is disparity × 256, and 0 is unknown
)

// ReadPicture reads a PNG or JPEG file, turned as its EXIF data says.
func ReadPicture(path string) (image.Image, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	config, format, err := image.DecodeConfig(bytes.NewReader(data))
	switch {
	case err != nil || format != "png" && format != "jpeg":
		return nil, fmt.Errorf("%s is not a PNG or JPEG picture", path)
	case int64(config.Width)*int64(config.Height) > maxPixels:
		return nil, fmt.Errorf("%s is %d×%d, over the limit of %d pixels", path, config.Width, config.Height, maxPixels)
	}
	picture, err := imaging.Decode(bytes.NewReader(data),
		imaging.Backends(imaging.GO_IMAGE), imaging.ColorSpace(imaging.NO_CHANGE_OF_COLORSPACE))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return picture, nil
}

// ReadDisparity reads a 16-bit PNG of disparity × 256.
func ReadDisparity(path string) (depth.Map, error) {
	picture, err := ReadPicture(path)
	if err != nil {
		return depth.Map{}, err
	}
	levels, ok := picture.(*image.Gray16)
	if !ok {
		return depth.Map{}, fmt.Errorf("%s is not a 16-bit grey PNG of disparity × 256", path)
	}
	m := depth.Map{Width: levels.Rect.Dx(), Height: levels.Rect.Dy(), Values: make([]float32, len(levels.Pix)/2)}
	for i := range m.Values {
		m.Values[i] = float32(binary.BigEndian.Uint16(levels.Pix[2*i:])) / pngScale
	}
	return m, nil
}

// IsDisparityFile reports whether WriteDisparity knows a path's extension.
func IsDisparityFile(path string) bool { return encoders[strings.ToLower(filepath.Ext(path))] != nil }

// WriteDisparity writes a .png (16 bits, disparity × 256), .pfm or .npy file.
func WriteDisparity(path string, m depth.Map) error {
	if !IsDisparityFile(path) {
		return fmt.Errorf("%s: disparity is written as .png, .pfm or .npy", path)
	}
	return write(path, func(file *bytes.Buffer) error { return encoders[strings.ToLower(filepath.Ext(path))](file, m) })
}

// WritePicture writes a PNG file.
func WritePicture(path string, picture image.Image) error {
	return write(path, func(file *bytes.Buffer) error { return encodePNG(file, picture) })
}

func write(path string, encode func(*bytes.Buffer) error) error {
	var file bytes.Buffer
	if err := encode(&file); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return atomicfile.Write(path, file.Bytes())
}

func encodePNG(file *bytes.Buffer, picture image.Image) error {
	return (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(file, picture)
}

var encoders = map[string]func(*bytes.Buffer, depth.Map) error{
	".png": func(file *bytes.Buffer, m depth.Map) error {
		levels := image.NewGray16(image.Rect(0, 0, m.Width, m.Height))
		for i, d := range m.Values {
			level := d*pngScale + 0.5
			if level >= math.MaxUint16+1 {
				return fmt.Errorf("a disparity of %.0f pixels does not fit in a PNG: write .pfm or .npy", d)
			}
			binary.BigEndian.PutUint16(levels.Pix[2*i:], uint16(level))
		}
		return encodePNG(file, levels)
	},
	".pfm": func(file *bytes.Buffer, m depth.Map) error {
		fmt.Fprintf(file, "Pf\n%d %d\n-1.0\n", m.Width, m.Height)
		for y := m.Height - 1; y >= 0; y-- {
			if err := binary.Write(file, binary.LittleEndian, m.Values[y*m.Width:][:m.Width]); err != nil {
				return err
			}
		}
		return nil
	},
	".npy": func(file *bytes.Buffer, m depth.Map) error {
		return numpy.ToNpyWriter(tensors.FromFlatDataAndDimensions(m.Values, m.Height, m.Width), file)
	},
}

// Colour draws disparity on a ramp of heat, from black at infinity to white at the nearest point.
func Colour(m depth.Map) image.Image {
	ramp := make(color.Palette, 256)
	for i := range ramp {
		level := func(start int) uint8 { return uint8(min(max(3*i-start, 0), 255)) }
		ramp[i] = color.RGBA{level(0), level(255), level(510), 255}
	}
	picture := image.NewPaletted(image.Rect(0, 0, m.Width, m.Height), ramp)
	scale := 255 / max(slices.Max(m.Values), 1e-6)
	for i, d := range m.Values {
		picture.Pix[i] = uint8(d * scale)
	}
	return picture
}
