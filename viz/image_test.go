package viz_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/viz"
)

func TestFlowImageFollowsFlowColor(t *testing.T) {
	const side, reach = 300, 7
	field, random := flow.NewField(side, side), rand.New(rand.NewPCG(1, 2))
	for i := range field.U {
		field.U[i], field.V[i] = float32(random.NormFloat64()*reach), float32(random.NormFloat64()*reach)
	}
	odd := []float32{0, reach, -reach, 1e-40, -3e38, float32(math.Copysign(0, -1)), float32(math.NaN()), float32(math.Inf(1))}
	for i := range len(odd) * len(odd) {
		field.U[i], field.V[i] = odd[i%len(odd)], odd[i/len(odd)]
	}
	img := viz.FlowImage(field, reach)
	for i, u := range field.U {
		got, want := img.RGBAAt(i%side, i/side), viz.FlowColor(float64(u)/reach, float64(field.V[i])/reach)
		if !near(got, want, 1) || got.A != 255 {
			t.Fatalf("(%g, %g) is %v, not %v", u, field.V[i], got, want)
		}
	}
}
