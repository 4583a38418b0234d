package kernel

import "github.com/adaflow/adaflow/internal/plane"

// Spreading holds the settings of Spread at one level.
type Spreading struct {
	// Scale takes λ to 0..1.
	Scale float32
	// A pixel's own vector has the weight Self·λ⁴ + SelfFloor.
	Self, SelfFloor float32
	// Shade and Differ say how fast a neighbour's weight falls with the squared difference of grey level and of flow.
	// Differ is scaled by the pixel's own λ², above DifferFloor.
	Shade, Differ, DifferFloor float32
	// Behind makes a pixel of low λ prefer neighbours nearer the trend: what is occluded is mostly background.
	Behind float32
	// Past weighs the previous frame's vector as a neighbour, and PastDiffer takes the place of Differ for it.
	Past, PastDiffer float32
}

// Site is what Spread looks at in a pixel.
type Site struct {
	Flow
	Lambda, Image plane.Floats
}

// Shifted returns a view whose pixel (x, y) is the site's (x+dx, y+dy).
func (s Site) Shifted(dx, dy int) Site {
	return Site{s.Flow.Shifted(dx, dy), s.Lambda.Shifted(dx, dy), s.Image.Shifted(dx, dy)}
}

// Spread is the regulariser at long range: a mean with eight distant neighbours, weighed by their λ and their likeness.
// A pixel of high λ listens only to those that move as it does, which removes noise. One of low λ listens to
// all that look as it does, which fills an occlusion from the surface that it belongs to.
type Spread struct {
	Here   Site
	Around [8]Site
	Out    Flow
	*Spreading
}

// mean gathers weighted differences from a pixel's own vector.
type mean struct{ u, v, sumU, sumV, total, certainty float32 }

// hear adds a neighbour. Its weight is (say/unlike)², where unlike is 1 for a twin and grows with the difference in flow.
func (k *Spread) hear(m mean, u, v, say, unlike, differ float32) mean {
	du, dv := u-m.u, v-m.v
	weight := square(say * rcp(unlike+(k.DifferFloor+differ*m.certainty)*(du*du+dv*dv)))
	return mean{m.u, m.v, m.sumU + weight*du, m.sumV + weight*dv, m.total + weight, m.certainty}
}

func (k *Spread) neighbours(p plane.Pixel) mean {
	// Every weight is left Scale⁴ too small, which saves scaling each neighbour's λ.
	u, v := k.Here.at(p, 0, 0)
	own := square(k.Here.Lambda.At(p, 0, 0))
	m := mean{u, v, 0, 0, k.Self*own*own + k.SelfFloor*square(square(rcp(k.Scale))), own * square(k.Scale)}
	stray := u*u + v*v
	behind := k.Behind * square(1-m.certainty) * cauchy(stray)
	for i := range 8 {
		n := &k.Around[i]
		theirU, theirV := n.at(p, 0, 0)
		ahead := behind * max(theirU*theirU-stray+theirV*theirV, 0)
		m = k.hear(m, theirU, theirV, square(n.Lambda.At(p, 0, 0)), 1+ahead+k.Shade*square(n.Image.At(p, 0, 0)-k.Here.Image.At(p, 0, 0)), k.Differ)
	}
	return m
}

func (k *Spread) finish(p plane.Pixel, m mean) {
	k.Out.set(p, m.u+m.sumU*rcp(m.total), m.v+m.sumV*rcp(m.total))
}

func (k *Spread) pixel(p plane.Pixel) { k.finish(p, k.neighbours(p)) }

// SpreadInTime is Spread with one more neighbour: the same point a frame earlier, when it may not yet have been occluded.
type SpreadInTime struct {
	Spread
	Earlier Trusted
}

func (k *SpreadInTime) pixel(p plane.Pixel) {
	u, v := k.Earlier.at(p, 0, 0)
	k.finish(p, k.hear(k.neighbours(p), u, v, k.Past*square(k.Earlier.Lambda.At(p, 0, 0)), 1, k.PastDiffer))
}
