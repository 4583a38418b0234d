package batch

import (
	"math"
	"strconv"
	"time"

	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/motion"
)

const tableHeader = "index,time,dt,cut,padded,source_frame,mean_motion,peak_motion,mean_lambda," +
	"camera_dx,camera_dy,camera_zoom,camera_roll,color_scale\n"

// row is a pair's line in the table.
type row struct {
	Index, SourceFrame int
	// Interval is negative for backward flow.
	Time, Interval time.Duration
	Cut, Padded    bool
	// Mean, Peak and Lambda describe the field as written, and are 0 at a cut.
	Mean, Peak, Lambda float32
	Camera             motion.Camera
	// Reach is the motion that has full colour in the video, or 0.
	Reach float32
}

// measure reads a grid of about 2000 vectors.
func (r *row) measure(f *flow.Field) {
	step := max(1, int(math.Sqrt(float64(len(f.U))/2000)))
	var length, lambda, n float64
	for y := min(step, f.Height) / 2; y < f.Height; y += step {
		for x := min(step, f.Width) / 2; x < f.Width; x += step {
			u, v := f.At(x, y)
			size := math.Sqrt(float64(u*u + v*v))
			length, lambda, n = length+size, lambda+float64(f.Lambda[y*f.Width+x]), n+1
			r.Peak = max(r.Peak, float32(size))
		}
	}
	r.Mean, r.Lambda = float32(length/n), float32(lambda/n)
}

func (r *row) appendCSV(dst []byte) []byte {
	add := func(decimals int, values ...float64) {
		unit := math.Pow10(decimals)
		for _, value := range values {
			dst = append(strconv.AppendFloat(dst, math.Round(value*unit)/unit+0, 'f', -1, 64), ',') // + 0 turns −0 into 0
		}
	}
	bit := map[bool]float64{true: 1}
	add(0, float64(r.Index))
	add(6, r.Time.Seconds(), r.Interval.Seconds())
	add(0, bit[r.Cut], bit[r.Padded], float64(r.SourceFrame))
	add(3, float64(r.Mean), float64(r.Peak), float64(r.Lambda), r.Camera.DX, r.Camera.DY)
	add(6, r.Camera.Zoom)
	add(4, r.Camera.Roll)
	add(3, float64(r.Reach))
	dst[len(dst)-1] = '\n'
	return dst
}
