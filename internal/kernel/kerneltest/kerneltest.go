// Package kerneltest checks a device against the Go source of every kernel.
package kerneltest

import (
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/adaflow/adaflow/internal/kernel"
	"github.com/adaflow/adaflow/internal/plane"
)

// sizes straddle the widths of the vectors.
var sizes = []image.Point{{1, 1}, {3, 2}, {7, 5}, {16, 3}, {17, 9}, {31, 1}, {1, 20}, {70, 19}}

// Check runs each kernel on random planes of awkward sizes, on the device and as plain Go, and compares the results.
func Check(t *testing.T, newDevice func() plane.Device) {
	for _, blank := range kernel.All() {
		kind := reflect.TypeOf(blank).Elem()
		t.Run(kind.Name(), func(t *testing.T) {
			var wrong, total int
			var example string
			for i, size := range sizes {
				// Small positive numbers keep every kernel well conditioned. Large signed ones reach the clamps.
				for _, span := range [][2]float32{{0.1, 1}, {-30, 30}} {
					want := run(t, plane.NewCPU(plane.Portable, 1), kind, size, span, uint64(i))
					for j, got := range run(t, newDevice(), kind, size, span, uint64(i)) {
						for k := range got.values {
							if total++; !got.near(k, want[j].values[k]) {
								wrong++
								example = fmt.Sprintf("output %d, pixel %d of %v: got %g (%#x), want %g (%#x)", j, k, size,
									got.values[k], math.Float32bits(got.values[k]), want[j].values[k], math.Float32bits(want[j].values[k]))
							}
						}
					}
				}
			}
			// Rounding may tip a comparison, or be magnified where random numbers nearly cancel.
			if wrong*200 > total {
				t.Errorf("%d of %d results differ, such as %s", wrong, total, example)
			}
		})
	}
}

type output struct {
	values  []float32
	integer bool
	// typical is the size of the larger values. Small ones are judged by it, as they are often differences of such.
	typical float64
}

func (o *output) near(i int, want float32) bool {
	got := o.values[i]
	if math.Float32bits(got) == math.Float32bits(want) {
		return true
	}
	if o.integer { // packed bytes and halves, each of which may round the other way
		for shift := 0; shift < 32; shift += 8 {
			if step := int8(math.Float32bits(got)>>shift) - int8(math.Float32bits(want)>>shift); step < -1 || step > 1 {
				return false
			}
		}
		return true
	}
	return math.Abs(float64(got-want)) <= 0.003*(math.Abs(float64(want))+o.typical) || got != got && want != want
}

func run(t *testing.T, device plane.Device, kind reflect.Type, size image.Point, span [2]float32, seed uint64) (outputs []*output) {
	defer device.Close()
	random := rand.New(rand.NewPCG(seed, 1))
	value := reflect.New(kind)
	integers := map[*plane.Ref]bool{}
	randomise(value.Elem(), random, integers)
	k := value.Interface().(plane.Kernel)
	for _, use := range k.Uses() {
		if use.Access != plane.Set {
			*use.Ref = randomPlane(device, use, integers[use.Ref], size, span, random)
		}
	}
	program := &plane.Program{}
	plane.Add(program, size.X, size.Y, k)
	for _, use := range k.Uses() {
		if use.Access == plane.Set {
			o := &output{values: make([]float32, size.X*size.Y), integer: integers[use.Ref]}
			program.Export(&o.values, plane.Floats{Ref: *use.Ref})
			outputs = append(outputs, o)
		}
	}
	compiled, err := device.Compile(program)
	if err == nil {
		err = compiled.Run(nil)
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, o := range outputs {
		magnitudes := make([]float64, len(o.values))
		for i, v := range o.values {
			magnitudes[i] = math.Abs(float64(v))
		}
		slices.Sort(magnitudes)
		o.typical = magnitudes[len(magnitudes)*9/10]
	}
	return outputs
}

// randomise gives every setting a value, and notes which planes hold integers.
func randomise(v reflect.Value, random *rand.Rand, integers map[*plane.Ref]bool) {
	switch p := v.Addr().Interface().(type) {
	case *plane.Ints:
		integers[&p.Ref] = true
		return
	case *plane.Floats, *plane.Bytes:
		return
	case *float32:
		*p = 0.1 + 0.9*random.Float32()
	case *int32:
		*p = 1 + random.Int32N(4)<<random.IntN(8)
	}
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		randomise(v.Elem(), random, integers)
	case reflect.Struct:
		for _, field := range v.Fields() {
			randomise(field, random, integers)
		}
	case reflect.Array:
		for i := range v.Len() {
			randomise(v.Index(i), random, integers)
		}
	}
}

func randomPlane(device plane.Device, use plane.Use, integer bool, size image.Point, span [2]float32, random *rand.Rand) plane.Ref {
	switch use.Access {
	case plane.Fine:
		size = size.Mul(2).Sub(image.Pt(size.Y%2, size.X%2))
	case plane.Coarse:
		size = image.Pt(plane.Half(size.X), plane.Half(size.Y))
	case plane.Gather:
		size = size.Add(image.Pt(5, 2))
	}
	if use.PixelSize == 1 {
		bytes, pix := plane.NewBytes(size.X, size.Y), make([]uint8, size.X*size.Y)
		for i := range pix {
			pix[i] = uint8(random.Uint32())
		}
		device.LoadBytes(bytes, pix, size.X)
		return bytes.Ref
	}
	floats, pix := plane.NewFloats(size.X, size.Y), make([]float32, size.X*size.Y)
	for i := range pix {
		if pix[i] = span[0] + (span[1]-span[0])*random.Float32(); integer {
			pix[i] = math.Float32frombits(random.Uint32())
		}
	}
	device.LoadFloats(floats, pix)
	return floats.Ref
}
