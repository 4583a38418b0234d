package motion

import (
	"encoding/binary"
	"image"
)

const (
	window = 8 // the side of the square that is compared, of which one pixel in four is read
	// clearly is the least difference between two sums of errors, over the window's 16 pixels, that noise does not explain.
	clearly = 8
)

// weigh asks the two frames about each moving cell: does its flow match them better than the background's motion does?
// Flow spreads from an object over plain ground, so a cell that matches worse is dropped. One that matches better is evident.
// One that cannot tell stays, unless it is plain.
func (g *grid) weigh(first, second *image.Gray, camera *Camera) {
	for _, cell := range g.weighed {
		if !g.moving[cell] {
			g.credit[cell] = 0
		}
	}
	g.weighed = append(g.weighed[:0], g.movers...)
	kept := g.movers[:0]
	for _, cell := range g.movers {
		// Evidence lasts until the picture has moved on by half a cell. That saves work, and slow motion shows only now and then.
		if g.credit[cell] <= 0 {
			switch g.verdict(cell, first, second, camera) {
			case refuted:
				g.moving[cell] = false
				continue
			case shown:
				g.credit[cell] = float32(g.step) / 2
			}
		}
		if g.credit[cell] > 0 {
			g.evident[cell] = true
			g.credit[cell] -= g.motion[cell].length()
		}
		kept = append(kept, cell)
	}
	g.movers = kept
}

type verdict int

const (
	undecided verdict = iota
	refuted
	shown
)

func (g *grid) verdict(cell int32, first, second *image.Gray, camera *Camera) verdict {
	at := g.position(cell)
	start, inside := corner(first, at)
	if !inside {
		return undecided
	}
	rest := at.plus(camera.at(at))
	resting, restingInside := corner(second, rest)
	carried, carriedInside := corner(second, rest.plus(g.motion[cell]))
	var restError, flowError uint64
	if restingInside && carriedInside && resting != carried {
		for row := 0; row < window; row += 2 {
			pixels := alternatePixels(first.Pix, start+row*first.Stride)
			restError += differences(pixels, alternatePixels(second.Pix, resting+row*second.Stride))
			flowError += differences(pixels, alternatePixels(second.Pix, carried+row*second.Stride))
		}
		restError, flowError = restError*laneOnes>>48, flowError*laneOnes>>48
	}
	better := 3*restError > 4*(flowError+2*clearly)
	switch {
	case better && restError > flowError+12*clearly: // more than a codec gives by dragging the noise of plain ground along
		return shown
	case 4*restError+clearly < 3*flowError || surfaceAt(first, start).plain():
		return refuted
	case better:
		return shown
	}
	return undecided
}

// corner returns the offset of the window around a place, and whether all of it is in the frame.
func corner(frame *image.Gray, centre vec) (offset int, inside bool) {
	x, y := int(centre.x+0.5)-window/2+1, int(centre.y+0.5)-window/2+1
	return y*frame.Stride + x, x >= 0 && y >= 0 && x+window <= frame.Rect.Dx() && y+window <= frame.Rect.Dy()
}

// Four pixels are handled at once, in the 16-bit lanes of a word.
const laneOnes, laneBytes = 0x0001000100010001, 0x00ff00ff00ff00ff

func alternatePixels(pixels []uint8, at int) uint64 {
	return binary.LittleEndian.Uint64(pixels[at:at+8]) & laneBytes
}

// differences returns |a − b| in each lane.
func differences(a, b uint64) uint64 {
	d := (a | laneOnes<<8) - b
	negative := ^d >> 8 & laneOnes
	return (d&laneBytes ^ negative*0xff) + negative
}
