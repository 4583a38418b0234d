package viz

import (
	"image"
	"image/color"
	"math"
)

// At overreach times the reach, colours have lost the share darkening of their light, and stop changing.
const overreach, darkening = 1.25, 0.25

// hues is the wheel of Baker et al., "A Database and Evaluation Methodology for Optical Flow" (2011):
// six corners of the RGB cube, with more steps between those that the eye tells apart best.
var hues = func() (wheel [][3]float64) {
	corners := [][3]float64{{1, 0, 0}, {1, 1, 0}, {0, 1, 0}, {0, 1, 1}, {0, 0, 1}, {1, 0, 1}}
	for i, steps := range []int{15, 6, 4, 11, 13, 6} {
		for step := range steps {
			wheel = append(wheel, mix(corners[i], corners[(i+1)%6], float64(step)/float64(steps)))
		}
	}
	return wheel
}()

func mix(a, b [3]float64, t float64) [3]float64 {
	return [3]float64{a[0] + t*(b[0]-a[0]), a[1] + t*(b[1]-a[1]), a[2] + t*(b[2]-a[2])}
}

func toRGBA(c [3]float64) color.RGBA {
	level := func(v float64) uint8 { return uint8(255*min(max(v, 0), 1) + 0.5) }
	return color.RGBA{level(c[0]), level(c[1]), level(c[2]), 255}
}

// FlowColor returns the wheel's colour for a vector given in multiples of the reach.
// Past the reach the colour darkens by up to a quarter. A vector that is not finite is black.
func FlowColor(u, v float64) color.RGBA {
	radius := math.Sqrt(u*u + v*v)
	if !(radius <= math.MaxFloat64) {
		return color.RGBA{A: 255}
	}
	// The original spreads the circle over one step fewer, which leaves a seam in the hue for right.
	turn := math.Atan2(v, u) / (2 * math.Pi)
	step, between := math.Modf((turn - math.Floor(turn)) * float64(len(hues)))
	hue := mix(hues[int(step)%len(hues)], hues[(int(step)+1)%len(hues)], between)
	if radius <= 1 {
		return toRGBA(mix([3]float64{1, 1, 1}, hue, radius))
	}
	return toRGBA(mix(hue, [3]float64{}, darkening*min((radius-1)/(overreach-1), 1)))
}

// WheelImage returns the wheel as a disc on a clear square, with the reach at its rim.
func WheelImage(side int) *image.NRGBA {
	img := image.NewNRGBA(image.Rect(0, 0, side, side))
	radius := float64(side) / 2
	for y := range side {
		for x := range side {
			dx, dy := float64(x)+0.5-radius, float64(y)+0.5-radius
			c := FlowColor(dx/radius, dy/radius)
			c.A = uint8(255 * min(max(radius-math.Hypot(dx, dy), 0), 1))
			img.SetNRGBA(x, y, color.NRGBA(c))
		}
	}
	return img
}
