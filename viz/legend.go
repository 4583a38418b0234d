package viz

import (
	"image"
	"image/color"
	"image/draw"
	"math"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gomedium"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"github.com/adaflow/adaflow/picture"
)

// Legend draws the key to a view's colours in a corner of it. The zero value is ready for use.
type Legend struct {
	wheel, ramp card
}

// card is a drawn key, kept until what it says changes.
type card struct {
	value   float64
	unit    string
	em      int
	picture *picture.I420
}

// Draw adds the keys that a rendered view needs, unless it is too small to hold them.
// The wheel's rim is labelled with reach and unit, such as 120 and "px/s".
func (l *Legend) Draw(dst *picture.I420, view View, reach float32, unit string, lambdaTop float32) {
	em := textHeight(dst.Bounds())
	if view != Source && view != Lambda {
		l.wheel.update(reach, unit, em, wheelCard)
		l.wheel.stamp(dst, 0)
	}
	if view.NeedsLambda() {
		l.ramp.update(lambdaTop, "", em, rampCard)
		if view == Mosaic {
			l.ramp.stamp(dst, dst.Width/2)
		} else {
			l.ramp.stamp(dst, 0)
		}
	}
}

// DrawWheelLegend adds the wheel's key to a picture from [FlowImage], unless it is too small to hold it.
func DrawWheelLegend(dst draw.Image, reach float32, unit string) {
	key := wheelCard(label(reach, unit), textHeight(dst.Bounds()))
	if at, fits := placeCard(dst.Bounds(), key.Bounds().Size()); fits {
		draw.Draw(dst, key.Bounds().Add(at), key, image.Point{}, draw.Src)
	}
}

// textHeight is even, and so are the cards' sizes, which keeps them on the chroma's grid.
func textHeight(bounds image.Rectangle) int { return max(10, min(bounds.Dx(), bounds.Dy())/50&^1) }

// placeCard returns the corner of a card at the bottom left, and whether it leaves most of the picture in sight.
func placeCard(bounds image.Rectangle, size image.Point) (at image.Point, fits bool) {
	margin := textHeight(bounds) / 2 &^ 1
	at = image.Pt(bounds.Min.X+margin, (bounds.Max.Y-margin-size.Y)&^1)
	return at, 2*size.X <= bounds.Dx() && 4*size.Y <= bounds.Dy()
}

// twoDigits rounds to two significant digits, so that the label of a drifting scale does not flicker.
func twoDigits(value float32) float64 {
	if value <= 0 {
		return 0
	}
	step := math.Pow10(int(math.Floor(math.Log10(float64(value)))) - 1)
	return math.Round(float64(value)/step) * step
}

func label(value float32, unit string) string {
	return strings.TrimSpace(strconv.FormatFloat(twoDigits(value), 'f', -1, 32) + " " + unit)
}

func (c *card) update(value float32, unit string, em int, paint func(text string, em int) *image.RGBA) {
	if c.value == twoDigits(value) && c.unit == unit && c.em == em {
		return
	}
	*c = card{twoDigits(value), unit, em, toI420(paint(label(value, unit), em))}
}

// toI420 converts a picture of even size.
func toI420(img *image.RGBA) *picture.I420 {
	to := wholeOf(picture.NewI420(img.Rect.Dx(), img.Rect.Dy()))
	at := func(x, y int) uint32 { return shadeOf(img.RGBAAt(x, y)) }
	for y := 0; y < to.height; y += 2 {
		row := to.blockRow(y)
		for x := 0; x < to.width; x += 2 {
			row.put(x, x+1, at(x, y), at(x+1, y), at(x, y+1), at(x+1, y+1))
		}
	}
	return to.picture
}

func (c *card) stamp(dst *picture.I420, left int) {
	size := c.picture.Bounds().Size()
	if at, fits := placeCard(image.Rect(left, 0, dst.Width, dst.Height), size); fits {
		canvas{dst, at.X, at.Y, size.X, size.Y}.copyFrom(c.picture)
	}
}

func wheelCard(text string, em int) *image.RGBA {
	face := newFace(em)
	// Widths go in steps, so that the card keeps its size while digits change.
	textWidth := ceilDiv(font.MeasureString(face, text).Ceil(), em) * em
	img := blankCard(5*em+textWidth, 4*em)
	draw.Draw(img, image.Rect(em/2, em/2, 7*em/2, 7*em/2), WheelImage(3*em), image.Point{}, draw.Over)
	write(img, face, text, 4*em+em/4, 2*em+em/3)
	return img
}

func rampCard(top string, em int) *image.RGBA {
	face := newFace(em)
	img := blankCard(9*em, 3*em)
	draw.Draw(img, image.Rect(em/2, em/2, 17*em/2, 5*em/4), RampImage(8*em, em), image.Point{}, draw.Src)
	baseline := 5 * em / 2
	write(img, face, "0", em/2, baseline)
	write(img, face, "λ", 17*em/4, baseline)
	write(img, face, top, 17*em/2-font.MeasureString(face, top).Ceil(), baseline)
	return img
}

func blankCard(width, height int) *image.RGBA {
	img := image.NewRGBA(image.Rect(0, 0, width, height))
	draw.Draw(img, img.Rect, image.NewUniform(color.RGBA{20, 24, 31, 255}), image.Point{}, draw.Src)
	return img
}

func write(dst draw.Image, face font.Face, text string, x, baseline int) {
	(&font.Drawer{Dst: dst, Src: image.White, Face: face, Dot: fixed.P(x, baseline)}).DrawString(text)
}

var typeface = sync.OnceValue(func() *opentype.Font { return must(opentype.Parse(gomedium.TTF)) })

func newFace(em int) font.Face {
	return must(opentype.NewFace(typeface(), &opentype.FaceOptions{Size: float64(em), DPI: 72}))
}

// must is for calls that can fail only if the built-in font is broken.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
