package motion

import (
	"errors"
	"fmt"
	"math"
	"strings"
)

// Scale turns pixels into lengths, by PerPixel or by Ground.
type Scale struct {
	// Unit is that of the lengths below: um, mm, cm, m, km, in, ft, yd or mi.
	Unit string `json:"unit"`
	// PerPixel is the length of a pixel, for a camera that looks squarely at what moves.
	PerPixel float64 `json:"per_pixel,omitempty"`
	// Ground is four points of a flat ground, no three in a line, for a camera that looks at it from an angle.
	Ground []GroundPoint `json:"ground,omitempty"`
	// SpeedUnit is that of the speeds: a length over s, min or h, such as km/h, or else mph. If empty, it is Unit a second.
	SpeedUnit string `json:"speed_unit,omitempty"`
}

// GroundPoint ties a place in the picture to its place on a map of the ground.
type GroundPoint struct {
	Picture Point      `json:"picture"`
	World   [2]float64 `json:"world"`
}

var (
	metres  = map[string]float64{"um": 1e-6, "µm": 1e-6, "mm": 1e-3, "cm": 1e-2, "m": 1, "km": 1e3, "in": 0.0254, "ft": 0.3048, "yd": 0.9144, "mi": 1609.344}
	seconds = map[string]float64{"s": 1, "min": 60, "h": 3600}
)

// Speeds returns the unit that speeds are reported in, such as "px/s".
func (s Scale) Speeds() string {
	switch {
	case s.SpeedUnit != "":
		return s.SpeedUnit
	case s.Unit != "":
		return s.Unit + "/s"
	}
	return "px/s"
}

// factor turns Unit a second into the unit of speeds. It is NaN if either is unknown.
func (s Scale) factor() float64 {
	length, period, _ := strings.Cut(strings.Replace(s.Speeds(), "mph", "mi/h", 1), "/")
	if metres[s.Unit]*metres[length]*seconds[period] == 0 {
		return math.NaN()
	}
	return metres[s.Unit] / metres[length] * seconds[period]
}

func (s Scale) validate() (key string, err error) {
	switch {
	case s.Unit == "" && s.SpeedUnit == "" && s.PerPixel == 0 && len(s.Ground) == 0:
		return "", nil
	case metres[s.Unit] == 0:
		return "unit", fmt.Errorf("unit must be um, mm, cm, m, km, in, ft, yd or mi, not %q", s.Unit)
	case math.IsNaN(s.factor()):
		return "speed_unit", fmt.Errorf("speed_unit must be like mm/s, m/min, km/h or mph, not %q", s.SpeedUnit)
	case len(s.Ground) == 0 && !(s.PerPixel > 0 && s.PerPixel < 1e9):
		return "per_pixel", errors.New("give per_pixel, a length above 0, or four ground points")
	case len(s.Ground) == 0:
		return "", nil
	case s.PerPixel != 0:
		return "per_pixel", errors.New("give per_pixel or ground, not both")
	}
	_, err = newHomography(s.Ground)
	return "ground", err
}

// homography maps the picture to the ground. Both are measured from the first ground point, which is surely below the horizon.
type homography struct {
	origin Point
	h      [8]float64
}

func newHomography(ground []GroundPoint) (*homography, error) {
	if len(ground) != 4 {
		return nil, fmt.Errorf("ground needs 4 points, not %d", len(ground))
	}
	var equations system
	first := ground[0]
	for i, g := range ground {
		if err := g.Picture.Validate(); err != nil {
			return nil, err
		}
		b, c := ground[(i+1)%4], ground[(i+2)%4]
		if math.Abs(turn(g.Picture, b.Picture, c.Picture)) < 1e-6 || !(math.Abs(turn(g.World, b.World, c.World)) > 1e-12) {
			return nil, errors.New("three of the ground points lie on one line")
		}
		x, y := g.Picture[0]-first.Picture[0], g.Picture[1]-first.Picture[1]
		east, north := g.World[0]-first.World[0], g.World[1]-first.World[1]
		equations[2*i] = [9]float64{x, y, 1, 0, 0, 0, -x * east, -y * east, east}
		equations[2*i+1] = [9]float64{0, 0, 0, x, y, 1, -x * north, -y * north, north}
	}
	h, ok := equations.solve()
	m := &homography{first.Picture, h}
	for _, g := range ground {
		if _, _, seen := m.apply(g.Picture); !ok || !seen {
			return nil, errors.New("no camera sees the ground points so: check that each picture point has its own world point")
		}
	}
	return m, nil
}

// apply reports false at the horizon and above it.
func (m *homography) apply(p Point) (east, north float64, seen bool) {
	x, y := p[0]-m.origin[0], p[1]-m.origin[1]
	depth := m.h[6]*x + m.h[7]*y + 1
	return (m.h[0]*x + m.h[1]*y + m.h[2]) / depth, (m.h[3]*x + m.h[4]*y + m.h[5]) / depth, depth > 1e-3
}

// ruler measures motions so that, divided by seconds, they are speeds in the reports' unit.
type ruler struct {
	factor float64
	ground *homography
}

func newRuler(s Scale) ruler {
	if s.Unit == "" {
		return ruler{factor: 1}
	}
	if ground, err := newHomography(s.Ground); err == nil {
		return ruler{s.factor(), ground}
	}
	return ruler{factor: s.factor() * s.PerPixel}
}

// length returns the length of a motion from a pixel, or 0 if that is not on the ground.
func (r ruler) length(g *grid, from, motion vec) float32 {
	if r.ground == nil {
		return float32(r.factor) * motion.length()
	}
	x0, y0, seen0 := r.ground.apply(g.point(from))
	x1, y1, seen1 := r.ground.apply(g.point(from.plus(motion)))
	if !seen0 || !seen1 {
		return 0
	}
	return float32(r.factor * math.Hypot(x1-x0, y1-y0))
}
