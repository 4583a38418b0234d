package motion

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"
	"unicode"
)

// Options configures an [Analyzer]. Start from [DefaultOptions].
type Options struct {
	// Stabilize takes the camera's motion out first. Turn it off for a fixed camera whose whole picture moves, as over a belt.
	Stabilize bool `json:"stabilize"`
	// MinArea is the share of the picture below which a region is ignored.
	MinArea float64 `json:"min_area"`
	// Zones are where motion is measured. With none, the zone named [WholeFrame] covers the picture.
	Zones []Zone `json:"zones"`
	// Lines count the regions that cross them.
	Lines []Line `json:"lines"`
	// Masks are where motion is ignored, such as a tree or a clock.
	Masks []Polygon `json:"masks"`
	// Scale gives speeds in real units. With its zero value they are in pixels a second.
	Scale Scale `json:"scale,omitzero"`
}

// WholeFrame names the zone that stands in when there is no other.
const WholeFrame = "frame"

// MaxShapes is the greatest number of zones, of lines and of masks.
const MaxShapes = 256

// DefaultOptions returns options that watch the whole picture, from a camera that may move.
func DefaultOptions() Options { return Options{Stabilize: true, MinArea: 0.001} }

// Zone is an area whose motion is measured, and which starts and ends events. Make one with [NewZone].
//
// The filters choose the regions that count towards an event. They do not change the measurements.
type Zone struct {
	Name   string  `json:"name"`
	Points Polygon `json:"points"`
	// StartAfter is how many seconds motion must last to start an event.
	StartAfter float64 `json:"start_after"`
	// EndAfter is how many seconds of quiet end it.
	EndAfter float64 `json:"end_after"`
	// MinShare is the share of the zone that must move.
	MinShare float64 `json:"min_share"`
	// MinSpeed and MaxSpeed bound a region's speed, in the unit of the reports. A MaxSpeed of 0 sets no bound.
	MinSpeed float64 `json:"min_speed"`
	MaxSpeed float64 `json:"max_speed"`
	// Direction, if not nil, admits only regions that head within Tolerance degrees of it.
	Direction *float64 `json:"direction,omitempty"`
	Tolerance float64  `json:"tolerance"`
}

// NewZone returns a zone with the default hold times and no filter.
func NewZone(name string, points Polygon) Zone {
	return Zone{Name: name, Points: points, StartAfter: 0.1, EndAfter: 1, Tolerance: 45}
}

// UnmarshalJSON gives the fields that are left out the values of [NewZone].
func (z *Zone) UnmarshalJSON(data []byte) error {
	type plain Zone
	*z = NewZone("", nil)
	return json.Unmarshal(data, (*plain)(z))
}

// Line counts the regions whose centre passes between its ends. For someone who stands at From and looks at To, [Forward] is
// from left to right: down the screen over a line drawn to the right, and to the right over a line drawn upwards.
type Line struct {
	Name string `json:"name"`
	From Point  `json:"from"`
	To   Point  `json:"to"`
}

// ActiveZones returns the zones that are reported: those given, or else the whole frame.
func (o Options) ActiveZones() []Zone {
	if len(o.Zones) > 0 {
		return o.Zones
	}
	return []Zone{NewZone(WholeFrame, Polygon{{0, 0}, {1, 0}, {1, 1}, {0, 1}})}
}

// OptionError is a mistake in [Options].
type OptionError struct {
	// Path leads to the value at fault by JSON names and list indices, such as "zones", 2, "min_speed".
	Path []any
	Err  error
}

func (e *OptionError) Error() string { return e.Err.Error() }
func (e *OptionError) Unwrap() error { return e.Err }

// Validate reports the first mistake, as an [*OptionError].
func (o Options) Validate() error {
	if !(o.MinArea >= 0 && o.MinArea <= 1) {
		return &OptionError{[]any{"min_area"}, fmt.Errorf("min_area is a share of the picture, in 0..1, not %g", o.MinArea)}
	}
	if most := max(len(o.Zones), len(o.Lines), len(o.Masks)); most > MaxShapes {
		return &OptionError{nil, fmt.Errorf("a camera may have %d each of zones, lines and masks, not %d", MaxShapes, most)}
	}
	zones, lines := Names{}, Names{}
	for i, zone := range o.Zones {
		if key, err := zone.validate(zones); err != nil {
			return &OptionError{[]any{"zones", i, key}, fmt.Errorf("zone %q: %w", zone.Name, err)}
		}
	}
	for i, line := range o.Lines {
		if key, err := line.validate(lines); err != nil {
			return &OptionError{[]any{"lines", i, key}, fmt.Errorf("line %q: %w", line.Name, err)}
		}
	}
	for i, mask := range o.Masks {
		if err := mask.Validate(); err != nil {
			return &OptionError{[]any{"masks", i}, fmt.Errorf("mask %d: %w", i+1, err)}
		}
	}
	if key, err := o.Scale.validate(); err != nil {
		return &OptionError{[]any{"scale", key}, fmt.Errorf("scale: %w", err)}
	}
	return nil
}

func (z Zone) validate(taken Names) (key string, err error) {
	if err := taken.Add(z.Name); err != nil {
		return "name", err
	}
	if err := z.Points.Validate(); err != nil {
		return "points", err
	}
	for _, number := range []struct {
		key         string
		value, most float64
	}{
		{"start_after", z.StartAfter, 86400}, {"end_after", z.EndAfter, 86400}, {"min_share", z.MinShare, 1},
		{"min_speed", z.MinSpeed, 1e12}, {"max_speed", z.MaxSpeed, 1e12}, {"tolerance", z.Tolerance, 180},
	} {
		if !(number.value >= 0 && number.value <= number.most) {
			return number.key, fmt.Errorf("%s must be in 0..%g, not %g", number.key, number.most, number.value)
		}
	}
	if z.MaxSpeed != 0 && z.MaxSpeed < z.MinSpeed {
		return "max_speed", fmt.Errorf("max_speed %g is below min_speed %g", z.MaxSpeed, z.MinSpeed)
	}
	if z.Direction != nil && !(math.Abs(*z.Direction) <= 360) {
		return "direction", fmt.Errorf("direction must be in -360..360 degrees, not %g", *z.Direction)
	}
	return "", nil
}

func (l Line) validate(taken Names) (key string, err error) {
	if err := taken.Add(l.Name); err != nil {
		return "name", err
	}
	if err := l.From.Validate(); err != nil {
		return "from", err
	}
	if l.From == l.To {
		return "to", errors.New("from and to are the same point")
	}
	return "to", l.To.Validate()
}

// Names is a set of names of one kind of thing.
type Names map[string]bool

// Add takes a name into the set, unless it is empty, too long, unprintable or already there.
func (n Names) Add(name string) error {
	switch {
	case strings.TrimSpace(name) == "":
		return errors.New("it needs a name")
	case len(name) > 200 || strings.ContainsFunc(name, unicode.IsControl):
		return errors.New("a name must be one line of at most 200 bytes")
	case n[name]:
		return errors.New("the name is used twice")
	}
	n[name] = true
	return nil
}
