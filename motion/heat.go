package motion

import (
	"image"
	"math"
	"slices"
)

// heatHalfLife is the time in seconds after which motion counts half in the heat map.
const heatHalfLife = 600

// heat is the time for which each cell has moved. Instead of every cell fading, new motion counts ever more.
type heat struct {
	cells []float64
	gain  float64
}

func (h *heat) pass(dt float64) {
	if h.gain *= math.Exp2(min(dt/heatHalfLife, 100)); h.gain > 1e6 {
		for i := range h.cells {
			h.cells[i] /= h.gain
		}
		h.gain = 1
	}
}

func (h *heat) add(cells []int32, dt float64) {
	for _, cell := range cells {
		h.cells[cell] += h.gain * dt
	}
}

// HeatMap returns a small picture of where things have moved, to be stretched over the frame. A pixel is the time spent in
// motion there, with 255 for the busiest place; motion ten minutes old counts half. It is nil before the first pair.
func (a *Analyzer) HeatMap() *image.Gray {
	g := a.tracker.grid
	if g == nil {
		return nil
	}
	picture := image.NewGray(image.Rect(0, 0, g.columns, g.rows))
	// The floor of one second lets the map fade when nothing moves any more.
	scale := 255 / max(slices.Max(a.heat.cells), a.heat.gain)
	for i := range picture.Pix {
		picture.Pix[i] = uint8(a.heat.cells[g.cell(i%g.columns, i/g.columns)]*scale + 0.5)
	}
	return picture
}
