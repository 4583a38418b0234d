package config

import (
	"cmp"
	"fmt"
	"image"
	"regexp"
	"strconv"

	"github.com/adaflow/adaflow/flow"
)

// Size is a setting or flag of the form WxH. A side of 0 follows from the other and the picture's shape.
type Size image.Point

var sizePattern = regexp.MustCompile(`^\s*(\d{1,9})\s*[xX×]\s*(\d{1,9})\s*$`)

// UnmarshalText implements [encoding.TextUnmarshaler].
func (s *Size) UnmarshalText(text []byte) error {
	match := sizePattern.FindStringSubmatch(string(text))
	if match == nil {
		return fmt.Errorf("expected a size, such as 1280x720, not %q", text)
	}
	s.X, _ = strconv.Atoi(match[1])
	s.Y, _ = strconv.Atoi(match[2])
	return flow.CheckSize(cmp.Or(s.X, s.Y), cmp.Or(s.Y, s.X))
}
