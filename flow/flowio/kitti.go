package flowio

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/png"

	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/internal/pngenc"
)

const (
	kittiScale = 64
	kittiZero  = 1 << 15
	// maxDeflateRatio is the most that deflate can expand its input.
	maxDeflateRatio = 1032
)

func appendKITTI(dst []byte, field *flow.Field) []byte {
	return pngenc.AppendRGB(dst, field.Width, field.Height, 16, func(row []byte, y int) {
		us, vs := field.U[y*field.Width:][:field.Width], field.V[y*field.Width:][:field.Width]
		for x, u := range us {
			r, g := u*kittiScale+(kittiZero+0.5), vs[x]*kittiScale+(kittiZero+0.5)
			pixel := row[6*x : 6*x+6]
			if r >= 0 && r < 1<<16 && g >= 0 && g < 1<<16 {
				binary.BigEndian.PutUint32(pixel, uint32(r)<<16|uint32(g))
				binary.BigEndian.PutUint16(pixel[4:], 1)
			} else {
				clear(pixel)
			}
		}
	})
}

func decodeKITTI(data []byte) (*flow.Field, error) {
	config, err := png.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("not a PNG file: %w", err)
	}
	if config.ColorModel != color.RGBA64Model && config.ColorModel != color.NRGBA64Model {
		return nil, errors.New("not KITTI flow, which is a PNG of three 16-bit channels")
	}
	if err := flow.CheckSize(config.Width, config.Height); err != nil {
		return nil, err
	}
	if 6*config.Width*config.Height > maxDeflateRatio*len(data) {
		return nil, fmt.Errorf("the file is too short for a picture of %d×%d", config.Width, config.Height)
	}
	decoded, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	var pix []byte
	switch picture := decoded.(type) {
	case *image.RGBA64:
		pix = picture.Pix
	case *image.NRGBA64:
		pix = picture.Pix
	}
	be := binary.BigEndian
	return fieldOf(config.Width, config.Height, func(i int) (u, v float32) {
		pixel := pix[8*i:]
		if be.Uint16(pixel[4:]) == 0 {
			return unknown, unknown
		}
		return (float32(be.Uint16(pixel)) - kittiZero) / kittiScale, (float32(be.Uint16(pixel[2:])) - kittiZero) / kittiScale
	}), nil
}
