package flowio

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/adaflow/adaflow/flow"
)

var formats = []Format{Flo, NPY, KITTI}

func waves(width, height int) *flow.Field {
	field := flow.NewField(width, height)
	for i := range field.U {
		x, y := float64(i%width), float64(i/width)
		field.U[i], field.V[i] = float32(9*math.Sin(x/31+y/17)), float32(5*math.Cos(x/23-y/41)-2)
	}
	return field
}

func npyFile(header string, body any, order binary.ByteOrder) []byte {
	data := append(binary.LittleEndian.AppendUint16([]byte("\x93NUMPY\x01\x00"), uint16(len(header))), header...)
	data, _ = binary.Append(data, order, body)
	return data
}

func TestFilesRoundTrip(t *testing.T) {
	field := waves(37, 11)
	field.U[5] = unknown
	for _, format := range formats {
		path := filepath.Join(t.TempDir(), "a"+strings.ToUpper(string(format)))
		if err := WriteFile(path, field); err != nil {
			t.Fatal(err)
		}
		read, err := ReadFile(path)
		if err != nil || read.Width != 37 || read.Height != 11 {
			t.Fatalf("%s: %v, %v", format, read, err)
		}
		tolerance := map[Format]float32{KITTI: 1.0/128 + 1e-4}[format]
		for i := range field.U {
			if i == 5 {
				if !math.IsNaN(float64(read.U[i])) || !math.IsNaN(float64(read.V[i])) {
					t.Errorf("%s: an unknown pixel reads as %v, %v", format, read.U[i], read.V[i])
				}
			} else if !(abs(read.U[i]-field.U[i]) <= tolerance && abs(read.V[i]-field.V[i]) <= tolerance) {
				t.Fatalf("%s: pixel %d is %v, %v, want %v, %v", format, i, read.U[i], read.V[i], field.U[i], field.V[i])
			}
		}
	}
}

func TestBytesFollowTheSpecifications(t *testing.T) {
	field := &flow.Field{Width: 1, Height: 1, U: []float32{1}, V: []float32{-2}}
	const pair = "\x00\x00\x80\x3f\x00\x00\x00\xc0"
	if got := string(Flo.Append(nil, field)); got != "PIEH\x01\x00\x00\x00\x01\x00\x00\x00"+pair {
		t.Errorf(".flo is %q", got)
	}
	got := string(NPY.Append(nil, field))
	if !strings.HasPrefix(got, "\x93NUMPY\x01\x00\x76\x00{'descr': '<f4', 'fortran_order': False, 'shape': (1, 1, 2), }") || got[127:] != "\n"+pair {
		t.Errorf(".npy is %q", got)
	}
	picture, err := png.Decode(bytes.NewReader(KITTI.Append(nil, field)))
	if err != nil {
		t.Fatal(err)
	}
	if r, g, b, _ := picture.At(0, 0).RGBA(); r != 32768+64 || g != 32768-128 || b != 1 {
		t.Errorf("KITTI's pixel is %d, %d, %d", r, g, b)
	}
}

func TestArraysAsNumPySavesThem(t *testing.T) {
	for name, data := range map[string][]byte{
		"float64":    npyFile("{'descr': '<f8', 'fortran_order': False, 'shape': (2, 3, 2), }", []float64{1, -1, 2, -2, 3, -3, 4, -4, 5, -5, 6, -6}, binary.LittleEndian),
		"transposed": npyFile("{'descr': '>f4', 'fortran_order': True, 'shape': (2L, 3L, 2L), }", []float32{1, 4, 2, 5, 3, 6, -1, -4, -2, -5, -3, -6}, binary.BigEndian),
	} {
		field, err := NPY.Decode(data)
		if err != nil || field.Width != 3 || !slices.Equal(field.U, []float32{1, 2, 3, 4, 5, 6}) || !slices.Equal(field.V, []float32{-1, -2, -3, -4, -5, -6}) {
			t.Errorf("%s: %v, %v", name, field, err)
		}
	}
}

func TestPlaneRoundTrip(t *testing.T) {
	path, plane := filepath.Join(t.TempDir(), "l.npy"), Plane{Width: 3, Height: 2, Values: []float32{0, .1, .2, .3, .4, 1}}
	if err := WritePlaneFile(path, plane); err != nil {
		t.Fatal(err)
	}
	if read, err := ReadPlaneFile(path); err != nil || read.Width != 3 || !slices.Equal(read.Values, plane.Values) {
		t.Errorf("%v, %v", read, err)
	}
}

func TestBadFilesNameTheCause(t *testing.T) {
	var gray bytes.Buffer
	_ = png.Encode(&gray, image.NewGray(image.Rect(0, 0, 2, 2)))
	for _, c := range []struct {
		name string
		data []byte
		want string
	}{
		{"a.txt", nil, "ends in .flo"},
		{"empty.flo", nil, "not a .flo"},
		{"short.flo", Flo.Append(nil, waves(4, 4))[:50], "128 bytes of data, but the file has 38"},
		{"huge.flo", []byte("PIEH\xff\xff\xff\x7f\x01\x00\x00\x00"), "outside the limits"},
		{"plane.npy", AppendPlane(nil, Plane{1, 1, []float32{0}}), "not (height, width, 2)"},
		{"int.npy", npyFile("{'descr': '<i4', 'shape': (1, 1, 2)}", []int32{1, 2}, binary.LittleEndian), "not float32"},
		{"gray.png", gray.Bytes(), "16-bit"},
		{"short.png", KITTI.Append(nil, waves(400, 400))[:60], "too short"},
	} {
		path := filepath.Join(t.TempDir(), c.name)
		if err := os.WriteFile(path, c.data, 0o666); err != nil {
			t.Fatal(err)
		}
		if _, err := ReadFile(path); err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), c.name) {
			t.Errorf("%s: got %v, want %q", c.name, err, c.want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, format := range formats {
		f.Add(format.Append(nil, waves(3, 2)))
	}
	f.Add(AppendPlane(nil, Plane{2, 1, []float32{0, 1}}))
	f.Fuzz(func(t *testing.T, data []byte) {
		if plane, err := DecodePlane(data); err == nil && len(plane.Values) != plane.Width*plane.Height {
			t.Error("the plane's size and values disagree")
		}
		for _, format := range formats {
			field, err := format.Decode(data)
			if err != nil {
				continue
			}
			written := format.Append(nil, field)
			if again, err := format.Decode(written); err != nil || !bytes.Equal(format.Append(nil, again), written) {
				t.Errorf("%s does not survive being written: %v", format, err)
			}
		}
	})
}

func BenchmarkAppend(b *testing.B) {
	field := waves(1024, 436)
	for _, format := range formats {
		b.Run(string(format[1:]), func(b *testing.B) {
			var data []byte
			for b.Loop() {
				data = format.Append(data[:0], field)
			}
		})
	}
}
