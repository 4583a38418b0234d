package main

import (
	"cmp"
	"fmt"
	"image"
	"strconv"
	"strings"

	"github.com/adaflow/adaflow/flow"
)

// frameSize is a flag of the form WxH. A side of 0 follows from the other and the picture's shape.
type frameSize image.Point

func (s *frameSize) UnmarshalText(text []byte) error {
	width, height, _ := strings.Cut(strings.NewReplacer("X", "x", "×", "x").Replace(string(text)), "x")
	x, widthErr := strconv.Atoi(width)
	y, heightErr := strconv.Atoi(height)
	if widthErr != nil || heightErr != nil || min(x, y) < 0 || max(x, y) == 0 {
		return fmt.Errorf("%q is not a size such as 640x360", text)
	}
	*s = frameSize{x, y}
	return flow.CheckSize(cmp.Or(x, y), cmp.Or(y, x))
}
