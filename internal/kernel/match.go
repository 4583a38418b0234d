package kernel

import "github.com/adaflow/adaflow/internal/plane"

// Matching holds the settings of the search among neighbours' vectors, at one level.
type Matching struct {
	Floor2, Smooth, Curve, Bright  float32
	Cap, Outside                   int32
	Keep, Step, Edge, Trust, Shift float32
	LastX, LastY                   float32
}

// Describe packs the look of a pixel's surroundings into four bytes.
type Describe struct {
	Image plane.Floats
	Out   plane.Ints
	*Matching
}

func (k *Describe) pixel(p plane.Pixel) {
	at := func(dx, dy int) float32 { return k.Image.At(p, dx, dy) }
	falling, rising := at(1, 1)-at(-1, -1), at(1, -1)-at(-1, 1)
	dx := at(1, 0) - at(-1, 0) + k.Smooth*(falling+rising)
	dy := at(0, 1) - at(0, -1) + k.Smooth*(falling-rising)
	curve := k.Curve * (4*at(0, 0) - (at(1, 0) + at(-1, 0) + at(0, 1) + at(0, -1)))
	scale := 126 * rsqrt(k.Floor2+dx*dx+dy*dy+curve*curve)
	toByte := func(x float32) int32 { return round(x*scale + 128) }
	k.Out.Set(p, toByte(dx)|toByte(dy)<<8|toByte(curve)<<16|round(at(0, 0)*k.Bright)<<24)
}

// Descriptors are the two frames as Describe sees them.
type Descriptors struct {
	First, Second plane.Ints
	*Matching
}

// mismatch compares a pixel with the one nearest to where (u, v) takes it, and dx to the right of that.
func (d *Descriptors) mismatch(p plane.Pixel, u, v float32, dx int) int32 {
	x, y := float32(p.X())+u, float32(p.Y())+v
	cost := min(byteDistance(d.First.At(p, 0, 0), d.Second.Gather(round(x), round(y), dx)), d.Cap)
	return pick(min(x, y, d.LastX-x, d.LastY-y) < -0.5, d.Outside, cost)
}

// Compare packs the mismatch of two candidates into the halves of a word, so that one sum serves both.
type Compare struct {
	Descriptors
	Candidates [2]Flow
	Out        plane.Ints
}

func (k *Compare) pixel(p plane.Pixel) {
	u0, v0 := k.Candidates[0].at(p, 0, 0)
	u1, v1 := k.Candidates[1].at(p, 0, 0)
	k.Out.Set(p, k.mismatch(p, u0, v0, 0)|k.mismatch(p, u1, v1, 0)<<16)
}

type CompareOne struct {
	Descriptors
	Flow
	Out plane.Ints
}

func (k *CompareOne) pixel(p plane.Pixel) {
	u0, v0 := k.at(p, 0, 0)
	k.Out.Set(p, k.mismatch(p, u0, v0, 0))
}

// CompareAround packs the mismatch of the flow moved by one pixel: west and east, north and south, and unmoved.
type CompareAround struct {
	Descriptors
	Flow
	Out [3]plane.Ints
}

func (k *CompareAround) pixel(p plane.Pixel) {
	u, v := k.at(p, 0, 0)
	k.Out[0].Set(p, k.mismatch(p, u-1, v, 0)|k.mismatch(p, u-1, v, 2)<<16)
	k.Out[1].Set(p, k.mismatch(p, u, v-1, 0)|k.mismatch(p, u, v+1, 0)<<16)
	k.Out[2].Set(p, k.mismatch(p, u-1, v, 1))
}

const window = 7

// SumColumn is the vertical half of a window's sum.
type SumColumn struct{ In, Out plane.Ints }

func (k *SumColumn) pixel(p plane.Pixel) {
	var sum int32
	for i := range window {
		sum += k.In.At(p, 0, i-window/2)
	}
	k.Out.Set(p, sum)
}

type SumColumn5 struct{ In, Out plane.Ints }

func (k *SumColumn5) pixel(p plane.Pixel) {
	var sum int32
	for i := range 5 {
		sum += k.In.At(p, 0, i-2)
	}
	k.Out.Set(p, sum)
}

// sumRow finishes a window's sum, and unpacks it.
func sumRow(p plane.Pixel, columns *plane.Ints) [2]float32 {
	var sum int32
	for i := range window {
		sum += columns.At(p, i-window/2, 0)
	}
	return [2]float32{float32(sum & 0xffff), float32(sum >> 16 & 0xffff)}
}

// Scored is a flow with the mismatch of each pixel's window.
type Scored struct {
	Flow
	Cost plane.Floats
}

// Score finishes the window's sum for the incumbent.
type Score struct {
	Columns plane.Ints
	Out     plane.Floats
	*Matching
}

func (k *Score) pixel(p plane.Pixel) { k.Out.Set(p, sumRow(p, &k.Columns)[0]) }

// Choose gives each pixel the candidate whose window matches best, or leaves it its own.
type Choose struct {
	In, Out    Scored
	Candidates [4]Flow
	Images     [5]plane.Floats
	Costs      [4]plane.Floats
	Columns    [2]plane.Ints
	*Matching
}

func (k *Choose) pixel(p plane.Pixel) {
	u, v := k.In.at(p, 0, 0)
	cost := k.In.Cost.At(p, 0, 0)
	best := cost*k.Keep + k.Trust*cost - k.Shift
	for i := range 4 {
		c := sumRow(p, &k.Columns[i>>1])[i&1]
		bid := c + k.Edge*abs(k.Images[i].At(p, 0, 0)-k.Images[4].At(p, 0, 0)) + k.Trust*k.Costs[i].At(p, 0, 0)
		cu, cv := k.Candidates[i].at(p, 0, 0)
		u, v, cost, best = pick(bid < best, cu, u), pick(bid < best, cv, v), pick(bid < best, c, cost), min(bid, best)
	}
	k.Out.set(p, u, v)
	k.Out.Cost.Set(p, cost)
}

// ChooseAround moves each vector by a pixel where that matches better.
type ChooseAround struct {
	In      Flow
	Out     Scored
	Columns [3]plane.Ints
	*Matching
}

func (k *ChooseAround) pixel(p plane.Pixel) {
	u, v := k.In.at(p, 0, 0)
	cost := sumRow(p, &k.Columns[2])[0]
	x, y := sumRow(p, &k.Columns[0]), sumRow(p, &k.Columns[1])
	bar := cost*k.Step - k.Shift
	step := func(c [2]float32) float32 {
		return pick(min(c[0], c[1]) < bar, pick(c[0] < c[1], float32(-1), 1), 0)
	}
	k.Out.set(p, u+step(x), v+step(y))
	least := min(x[0], x[1], y[0], y[1])
	k.Out.Cost.Set(p, pick(least < bar, least, cost))
}
