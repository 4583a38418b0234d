package capture

import (
	"math"
	"slices"

	"gocv.io/x/gocv"
)

// Scientific cameras put 8 to 14 bits in the low end of a 16-bit picture, and the file does not say so.
// The top 8 bits would then hold little or nothing, so such pictures are stretched, all those of a source alike.

const fullWhite = math.MaxUint16

func isDeep(bgr gocv.Mat) bool { return bgr.Type() == gocv.MatTypeCV16UC3 }

// brightestOf returns the greatest sample of a 16-bit picture, and fullWhite for any other.
func brightestOf(bgr gocv.Mat) int {
	if !isDeep(bgr) {
		return fullWhite
	}
	samples, _ := bgr.DataPtrUint16() // a decoded picture is continuous
	return int(slices.Max(samples))
}

// whiteFor returns the level to take for white, given the brightest that was seen. It leaves room for brighter pictures.
func whiteFor(brightest int) int {
	if brightest >= 1<<14 {
		return fullWhite
	}
	return max(2*brightest, math.MaxUint8)
}

// whiteOfSequence looks at a few of a sequence's pictures, so that the level is the same wherever reading starts.
func whiteOfSequence(first gocv.Mat, paths []string) int {
	const looks = 4
	brightest := brightestOf(first)
	for i := 1; i <= looks && whiteFor(brightest) < fullWhite; i++ {
		if bgr, err := decodePicture(paths[(len(paths)-1)*i/looks]); err == nil { // a bad one is reported in its turn
			brightest = max(brightest, brightestOf(bgr))
			_ = bgr.Close()
		}
	}
	return whiteFor(brightest)
}

// toBytes gives a 16-bit picture 8 bits. Nothing is clipped: a picture that is brighter than white has its own.
func toBytes(bgr *gocv.Mat, white int) {
	if !isDeep(*bgr) {
		return
	}
	if white < fullWhite {
		white = max(white, brightestOf(*bgr))
	}
	bgr.ConvertToWithParams(bgr, gocv.MatTypeCV8UC3, math.MaxUint8/float32(white), 0)
}
