package picture

import "encoding/binary"

// Shrink makes p a copy of src that is divisor times smaller, rounded up. Each sample is the mean of the 2×2
// at the corner of its block, so it is quick, but fine patterns can alias where the divisor is above 2.
func (p *I420) Shrink(src *I420, divisor int) {
	if divisor == 1 {
		p.CopyFrom(src)
		return
	}
	p.Resize(ceilDiv(src.Width, divisor), ceilDiv(src.Height, divisor))
	chromaWidth, chromaHeight := src.ChromaSize()
	shrinkPlane(p.Y, src.Y, src.Width, src.Height, divisor)
	shrinkPlane(p.Cb, src.Cb, chromaWidth, chromaHeight, divisor)
	shrinkPlane(p.Cr, src.Cr, chromaWidth, chromaHeight, divisor)
}

func ceilDiv(n, d int) int { return (n + d - 1) / d }

func shrinkPlane(dst, src []uint8, width, height, divisor int) {
	dstWidth := ceilDiv(width, divisor)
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
}

// halveEight averages the four 2×2 blocks in two rows of eight samples.
func halveEight(upper, lower uint64) uint32 {
	const evens, twos = 0x00ff_00ff_00ff_00ff, 0x0002_0002_0002_0002
	means := (upper&evens + upper>>8&evens + lower&evens + lower>>8&evens + twos) >> 2 & evens
	means = (means | means>>8) & 0x0000_ffff_0000_ffff
	return uint32(means | means>>16)
}
