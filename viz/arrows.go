package viz

import (
	"math"
	"sync"
)

// The ends of video-range luma.
const black, white = 16, 235

// Arrows are stamped from sprites, one for each of these directions and lengths.
const arrowDirections, arrowLengths = 64, 12

// dot is one pixel of a sprite: the luma under it becomes (luma·keep + add)/256.
type dot struct {
	x, y      int16
	keep, add uint16
}

// arrowSet holds the sprites for one spacing of the grid. Each is drawn when it is first needed.
type arrowSet [arrowDirections][arrowLengths]struct {
	once sync.Once
	dots []dot
}

var (
	arrowSpacings = [...]int{20, 32, 48, 96}
	arrowSets     [len(arrowSpacings)]arrowSet
)

// drawArrows draws a grid of arrows. One at the reach, or past it, is nearly as long as the grid's spacing.
func drawArrows(c canvas, s samples, reach float32) {
	size := 0
	for size+1 < len(arrowSpacings) && max(c.width, c.height) > 45*arrowSpacings[size] {
		size++
	}
	spacing, stride := arrowSpacings[size], c.picture.Width
	for y := (c.height%spacing + spacing) / 2; y+spacing/2 <= c.height; y += spacing {
		for x := (c.width%spacing + spacing) / 2; x+spacing/2 <= c.width; x += spacing {
			u, v := s.field.At(x*s.step, y*s.step)
			share := math.Sqrt(float64(u*u+v*v)) / float64(reach)
			if !(share >= 0.12) {
				continue
			}
			length := int(min(share, 1)*(arrowLengths-1) + 0.5)
			direction := int(math.Atan2(float64(v), float64(u))/(2*math.Pi)*arrowDirections+arrowDirections+0.5) % arrowDirections
			sprite := &arrowSets[size][direction][length]
			sprite.once.Do(func() { sprite.dots = arrowSprite(spacing, direction, length) })
			centre := (c.top+y)*stride + c.left + x
			for _, d := range sprite.dots {
				level := &c.picture.Y[centre+int(d.y)*stride+int(d.x)]
				*level = uint8((uint16(*level)*d.keep + d.add) >> 8)
			}
		}
	}
}

// arrowSprite draws a white arrow with a dark edge, centred on the origin and within a cell of the grid.
func arrowSprite(spacing, direction, length int) (dots []dot) {
	sin, cos := math.Sincos(2 * math.Pi * float64(direction) / arrowDirections)
	thickness := 0.35 + float64(spacing)/80
	half := (float64(spacing)/2 - thickness - 1.5) * (0.2 + 0.8*float64(length)/(arrowLengths-1))
	barb := min(half, float64(spacing)/6)
	for y := -spacing / 2; y < spacing/2; y++ {
		for x := -spacing / 2; x < spacing/2; x++ {
			along, across := float64(x)*cos+float64(y)*sin-half, math.Abs(float64(y)*cos-float64(x)*sin)
			distance := min(distanceToRay(along, across, -2*half, 0), distanceToRay(along, across, -barb, 0.65*barb))
			ink := min(max(thickness+0.5-distance, 0), 1)
			edge := 0.35 * min(max(thickness+1.5-distance, 0), 1) * (1 - ink)
			if ink+edge > 0.02 {
				dots = append(dots, dot{int16(x), int16(y), uint16(256 * (1 - ink - edge)), uint16(256 * (white*ink + black*edge))})
			}
		}
	}
	return dots
}

// distanceToRay returns the distance from (x, y) to the segment between the origin and (endX, endY).
func distanceToRay(x, y, endX, endY float64) float64 {
	t := min(max((x*endX+y*endY)/(endX*endX+endY*endY), 0), 1)
	return math.Hypot(x-t*endX, y-t*endY)
}
