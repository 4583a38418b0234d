package kernel

import "github.com/adaflow/adaflow/internal/plane"

// HoldToRow is the data term of a flow whose v is held at 0.
type HoldToRow struct {
	Problem
	Lambda plane.Floats
	Out    Parabola
}

func (k *HoldToRow) pixel(p plane.Pixel) {
	first, _, squared := k.residual(p)
	a := k.Term.A.At(p, 0, 0)
	weight := k.Gain * k.Lambda.At(p, 0, 0) * k.Data.weight(squared) * a
	k.Out.Curvature.Set(p, weight*a+k.Damping)
	k.Out.Force.Set(p, -weight*first)
}

// FlowCost is the data's part of the energy.
type FlowCost struct {
	Problem
	Out plane.Floats
}

func (k *FlowCost) pixel(p plane.Pixel) {
	_, _, squared := k.residual(p)
	k.Out.Set(p, k.Gain*k.trust(p)*k.Data.value(squared))
}

// Polling holds the settings of Poll at one level.
type Polling struct {
	// Scale takes λ to 0..1.
	Scale float32
	// A pixel's say is λ² + Floor, and Self times that on its own disparity.
	// Its say on another's is also weighed by their likeness.
	Self, Floor float32
	Likeness
	// Behind moves the choice of a pixel of low λ towards the farthest surface: what is occluded is background.
	Behind float32
}

// Voter is what Poll looks at in a pixel.
type Voter struct {
	U, Lambda plane.Floats
	Look      Look
}

// Poll is Spread for one unknown, where a weighted median can take the place of the mean and keep steps sharp.
type Poll struct {
	Here   Voter
	Around [8]Voter
	Out    plane.Floats
	*Polling
}

func (k *Poll) pixel(p plane.Pixel) {
	var values, weights [9]float32
	certainty := square(k.Scale * k.Here.Lambda.At(p, 0, 0))
	values[8], weights[8] = k.Here.U.At(p, 0, 0), k.Self*(certainty+k.Floor)
	total := weights[8]
	for i := range 8 {
		n := &k.Around[i]
		values[i] = n.U.At(p, 0, 0)
		weights[i] = (square(k.Scale*n.Lambda.At(p, 0, 0)) + k.Floor) * k.of(p, &n.Look, &k.Here.Look)
		total += weights[i]
	}
	// The median is the greatest value that has no more than half the weight below it.
	half := total * (0.5 + min(k.Behind*square(1-certainty), 0.45))
	var result float32
	result = -1e9
	for _, value := range values {
		var below float32
		for j := range 9 {
			below += pick(values[j] < value, weights[j], 0)
		}
		result = pick(below < half, max(result, value), result)
	}
	k.Out.Set(p, result)
}

// JudgeSplit gives the published model's energy as [Roughness] takes it, for a flow whose v is held at 0.
type JudgeSplit struct {
	Constraint
	U, Lambda, Cost, Link plane.Floats
	Data, Smoothness      Huber
}

func (k *JudgeSplit) pixel(p plane.Pixel) {
	lambda := k.Lambda.At(p, 0, 0)
	k.Cost.Set(p, lambda*k.Data.value(square(k.residual(p, k.U.At(p, 0, 0), 0))))
	k.Link.Set(p, (1-lambda)*k.Smoothness.weight(squaredGradient(p, &k.U)))
}
