package viz

import (
	"slices"

	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/picture"
)

// View names a way to show a pair of frames.
type View string

// The views.
const (
	Flow    View = "flow"    // motion in the wheel's colours
	Lambda  View = "lambda"  // λ
	Source  View = "source"  // the picture itself
	Overlay View = "overlay" // the picture, tinted where it moves, with arrows
	Mosaic  View = "mosaic"  // source and overlay, above flow and λ
)

// Views lists every view.
func Views() []View { return []View{Flow, Lambda, Source, Overlay, Mosaic} }

// NeedsPicture reports whether the view shows [Input.Picture].
func (v View) NeedsPicture() bool { return v == Source || v == Overlay || v == Mosaic }

// NeedsLambda reports whether the view shows the field's λ.
func (v View) NeedsLambda() bool { return v == Lambda || v == Mosaic }

// Input is what views are drawn from.
type Input struct {
	Field *flow.Field
	// Picture is the first frame of the pair, on whose grid the field lies. It may be nil if the view does not need it.
	Picture *picture.I420
	// Reach, above 0, is the motion that has full colour, in pixels. See [Scale] and [Reach].
	Reach float32
	// LambdaTop, above 0, is the λ that has the lightest colour. See [LambdaTop].
	LambdaTop float32
}

// Renderer draws views. After the first frame of a size it allocates nothing. The zero value is ready for use.
type Renderer struct {
	// MaxSide, if above 0, has larger views drawn at a half, a third, … of their size, so that they fit within it.
	MaxSide int

	shrinker     shrinker
	upper, lower []uint32
	us, vs       []float32
}

// maxWholeTile is the longest side at which a mosaic shows frames at their own size. Larger ones are halved.
const maxWholeTile = 640

// divisor returns how many times smaller than the frame the view, or each tile of a mosaic, is drawn.
func (r *Renderer) divisor(view View, width, height int) int {
	side, divisor, limit := max(width, height), 1, r.MaxSide
	if view == Mosaic {
		limit /= 2
		if side > maxWholeTile {
			divisor = 2
		}
	}
	if limit > 0 {
		divisor = max(divisor, ceilDiv(side, limit))
	}
	return divisor
}

func ceilDiv(n, d int) int { return (n + d - 1) / d }

// Size returns the size of a view of frames of the given size.
func (r *Renderer) Size(view View, width, height int) (int, int) {
	d := r.divisor(view, width, height)
	width, height = ceilDiv(width, d), ceilDiv(height, d)
	if view == Mosaic {
		return 4 * ceilDiv(width, 2), 4 * ceilDiv(height, 2)
	}
	return width, height
}

// Render draws a view and returns it: in dst if that has the view's [Renderer.Size], or else in a new picture.
func (r *Renderer) Render(dst *picture.I420, view View, in Input) *picture.I420 {
	width, height := r.Size(view, in.Field.Width, in.Field.Height)
	if dst == nil || dst.Width != width || dst.Height != height {
		dst = picture.NewI420(width, height)
	}
	if d := r.divisor(view, in.Field.Width, in.Field.Height); d > 1 {
		in = r.shrinker.shrink(in, view, d)
	}
	if view != Mosaic {
		r.draw(wholeOf(dst), view, in)
		return dst
	}
	if in.Field.Width%2 == 1 || in.Field.Height%2 == 1 {
		fill(dst.Y, black) // the tiles leave a line bare
	}
	for i, tile := range []View{Source, Overlay, Flow, Lambda} {
		r.draw(canvas{dst, i % 2 * width / 2, i / 2 * height / 2, in.Field.Width, in.Field.Height}, tile, in)
	}
	return dst
}

func (r *Renderer) draw(c canvas, view View, in Input) {
	r.upper, r.lower = resized(r.upper, c.width), resized(r.lower, c.width)
	switch view {
	case Flow:
		r.shade(c, func(dst []uint32, start int) {
			lookUpVectors(dst, in.Field.U[start:], in.Field.V[start:], flowShades(), in.Reach)
		})
	case Lambda:
		r.shade(c, func(dst []uint32, start int) { lookUpLambdas(dst, in.Field.Lambda[start:], in.LambdaTop) })
	case Source:
		c.copyFrom(in.Picture)
	case Overlay:
		c.copyFrom(in.Picture)
		r.tint(c, in)
		drawArrows(c, in.Field, in.Reach)
	default:
		panic("viz: no view is called " + view)
	}
}

// shade colours the canvas by a function that gives the shades of the row beginning at an offset in the field.
func (r *Renderer) shade(c canvas, row func(dst []uint32, start int)) {
	for y := 0; y < c.height; y += 2 {
		row(r.upper, y*c.width)
		row(r.lower, c.below(y)*c.width)
		c.putShades(y, r.upper, r.lower)
	}
}

func (r *Renderer) tint(c canvas, in Input) {
	blocks := ceilDiv(c.width, 2)
	r.us, r.vs = resized(r.us, blocks), resized(r.vs, blocks)
	for y := 0; y < c.height; y += 2 {
		pick(r.us, in.Field.U[y*c.width:], 2)
		pick(r.vs, in.Field.V[y*c.width:], 2)
		lookUpVectors(r.upper[:blocks], r.us, r.vs, tints(), in.Reach)
		c.putTints(y, r.upper)
	}
}

func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
