package plane

import "unsafe"

const (
	// lanes is the widest vector, in pixels. Kernels run whole vectors, past the end of a row if need be.
	lanes = 16
	// cacheLine is the alignment of column 0, and the size of the margin on each side of a row.
	cacheLine = 64
	// rowMargin is how far a table of rows goes past each end: a reach, and one more for halving an odd height.
	rowMargin = MaxReach + 1
)

// memory holds rows of a plane: all of them, or a ring of the latest few.
// The margins of a row repeat its end pixels, so that kernels need no special case for borders.
type memory struct {
	origin unsafe.Pointer
	rows   *int
}

func roundUp(n, unit int) int { return (n + unit - 1) / unit * unit }

// stride returns the bytes from one row to the next: an odd number of cache lines, to spread rows over the cache's sets.
func (p *Plane) stride() int {
	return (roundUp(p.Width*p.PixelSize, cacheLine) + 2*cacheLine) | cacheLine
}

// allocate returns the address of column 0 in a block for rows of the given total size. Tests put guard pages around it.
var allocate = func(size int) unsafe.Pointer {
	block := unsafe.Pointer(unsafe.SliceData(make([]byte, size+slack+cacheLine)))
	return unsafe.Add(block, -uintptr(block)%cacheLine+cacheLine)
}

// slack follows the last row, for the unused lanes of a vector that reads a plane of twice the size.
const slack = 2 * cacheLine

// rowTables shares the tables of row offsets, so that they stay in the cache.
type rowTables map[[3]int]*int

// of returns the offsets of the plane's rows in a ring of the given length.
func (t rowTables) of(p *Plane, ring int) *int { return t.spaced(p, ring, p.stride()) }

func (t rowTables) spaced(p *Plane, ring, stride int) *int {
	key := [3]int{p.Height, stride, ring}
	if t[key] == nil {
		table := make([]int, p.Height+2*rowMargin)
		for i := range table {
			table[i] = min(max(i-rowMargin, 0), p.Height-1) % ring * stride
		}
		t[key] = &table[rowMargin]
	}
	return t[key]
}

func (r *Ref) bind(m memory) {
	r.origin = unsafe.Add(m.origin, r.Dx*r.PixelSize)
	r.rows = (*int)(unsafe.Add(unsafe.Pointer(m.rows), r.Dy*int(unsafe.Sizeof(0))))
	r.lastX, r.lastY, r.pitch = int32(r.Width-1), int32(r.Height-1), int32(r.stride()/r.PixelSize)
}

// paddedRow returns row y with its margins: pixel x is at index MaxReach+x.
func paddedRow[T uint8 | float32](r *Ref, y int) []T {
	return unsafe.Slice((*T)(r.address(-MaxReach*r.PixelSize, y)), r.Width+2*MaxReach)
}

// writeRow copies pixels into row y, from column x0 on.
func writeRow[T uint8 | float32](r *Ref, y, x0 int, pix []T) {
	row := paddedRow[T](r, y)
	copy(row[MaxReach+x0:], pix)
	fillMargins(row, x0, x0+len(pix))
}

// fillMargins repeats the end pixels of a padded row, at the ends that the columns from x0 to x1 touch.
func fillMargins[T uint8 | float32](row []T, x0, x1 int) {
	repeat := func(margin []T, v T) {
		for i := 0; i < MaxReach; i += 4 {
			four := (*[4]T)(margin[i:])
			four[0], four[1], four[2], four[3] = v, v, v, v
		}
	}
	if x0 == 0 {
		repeat(row, row[MaxReach])
	}
	if end := MaxReach + x1; end == len(row)-MaxReach {
		repeat(row[end:], row[end-1])
	}
}

// Region is a rectangle of pixels for a kernel to compute. Generated assembly reads its fields.
// X0 is a multiple of 16, and so is X1 unless it is the width of the kernel's planes.
type Region struct {
	X0, X1, Y0, Y1 int
	// The outputs' margins are filled where X0 is Left and X1 is Right: 0 and the width, or −1 if they have none.
	Left, Right int
}

// Each is the portable path: it calls pixel throughout the region, then fills the margins of the outputs.
func (r *Region) Each(pixel func(Pixel), outputs ...*Ref) {
	for y := r.Y0; y < r.Y1; y++ {
		for x := r.X0; x < r.X1; x++ {
			pixel(Pixel{x, y})
		}
		for _, output := range outputs {
			if r.Left == 0 {
				fillMargins(paddedRow[float32](output, y), r.X0, r.X1)
			}
		}
	}
}
