package flowio

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/internal/atomicfile"
)

// Plane is one number a pixel, row-major with no padding.
type Plane struct {
	Width, Height int
	Values        []float32
}

// AppendPlane appends a .npy file of float32 and shape (height, width).
func AppendPlane(dst []byte, plane Plane) []byte {
	n := plane.Width * plane.Height
	dst = slices.Grow(appendNPYHeader(dst, fmt.Sprintf("%d, %d", plane.Height, plane.Width)), 4*n)
	out := dst[len(dst) : len(dst)+4*n]
	for i, value := range plane.Values[:n] {
		binary.LittleEndian.PutUint32(out[4*i:4*i+4], math.Float32bits(value))
	}
	return dst[:len(dst)+4*n]
}

// DecodePlane reads a .npy file of float32 or float64 and shape (height, width).
func DecodePlane(data []byte) (*Plane, error) {
	array, err := parseNPY(data, 1)
	if err != nil {
		return nil, err
	}
	plane := &Plane{Width: array.width, Height: array.height, Values: make([]float32, array.width*array.height)}
	for i := range plane.Values {
		plane.Values[i] = array.at(i, 0)
	}
	return plane, nil
}

// ReadPlaneFile reads a plane from a .npy file.
func ReadPlaneFile(path string) (*Plane, error) { return decodeFile(path, DecodePlane) }

// WritePlaneFile writes a plane as a .npy file. If it fails, an earlier file is left as it was.
func WritePlaneFile(path string, plane Plane) error {
	return atomicfile.Write(path, AppendPlane(nil, plane))
}

func appendNPY(dst []byte, field *flow.Field) []byte {
	return appendPairs(appendNPYHeader(dst, fmt.Sprintf("%d, %d, 2", field.Height, field.Width)), field, unknown)
}

func decodeNPY(data []byte) (*flow.Field, error) {
	array, err := parseNPY(data, 2)
	if err != nil {
		return nil, err
	}
	return fieldOf(array.width, array.height, func(i int) (u, v float32) { return array.at(i, 0), array.at(i, 1) }), nil
}

const (
	npyMagic = "\x93NUMPY"
	npyAlign = 64
)

// appendNPYHeader writes version 1.0: the magic, the version, a 16-bit length and a padded Python dictionary.
func appendNPYHeader(dst []byte, shape string) []byte {
	header := "{'descr': '<f4', 'fortran_order': False, 'shape': (" + shape + "), }"
	header += strings.Repeat(" ", npyAlign-1-(len(npyMagic)+4+len(header))%npyAlign) + "\n"
	dst = binary.LittleEndian.AppendUint16(append(dst, npyMagic+"\x01\x00"...), uint16(len(header)))
	return append(dst, header...)
}

type npyArray struct {
	width, height, channels int
	itemSize                int
	order                   binary.ByteOrder
	fortran                 bool
	body                    []byte
}

var (
	npyType    = regexp.MustCompile(`['"]descr['"]\s*:\s*['"]([^'"]{1,16})['"]`)
	npyFortran = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*True`)
	npyShape   = regexp.MustCompile(`['"]shape['"]\s*:\s*(\([^)]{0,80}\))`)
	npyNumber  = regexp.MustCompile(`-?\d+`)
)

func splitNPY(data []byte) (header, body []byte, err error) {
	if len(data) < 12 || string(data[:len(npyMagic)]) != npyMagic {
		return nil, nil, errors.New("not a .npy file")
	}
	start, length := 10, uint64(binary.LittleEndian.Uint16(data[8:]))
	if version := data[6]; version > 1 {
		start, length = 12, uint64(binary.LittleEndian.Uint32(data[8:]))
	}
	if length > uint64(len(data)-start) || length > math.MaxUint16 {
		return nil, nil, errors.New("the .npy header is cut short or damaged")
	}
	return data[start:][:length], data[start:][length:], nil
}

func parseNPY(data []byte, channels int) (*npyArray, error) {
	header, body, err := splitNPY(data)
	if err != nil {
		return nil, err
	}
	itemType, shape := npyType.FindSubmatch(header), npyShape.FindSubmatch(header)
	if itemType == nil || shape == nil {
		return nil, errors.New("the .npy header gives no plain type and shape")
	}
	name := string(itemType[1])
	if !slices.Contains([]string{"<f4", ">f4", "<f8", ">f8"}, name) {
		return nil, fmt.Errorf("the array's type is %q, not float32 or float64", name)
	}
	array := &npyArray{channels: channels, itemSize: int(name[2] - '0'), order: binary.LittleEndian, fortran: npyFortran.Match(header), body: body}
	if name[0] == '>' {
		array.order = binary.BigEndian
	}
	sides := npyNumber.FindAllString(string(shape[1]), -1)
	if channels == 1 && len(sides) != 2 {
		return nil, fmt.Errorf("the array's shape is %q, not (height, width)", shape[1])
	} else if channels == 2 && (len(sides) != 3 || sides[2] != "2") {
		return nil, fmt.Errorf("the array's shape is %q, not (height, width, 2)", shape[1])
	}
	array.height, _ = strconv.Atoi(sides[0]) // on overflow this is the largest int, which CheckSize refuses
	array.width, _ = strconv.Atoi(sides[1])
	if err := flow.CheckSize(array.width, array.height); err != nil {
		return nil, err
	}
	return array, checkLength(len(body), array.width*array.height*channels*array.itemSize)
}

// at returns one channel of a pixel, which is numbered in row-major order.
func (a *npyArray) at(pixel, channel int) float32 {
	i := pixel*a.channels + channel
	if a.fortran {
		i = (channel*a.width+pixel%a.width)*a.height + pixel/a.width
	}
	if a.itemSize == 8 {
		return float32(math.Float64frombits(a.order.Uint64(a.body[8*i:])))
	}
	return math.Float32frombits(a.order.Uint32(a.body[4*i:]))
}
