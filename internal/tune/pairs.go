package main

import (
	"errors"
	"image"
	"io/fs"
	"math"
	"path/filepath"

	"github.com/adaflow/adaflow/capture"
	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/flow/eval"
	"github.com/adaflow/adaflow/flow/flowio"
)

type pair struct {
	set                     string
	first, second, occluded *image.Gray
	truth                   *flow.Field
	// probes are the pixels at which fitting measures: a ninth of those with a known flow.
	probes []int
	// motion is the mean length of the true flow.
	motion float64
}

func loadPairs(datasets []string) (pairs []*pair, err error) {
	for _, dataset := range datasets {
		found, err := eval.Find(dataset)
		if err != nil {
			return nil, err
		}
		for _, names := range found {
			p, err := loadPair(names)
			if err != nil {
				return nil, err
			}
			pairs = append(pairs, p)
		}
	}
	return pairs, nil
}

func loadPair(names eval.Pair) (p *pair, err error) {
	p = &pair{set: names.Set}
	if p.first, p.second, err = capture.ReadPair(names.First, names.Second); err != nil {
		return nil, err
	}
	if p.truth, err = flowio.ReadFile(names.Truth); err != nil {
		return nil, err
	}
	if p.occluded, err = capture.ReadGray(filepath.Join(filepath.Dir(names.First), "occluded.png")); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for y := 1; y < p.truth.Height; y += 3 {
		for x := y % 2; x < p.truth.Width; x += 3 {
			if u, v := p.truth.At(x, y); flowio.Known(u, v) {
				p.probes = append(p.probes, y*p.truth.Width+x)
				p.motion += math.Hypot(float64(u), float64(v))
			}
		}
	}
	p.motion /= float64(len(p.probes))
	return p, nil
}
