package scene

import (
	"image"
	"math"
	"math/rand/v2"

	"github.com/adaflow/adaflow/picture"
)

// Gray returns the picture at time t.
func (s *Scene) Gray(t float64) *image.Gray {
	gray := image.NewGray(image.Rect(0, 0, s.Width, s.Height))
	layers := s.layers(t)
	random := rand.New(rand.NewPCG(s.Seed, math.Float64bits(t)))
	for y := range s.Height {
		for x := range s.Width {
			p := complex(float64(x), float64(y))
			v := s.Background.brightness(layers[0].toLocal.apply(p))
			for i := 1; i < len(layers); i++ {
				if cover := layers[i].cover(p); cover > 0 {
					v += cover * (layers[i].texture.brightness(layers[i].toLocal.apply(p)) - v)
				}
			}
			if s.Light != nil {
				v *= s.Light(real(p), imag(p), t)
			}
			if s.Noise > 0 {
				v += s.Noise * random.NormFloat64()
			}
			gray.Pix[y*s.Width+x] = toByte(v)
		}
	}
	return gray
}

// Color returns the picture at time t in colour.
func (s *Scene) Color(t float64) *picture.I420 {
	color := picture.NewI420(s.Width, s.Height)
	for i, v := range s.Gray(t).Pix {
		color.Y[i] = uint8(16 + (int(v)*219+127)/255)
	}
	layers := s.layers(t)
	width, height := color.ChromaSize()
	for y := range height {
		for x := range width {
			texture := layers[front(layers, complex(2*float64(x)+0.5, 2*float64(y)+0.5))].texture
			color.Cb[y*width+x], color.Cr[y*width+x] = toByte(texture.Cb), toByte(texture.Cr)
		}
	}
	return color
}

// Truth is the exact flow between two times, on the grid of the first. The planes are row-major with no padding.
type Truth struct {
	Width, Height int
	U, V          []float32
	// Occluded marks the pixels that are hidden or outside the picture at the second time.
	Occluded []bool
	// Layer is what each pixel shows: 0 for the background, and i+1 for Objects[i].
	Layer []int
}

// Truth returns the flow from one time to another.
func (s *Scene) Truth(from, to float64) *Truth {
	n := s.Width * s.Height
	truth := &Truth{s.Width, s.Height, make([]float32, n), make([]float32, n), make([]bool, n), make([]int, n)}
	before, after := s.layers(from), s.layers(to)
	for i := range n {
		p := complex(float64(i%s.Width), float64(i/s.Width))
		seen := front(before, p)
		q := after[seen].toPicture.apply(before[seen].toLocal.apply(p))
		outside := real(q) < -0.5 || imag(q) < -0.5 || real(q) > float64(s.Width)-0.5 || imag(q) > float64(s.Height)-0.5
		truth.U[i], truth.V[i] = float32(real(q-p)), float32(imag(q-p))
		truth.Occluded[i], truth.Layer[i] = outside || front(after, q) > seen, seen
	}
	return truth
}

// MeanError returns the mean distance between a flow and the truth, over the pixels that are not occluded.
func (t *Truth) MeanError(u, v []float32) float64 {
	var sum, count float64
	for i, occluded := range t.Occluded {
		if !occluded {
			sum += math.Hypot(float64(u[i]-t.U[i]), float64(v[i]-t.V[i]))
			count++
		}
	}
	return sum / count
}

func toByte(v float64) uint8 { return uint8(min(max(v+0.5, 0), 255)) }
