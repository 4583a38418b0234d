package kernel

import "github.com/adaflow/adaflow/internal/plane"

// Soften converts bytes to floats, blurred by 1, 4, 1 each way: a cubic B-spline at whole pixels.
type Soften struct {
	In  plane.Bytes
	Out plane.Floats
}

func (k *Soften) pixel(p plane.Pixel) {
	row := func(dy int) int32 { return k.In.At(p, -1, dy) + k.In.At(p, 1, dy) + k.In.At(p, 0, dy)<<2 }
	k.Out.Set(p, float32(row(-1)+row(1)+row(0)<<2)*(1.0/36))
}

// binomial weighs the samples at offsets −1 to 2 by 1, 3, 3, 1.
func binomial(sample func(offset int) float32) float32 {
	return sample(-1) + sample(2) + 3*(sample(0)+sample(1))
}

// Halve makes the next level of a pyramid. It rounds as BlurColumn does, so that identical frames differ by exactly zero.
type Halve struct{ In, Out plane.Floats }

func (k *Halve) pixel(p plane.Pixel) { k.Out.Set(p, float32(round(fineSum(p, &k.In)))*(1.0/64)) }

// fineSum is 64 times the mean about a pixel, of a plane of twice the size.
func fineSum(p plane.Pixel, f *plane.Floats) float32 {
	return binomial(func(dx int) float32 {
		return binomial(func(dy int) float32 { return f.Fine(p, dx, dy) })
	})
}

// BlurRow and then BlurColumn apply Halve's filter, but keep every pixel.
type BlurRow struct{ In, Out plane.Floats }

func (k *BlurRow) pixel(p plane.Pixel) {
	k.Out.Set(p, binomial(func(dx int) float32 { return k.In.At(p, dx, 0) }))
}

// BlurByteRow is BlurRow for bytes.
type BlurByteRow struct {
	In  plane.Bytes
	Out plane.Floats
}

func (k *BlurByteRow) pixel(p plane.Pixel) {
	k.Out.Set(p, binomial(func(dx int) float32 { return float32(k.In.At(p, dx, 0)) }))
}

// BlurColumn packs each blurred pixel with the one below, in 64ths of a grey level, so that one gather brings a 2×2 block.
type BlurColumn struct {
	In  plane.Floats
	Out plane.Ints
}

func (k *BlurColumn) pixel(p plane.Pixel) {
	row := func(y int) int32 { return round(binomial(func(dy int) float32 { return k.In.At(p, 0, y+dy) })) }
	k.Out.Set(p, row(0)|row(1)<<16)
}

// Stack packs each pixel with one above and two below, so that one gather brings a 4×4 block.
type Stack struct {
	In  plane.Bytes
	Out plane.Ints
}

func (k *Stack) pixel(p plane.Pixel) {
	k.Out.Set(p, k.In.At(p, 0, -1)|k.In.At(p, 0, 0)<<8|k.In.At(p, 0, 1)<<16|k.In.At(p, 0, 2)<<24)
}

// HalveBytes is Halve for bytes.
type HalveBytes struct {
	In  plane.Bytes
	Out plane.Floats
}

func (k *HalveBytes) pixel(p plane.Pixel) {
	row := func(dy, weight int) int32 {
		return weighPair(k.In.Fine(p, -1, dy), int32(0x0301*weight)) + weighPair(k.In.Fine(p, 1, dy), int32(0x0103*weight))
	}
	k.Out.Set(p, float32(row(-1, 1)+row(0, 3)+(row(1, 3)+row(2, 1)))*(1.0/64))
}

// Double enlarges a plane to twice its size, bilinearly, times Gain.
type Double struct {
	In, Out plane.Floats
	Gain    float32
}

func (k *Double) pixel(p plane.Pixel) {
	column := func(dx int) float32 { return 3*k.In.Coarse(p, dx, 0) + k.In.Coarse(p, dx, 1) }
	k.Out.Set(p, (3*column(0)+column(1))*(k.Gain*(1.0/16)))
}

// Median is the median of each 3×3 window.
type Median struct{ In, Out plane.Floats }

func (k *Median) pixel(p plane.Pixel) {
	var low, middle, high [3]float32
	for i := range 3 {
		a, b, c := k.In.At(p, i-1, -1), k.In.At(p, i-1, 0), k.In.At(p, i-1, 1)
		low[i], middle[i], high[i] = min(a, b, c), median(a, b, c), max(a, b, c)
	}
	k.Out.Set(p, median(max(low[0], low[1], low[2]), median(middle[0], middle[1], middle[2]), min(high[0], high[1], high[2])))
}

func median(a, b, c float32) float32 { return max(min(a, b), min(max(a, b), c)) }

// Fill writes one value.
type Fill struct {
	Out   plane.Floats
	Value float32
}

func (k *Fill) pixel(p plane.Pixel) { k.Out.Set(p, k.Value) }

// Copy writes a plane again, as when it is to be kept.
type Copy struct{ In, Out plane.Floats }

func (k *Copy) pixel(p plane.Pixel) { k.Out.Set(p, k.In.At(p, 0, 0)) }
