package viz

import (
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
	// Segments shows regions that move alike, each outlined and in the colour of its mean motion. Its sides are at most 480.
	Segments View = "segments"
)

// Views lists every view.
func Views() []View { return []View{Flow, Lambda, Source, Overlay, Mosaic, Segments} }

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

	shrunk   picture.I420
	segments segments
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
	if view == Segments {
		divisor = ceilDiv(side, segmentSide)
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
	s := samples{in.Field, r.divisor(view, in.Field.Width, in.Field.Height)}
	if s.step > 1 && view.NeedsPicture() {
		r.shrunk.Shrink(in.Picture, s.step)
		in.Picture = &r.shrunk
	}
	if view != Mosaic {
		r.draw(wholeOf(dst), view, s, in)
		return dst
	}
	if in.Picture.Width%2 == 1 || in.Picture.Height%2 == 1 {
		fill(dst.Y, black) // the tiles leave a line bare
	}
	for i, tile := range []View{Source, Overlay, Flow, Lambda} {
		r.draw(canvas{dst, i % 2 * width / 2, i / 2 * height / 2, in.Picture.Width, in.Picture.Height}, tile, s, in)
	}
	return dst
}

func (r *Renderer) draw(c canvas, view View, s samples, in Input) {
	switch view {
	case Flow:
		paintFlow(c, s, in.Reach)
	case Lambda:
		paintLambda(c, s, in.LambdaTop)
	case Source:
		c.copyFrom(in.Picture)
	case Overlay:
		c.copyFrom(in.Picture)
		paintTint(c, s, in.Reach)
		drawArrows(c, s, in.Reach)
	case Segments:
		r.segments.paint(c, s, in.Reach)
	default:
		panic("viz: no view is called " + view)
	}
}
