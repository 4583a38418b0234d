package solver

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/adaflow/adaflow/adaptive"
	"github.com/adaflow/adaflow/internal/kernel"
	"github.com/adaflow/adaflow/internal/plane"
)

// linearProblem is a noisy brightness constraint at each pixel, for a flow with a step in it.
type linearProblem struct {
	steps
	device     plane.Device
	a, b, c    grid
	constraint kernel.Constraint
}

const problemMu, problemEta, problemLambda = 0.1, 0.05, 0.6

func newLinearProblem() *linearProblem {
	const w, h = 24, 18
	random := rand.New(rand.NewPCG(3, 4))
	noise := func(int, int) float64 { return random.NormFloat64() }
	sets := plane.Supported()
	p := &linearProblem{steps: steps{program: &plane.Program{}, level: &level{width: w, height: h}}, device: plane.NewCPU(sets[len(sets)-1], 1)}
	p.a, p.b = tabulate(w, h, noise), tabulate(w, h, noise)
	p.c = p.a.each(func(x, y int) float64 {
		return -p.a.at(x, y)*float64(x*2/w) + p.b.at(x, y)*float64(y)/h + 0.2*random.NormFloat64()
	})
	p.constraint = kernel.Constraint{A: p.load(p.a), B: p.load(p.b), C: p.load(p.c)}
	return p
}

func (p *linearProblem) load(g grid) plane.Floats {
	floats, pix := plane.NewFloats(g.w, g.h), make([]float32, len(g.pix))
	for i, v := range g.pix {
		pix[i] = float32(v)
	}
	p.device.LoadFloats(floats, pix)
	return floats
}

func (p *linearProblem) run(t *testing.T, flow kernel.Flow) field {
	results := [2][]float32{make([]float32, len(p.a.pix)), make([]float32, len(p.a.pix))}
	p.program.Export(&results[0], flow.U)
	p.program.Export(&results[1], flow.V)
	compiled, err := p.device.Compile(p.program)
	if err == nil {
		err = compiled.Run(nil)
	}
	if err != nil {
		t.Fatal(err)
	}
	return field{p.a}.each(func(c, x, y int) float64 { return f64(results[c][y*p.a.w+x]) })
}

func (p *linearProblem) energyOf(f field, coupled bool) (sum float64) {
	for i := range p.a.pix {
		x, y := i%p.a.w, i/p.a.w
		rough := func(g grid) float64 { return math.Hypot(g.at(x+1, y)-g.at(x, y), g.at(x, y+1)-g.at(x, y)) }
		smoothness := huber(rough(f[0]), problemEta) + huber(rough(f[1]), problemEta)
		if coupled {
			smoothness = huber(math.Hypot(rough(f[0]), rough(f[1])), problemEta)
		}
		sum += problemLambda*huber(math.Abs(p.a.pix[i]*f[0].pix[i]+p.b.pix[i]*f[1].pix[i]+p.c.pix[i]), problemMu) + (1-problemLambda)*smoothness
	}
	return sum
}

// steepest is the greatest derivative of the energy by any one unknown, by finite differences.
func (p *linearProblem) steepest(f field, coupled bool) (greatest float64) {
	const h = 1e-5
	here := p.energyOf(f, coupled)
	for _, g := range f {
		for i := range g.pix {
			g.pix[i] += h
			greatest = max(greatest, math.Abs(p.energyOf(f, coupled)-here)/h)
			g.pix[i] -= h
		}
	}
	return greatest
}

var constantRule = kernel.NewRule(adaptive.Rule{Static: true, Constant: problemLambda})

func solveByADMM(t *testing.T, coupling float32) (*linearProblem, field) {
	p := newLinearProblem()
	p.Sweeps = 4
	settings := &kernel.Splitting{Rule: constantRule, Mu: problemMu, Eta: problemEta, Theta: 2, Coupling: coupling}
	state := kernel.Split{U: p.zero(), V: p.zero(), W: p.zero(), Lambda: add(p.steps, &kernel.Fill{Value: problemLambda}).Out}
	for range 1500 {
		state = p.alternate(state, p.constraint, settings)
	}
	return p, p.run(t, state.V)
}

func TestTheADMMMinimisesThePublishedEnergy(t *testing.T) {
	p, flow := solveByADMM(t, 0)
	if slope := p.steepest(flow, false); !(slope < 0.01) {
		t.Errorf("the energy still has a slope of %g", slope)
	}
}

func TestTheADMMAndTheSweepReachOneMinimum(t *testing.T) {
	_, byADMM := solveByADMM(t, 1)

	p := newLinearProblem()
	p.Sweeps, p.first = 8, p.constraint.A
	p.energy = kernel.Energy{Rule: constantRule, Data: kernel.NewHuber(problemMu), Smoothness: kernel.NewHuber(problemEta), Gain: 1, Damping: damping}
	kernel.NewStride(1.5).Expand(p.series[:p.Sweeps-1], 1)
	p.tie = plane.NewFloats(plane.Half(p.width), plane.Half(p.height))
	zero, c := p.zero(), p.constraint
	problem := kernel.Problem{Flow: zero, Term: kernel.DataTerm{A: c.A, B: c.B, C: c.C, D: zero.U, E: zero.U, F: zero.U}, Doubt: zero.U, Energy: &p.energy}
	for range 300 {
		problem.Flow = p.iterate(problem)
	}
	bySweep := p.run(t, problem.Flow)

	if slope := p.steepest(bySweep, true); !(slope < 0.01) {
		t.Errorf("the sweep leaves the energy with a slope of %g", slope)
	}
	if a, b := p.energyOf(byADMM, true), p.energyOf(bySweep, true); !(math.Abs(a/b-1) < 1e-4) {
		t.Errorf("the ADMM reaches an energy of %g, and the sweep %g", a, b)
	}
	for c, g := range bySweep {
		for i, got := range g.pix {
			if want := byADMM[c].pix[i]; !(math.Abs(got-want) < 0.005) {
				t.Fatalf("component %d of pixel %d is %g by the sweep, and %g by the ADMM", c, i, got, want)
			}
		}
	}
}
