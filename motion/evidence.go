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
// One that cannot tell, such as the inside of a white van, stays as it is.
func (g *grid) weigh(first, second *image.Gray, camera *Camera) {
	for _, cell := range g.weighed {
		if !g.moving[cell] {
			g.credit[cell] = 0
		}
	}
	g.weighed = append(g.weighed[:0], g.movers...)
	kept := g.movers[:0]
	for _, cell := range g.movers {
		at := g.position(cell)
		rest := at.plus(camera.at(at))
		here, ok1 := corner(first, at)
		resting, ok2 := corner(second, rest)
		carried, ok3 := corner(second, rest.plus(g.motion[cell]))
		if ok1 && ok2 && ok3 && resting != carried {
			var restError, flowError uint64
			for range window / 2 {
				pixels := alternatePixels(first.Pix[here:])
				restError += differences(pixels, alternatePixels(second.Pix[resting:]))
				flowError += differences(pixels, alternatePixels(second.Pix[carried:]))
				here, resting, carried = here+2*first.Stride, resting+2*second.Stride, carried+2*second.Stride
			}
			restError, flowError = restError*laneOnes>>48, flowError*laneOnes>>48
			if 4*restError+clearly < 3*flowError {
				g.moving[cell] = false
				continue
			}
			if 3*restError > 4*(flowError+clearly) {
				g.credit[cell] = float32(g.step) / 2
			}
		}
		// Slow motion shows only now and then, so evidence lasts until the picture has moved on by half a cell.
		g.evident[cell] = g.credit[cell] > 0
		g.credit[cell] = max(g.credit[cell]-g.motion[cell].length(), 0)
		kept = append(kept, cell)
	}
	g.movers = kept
}

// corner returns the offset of the window around a place, and whether all of it is in the frame.
func corner(frame *image.Gray, centre vec) (offset int, inside bool) {
	x, y := int(centre.x+0.5)-window/2+1, int(centre.y+0.5)-window/2+1
	return y*frame.Stride + x, x >= 0 && y >= 0 && x+window <= frame.Rect.Dx() && y+window <= frame.Rect.Dy()
}

// Four pixels are handled at once, in the 16-bit lanes of a word.
const laneOnes, laneBytes = 0x0001000100010001, 0x00ff00ff00ff00ff

func alternatePixels(row []uint8) uint64 { return binary.LittleEndian.Uint64(row) & laneBytes }

// differences returns |a − b| in each lane.
func differences(a, b uint64) uint64 {
	d := (a | laneOnes<<8) - b
	negative := ^d >> 8 & laneOnes
	return (d&laneBytes ^ negative*0xff) + negative
}
