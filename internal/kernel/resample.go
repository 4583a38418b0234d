package kernel

import "github.com/adaflow/adaflow/internal/plane"

// Widen converts bytes to floats.
type Widen struct {
	In  plane.Bytes
	Out plane.Floats
}

func (k *Widen) pixel(p plane.Pixel) { k.Out.Set(p, float32(k.In.At(p, 0, 0))) }

// Halve makes the next level of a pyramid, times Gain/64.
type Halve struct {
	In, Out plane.Floats
	Gain    float32
}

func (k *Halve) pixel(p plane.Pixel) {
	var rows [4]float32
	for i := range 4 {
		rows[i] = k.In.Fine(p, -1, i-1) + k.In.Fine(p, 2, i-1) + 3*(k.In.Fine(p, 0, i-1)+k.In.Fine(p, 1, i-1))
	}
	k.Out.Set(p, (rows[0]+rows[3]+3*(rows[1]+rows[2]))*k.Gain)
}

// HalveBytes is Widen and Halve at once.
type HalveBytes struct {
	In  plane.Bytes
	Out plane.Floats
}

func (k *HalveBytes) pixel(p plane.Pixel) {
	// Multiplying by 0x101 and masking puts a pair of bytes in the two halves of a word, which then sum apart.
	column := func(dx int) int32 {
		spread := func(dy int) int32 {
			pair := k.In.Fine(p, dx, dy)
			return (pair | pair<<8) & 0x00ff00ff
		}
		return spread(-1) + spread(2) + 3*(spread(0)+spread(1))
	}
	sum := column(-1)*0x00010003 + column(1)*0x00030001
	k.Out.Set(p, float32(sum>>16)*(1.0/64))
}

// Double enlarges a plane to twice its size, bilinearly, times Gain·16.
type Double struct {
	In, Out plane.Floats
	Gain    float32
}

func (k *Double) pixel(p plane.Pixel) {
	row := func(dy int) float32 {
		return k.In.Coarse(p, -1, dy) + k.In.Coarse(p, 1, dy) + 2*k.In.Coarse(p, 0, dy)
	}
	k.Out.Set(p, (row(-1)+row(1)+2*row(0))*k.Gain)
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
