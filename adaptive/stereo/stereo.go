// Package stereo finds disparity and depth from a rectified pair of pictures.
//
// It is the solver of package [flow] held to one dimension. A pixel (x, y) of the left picture with disparity d shows what
// (x − d, y) shows in the right. Every pixel gets a disparity, to a fraction of a pixel, and no range has to be given.
// Where the right picture cannot see a point, or the two do not match, λ is low and the disparity comes from
// the surface around it: so λ is the confidence. [Camera.Depth] turns disparity into distance.
package stereo

import (
	"errors"
	"fmt"
	"image"
	"math"

	"github.com/adaflow/adaflow/adaptive"
	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/internal/imaging"
	"github.com/adaflow/adaflow/internal/solver"
)

// Options configures a [Matcher]. Start from [Defaults].
type Options struct {
	flow.Options
	// Trace records the energy at each iteration, which is slower.
	Trace bool
}

// Defaults returns a preset's options.
func Defaults(preset flow.Preset) Options {
	o := Options{Options: preset.Options()}
	o.Rule = solver.StereoPreset(string(preset)).Rule()
	return o
}

// Map is a disparity map, on the left picture's grid. Its planes are row-major with no padding.
type Map struct {
	Width, Height int
	// Disparity is in pixels, and never below 0.
	Disparity []float32
	// Lambda is the confidence, from 0 to the rule's 1 − α. Set it to nil to save writing it.
	Lambda []float32
}

// NewMap returns a map of zeros, with room for λ.
func NewMap(width, height int) *Map {
	return &Map{width, height, make([]float32, width*height), make([]float32, width*height)}
}

// ErrSwapped means that most of the scene lies further right in the right picture, which no rectified pair shows.
var ErrSwapped = errors.New("the disparities are negative: left and right are swapped, or the pair is not rectified")

// mostReversed is the share of the pixels that may lie the wrong way.
const mostReversed = 0.5

// Matcher solves pairs of one size. It is not safe for concurrent use.
type Matcher struct {
	host        *imaging.Host
	solver      *solver.Solver
	left, right *imaging.View
}

// New returns a matcher for pictures of the given size. Close it to stop its threads.
func New(width, height int, options Options) (*Matcher, error) {
	host, err := imaging.Open(width, height, options.Options, options.Trace)
	if err != nil {
		return nil, err
	}
	design := solver.StereoPreset(string(options.Preset))
	design.Stereo.Trace = host.Trace
	m := &Matcher{host: host, left: imaging.NewView(width, height, true), right: imaging.NewView(width, height, false)}
	if m.solver, err = solver.New(host.Device, width, height, design); err != nil {
		host.Close()
		return nil, err
	}
	m.solver.Rule = options.Rule
	return m, nil
}

// Match fills dst. The left picture's colour, if it has any, sharpens the outlines.
// It allocates nothing for an [image.Gray], [image.RGBA] or [image.NRGBA].
func (m *Matcher) Match(dst *Map, left, right image.Image) error {
	size := image.Pt(m.host.Width, m.host.Height)
	if a, b := left.Bounds().Size(), right.Bounds().Size(); a != size || b != size {
		return fmt.Errorf("the pictures are %d×%d and %d×%d, where both must be %d×%d", a.X, a.Y, b.X, b.Y, size.X, size.Y)
	}
	if dst.Width != size.X || dst.Height != size.Y || dst.Disparity == nil {
		return fmt.Errorf("the map must be %d×%d, with room for the disparity", size.X, size.Y)
	}
	if err := m.host.Check(dst.Disparity, dst.Lambda); err != nil {
		return err
	}
	m.left.Load(left)
	m.right.Load(right)
	reversed, err := m.solver.Disparity(m.left.Gray, m.right.Gray, m.left.Tints, dst.Disparity, dst.Lambda)
	if err == nil && reversed > mostReversed {
		return ErrSwapped
	}
	return err
}

// Energy returns that of the last pair at each iteration, if [Options.Trace] is set. The slice is reused.
func (m *Matcher) Energy() []adaptive.Iteration { return m.host.Energy() }

// Close stops the matcher's threads.
func (m *Matcher) Close() { m.host.Close() }

// Camera is the geometry of a rectified pair.
type Camera struct {
	// Focal is the focal length in pixels. Baseline is the distance between the lenses, in the unit that depth is to have.
	Focal, Baseline float32
	// Offset is the x of the right picture's principal point less the left's: Middlebury's doffs. It is mostly 0.
	Offset float32
}

// Depth returns the distance along the line of sight of the cameras. It is +Inf where there is no parallax.
func (c Camera) Depth(disparity float32) float32 {
	if disparity+c.Offset <= 0 {
		return float32(math.Inf(1))
	}
	return c.Focal * c.Baseline / (disparity + c.Offset)
}
