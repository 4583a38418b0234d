package flowio

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"image/png"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/adaflow/adaflow/internal/atomicfile"
)

// MaxPNGValue is the greatest value that [WriteMapFile] can put in a PNG.
const MaxPNGValue = math.MaxUint16 / 256.0

// WriteMapFile writes disparity or depth in the format of the path's extension. If it fails, an earlier file is left as it was.
//
//	.npy  NumPy: float32 of shape (height, width)
//	.pfm  Middlebury: little-endian float32, the bottom row first
//	.png  KITTI: 16-bit grey, 256 times the value and at least 1; or 0, for unknown, above MaxPNGValue
func WriteMapFile(path string, plane Plane) error {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".npy":
		return WritePlaneFile(path, plane)
	case ".pfm":
		data := slices.Grow(fmt.Appendf(nil, "Pf\n%d %d\n-1.0\n", plane.Width, plane.Height), 4*len(plane.Values))
		for y := plane.Height - 1; y >= 0; y-- {
			for _, value := range plane.Values[y*plane.Width:][:plane.Width] {
				data = binary.LittleEndian.AppendUint32(data, math.Float32bits(value))
			}
		}
		return atomicfile.Write(path, data)
	case ".png":
		img := image.NewGray16(image.Rect(0, 0, plane.Width, plane.Height))
		for i, value := range plane.Values {
			if value <= MaxPNGValue {
				binary.BigEndian.PutUint16(img.Pix[2*i:], uint16(max(256*value+0.5, 1)))
			}
		}
		var encoded bytes.Buffer
		if err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&encoded, img); err != nil {
			return err
		}
		return atomicfile.Write(path, encoded.Bytes())
	}
	return fmt.Errorf("%s: the name of a map ends in .npy, .pfm or .png", path)
}
