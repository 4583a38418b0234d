package street

import "math"

var (
	glass = rgb{0.16, 0.2, 0.26}
	paint = rgb{0.85, 0.85, 0.8}
	tyre  = rgb{0.07, 0.07, 0.07}
)

// shade returns the colour at a point.
func (s *Scene) shade(h hit, focal float64) rgb {
	footprint := h.depth / focal // of a pixel, in metres
	switch h.face {
	case sky:
		return s.sky.times(1 + 0.08*s.noise(8*h.x, 20*h.y))
	case ground:
		return s.groundColour(h).times(s.texture(h.x, h.z/3, footprint))
	case top:
		return h.block.colour.times(1.2 * s.texture(h.x, h.z/3, footprint))
	case side:
		light := 0.85 - 0.2*s.sun*math.Copysign(1, h.x)
		return h.block.wallColour(h.z-h.block.z0, h.y).times(light * s.texture(h.z/2, h.y, footprint))
	default:
		return h.block.wallColour(h.x-h.block.x0, h.y).times(s.texture(h.x+h.z, h.y, footprint))
	}
}

func (s *Scene) groundColour(h hit) rgb {
	switch {
	case h.x < s.leftKerb || h.x > s.rightKerb:
		return s.pavement
	case math.Abs(h.x-(s.leftKerb+s.rightKerb)/2) < 0.1 && math.Mod(h.z, 6) < 3:
		return paint
	default:
		return s.road
	}
}

// wallColour takes the distance along the wall and the height.
func (b *block) wallColour(along, y float64) rgb {
	if b.vehicle {
		switch share := y / b.height; {
		case y < 0.3:
			return tyre
		case share > 0.62 && share < 0.9 && math.Mod(along, 1.7) > 0.2:
			return glass
		}
	} else if storey := math.Mod(y, 3); storey > 1 && storey < 2.4 && math.Mod(along/b.bay, 1) > 0.55 {
		return glass
	}
	return b.colour
}

// texture returns a factor near 1. Detail fades out as it nears the size of a pixel.
func (s *Scene) texture(u, v, footprint float64) float64 {
	factor := 1.0
	for size := 2.0; size > 0.1 && size > footprint; size /= 2.5 {
		factor += 0.2 * min(size/footprint-1, 1) * s.noise(u/size+17*size, v/size)
	}
	return factor
}

// noise is smooth, lies between −1 and 1, and varies over a distance of 1.
func (s *Scene) noise(u, v float64) float64 {
	u0, v0 := math.Floor(u), math.Floor(v)
	corner := func(i, j int32) float64 {
		hash := uint32(int32(u0)+i)*0x9e3779b1 ^ uint32(int32(v0)+j)*0x85ebca77 ^ s.grain
		hash = (hash ^ hash>>15) * 0xc2b2ae3d
		return float64(int32((hash^hash>>13)*0x27d4eb2f)) / (1 << 31)
	}
	mix := func(a, b, t float64) float64 { return a + (b-a)*t*t*(3-2*t) }
	return mix(mix(corner(0, 0), corner(1, 0), u-u0), mix(corner(0, 1), corner(1, 1), u-u0), v-v0)
}
