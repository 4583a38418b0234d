// Package sample generates pictures whose truth is known, and scores results against it.
package sample

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/adaflow/adaflow/internal/scene"
	"github.com/adaflow/adaflow/picture"
)

// Noise gives the noise's standard deviation at a place, whose coordinates run from 0 to 1.
type Noise func(x, y float64) float64

// Even is the same everywhere.
func Even(sigma float64) Noise { return func(_, _ float64) float64 { return sigma } }

// Rising goes from 0 at the left to sigma at the right.
func Rising(sigma float64) Noise { return func(x, _ float64) float64 { return sigma * x } }

// Patch is sigma in the middle, and falls to 0 towards the corners.
func Patch(sigma float64) Noise {
	return func(x, y float64) float64 { return sigma * max(1-5*((x-0.5)*(x-0.5)+(y-0.5)*(y-0.5)), 0) }
}

// Add returns a picture with Gaussian noise, rounded and clipped as in a file of 8 bits.
func (noise Noise) Add(clean *picture.Planes, seed uint64) *picture.Planes {
	random := rand.New(rand.NewPCG(seed, 3))
	noisy := picture.NewPlanes(clean.Width, clean.Height, len(clean.Channels))
	for c, values := range clean.Channels {
		for i, value := range values {
			sigma := noise(float64(i%clean.Width)/float64(clean.Width), float64(i/clean.Width)/float64(clean.Height))
			noisy.Channels[c][i] = float32(min(max(math.Round(float64(value)+sigma*random.NormFloat64()), 0), 255))
		}
	}
	return noisy
}

// Shapes returns a picture of discs, rings, stars and bars in so many flat colours, and the label of each pixel.
// One channel has greys that lie evenly from 60 to 195.
func Shapes(width, height, channels, labels int, seed uint64) (*picture.Planes, []uint8) {
	random := rand.New(rand.NewPCG(seed, 4))
	truth, side := make([]uint8, width*height), float64(min(width, height))
	for i := range 16 {
		centreX, centreY := float64(width)*(0.05+0.9*random.Float64()), float64(height)*(0.05+0.9*random.Float64())
		radius := side * (0.24 - 0.009*float64(i))
		sin, cos := math.Sincos(2 * math.Pi * random.Float64())
		inside := outlines[i%len(outlines)]
		for at := range truth {
			x, y := (float64(at%width)-centreX)/radius, (float64(at/width)-centreY)/radius
			if x*x+y*y < 4 && inside(x*cos+y*sin, y*cos-x*sin) {
				truth[at] = uint8(1 + i%(labels-1))
			}
		}
	}
	shapes, greys, hue := picture.NewPlanes(width, height, channels), random.Perm(labels), random.Float64()
	for c, values := range shapes.Channels {
		levels := make([]float32, labels)
		for label, grey := range greys {
			levels[label] = 60 + 135*float32(grey)/float32(labels-1)
			if channels > 1 {
				levels[label] = 64 + levels[label]/2 + float32(45*math.Cos(2*math.Pi*(hue+float64(label)/float64(labels)+float64(c)/3)))
			}
		}
		for at, label := range truth {
			values[at] = levels[label]
		}
	}
	return shapes, truth
}

// Fade scales a picture of flat colours about mid-grey, so that the nearest two are the given distance apart.
func Fade(shapes *picture.Planes, labels []uint8, contrast float64) {
	least := math.Inf(1)
	for a := range slices.Max(labels) + 1 {
		for b := range a {
			i, j, distance := slices.Index(labels, a), slices.Index(labels, b), 0.0
			if i < 0 || j < 0 {
				continue
			}
			for _, channel := range shapes.Channels {
				distance = math.Hypot(distance, float64(channel[i]-channel[j]))
			}
			least = min(least, distance)
		}
	}
	for _, channel := range shapes.Channels {
		for i, value := range channel {
			channel[i] = 128 + (value-128)*float32(contrast/least)
		}
	}
}

var outlines = []func(x, y float64) bool{
	func(x, y float64) bool { return x*x+y*y < 1 },
	func(x, y float64) bool { return max(math.Abs(x), 1.4*math.Abs(y)) < 1 },
	func(x, y float64) bool { return math.Hypot(x, y) < 0.8+0.35*math.Cos(5*math.Atan2(y, x)) },
	func(x, y float64) bool { return math.Abs(math.Hypot(x, y)-0.9) < 0.12 },
	func(x, y float64) bool { return math.Abs(x) < 1.8 && math.Abs(y) < 0.05 },
}

// Stereo returns a rectified pair of textured boards and poles before a wall, and the left picture's disparity.
func Stereo(width, height int, maxDisparity float64, seed uint64) (left, right image.Image, disparity []float32) {
	random := rand.New(rand.NewPCG(seed, 5))
	s, side := scene.Still(width, height, seed), float64(min(width, height))
	wall := maxDisparity * (0.1 + 0.2*random.Float64())
	s.Camera, s.Noise = scene.Steady(scene.Pose{}, scene.Pose{X: -wall}), 1.5
	const objects = 9
	for i := range objects {
		size := side * (0.15 + 0.3*random.Float64())
		shape := []scene.Shape{scene.Box(size, 0.7*size), scene.Disc(size / 2), scene.Box(0.035*side, 2*size)}[i%3]
		start := scene.Pose{X: float64(width) * random.Float64(), Y: float64(height) * random.Float64(), Angle: random.NormFloat64() / 2}
		s.Add(shape, scene.Steady(start, scene.Pose{X: (wall - maxDisparity) * float64(i+1) / objects}))
		s.Objects[i].Texture.Mean, s.Objects[i].Texture.Contrast = 50+150*random.Float64(), 5+25*random.Float64()
	}
	disparity = s.Truth(0, 1).U
	for i, u := range disparity {
		disparity[i] = -u
	}
	return picture.Clone(s.Color(0)), picture.Clone(s.Color(1)), disparity
}
