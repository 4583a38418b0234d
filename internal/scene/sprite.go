package scene

import (
	"math"

	"github.com/adaflow/adaflow/picture"
)

const (
	fixedOne = 1 << 16
	lowBytes = 0x00ff00ff00ff00ff
)

// sprite is a small picture with soft edges. A texel holds Y, Cb, Cr (each times opacity) and opacity in four 16-bit
// lanes, so that one multiplication weights them all.
type sprite struct {
	width, height int
	texels        []uint64
}

// newSprite calls paint for each texel, with (0, 0) at the centre.
func newSprite(width, height float64, paint func(x, y float64) (c rgb, opacity float64)) *sprite {
	s := &sprite{width: int(width) + 4, height: int(height) + 4}
	s.texels = make([]uint64, s.width*s.height)
	for i := range s.texels {
		c, opacity := paint(float64(i%s.width)-float64(s.width-1)/2, float64(i/s.width)-float64(s.height-1)/2)
		y, cb, cr := c.video()
		for lane, v := range [4]uint8{y, cb, cr, 255} {
			s.texels[i] |= uint64(toByte(float64(v)*opacity)) << (16 * lane)
		}
	}
	return s
}

// draw lays the sprite over dst. bend, if not nil, moves each column down by a fixed-point distance.
func (s *sprite) draw(dst *picture.I420, pose Pose, bend []int32) {
	toLocal := pose.similarity().inverse()
	toLocal.shift += complex(float64(s.width-1)/2, float64(s.height-1)/2)
	var lowest, highest int32
	for _, b := range bend {
		lowest, highest = min(lowest, b), max(highest, b)
	}
	reach := math.Hypot(float64(s.width), float64(s.height))/2 + float64(highest-lowest)/fixedOne
	chromaWidth, _ := dst.ChromaSize()
	du, dv := int(real(toLocal.turn)*fixedOne), int(imag(toLocal.turn)*fixedOne)
	for y := max(int(pose.Y-reach), 0); y < min(int(pose.Y+reach)+1, dst.Height); y++ {
		origin := toLocal.apply(complex(0, float64(y)))
		from, to := clip(0, float64(dst.Width), real(origin), real(toLocal.turn), 0, float64(s.width))
		from, to = clip(from, to, imag(origin), imag(toLocal.turn), float64(lowest)/fixedOne, float64(s.height)+float64(highest)/fixedOne)
		if from >= to {
			continue
		}
		first := toLocal.apply(complex(math.Floor(from), float64(y)))
		u, v := int(real(first)*fixedOne), int(imag(first)*fixedOne)
		luma, cb, cr := dst.Y[y*dst.Width:][:int(to)], dst.Cb[y/2*chromaWidth:], dst.Cr[y/2*chromaWidth:]
		for x := int(from); x < len(luma); x, u, v = x+1, u+du, v+dv {
			column, bent := u>>16, v
			if uint(column) < uint(len(bend)) {
				bent -= int(bend[column])
			}
			if uint(column) >= uint(s.width-1) || uint(bent>>16) >= uint(s.height-1) {
				continue
			}
			at := (bent>>16)*s.width + column
			a, b, c, d := s.texels[at], s.texels[at+1], s.texels[at+s.width], s.texels[at+s.width+1]
			if a|b|c|d == 0 {
				continue
			}
			fx := uint64(u >> 8 & 255)
			texel := blend(blend(a, b, fx), blend(c, d, fx), uint64(bent>>8&255))
			through := 255 - texel>>48
			luma[x] = uint8(texel + uint64(luma[x])*through>>8)
			if (x|y)&1 == 0 {
				cb[x/2] = uint8(texel>>16 + uint64(cb[x/2])*through>>8)
				cr[x/2] = uint8(texel>>32 + uint64(cr[x/2])*through>>8)
			}
		}
	}
}

// blend mixes each lane of a with share/256 of b's.
func blend(a, b, share uint64) uint64 { return (a<<8 + (b-a)*share) >> 8 & lowBytes }

// clip narrows from..to to the x at which start + step·x lies in low..high.
func clip(from, to, start, step, low, high float64) (float64, float64) {
	if step == 0 {
		return from, to
	}
	a, b := (low-start)/step, (high-start)/step
	return max(from, min(a, b)), min(to, max(a, b))
}
