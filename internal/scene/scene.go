// Package scene generates moving pictures whose true flow is known exactly, and the demo scene.
//
// A [Scene] is a background and objects in front of it, seen by a camera. Positions are in pixels, with x right, y down
// and the centre of the first pixel at (0, 0). Time is in whatever unit the scene's paths use: the helpers count frames.
package scene

import "math"

// Scene is a stack of rigid layers. Its methods only read it, so they may run at the same time.
type Scene struct {
	Width, Height int
	Background    *Texture
	// Objects are drawn in order, so that later ones hide earlier ones.
	Objects []Object
	// Camera moves the whole picture about its centre: a pose with X = 2 shows everything 2 pixels to the right. Nil is still.
	Camera Path
	// Light multiplies the brightness at a place in the picture and a time. Nil is 1.
	Light func(x, y, t float64) float64
	// Noise is the standard deviation of the sensor's noise in grey levels. It is drawn afresh for each time.
	Noise float64
	// Seed chooses the noise.
	Seed uint64
}

// Object is a textured shape that follows a path over the background.
type Object struct {
	Shape   Shape
	Texture *Texture
	// Path places the shape's centre, in the picture of a camera at rest.
	Path Path
}

// Shape is an outline around the origin.
type Shape struct {
	// Distance is the distance to the outline, negative inside.
	Distance func(x, y float64) float64
	// Reach is the radius of a circle that holds the shape.
	Reach float64
}

// Disc returns a disc.
func Disc(radius float64) Shape {
	return Shape{func(x, y float64) float64 { return math.Sqrt(x*x+y*y) - radius }, radius}
}

// Box returns a rectangle.
func Box(width, height float64) Shape {
	return Shape{
		func(x, y float64) float64 { return max(math.Abs(x)-width/2, math.Abs(y)-height/2) },
		math.Hypot(width, height) / 2,
	}
}

// Still returns a scene of a background alone.
func Still(width, height int, seed uint64) *Scene {
	return &Scene{Width: width, Height: height, Background: NewTexture(seed, max(width, height)), Seed: seed}
}

// Pan returns a background that moves by (dx, dy) a frame.
func Pan(width, height int, dx, dy float64, seed uint64) *Scene {
	s := Still(width, height, seed)
	s.Camera = Steady(Pose{}, Pose{X: dx, Y: dy})
	return s
}

// MovingBox returns a still background and a square of the given side, which starts at the centre and moves by (dx, dy) a frame.
func MovingBox(width, height int, side, dx, dy float64, seed uint64) *Scene {
	s := Still(width, height, seed)
	x, y := s.centre()
	return s.Add(Box(side, side), Steady(Pose{X: x, Y: y}, Pose{X: dx, Y: dy}))
}

// Add puts an object with a texture of its own in front of the others, and returns the scene.
func (s *Scene) Add(shape Shape, path Path) *Scene {
	seed := s.Seed + 1000*uint64(len(s.Objects)+1)
	s.Objects = append(s.Objects, Object{Shape: shape, Texture: NewTexture(seed, int(2*shape.Reach)), Path: path})
	return s
}

func (s *Scene) centre() (x, y float64) { return float64(s.Width-1) / 2, float64(s.Height-1) / 2 }

// layer is the background or an object, placed in the picture at one time.
type layer struct {
	texture            *Texture
	shape              Shape // no Distance for the background
	toPicture, toLocal similarity
	scale              float64
}

// layers returns the background, then the objects.
func (s *Scene) layers(t float64) []layer {
	view := Pose{}.similarity()
	if s.Camera != nil {
		x, y := s.centre()
		view = Pose{X: x, Y: y}.similarity().after(s.Camera(t).similarity()).after(Pose{X: -x, Y: -y}.similarity())
	}
	layers := []layer{{s.Background, Shape{}, view, view.inverse(), view.scale()}}
	for _, o := range s.Objects {
		m := view.after(o.Path(t).similarity())
		layers = append(layers, layer{o.Texture, o.Shape, m, m.inverse(), m.scale()})
	}
	return layers
}

// cover returns the share of the pixel at p that an object covers.
func (l *layer) cover(p complex128) float64 {
	d, reach := p-l.toPicture.shift, l.shape.Reach*l.scale+1
	if math.Abs(real(d)) > reach || math.Abs(imag(d)) > reach {
		return 0
	}
	q := l.toLocal.apply(p)
	return min(max(0.5-l.shape.Distance(real(q), imag(q))*l.scale, 0), 1)
}

// front returns the index of the layer that is seen at p.
func front(layers []layer, p complex128) int {
	i := len(layers) - 1
	for i > 0 && layers[i].cover(p) < 0.5 {
		i--
	}
	return i
}
