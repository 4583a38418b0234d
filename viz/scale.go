package viz

import (
	"math"
	"time"

	"github.com/adaflow/adaflow/flow"
)

// MinReach is the least reach, in pixels a frame, that is chosen automatically. It keeps the noise in a still scene white.
const MinReach = 2

// Reach returns a reach that suits one field: the motion, in pixels, that all but a two-hundredth of it stays within.
func Reach(field *flow.Field) float32 { return max(fastMotion(field), MinReach) }

// fastMotion returns the 99.5th percentile of the motion's length, to within 3% above, from a grid of samples.
func fastMotion(field *flow.Field) float32 {
	// A positive float's leading bits are its logarithm, so they serve as the bin: 16 to an octave of the square.
	const shift, samples = 19, 8192
	var histogram [1 << (31 - shift)]int32
	step := max(1, int(math.Sqrt(float64(len(field.U))/samples)))
	count := int32(0)
	for y := min(step, field.Height) / 2; y < field.Height; y += step {
		for x := min(step, field.Width) / 2; x < field.Width; x += step {
			u, v := field.At(x, y)
			if square := u*u + v*v; square < 1e12 {
				histogram[math.Float32bits(square)>>shift]++
				count++
			}
		}
	}
	spare := count / 200
	for bin := len(histogram) - 1; bin > 0; bin-- {
		if spare -= histogram[bin]; spare < 0 {
			return float32(math.Sqrt(float64(math.Float32frombits(uint32(bin+1) << shift))))
		}
	}
	return 0
}

// Scale chooses the speed that gets full colour in a video. It follows the fastest motion without jumping.
// It works in pixels a second, so a dropped frame does not change the colours. The zero value is ready for use.
type Scale struct {
	// Fixed, if above 0, holds the scale at this many pixels a second.
	Fixed float32

	speed  float32 // the automatic choice
	period float32 // the usual time between frames, in seconds
}

// The most that the scale changes in one frame. It rises faster than it falls: clipped colours hide more than pale ones.
const maxRise, maxFall = 1.06, 0.985

// Update takes in the next field, whose frames are interval apart. Leave out fields that span a cut.
func (s *Scale) Update(field *flow.Field, interval time.Duration) {
	seconds := float32(max(interval, time.Microsecond).Seconds())
	wanted := fastMotion(field) / seconds
	if s.period == 0 {
		s.period, s.speed = seconds, max(wanted, MinReach/seconds)
		return
	}
	s.period += 0.05 * (min(seconds, 2*s.period) - s.period)
	ratio := max(wanted, MinReach/s.period) / s.speed
	s.speed *= min(max(1+0.15*(ratio-1), maxFall), maxRise)
}

// Speed returns the speed that has full colour, in pixels a second. It is 0 until there is one.
func (s *Scale) Speed() float32 {
	if s.Fixed > 0 {
		return s.Fixed
	}
	return s.speed
}

// Reach returns the motion that has full colour, in pixels, between frames that are interval apart.
func (s *Scale) Reach(interval time.Duration) float32 {
	if reach := s.Speed() * float32(interval.Seconds()); reach > 0 {
		return reach
	}
	return MinReach
}
