// Package street renders stereo pairs of random streets, with their exact disparity.
//
// The rig is like KITTI's: 1.65 m above the road, a baseline of 0.54 m, 81° across. Its place on
// the road, its heading and its pitch vary, and so do the buildings, the vehicles and the light.
package street

import (
	"math"
	"math/rand/v2"
)

const (
	cameraHeight = 1.65
	baseline     = 0.54
	focalShare   = 0.58 // focal length / picture width
)

type rgb [3]float64

func (c rgb) times(factor float64) rgb { return rgb{c[0] * factor, c[1] * factor, c[2] * factor} }

// block is a building or a vehicle: a box on the ground. x is across the street and z along it, in metres.
type block struct {
	x0, x1, z0, z1 float64
	height         float64
	vehicle        bool
	colour         rgb
	bay            float64 // the spacing of a building's windows
}

// Scene is one street, seen from a left camera at x = z = 0.
type Scene struct {
	blocks              []block
	heading, horizon    float64 // radians to the right; the horizon's row as a share of the height
	leftKerb, rightKerb float64
	road, pavement, sky rgb
	sun                 float64 // from −1, on the left, to 1
	grain               uint32  // seeds the textures
}

// New returns the scene with the given seed and number.
func New(seed, number uint64) *Scene {
	random := dice{rand.New(rand.NewPCG(seed, number))}
	s := &Scene{
		heading:   random.between(-0.25, 0.25),
		horizon:   random.between(0.38, 0.52),
		leftKerb:  -random.between(2, 8),
		rightKerb: random.between(2, 8),
		road:      random.colour(0.25, 0.45, 0.05),
		pavement:  random.colour(0.45, 0.65, 0.1),
		sky:       rgb{random.between(0.55, 0.8), random.between(0.75, 0.85), random.between(0.88, 1)},
		sun:       random.between(-1, 1),
		grain:     random.Uint32(),
	}
	end := random.between(25, 70)
	s.blocks = append(s.blocks, random.building(-200, 200, end, end+10))
	for _, kerb := range []float64{s.leftKerb, s.rightKerb} {
		outward, pavement := math.Copysign(1, kerb), random.between(1, 4)
		for z := -5.0; z < end; {
			front, length := kerb+outward*(pavement+random.between(0, 2.5)), random.between(7, 20)
			if random.Float64() < 0.2 {
				front += outward * random.between(5, 15) // a yard
			}
			back := front + outward*30
			s.blocks = append(s.blocks, random.building(min(front, back), max(front, back), z, z+length))
			z += length
		}
	}
	for range 2 + random.IntN(7) {
		s.park(random.vehicle(random.between(s.leftKerb+1, s.rightKerb-1), random.between(5.5, min(end-5, 35))))
	}
	return s
}

// park adds a vehicle unless its place is taken.
func (s *Scene) park(v block) {
	for _, b := range s.blocks {
		if v.x0 < b.x1 && b.x0 < v.x1 && v.z0 < b.z1 && b.z0 < v.z1 {
			return
		}
	}
	s.blocks = append(s.blocks, v)
}

type dice struct{ *rand.Rand }

func (d dice) between(low, high float64) float64 { return low + (high-low)*d.Float64() }

func (d dice) colour(darkest, lightest, saturation float64) (c rgb) {
	grey := d.between(darkest, lightest)
	for i := range c {
		c[i] = grey * (1 + d.between(-saturation, saturation))
	}
	return c
}

func (d dice) building(x0, x1, z0, z1 float64) block {
	return block{
		x0: x0, x1: x1, z0: z0, z1: z1,
		height: d.between(5, 18), colour: d.colour(0.4, 0.8, 0.25), bay: d.between(2.2, 3.6),
	}
}

func (d dice) vehicle(x, z float64) block {
	halfWidth, height := d.between(0.8, 1), d.between(1.3, 1.6)
	if d.Float64() < 0.2 {
		height = d.between(2, 3) // a van
	}
	return block{
		x0: x - halfWidth, x1: x + halfWidth, z0: z, z1: z + d.between(3.6, 5.2),
		height: height, vehicle: true, colour: d.colour(0.25, 0.7, 0.6),
	}
}
