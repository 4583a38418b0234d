package batch

import (
	"fmt"
	"image"
	"math"
	"slices"
	"strings"
	"unsafe"

	"gocv.io/x/gocv"

	"github.com/adaflow/adaflow/capture"
	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/flow/flowio"
	"github.com/adaflow/adaflow/internal/jpegenc"
	"github.com/adaflow/adaflow/internal/pngenc"
)

// series is an output that has a file for each pair.
type series struct {
	prefix, extension string
	digits            int
	encode            func(e *encoder, dst []byte, field *flow.Field, frame *capture.Frame) ([]byte, error)
}

// encoder holds a lane's buffers for encoding.
type encoder struct {
	jpeg   jpegenc.Encoder
	levels [2]image.Gray
}

func (s series) name(index int) string {
	return fmt.Sprintf("%s%0*d%s", s.prefix, s.digits, index, s.extension)
}

func (s series) matches(name string) bool {
	rest, hasPrefix := strings.CutPrefix(name, s.prefix)
	number, hasExtension := strings.CutSuffix(rest, s.extension)
	return hasPrefix && hasExtension && len(number) >= s.digits && strings.Trim(number, "0123456789") == ""
}

// stepTag is what denseflow puts in the names of flow for any step but 1.
func (s *Settings) stepTag() string {
	switch {
	case s.Denseflow && s.Backward:
		return fmt.Sprint("_m", s.Step)
	case s.Denseflow && s.Step > 1:
		return fmt.Sprint("_p", s.Step)
	}
	return ""
}

// series lists the files that the given formats have for each pair.
func (s *Settings) series(formats []Format) (all []series) {
	digits := 6
	if s.Denseflow {
		digits = 5
	}
	add := func(name, extension string, encode func(*encoder, []byte, *flow.Field, *capture.Frame) ([]byte, error)) {
		all = append(all, series{name + s.stepTag() + "_", extension, digits, encode})
	}
	for _, format := range formats {
		switch format {
		case Flo, NPY, KITTI:
			file := map[Format]flowio.Format{Flo: flowio.Flo, NPY: flowio.NPY, KITTI: flowio.KITTI}[format]
			add("flow", string(file), func(_ *encoder, dst []byte, f *flow.Field, _ *capture.Frame) ([]byte, error) {
				return file.Append(dst, f), nil
			})
		case Lambda:
			add("lambda", ".npy", func(_ *encoder, dst []byte, f *flow.Field, _ *capture.Frame) ([]byte, error) {
				return flowio.AppendPlane(dst, flowio.Plane{Width: f.Width, Height: f.Height, Values: f.Lambda}), nil
			})
		case JPEG:
			for axis, name := range axisNames {
				add(name, ".jpg", func(e *encoder, dst []byte, f *flow.Field, _ *capture.Frame) ([]byte, error) {
					return e.jpeg.AppendGray(dst, e.quantize(f, axis, 255/(2*s.Bound), 127.5))
				})
			}
		case PNG:
			add("flow", ".png", func(e *encoder, dst []byte, f *flow.Field, _ *capture.Frame) ([]byte, error) {
				return e.appendBoundedPNG(dst, f), nil
			})
		case Frames:
			add("img", ".jpg", func(e *encoder, dst []byte, _ *flow.Field, frame *capture.Frame) ([]byte, error) {
				return e.jpeg.AppendI420(dst, frame.Color)
			})
		case Video, HDF5: // one file for the whole item
		}
	}
	return all
}

var axisNames = [2]string{"flow_x", "flow_y"}

func component(f *flow.Field, axis int) []float32 { return [2][]float32{f.U, f.V}[axis] }

// matOf returns a view of one component, which the caller closes.
func matOf(f *flow.Field, axis int) gocv.Mat {
	values := component(f, axis)
	bytes := unsafe.Slice((*byte)(unsafe.Pointer(&values[0])), 4*len(values))
	mat, _ := gocv.NewMatFromBytes(f.Height, f.Width, gocv.MatTypeCV32F, bytes) // fails only when empty
	return mat
}

// grayMat resizes a picture's buffer, and returns a view of it, which the caller closes.
func grayMat(picture *image.Gray, size image.Point) gocv.Mat {
	n := size.X * size.Y
	*picture = image.Gray{Pix: slices.Grow(picture.Pix[:0], n)[:n], Stride: size.X, Rect: image.Rectangle{Max: size}}
	mat, _ := gocv.NewMatFromBytes(size.Y, size.X, gocv.MatTypeCV8U, picture.Pix) // fails only when empty
	return mat
}

// quantize returns round(gain·value + offset), clamped to 0..255, for one component.
func (e *encoder) quantize(f *flow.Field, axis int, gain, offset float32) *image.Gray {
	src, dst := matOf(f, axis), grayMat(&e.levels[axis], image.Pt(f.Width, f.Height))
	defer src.Close()
	defer dst.Close()
	src.ConvertToWithParams(&dst, gocv.MatTypeCV8U, gain, offset)
	return &e.levels[axis]
}

// appendBoundedPNG writes denseflow's PNG, in which each component has its own bound, an odd multiple of 4.
// Blue and green are 128 + 128·value/bound for u and v. Red is bound/4: u's down to the middle row, and v's below.
func (e *encoder) appendBoundedPNG(dst []byte, f *flow.Field) []byte {
	var quarter [2]uint8
	for axis, side := range [2]int{f.Width, f.Height} {
		values := matOf(f, axis)
		least, most, _, _ := gocv.MinMaxLoc(values)
		_ = values.Close()
		reach := min(float64(max(-least, most)), float64(side))
		quarter[axis] = uint8(min(math.Ceil(reach*128/127/4), 255)) | 1
		e.quantize(f, axis, 32/float32(quarter[axis]), 128)
	}
	return pngenc.AppendRGB(dst, f.Width, f.Height, 8, func(row []byte, y int) {
		red := quarter[0]
		if y > f.Height/2 {
			red = quarter[1]
		}
		green := e.levels[1].Pix[y*f.Width:][:f.Width]
		for x, blue := range e.levels[0].Pix[y*f.Width:][:f.Width] {
			pixel := row[3*x : 3*x+3]
			pixel[0], pixel[1], pixel[2] = red, green[x], blue
		}
	})
}
