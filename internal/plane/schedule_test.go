package plane_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/adaflow/adaflow/internal/kernel"
	"github.com/adaflow/adaflow/internal/plane"
)

// randomProgram runs a web of stencils, shifts and changes of size. With apart set, no two steps share a pass.
func randomProgram(t *testing.T, seed uint64, threads int, apart bool) (results [3][]float32) {
	random := rand.New(rand.NewPCG(seed, 0))
	width, height := 1+random.IntN(1<<(4+seed%9)), 1+random.IntN(90)
	if seed%2 == 0 { // whole vectors, which kernels write straight to the host
		width = (width + 15) &^ 15
	}
	sets := plane.Supported()
	device := plane.NewCPU(sets[len(sets)-1], threads)
	defer device.Close()
	pix := make([]float32, width*height)
	for i := range pix {
		pix[i] = random.Float32()
	}
	frame, bytes := plane.NewBytes(width, height), make([]uint8, (width+3)*height)
	for i := range bytes {
		bytes[i] = uint8(random.Uint32())
	}
	device.LoadBytes(frame, bytes, width+3)
	planes := []plane.Floats{plane.NewFloats(width, height)}
	device.LoadFloats(planes[0], pix)

	p := &plane.Program{}
	recent := func() plane.Floats { return planes[max(len(planes)-1-random.IntN(5), 0)] }
	shifted := func() plane.Floats {
		reach := []int{1, 3, 14}[random.IntN(3)]
		return recent().Shifted(random.IntN(2*reach+1)-reach, random.IntN(2*reach+1)-reach)
	}
	var downAndUp func(in plane.Floats, levels int) plane.Floats
	downAndUp = func(in plane.Floats, levels int) plane.Floats {
		if levels == 0 {
			return in
		}
		half := plane.Add(p, plane.Half(in.Width), plane.Half(in.Height), &kernel.HalveAny{In: in}).Out
		half = plane.Add(p, half.Width, half.Height, &kernel.Median{In: half.Shifted(random.IntN(3), -random.IntN(3))}).Out
		return plane.Add(p, in.Width, in.Height, &kernel.Double{In: downAndUp(half, levels-1), Gain: 1}).Out
	}
	for range 60 {
		switch kind := random.IntN(20); {
		case kind < 3:
			planes = append(planes, downAndUp(recent(), 1+random.IntN(3)))
		case kind == 3:
			half := plane.Add(p, plane.Half(width), plane.Half(height), &kernel.HalveBytes{In: frame}).Out
			whole, soft := plane.Add(p, width, height, &kernel.Double{In: half, Gain: 1}).Out, plane.Add(p, width, height, &kernel.Soften{In: frame}).Out
			mix := &kernel.Mix{In: [3]plane.Floats{whole, soft, recent()}, Weights: &[3]float32{0.002, 0.002, 0.5}}
			planes = append(planes, plane.Add(p, width, height, mix).Out)
		case kind < 8:
			planes = append(planes, plane.Add(p, width, height, &kernel.Median{In: shifted()}).Out)
		default:
			k := &kernel.Doubt{
				Flow: kernel.Flow{U: shifted(), V: recent()}, Misfit: recent(), Inset: planes[0],
				Suspicion: &kernel.Suspicion{Pool: 0.05, Squeeze: 1},
			}
			planes = append(planes, plane.Add(p, width, height, k).Out)
		}
	}
	planes = append(planes, downAndUp(planes[len(planes)-1], 2))
	for i := range results {
		results[i] = make([]float32, width*height)
		p.Export(&results[i], planes[len(planes)-1-i*20])
	}
	if apart {
		steps := p.Steps
		p.Steps = nil
		for _, step := range steps {
			p.Steps = append(p.Steps, step, plane.Step{Call: func() {}})
		}
	}
	compiled, err := device.Compile(p)
	if err != nil {
		t.Fatal(err)
	}
	for range 2 { // the second run finds the first's leavings in its rings
		if err := compiled.Run(nil); err != nil {
			t.Fatal(err)
		}
	}
	return results
}

func TestTilesRingsAndThreadsChangeNothing(t *testing.T) {
	for seed := range uint64(27) {
		want := randomProgram(t, seed, 1, true)
		if len(want[0]) > 500 && slices.Min(want[0]) == slices.Max(want[0]) {
			t.Fatalf("program %d gives a flat plane, which would hide mistakes", seed)
		}
		for _, threads := range []int{1, 2, 7} {
			for i, got := range randomProgram(t, seed, threads, false) {
				if !slices.Equal(got, want[i]) {
					t.Errorf("program %d on %d threads: result %d differs from running step by step", seed, threads, i)
				}
			}
		}
	}
}

func TestAPlaneOfTheWrongSizeIsRefused(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("a kernel was given a plane that is too small")
		}
	}()
	plane.Add(&plane.Program{}, 20, 20, &kernel.Median{In: plane.NewFloats(20, 19)})
}
