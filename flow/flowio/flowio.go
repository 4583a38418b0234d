// Package flowio reads and writes flow fields in the formats that datasets and tools use.
//
//	.flo  Middlebury: "PIEH", width, height, then u and v of each pixel as little-endian float32
//	.npy  NumPy: float32 of shape (height, width, 2), u first
//	.png  KITTI: 16-bit RGB, with R = 64·u + 32768, G = 64·v + 32768 and B = 1 where the flow is known
//
// [ReadFile] and [WriteFile] choose the format by extension. [Format.Append] and [Format.Decode] work in memory.
// A single plane, such as λ, is a .npy of shape (height, width): see [WritePlaneFile].
//
// Each format has its own mark for a pixel whose flow is unknown. In a field it is always NaN in U and V: see [Known].
//
// A side is at most [flow.MaxSide] pixels. Readers check a file's length against its header before they allocate.
package flowio

import (
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/internal/atomicfile"
)

// Format is a file format, named by its extension.
type Format string

// The formats.
const (
	Flo   Format = ".flo"
	NPY   Format = ".npy"
	KITTI Format = ".png"
)

// maxFileSize holds the largest field as float64, and a header.
const maxFileSize = flow.MaxSide*flow.MaxSide*16 + 1<<20

var unknown = float32(math.NaN())

// Known reports whether (u, v) is a real motion and not a mark for "unknown".
func Known(u, v float32) bool {
	const limit = 1e9 // Middlebury's threshold; NaN fails the comparison too
	return abs(u) <= limit && abs(v) <= limit
}

func abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }

// FormatOf returns the format that a file name's extension stands for, in upper or lower case.
func FormatOf(path string) (Format, error) {
	format := Format(strings.ToLower(filepath.Ext(path)))
	if !slices.Contains([]Format{Flo, NPY, KITTI}, format) {
		return "", fmt.Errorf("%s: the name of a flow file ends in .flo, .npy or .png (KITTI)", path)
	}
	return format, nil
}

// Append appends the field's U and V to dst as a whole file. The format must be one of the constants.
// KITTI holds motions below 512 pixels, in steps of 1/64, and marks larger ones unknown.
func (f Format) Append(dst []byte, field *flow.Field) []byte {
	switch f {
	case Flo:
		return appendFlo(dst, field)
	case NPY:
		return appendNPY(dst, field)
	case KITTI:
		return appendKITTI(dst, field)
	}
	panic(fmt.Sprintf("flowio: no format %q", string(f)))
}

// Decode reads a whole file. The field has no λ.
func (f Format) Decode(data []byte) (*flow.Field, error) {
	switch f {
	case Flo:
		return decodeFlo(data)
	case NPY:
		return decodeNPY(data)
	case KITTI:
		return decodeKITTI(data)
	}
	return nil, fmt.Errorf("no flow format %q", string(f))
}

// ReadFile reads a field in the format of the path's extension.
func ReadFile(path string) (*flow.Field, error) {
	format, err := FormatOf(path)
	if err != nil {
		return nil, err
	}
	return decodeFile(path, format.Decode)
}

// WriteFile writes a field in the format of the path's extension. If it fails, an earlier file is left as it was.
func WriteFile(path string, field *flow.Field) error {
	format, err := FormatOf(path)
	if err != nil {
		return err
	}
	return atomicfile.Write(path, format.Append(nil, field))
}

func decodeFile[T any](path string, decode func([]byte) (*T, error)) (*T, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > maxFileSize {
		return nil, fmt.Errorf("%s: %d bytes is more than a field of %d×%[3]d takes", path, info.Size(), flow.MaxSide)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	result, err := decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return result, nil
}

// fieldOf builds a field from a function that gives the motion of pixel number i.
func fieldOf(width, height int, at func(i int) (u, v float32)) *flow.Field {
	n := width * height
	field := &flow.Field{Width: width, Height: height, U: make([]float32, n), V: make([]float32, n)}
	for i := range n {
		u, v := at(i)
		if !Known(u, v) {
			u, v = unknown, unknown
		}
		field.U[i], field.V[i] = u, v
	}
	return field
}

// appendPairs appends u and v of each pixel as little-endian float32, with mark in place of unknown motion.
func appendPairs(dst []byte, field *flow.Field, mark float32) []byte {
	n := field.Width * field.Height
	dst = slices.Grow(dst, 8*n)
	out, vs := dst[len(dst):len(dst)+8*n], field.V[:n]
	for i, u := range field.U[:n] {
		v := vs[i]
		if math.IsNaN(float64(u + v)) {
			u, v = mark, mark
		}
		binary.LittleEndian.PutUint64(out[8*i:8*i+8], uint64(math.Float32bits(u))|uint64(math.Float32bits(v))<<32)
	}
	return dst[:len(dst)+8*n]
}

func checkLength(have, want int) error {
	if have != want {
		return fmt.Errorf("the header calls for %d bytes of data, but the file has %d", want, have)
	}
	return nil
}
