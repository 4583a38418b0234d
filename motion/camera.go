package motion

import (
	"math"

	"github.com/adaflow/adaflow/flow"
)

// Camera is the motion of the background between two frames. Its zero value is a camera at rest.
//
// The fields sum up a fuller model, which also holds the shear of a rolling shutter and the perspective of a turning lens.
type Camera struct {
	// DX and DY are the background's shift at the centre of the picture, in pixels.
	DX float64 `json:"dx"`
	DY float64 `json:"dy"`
	// Zoom is how much the background grew: 0.01 is 1%.
	Zoom float64 `json:"zoom"`
	// Roll is how far the background turned, in degrees clockwise.
	Roll float64 `json:"roll"`
	// Support is the share of the picture that moves with the background, in 0..1.
	Support float64 `json:"support"`

	model  model
	centre vec
	scale  float32 // from pixels to the model's coordinates
}

// FitCamera finds the motion that most of a field shares. Vectors count in proportion to their λ, if the field has it,
// and those of moving objects do not count at all. It reads about 600 vectors, whatever the field's size.
func FitCamera(field *flow.Field) Camera {
	var f fitter
	return f.fit(field, nil)
}

// At returns the background's motion at pixel (x, y).
func (c Camera) At(x, y float64) (u, v float64) {
	m := c.at(vec{float32(x), float32(y)})
	return float64(m.x), float64(m.y)
}

// Remove sets dst to src less the background's motion. The fields have the size of the one that was fitted, and may be the same.
// λ is copied if both have it.
func (c Camera) Remove(dst, src *flow.Field) {
	for y := range src.Height {
		from, to, row := y*src.Width, (y+1)*src.Width, c.row(float32(y))
		u, v, outU, outV := src.U[from:to], src.V[from:to], dst.U[from:to], dst.V[from:to]
		x := float32(0)
		for i := range u {
			m := row.at(x)
			outU[i], outV[i] = u[i]-m.x, v[i]-m.y
			x++
		}
	}
	if dst != src {
		copy(dst.Lambda, src.Lambda)
	}
}

func (c *Camera) at(p vec) vec {
	return c.model.row((p.y - c.centre.y) * c.scale).at((p.x - c.centre.x) * c.scale)
}

func (c *Camera) atRest() bool { return c.model.within(0.1, &model{}) }

// row returns the motion along a row of pixels, as a function of x in pixels.
func (c *Camera) row(y float32) rowModel {
	r, left := c.model.row((y-c.centre.y)*c.scale), -c.centre.x*c.scale
	return rowModel{r.at(left), vec{r.slope.x + 2*r.curve*left, r.slope.y}.times(c.scale), r.curve * c.scale * c.scale}
}

// describe fills the exported fields from the model, and from how far the flow is known to fall short.
func (c *Camera) describe(bias vec) {
	grow, spin := 1+float64(c.model[zoom]*c.scale), float64(c.model[roll]*c.scale)
	c.DX, c.DY = rounded(float64(c.model[shiftX]+bias.x), 4), rounded(float64(c.model[shiftY]+bias.y), 4)
	c.Zoom, c.Roll = rounded(math.Hypot(grow, spin)-1, 6), rounded(math.Atan2(spin, grow)*180/math.Pi, 4)
}

// model is the flow of a plane, in coordinates that run from −1 to 1 along the picture's longer side:
//
//	u = shiftX + (zoom + stretch)·x + (shear − roll)·y + yaw·x² + pitch·xy
//	v = shiftY + (shear + roll)·x + (zoom − stretch)·y + yaw·xy + pitch·y²
type model [8]float32

const (
	shiftX = iota
	shiftY
	zoom
	roll
	stretch
	shear
	yaw
	pitch
)

// monomial is factor·xⁱ·yʲ.
type monomial struct {
	factor float64
	i, j   int
}

// terms holds what each parameter of the model adds to u and to v.
var terms = [8][2]monomial{
	shiftX:  {{1, 0, 0}, {}},
	shiftY:  {{}, {1, 0, 0}},
	zoom:    {{1, 1, 0}, {1, 0, 1}},
	roll:    {{-1, 0, 1}, {1, 1, 0}},
	stretch: {{1, 1, 0}, {-1, 0, 1}},
	shear:   {{1, 0, 1}, {1, 1, 0}},
	yaw:     {{1, 2, 0}, {1, 1, 1}},
	pitch:   {{1, 1, 1}, {1, 0, 2}},
}

// rowModel is the model at one y.
type rowModel struct {
	offset, slope vec
	curve         float32
}

func (m *model) row(y float32) rowModel {
	return rowModel{
		vec{m[shiftX] + (m[shear]-m[roll])*y, m[shiftY] + (m[zoom]-m[stretch]+m[pitch]*y)*y},
		vec{m[zoom] + m[stretch] + m[pitch]*y, m[shear] + m[roll] + m[yaw]*y},
		m[yaw],
	}
}

func (r rowModel) at(x float32) vec {
	return vec{r.offset.x + (r.slope.x+r.curve*x)*x, r.offset.y + r.slope.y*x}
}

// within reports whether two models differ by no more than about so many pixels anywhere.
func (m *model) within(pixels float32, other *model) bool {
	var squares float32
	for p := range m {
		squares += (m[p] - other[p]) * (m[p] - other[p])
	}
	return squares < pixels*pixels
}
