package viz

import (
	"image"
	"image/color"
	"math"

	"github.com/adaflow/adaflow/adaptive"
)

// LambdaTop returns the λ that gets the lightest colour: the most that an adaptive rule can give, or 1 for a constant.
func LambdaTop(rule adaptive.Rule) float32 {
	if rule.Static {
		return 1
	}
	return 1 - rule.Alpha
}

// LambdaColor returns the colour for a λ given as a share of the top, from near black through blue and teal to
// yellow-green. It is a path through Ottosson's Oklab space on which lightness rises in step with λ.
func LambdaColor(share float64) color.RGBA {
	t := min(max(share, 0), 1)
	lightness := 0.15 + 0.77*t
	chroma := 0.055 + 0.05*t + 0.015*t*t*t*t
	sin, cos := math.Sincos((320 - 198*t) * math.Pi / 180)
	a, b := chroma*cos, chroma*sin

	l := lightness + 0.3963377774*a + 0.2158037573*b
	m := lightness - 0.1055613458*a - 0.0638541728*b
	s := lightness - 0.0894841775*a - 1.2914855480*b
	l, m, s = l*l*l, m*m*m, s*s*s
	return toRGBA([3]float64{
		encodeSRGB(4.0767416621*l - 3.3077115913*m + 0.2309699292*s),
		encodeSRGB(-1.2684380046*l + 2.6097574011*m - 0.3413193965*s),
		encodeSRGB(-0.0041960863*l - 0.7034186147*m + 1.7076147010*s),
	})
}

func encodeSRGB(linear float64) float64 {
	if linear <= 0.0031308 {
		return 12.92 * linear
	}
	return 1.055*math.Pow(linear, 1/2.4) - 0.055
}

// RampImage returns λ's colour map, from 0 at the left to the top at the right.
func RampImage(width, height int) *image.RGBA {
	img := image.NewRGBA(image.Rect(0, 0, width, height))
	for x := range width {
		c := LambdaColor((float64(x) + 0.5) / float64(width))
		for y := range height {
			img.SetRGBA(x, y, c)
		}
	}
	return img
}
