package flow

// Field is a dense flow field. Its planes are row-major with no padding: pixel (x, y) is at y*Width+x.
type Field struct {
	Width, Height int
	// U and V are the motion of each pixel of the first frame, in pixels, with x right and y down.
	U, V []float32
	// Lambda is the weight of the data at each pixel, in 0..1. Set it to nil to save writing it.
	Lambda []float32
}

// NewField returns a field of zero motion, with room for λ.
func NewField(width, height int) *Field {
	n := width * height
	return &Field{Width: width, Height: height, U: make([]float32, n), V: make([]float32, n), Lambda: make([]float32, n)}
}

// At returns the motion of pixel (x, y).
func (f *Field) At(x, y int) (u, v float32) {
	return f.U[y*f.Width+x], f.V[y*f.Width+x]
}
