package capture

import (
	"image"

	"github.com/adaflow/adaflow/capture/internal/av"
)

// layout says how stored pictures become those that a player shows.
type layout struct {
	stored image.Point
	// pixelAspect is a stored pixel's width over its height; 0 means square.
	pixelAspect float64
	orientation av.Orientation
	scan        av.Scan
}

// displaySize stretches one side and shrinks none, as players do, so that no detail is lost.
func (l layout) displaySize() image.Point {
	size := l.stored
	if l.pixelAspect > 1 {
		size.X = scaleSide(size.X, l.pixelAspect)
	} else if l.pixelAspect > 0 {
		size.Y = scaleSide(size.Y, 1/l.pixelAspect)
	}
	return l.turned(size)
}

// turned converts a size between the stored orientation and the shown one, either way.
func (l layout) turned(size image.Point) image.Point {
	if l.orientation.Transpose {
		return image.Pt(size.Y, size.X)
	}
	return size
}
