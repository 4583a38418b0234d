// Package fit tunes the constants of a solver, by simultaneous perturbation.
package fit

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
)

const (
	// probeSize is the change in each constant's logarithm with which the loss is probed.
	probeSize = 0.2
	// significant is the t-statistic at which a constant moves. Large motions make the loss so rough that
	// following every gradient would be a random walk.
	significant = 2.1
	stepSize    = 0.1
)

// constant is one number of the design, with the evidence gathered since it last moved.
type constant struct {
	value                      *float32
	logarithm, slope, variance float64
	// settled sums the logarithm over the later rounds, whose mean is free of most of the probes' noise.
	settled float64
}

// constantsOf finds the floats in a struct that are above 0. Setting one to 0 keeps it out of the fit.
func constantsOf(v reflect.Value) (constants []*constant) {
	for _, field := range v.Fields() {
		if field.Kind() == reflect.Struct {
			constants = append(constants, constantsOf(field)...)
		} else if value := field.Addr().Interface().(*float32); *value > 0 {
			constants = append(constants, &constant{value: value, logarithm: math.Log(float64(*value))})
		}
	}
	return constants
}

// Task is a loss to lower.
type Task struct {
	// Constants point to the structs of floats that may change.
	Constants []any
	// Loss scores one of the Cases with the constants as they stand. It should be the logarithm of an error.
	Cases int
	Loss  func(index int) (float64, error)
}

// Run solves each case twice a round, with all constants moved at random, and then the opposite way.
func (task *Task) Run(rounds int, seed uint64) error {
	if rounds == 0 {
		return nil
	}
	constants := task.constants()
	swings := slices.Repeat([]float64{0.06}, task.Cases)
	random := rand.New(rand.NewPCG(seed, 0))
	for round := range rounds {
		for i := range swings {
			if err := task.probe(i, &swings[i], constants, random); err != nil {
				return err
			}
		}
		for _, c := range constants {
			if t := c.slope / math.Sqrt(c.variance); math.Abs(t) > significant {
				c.logarithm -= stepSize * min(max(t, -4), 4) * (1 - 0.6*float64(round)/float64(rounds))
				c.slope, c.variance = 0.3*c.slope, 0.5*c.variance
			}
			c.slope, c.variance = 0.9*c.slope, 0.81*c.variance
			if late := (rounds + 2) / 3; round >= rounds-late {
				c.settled += c.logarithm / float64(late)
			}
		}
	}
	for _, c := range constants {
		*c.value = rounded(math.Exp(c.settled))
	}
	return nil
}

// rounded keeps three digits.
func rounded(x float64) float32 {
	short, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 3, 64), 32)
	return float32(short)
}

// probe gathers evidence from one case. Its swing is how much its loss usually differs between two probes.
func (task *Task) probe(index int, swing *float64, constants []*constant, random *rand.Rand) error {
	signs := make([]float64, len(constants))
	for i := range signs {
		signs[i] = float64(2*random.IntN(2) - 1)
	}
	var rise float64
	for _, side := range []float64{-1, 1} {
		for i, c := range constants {
			*c.value = float32(math.Exp(c.logarithm + side*signs[i]*probeSize))
		}
		loss, err := task.Loss(index)
		if err != nil {
			return err
		}
		rise += side * loss
	}
	// A case whose loss jumps about is clipped and counts for less.
	limit, weight := min(2**swing, 0.12), math.Sqrt(min(0.04 / *swing, 1))
	*swing += 0.2 * (math.Abs(rise) - *swing)
	rise = weight * min(max(rise, -limit), limit)
	for i, c := range constants {
		c.slope += rise * signs[i]
		c.variance += rise * rise
	}
	return nil
}
