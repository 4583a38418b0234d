package street

import (
	"cmp"
	"image"
	"image/color"
	"math"
	"math/rand/v2"
	"slices"
)

const (
	samples     = 2   // along each side of a pixel
	sensorNoise = 1.0 // grey levels
)

// Render returns the two pictures and the left one's disparity in pixels, which is 0 in the sky.
func (s *Scene) Render(width, height int) (left, right *image.RGBA, disparity []float32) {
	rig := camera{Scene: s, width: width, height: height, focal: focalShare * float64(width)}
	disparity = make([]float32, width*height)
	for x := range width {
		column := rig.column(float64(x) + 0.5)
		for y := range height {
			disparity[y*width+x] = float32(rig.focal * baseline / column.trace(rig.rise(float64(y)+0.5)).depth)
		}
	}
	noise := rand.New(rand.NewPCG(uint64(s.grain), 0))
	left = rig.picture(noise)
	rig.shift = baseline
	return left, rig.picture(noise), disparity
}

// camera looks along the horizontal. Pitch moves its principal point, so a column of pixels is a vertical plane.
type camera struct {
	*Scene
	width, height int
	focal         float64
	shift         float64 // to the right of the left camera
}

func (c camera) picture(noise *rand.Rand) *image.RGBA {
	picture := image.NewRGBA(image.Rect(0, 0, c.width, c.height))
	for x := range c.width {
		sums := make([]rgb, c.height)
		for i := range samples {
			column := c.column(float64(x) + (float64(i)+0.5)/samples)
			for j := range c.height * samples {
				for channel, value := range c.shade(column.trace(c.rise((float64(j)+0.5)/samples)), c.focal) {
					sums[j/samples][channel] += value
				}
			}
		}
		level := func(sum float64) uint8 {
			return uint8(min(max(255*sum/(samples*samples)+sensorNoise*noise.NormFloat64()+0.5, 0), 255))
		}
		for y, sum := range sums {
			picture.SetRGBA(x, y, color.RGBA{level(sum[0]), level(sum[1]), level(sum[2]), 255})
		}
	}
	return picture
}

// rise returns the height that the ray through a row gains in a metre of depth.
func (c camera) rise(row float64) float64 { return (c.horizon*float64(c.height) - row) / c.focal }

// column is a ray over the ground plan, with the blocks that it crosses, nearest first.
type column struct {
	x, z, dx, dz float64
	crossings    []crossing
}

type crossing struct {
	block        *block
	enter, leave float64 // depths
	face         face
}

type face int

const (
	sky face = iota
	ground
	front // of a block, across the street
	side
	top
)

// hit is the point that a ray meets.
type hit struct {
	x, y, z, depth float64
	face           face
	block          *block
}

func (c camera) column(x float64) column {
	sin, cos := math.Sincos(c.heading)
	across := (x - float64(c.width)/2) / c.focal
	ray := column{x: c.shift * cos, z: -c.shift * sin, dx: sin + across*cos, dz: cos - across*sin}
	for i := range c.blocks {
		b := &c.blocks[i]
		x0, x1, z0, z1 := (b.x0-ray.x)/ray.dx, (b.x1-ray.x)/ray.dx, (b.z0-ray.z)/ray.dz, (b.z1-ray.z)/ray.dz
		found := crossing{b, min(z0, z1), min(max(x0, x1), max(z0, z1)), front}
		if min(x0, x1) > found.enter {
			found.enter, found.face = min(x0, x1), side
		}
		if found.enter > 0 && found.enter < found.leave {
			ray.crossings = append(ray.crossings, found)
		}
	}
	slices.SortFunc(ray.crossings, func(a, b crossing) int { return cmp.Compare(a.enter, b.enter) })
	return ray
}

func (c column) trace(rise float64) hit {
	at := func(depth float64, f face, b *block) hit {
		return hit{c.x + depth*c.dx, cameraHeight + depth*rise, c.z + depth*c.dz, depth, f, b}
	}
	for _, crossed := range c.crossings {
		y := cameraHeight + crossed.enter*rise
		if y < 0 {
			break
		}
		if y <= crossed.block.height {
			return at(crossed.enter, crossed.face, crossed.block)
		}
		if cameraHeight+crossed.leave*rise < crossed.block.height {
			return at((crossed.block.height-cameraHeight)/rise, top, crossed.block)
		}
	}
	if rise < 0 {
		return at(-cameraHeight/rise, ground, nil)
	}
	return hit{x: math.Atan2(c.dx, c.dz), y: rise, depth: math.Inf(1), face: sky}
}
