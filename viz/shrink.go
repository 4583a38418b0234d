package viz

import (
	"encoding/binary"
	"slices"

	"github.com/adaflow/adaflow/picture"
)

// shrink sets dst to a copy of src that is divisor times smaller.
func shrink(dst, src *picture.I420, divisor int) {
	dst.Width, dst.Height = ceilDiv(src.Width, divisor), ceilDiv(src.Height, divisor)
	chromaWidth, _ := src.ChromaSize()
	dst.Y = shrinkPlane(dst.Y, src.Y, src.Width, divisor)
	dst.Cb = shrinkPlane(dst.Cb, src.Cb, chromaWidth, divisor)
	dst.Cr = shrinkPlane(dst.Cr, src.Cr, chromaWidth, divisor)
}

// shrinkPlane averages the 2×2 samples at the corner of each block of divisor×divisor.
func shrinkPlane(dst, src []uint8, width, divisor int) []uint8 {
	height := len(src) / width
	dstWidth := ceilDiv(width, divisor)
	n := dstWidth * ceilDiv(height, divisor)
	dst = slices.Grow(dst[:0], n)[:n]
	for y := 0; y < height; y += divisor {
		upper, lower := src[y*width:][:width], src[min(y+1, height-1)*width:][:width]
		row := dst[y/divisor*dstWidth:][:dstWidth]
		i := 0
		for ; divisor == 2 && 2*i+8 <= width; i += 4 {
			binary.LittleEndian.PutUint32(row[i:], halveEight(binary.LittleEndian.Uint64(upper[2*i:]), binary.LittleEndian.Uint64(lower[2*i:])))
		}
		for ; i < dstWidth; i++ {
			left := i * divisor
			right := min(left+1, width-1)
			row[i] = uint8((uint32(upper[left]) + uint32(upper[right]) + uint32(lower[left]) + uint32(lower[right]) + 2) >> 2)
		}
	}
	return dst
}

// halveEight averages the four 2×2 blocks in two rows of eight samples.
func halveEight(upper, lower uint64) uint32 {
	const evens, twos = 0x00ff_00ff_00ff_00ff, 0x0002_0002_0002_0002
	means := (upper&evens + upper>>8&evens + lower&evens + lower>>8&evens + twos) >> 2 & evens
	means = (means | means>>8) & 0x0000_ffff_0000_ffff
	return uint32(means | means>>16)
}
