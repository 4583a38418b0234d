// Package kernel holds the arithmetic of the solvers, each piece written once as a function of one pixel.
//
// A kernel is a struct of planes and settings with a method pixel. That method is the portable path, and
// `go generate` turns it into AVX2, AVX-512 and NEON loops, and OpenCL C. So it keeps to what the generator can follow:
//
//   - float32 and int32 arithmetic with + − * & | ^, shifts by a constant, < and >, min, max, conversions,
//     and the primitives in this file. There is no division (use rcp) and no branch (use pick).
//   - Values of type int, such as offsets, must be known when generating. Range loops are unrolled.
//   - Functions, methods and closures of this package are inlined. Local arrays and structs are values.
//   - Each plane of the struct is used through one of its methods only. Settings may lie behind one pointer.
package kernel

import "math"

//go:generate go run ../kernelgen

// rcp is 1/x. Vector forms are good to 11 bits or more.
func rcp(x float32) float32 { return 1 / x }

// rsqrt is 1/√x, for x above 0. Vector forms are good to 11 bits or more.
func rsqrt(x float32) float32 { return 1 / float32(math.Sqrt(float64(x))) }

func floor(x float32) float32 { return float32(math.Floor(float64(x))) }

// round goes to the nearest integer, and to the even one of two.
func round(x float32) int32 { return int32(math.RoundToEven(float64(x))) }

func pick[T float32 | int32](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

func bits(x float32) int32 { return int32(math.Float32bits(x)) }

func fromBits(x int32) float32 { return math.Float32frombits(uint32(x)) }

// byteDistance is the sum of the absolute differences of four unsigned bytes.
func byteDistance(a, b int32) (sum int32) {
	for shift := 0; shift < 32; shift += 8 {
		d := a>>shift&0xff - b>>shift&0xff
		sum += max(d, -d)
	}
	return sum
}

// weighPair is the dot product of two pairs of bytes. The weights are constants that sum to 128 at most.
func weighPair(pair, weights int32) int32 { return pair&0xff*(weights&0xff) + pair>>8*(weights>>8) }
