package viz

import (
	"golang.org/x/image/font"

	"github.com/adaflow/adaflow/picture"
)

// Notice returns a dark picture with one line of text, to show in place of a view that has nothing true to show.
func Notice(text string) *picture.I420 {
	const width, height, em = 640, 360, 28
	img, face := blankCard(width, height), newFace(em)
	write(img, face, text, (width-font.MeasureString(face, text).Ceil())/2, height/2+em/3)
	return toI420(img)
}
