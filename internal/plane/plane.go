// Package plane runs programs of per-pixel kernels over planes of numbers.
//
// A [Program] is a list of steps, each of which applies one kernel to every pixel of a size. A plane is
// written by one step, and reads past its border give the nearest pixel inside. That is all the meaning
// there is: how a [Device] orders, tiles and stores the work never changes a bit of the result.
package plane

import "unsafe"

// MaxReach is the farthest that a kernel may read from its own pixel, gathers apart.
const MaxReach = 16

// Plane is the identity and size of a plane. Its pixels belong to a [Device].
type Plane struct {
	Width, Height int
	// PixelSize is 4 bytes, or 1 for [Bytes].
	PixelSize int
	// Kept planes outlive a program's run, so that other programs and the host can use them.
	Kept bool

	memory memory
	// lent is the host's rows of a plane of bytes, which a CPU keeps no copy of.
	lent struct {
		pix    []uint8
		stride int
	}
}

func (p *Plane) isBytes() bool { return p.PixelSize == 1 }

// Ref is a kernel's handle on a plane. Generated assembly reads its first five fields.
type Ref struct {
	origin       unsafe.Pointer // address of column 0, less the row's offset
	rows         *int           // byte offset of row y, at rows[y]; clamps at the border and wraps in a ring
	lastX, lastY int32
	pitch        int32 // pixels from one row to the next

	*Plane
	// Dx and Dy shift every read.
	Dx, Dy int
}

// Floats is a plane of float32.
type Floats struct{ Ref }

// Ints is a plane of int32.
type Ints struct{ Ref }

// Bytes is a plane of uint8, which only the host writes.
type Bytes struct{ Ref }

func kept(width, height, pixelSize int) Ref {
	return Ref{Plane: &Plane{Width: width, Height: height, PixelSize: pixelSize, Kept: true}}
}

// NewFloats returns a kept plane of zeros.
func NewFloats(width, height int) Floats { return Floats{kept(width, height, 4)} }

// NewBytes returns a kept plane, to be loaded before it is read.
func NewBytes(width, height int) Bytes { return Bytes{kept(width, height, 1)} }

// Shifted returns a view whose pixel (x, y) is the plane's (x+dx, y+dy). It serves At alone.
func (f Floats) Shifted(dx, dy int) Floats {
	f.Dx, f.Dy = f.Dx+dx, f.Dy+dy
	return f
}

// Pixel is the position at which a kernel runs.
type Pixel struct{ x, y int }

// X returns the pixel's column.
func (p Pixel) X() int32 { return int32(p.x) }

// Y returns the pixel's row.
func (p Pixel) Y() int32 { return int32(p.y) }

func (r *Ref) address(byteX, y int) unsafe.Pointer {
	row := *(*int)(unsafe.Add(unsafe.Pointer(r.rows), y*int(unsafe.Sizeof(0))))
	return unsafe.Add(r.origin, row+byteX)
}

// GatherRun is the number of pixels side by side that cost one gather.
const GatherRun = 4

func (r *Ref) clamped(x, y int32, dx int) unsafe.Pointer {
	return r.address(4*(int(min(max(x, 1-GatherRun), r.lastX))+dx), int(min(max(y, 0), r.lastY)))
}

// At returns pixel (x+dx, y+dy).
func (f *Floats) At(p Pixel, dx, dy int) float32 { return *(*float32)(f.address(4*(p.x+dx), p.y+dy)) }

// Fine returns pixel (2x+dx, 2y+dy) of a plane of twice the size.
func (f *Floats) Fine(p Pixel, dx, dy int) float32 {
	return *(*float32)(f.address(4*(2*p.x+dx), 2*p.y+dy))
}

// Coarse returns a pixel of a plane of half the size: the nearest along an axis for an offset of 0, and the next nearest for 1.
func (f *Floats) Coarse(p Pixel, dx, dy int) float32 {
	return *(*float32)(f.address(4*(p.x>>1+dx*(p.x&1*2-1)), p.y>>1+dy*(p.y&1*2-1)))
}

// Gather returns pixel (x+dx, y) of a plane of any size, for dx from 0 to below [GatherRun].
func (f *Floats) Gather(x, y int32, dx int) float32 { return *(*float32)(f.clamped(x, y, dx)) }

// Set writes the pixel.
func (f *Floats) Set(p Pixel, value float32) { *(*float32)(f.address(4*p.x, p.y)) = value }

// At returns pixel (x+dx, y+dy).
func (i *Ints) At(p Pixel, dx, dy int) int32 { return *(*int32)(i.address(4*(p.x+dx), p.y+dy)) }

// Gather returns pixel (x+dx, y) of a plane of any size, for dx from 0 to below [GatherRun].
func (i *Ints) Gather(x, y int32, dx int) int32 { return *(*int32)(i.clamped(x, y, dx)) }

// Set writes the pixel.
func (i *Ints) Set(p Pixel, value int32) { *(*int32)(i.address(4*p.x, p.y)) = value }

// At returns pixel (x+dx, y+dy).
func (b *Bytes) At(p Pixel, dx, dy int) int32 { return int32(*(*uint8)(b.address(p.x+dx, p.y+dy))) }

// Fine returns pixel (2x+dx, 2y+dy) of a plane of twice the size, with its right neighbour in the second byte.
func (b *Bytes) Fine(p Pixel, dx, dy int) int32 {
	pair := (*[2]uint8)(b.address(2*p.x+dx, 2*p.y+dy))
	return int32(pair[0]) | int32(pair[1])<<8
}
