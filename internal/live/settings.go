package live

import (
	"fmt"

	"github.com/adaflow/adaflow/adaptive"
	"github.com/adaflow/adaflow/flow"
)

// Settings are what a viewer may change while a camera runs. They last until the program ends.
type Settings struct {
	Preset   flow.Preset `json:"preset"`
	Alpha    float32     `json:"alpha"`
	Beta     float32     `json:"beta"`
	Static   bool        `json:"static"`
	Constant float32     `json:"constant"`
	// Scale is the speed that has full colour, in pixels a second, or 0 to follow the motion.
	Scale float32 `json:"scale"`
	// Stabilize removes the camera's own motion from the views.
	Stabilize bool `json:"stabilize"`
}

// The limits of a fixed scale, in pixels a second.
const minScale, maxScale = 0.001, 1e6

// SettingsOf returns the settings that solve with the given options, and show the result as it is.
func SettingsOf(options flow.Options) Settings {
	rule := options.Rule
	return Settings{Preset: options.Preset, Alpha: rule.Alpha, Beta: rule.Beta, Static: rule.Static, Constant: rule.Constant}
}

func (s Settings) options(threads int) flow.Options {
	options := s.Preset.Options()
	options.Threads = threads
	options.Rule = adaptive.Rule{Alpha: s.Alpha, Beta: s.Beta, Static: s.Static, Constant: s.Constant}
	return options
}

// Validate checks both forms of the rule, so that switching between them can never fail.
func (s Settings) Validate() error {
	options := s.options(1)
	for _, options.Rule.Static = range []bool{false, true} {
		if err := options.Validate(); err != nil {
			return err
		}
	}
	if s.Scale != 0 && !(s.Scale >= minScale && s.Scale <= maxScale) {
		return fmt.Errorf("the scale must be from %g to %.0f pixels a second, or 0 for automatic, not %g", minScale, maxScale, s.Scale)
	}
	return nil
}

// patched returns the settings with the fields of a JSON object replaced.
// A change of preset brings that preset's own α, β and constant λ, unless the object names them too.
func (s Settings) patched(object []byte) (Settings, error) {
	next := s
	if err := decodeStrictly(object, &next); err != nil {
		return s, err
	}
	if next.Preset != s.Preset {
		rule := next.Preset.Options().Rule
		next.Alpha, next.Beta, next.Constant = rule.Alpha, rule.Beta, rule.Constant
		if err := decodeStrictly(object, &next); err != nil {
			return s, err
		}
	}
	return next, next.Validate()
}
