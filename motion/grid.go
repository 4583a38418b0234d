package motion

import (
	"math"

	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/internal/rank"
)

const (
	// The least motion that is noticed, in pixels a pair, rises from the first to the second with the noise of the flow.
	leastMotion, leastMotionInNoise = 0.15, 0.5
	// cameraError is the share of the camera's own motion that its model may be off by.
	cameraError = 0.04
	// freshness is the share of a cell's trend that comes from the newest pair.
	freshness = 0.35
)

// grid holds the flow at one pixel of each square cell. A ring of cells that never move lies around it, so that every
// real cell has eight neighbours.
type grid struct {
	width, height int // of the field
	step          int
	columns, rows int // without the ring
	stride        int

	motion []vec // less the camera's
	// trend is the running mean of motion. The error that a frame's noise gives one pair is undone by the next, so it is far quieter.
	trend   []vec
	masked  []bool
	moving  []bool
	evident []bool    // the picture shows it moving
	credit  []float32 // the pixels of further motion for which it stays evident
	movers  []int32   // the cells that are moving, in order
	weighed []int32   // those that were weighed in the last pair
	// threshold is the least motion that counts in this pair.
	threshold float32
	// shake is the recent mean change of the camera's shift from pair to pair.
	shake   float32
	shift   vec
	scratch []float32
}

func newGrid(width, height int) *grid {
	// Cells grow more slowly than the picture: 6 pixels at 320×240, 8 at 768×576 and 12 at 1920×1080.
	step := int(2.55 + math.Pow(float64(width*height), 0.25)/4)
	step = min(step, width, height)
	g := &grid{width: width, height: height, step: step, columns: (width + step/2) / step, rows: (height + step/2) / step}
	g.stride = g.columns + 2
	n := g.stride * (g.rows + 2)
	g.motion, g.trend, g.masked, g.moving = make([]vec, n), make([]vec, n), make([]bool, n), make([]bool, n)
	g.evident, g.credit = make([]bool, n), make([]float32, n)
	return g
}

func (g *grid) cell(column, row int) int { return (row+1)*g.stride + column + 1 }

// cellAt returns the cell nearest to a pixel of the field.
func (g *grid) cellAt(x, y int) int {
	return g.cell(min(x/g.step, g.columns-1), min(y/g.step, g.rows-1))
}

// pixel returns the pixel that stands for a column or row.
func (g *grid) pixel(index int) int { return index*g.step + (g.step-1)/2 }

func (g *grid) position(cell int32) vec {
	row, column := uint32(cell)/uint32(g.stride), uint32(cell)%uint32(g.stride)
	return vec{float32(g.pixel(int(column) - 1)), float32(g.pixel(int(row) - 1))}
}

func (g *grid) point(p vec) Point {
	return Point{(float64(p.x) + 0.5) / float64(g.width), (float64(p.y) + 0.5) / float64(g.height)}
}

func (g *grid) place(p Point) vec {
	return vec{float32(p[0]*float64(g.width) - 0.5), float32(p[1]*float64(g.height) - 0.5)}
}

// share returns the share of the picture that a number of cells cover.
func (g *grid) share(cells int) float64 { return float64(cells) / float64(g.columns*g.rows) }

// fill sets the cells that a polygon holds. One that is too thin to hold any gets the cells of its corners.
func (g *grid) fill(cells []bool, polygon Polygon) {
	found := false
	for row := range g.rows {
		for column := range g.columns {
			if cell := g.cell(column, row); polygon.Contains(g.point(g.position(int32(cell)))) {
				cells[cell], found = true, true
			}
		}
	}
	for i := 0; i < len(polygon) && !found; i++ {
		cells[g.cellAt(int(polygon[i][0]*float64(g.width)), int(polygon[i][1]*float64(g.height)))] = true
	}
}

// read samples the field, takes the camera's motion out, and finds the cells that move.
func (g *grid) read(field *flow.Field, camera *Camera) {
	shift := camera.at(camera.centre)
	g.shake, g.shift = g.shake+0.1*(shift.minus(g.shift).length()-g.shake), shift
	g.threshold = g.noiseThreshold() + cameraError*shift.length()
	least, most := g.threshold*g.threshold, 4*g.threshold
	clear(g.moving)
	clear(g.evident)
	g.movers = g.movers[:0]
	for row := range g.rows {
		y, first := g.pixel(row), g.cell(0, row)
		u, v, background := field.U[y*g.width:][:g.width], field.V[y*g.width:][:g.width], camera.row(float32(y))
		motions, trends := g.motion[first:][:g.columns], g.trend[first:][:g.columns]
		for column, x := 0, g.pixel(0); column < len(motions); column, x = column+1, x+g.step {
			motion := vec{u[x], v[x]}.minus(background.at(float32(x)))
			size, capped := motion.square(), motion
			if !(size < most*most) { // one wild pair must not rule the trend for long
				if !(size < wildMotion*wildMotion) {
					motion, size = vec{}, 1
				}
				capped = motion.times(most / float32(math.Sqrt(float64(size))))
			}
			// The tiny term keeps a trend that dies away out of the slow denormal numbers.
			trend := trends[column].times(1 - freshness).plus(capped.times(freshness)).plus(vec{1e-12, 1e-12})
			motions[column], trends[column] = motion, trend
			if cell := first + column; trend.square() > least && motion.dot(trend) > 0.6*trend.square() && !g.masked[cell] {
				g.moving[cell] = true
				g.movers = append(g.movers, int32(cell))
			}
		}
	}
}

// noiseThreshold judges the noise by the trends of the quieter cells.
func (g *grid) noiseThreshold() float32 {
	g.scratch = g.scratch[:0]
	for row := g.rows / 20; row < g.rows; row += g.rows/10 + 1 {
		for column := g.columns / 24; column < g.columns; column += g.columns/12 + 1 {
			g.scratch = append(g.scratch, g.trend[g.cell(column, row)].length())
		}
	}
	return min(max(4*rank.Quantile(g.scratch, 0.4), leastMotion), leastMotionInNoise)
}

func (g *grid) forget() {
	clear(g.trend)
	clear(g.moving)
}
