package scene

import (
	"image"
	"math"
	"math/cmplx"
	"time"

	"github.com/adaflow/adaflow/picture"
)

// Demo is an endless scene to look at: a pond from above, where koi swim in every direction under turning lily pads.
// It is not safe for concurrent use.
type Demo struct {
	bed, scratch *picture.I420
	unit         float64 // pixels for each pixel of the 1280×720 design
	koi          []swimmer
	pads         []floater
	bend         []int32
}

// swimmer circles an ellipse. Its centre and radii are shares of the picture.
type swimmer struct {
	x, y, radiusX, radiusY float64
	lap                    float64 // seconds; negative is anticlockwise
	length                 float64
	sprite                 *sprite
}

// floater turns and sways around a place, given as shares of the picture.
type floater struct {
	x, y, radius float64
	spin         float64 // radians a second
	flower       bool
	sprite       *sprite
}

// NewDemo paints the parts of the scene for pictures of the given size.
func NewDemo(width, height int) *Demo {
	d := &Demo{
		scratch: picture.NewI420(width, height),
		unit:    math.Sqrt(float64(width*height) / (1280 * 720)),
		koi: []swimmer{
			{x: 0.50, y: 0.50, radiusX: 0.43, radiusY: 0.40, lap: -21, length: 210},
			{x: 0.27, y: 0.42, radiusX: 0.19, radiusY: 0.30, lap: 12, length: 190},
			{x: 0.74, y: 0.56, radiusX: 0.19, radiusY: 0.31, lap: -11, length: 200},
			{x: 0.52, y: 0.36, radiusX: 0.30, radiusY: 0.27, lap: 14, length: 230},
			{x: 0.42, y: 0.64, radiusX: 0.31, radiusY: 0.27, lap: -17, length: 240},
			{x: 0.66, y: 0.42, radiusX: 0.27, radiusY: 0.33, lap: 19, length: 260},
			{x: 0.34, y: 0.54, radiusX: 0.27, radiusY: 0.37, lap: -15, length: 250},
			{x: 0.50, y: 0.52, radiusX: 0.39, radiusY: 0.36, lap: 23, length: 300},
			{x: 0.50, y: 0.50, radiusX: 0.17, radiusY: 0.25, lap: 13, length: 280},
		},
		pads: []floater{
			{x: 0.11, y: 0.20, radius: 112, spin: 0.9},
			{x: 0.88, y: 0.77, radius: 122, spin: -0.8, flower: true},
			{x: 0.90, y: 0.15, radius: 76, spin: 1.2},
			{x: 0.12, y: 0.83, radius: 88, spin: -1.1, flower: true},
		},
	}
	paints := palette{NewTexture(1, 512)}
	d.bed = paints.bed(width, height, d.unit)
	for i := range d.koi {
		d.koi[i].sprite = paints.koi(i, d.koi[i].length*d.unit)
	}
	for i, pad := range d.pads {
		d.pads[i].sprite = paints.pad(i, pad.radius*d.unit, pad.flower)
	}
	return d
}

// Render draws the scene at a time into pictures of the demo's size. Either may be nil.
func (d *Demo) Render(gray *image.Gray, color *picture.I420, at time.Duration) {
	if color == nil {
		color = d.scratch
	}
	color.CopyFrom(d.bed)
	t, width, height := at.Seconds(), float64(color.Width), float64(color.Height)
	for i, fish := range d.koi {
		sin, cos := math.Sincos(2*math.Pi*t/fish.lap + 2.4*float64(i))
		a, b := fish.radiusX*width, fish.radiusY*height
		heading := complex(-a*sin/fish.lap, b*cos/fish.lap)
		curvature := math.Copysign(a*b/math.Pow(math.Hypot(a*sin, b*cos), 3), fish.lap)
		d.swim(fish.sprite, curvature, 4.5*t+float64(i))
		fish.sprite.draw(color, Pose{X: fish.x*width + a*cos, Y: fish.y*height + b*sin, Angle: cmplx.Phase(heading)}, d.bend)
	}
	for i, pad := range d.pads {
		sin, cos := math.Sincos(0.5*t + 2*float64(i))
		pad.sprite.draw(color, Pose{X: pad.x*width + 14*d.unit*cos, Y: pad.y*height + 10*d.unit*sin, Angle: pad.spin * t}, nil)
	}
	if gray != nil {
		color.Brightness(gray)
	}
}

// swim sets the sideways bend of each column of a fish: it follows the curve of its path, and a wave runs to its tail.
func (d *Demo) swim(fish *sprite, curvature, phase float64) {
	d.bend = d.bend[:0]
	length := float64(fish.width)
	for x := range fish.width {
		behind := 1 - float64(x)/length
		arc := 0.06 * math.Tanh(curvature*length) * (8*(behind-0.5)*(behind-0.5) - 1)
		wave := 0.045 * behind * behind * math.Sin(phase-5*behind)
		d.bend = append(d.bend, int32((arc+wave)*length*fixedOne))
	}
}
