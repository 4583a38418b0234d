// Package pngenc writes RGB PNG files of smooth data. It keeps to one row filter where image/png tries five
// on every row, which makes it several times faster.
package pngenc

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/png"
	"io"
	"sync"

	"github.com/klauspost/compress/zlib"
)

const (
	signature = "\x89PNG\r\n\x1a\n"
	colorRGB  = 2
	filterUp  = 2
)

type encoder struct {
	zlib   *zlib.Writer
	packed bytes.Buffer
}

var encoders = sync.Pool{New: func() any {
	writer, _ := zlib.NewWriterLevel(nil, zlib.BestSpeed) // the level is valid
	return &encoder{zlib: writer}
}}

// AppendRGB appends a picture of 8 or 16 bits a sample. fill writes row y: R, G and B of each pixel, high byte first.
func AppendRGB(dst []byte, width, height, bits int, fill func(row []byte, y int)) []byte {
	e := encoders.Get().(*encoder)
	defer encoders.Put(e)
	e.packed.Reset()
	e.zlib.Reset(&e.packed)

	n := width * 3 * bits / 8
	row, above, line := make([]byte, n), make([]byte, n), make([]byte, n+1)
	line[0] = filterUp
	for y := range height {
		fill(row, y)
		subtract(line[1:], row, above)
		_, _ = e.zlib.Write(line) // writing to memory cannot fail
		row, above = above, row
	}
	_ = e.zlib.Close()

	header := binary.BigEndian.AppendUint32(nil, uint32(width))
	header = binary.BigEndian.AppendUint32(header, uint32(height))
	dst = appendChunk(append(dst, signature...), "IHDR", append(header, byte(bits), colorRGB, 0, 0, 0))
	return appendChunk(appendChunk(dst, "IDAT", e.packed.Bytes()), "IEND", nil)
}

// Encode writes any picture: opaque 8-bit colour quickly, and the rest through image/png.
func Encode(w io.Writer, img image.Image) error {
	if p, ok := img.(*image.NRGBA); ok && p.Opaque() {
		img = (*image.RGBA)(p)
	}
	if p, ok := img.(*image.RGBA); ok && p.Opaque() {
		_, err := w.Write(AppendOpaque(nil, p))
		return err
	}
	return (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(w, img)
}

// AppendOpaque appends a picture without its alpha.
func AppendOpaque(dst []byte, p *image.RGBA) []byte {
	return AppendRGB(dst, p.Rect.Dx(), p.Rect.Dy(), 8, func(row []byte, y int) {
		for src := p.Pix[y*p.Stride:]; len(row) >= 3 && len(src) >= 4; row, src = row[3:], src[4:] {
			row[0], row[1], row[2] = src[0], src[1], src[2]
		}
	})
}

// subtract sets dst = a − b in each byte, eight at a time: the high bits stop borrows between bytes.
func subtract(dst, a, b []byte) {
	const high = 0x8080808080808080
	i := 0
	for ; i+8 <= len(dst); i += 8 {
		x, y := binary.LittleEndian.Uint64(a[i:]), binary.LittleEndian.Uint64(b[i:])
		binary.LittleEndian.PutUint64(dst[i:], ((x|high)-(y&^high))^((x^^y)&high))
	}
	for ; i < len(dst); i++ {
		dst[i] = a[i] - b[i]
	}
}

func appendChunk(dst []byte, kind string, data []byte) []byte {
	dst = binary.BigEndian.AppendUint32(dst, uint32(len(data)))
	start := len(dst)
	dst = append(append(dst, kind...), data...)
	return binary.BigEndian.AppendUint32(dst, crc32.ChecksumIEEE(dst[start:]))
}
