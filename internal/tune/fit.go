package main

import (
	"math"
	"math/rand/v2"
	"reflect"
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

// fit is simultaneous perturbation: each pair is solved twice a round, with all constants moved at random, and then the opposite way.
func fit(b *bench, pairs []*pair, rounds int, seed uint64) error {
	constants := constantsOf(reflect.ValueOf(&b.design.Constants).Elem())
	if b.design.Paper != nil {
		constants = append(constants, constantsOf(reflect.ValueOf(b.design.Paper).Elem())...)
	}
	random := rand.New(rand.NewPCG(seed, 0))
	for round := range rounds {
		for _, p := range pairs {
			if err := probe(b, p, constants, random); err != nil {
				return err
			}
		}
		for _, c := range constants {
			if t := c.slope / math.Sqrt(c.variance); math.Abs(t) > significant {
				c.logarithm -= stepSize * min(max(t, -4), 4) * (1 - 0.6*float64(round)/float64(rounds))
				c.slope, c.variance = 0.3*c.slope, 0.5*c.variance
			}
			c.slope, c.variance = 0.9*c.slope, 0.81*c.variance
		}
	}
	for _, c := range constants {
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(math.Exp(c.logarithm), 'g', 3, 64), 32)
		*c.value = float32(rounded)
	}
	return nil
}

func probe(b *bench, p *pair, constants []*constant, random *rand.Rand) error {
	signs := make([]float64, len(constants))
	for i := range signs {
		signs[i] = float64(2*random.IntN(2) - 1)
	}
	var rise float64
	for _, side := range []float64{-1, 1} {
		for i, c := range constants {
			*c.value = float32(math.Exp(c.logarithm + side*signs[i]*probeSize))
		}
		b.design.Static = min(b.design.Static, 0.999)
		loss, err := b.loss(p)
		if err != nil {
			return err
		}
		rise += side * loss
	}
	// A pair whose loss jumps about is clipped and counts for less.
	limit, weight := min(2*p.swing, 0.12), math.Sqrt(min(0.04/p.swing, 1))
	p.swing += 0.2 * (math.Abs(rise) - p.swing)
	rise = weight * min(max(rise, -limit), limit)
	for i, c := range constants {
		c.slope += rise * signs[i]
		c.variance += rise * rise
	}
	return nil
}
