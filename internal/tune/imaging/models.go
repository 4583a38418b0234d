package main

import (
	"fmt"
	"math"
	"slices"

	"github.com/adaflow/adaflow/internal/imaging"
	"github.com/adaflow/adaflow/internal/imaging/sample"
	"github.com/adaflow/adaflow/picture"
)

type modelsCommand struct {
	Pictures []string `arg:"" optional:"" help:"Pictures, as for segment. With none, noisy shapes are generated."`
}

// A model is a choice of Huber's thresholds. A small one gives |x|, and a large one x².
type model struct {
	name    string
	mu, eta float32
}

var (
	models     = []model{{"TV-L1", 0.02, 0.02}, {"TV-L2", 100, 0.02}, {"Huber-Huber", 0.5, 0.5}}
	gains      = []float32{0.09, 0.12, 0.18, 0.25, 0.35, 0.5, 0.7, 1, 1.4}
	iterations = []int{1, 2, 4, 8, 16, 32, 64}
)

// figure is a picture, and which of its pixels belong to the smaller of two parts.
type figure struct {
	*picture.Planes
	truth []uint8
}

// Run splits pictures in two, at their own size and with a constant λ. It prints each model's mean F-measure and
// percentage of pixels wrong by iteration, at the weight of the data that gives it the best F-measure in the end.
func (c *modelsCommand) Run(f *flags) error {
	figures, err := c.figures(f.Seed)
	if err != nil {
		return err
	}
	fmt.Println("iterations", iterations)
	for _, m := range models {
		var bestGain float32
		var best float64
		for _, gain := range gains {
			measure, _, err := m.score(figures, gain, slices.Max(iterations))
			if err != nil {
				return err
			}
			if measure > best {
				best, bestGain = measure, gain
			}
		}
		fmt.Printf("%s, gain %g:", m.name, bestGain)
		for _, count := range iterations {
			measure, wrong, err := m.score(figures, bestGain, count)
			if err != nil {
				return err
			}
			fmt.Printf("\t%.3f %.1f%%", measure, 100*wrong)
		}
		fmt.Println()
	}
	return nil
}

func (m model) score(figures []figure, gain float32, iterations int) (measure, wrong float64, err error) {
	design := imaging.SegmentPreset("balanced")
	design.Levels, design.Static = []imaging.SegmentWork{{Iterations: iterations, Sweeps: 3, Recolor: true}}, 0.5
	design.Mu, design.Eta, design.Gain, design.Exclusion = m.mu, m.eta, gain, 0
	for _, figure := range figures {
		solve, err := (&flags{Static: true}).segmenter(design, figure.Planes, 2)
		if err != nil {
			return 0, 0, err
		}
		labels, err := solve()
		if err != nil {
			return 0, 0, err
		}
		o := sample.NewOverlap(figure.truth, labels)
		found, missed := o[1][o.Pairing()[1]], 1-o.Accuracy()
		measure, wrong = measure+2*found/(2*found+missed)/float64(len(figures)), wrong+missed/float64(len(figures))
	}
	return measure, wrong, nil
}

func (c *modelsCommand) figures(seed uint64) (figures []figure, err error) {
	for _, path := range c.Pictures {
		img, truths, err := readSegmented(path)
		if err != nil {
			return nil, err
		}
		figures = append(figures, figure{img, inTwo(img, truths[0])})
	}
	for i := uint64(0); len(c.Pictures) == 0 && i < 4; i++ {
		clean, truth := sample.Shapes(320, 240, 1, 2, 1000*seed+i)
		figures = append(figures, figure{sample.Rising(100).Add(clean, i), truth})
	}
	return figures, nil
}

// inTwo joins a person's regions into the two groups whose mean colours lie closest together, and marks the smaller.
// It tries the split that each pair of regions gives, when the others join whichever of the two they are nearer.
func inTwo(img *picture.Planes, regions []uint8) []uint8 {
	means, sizes := make([][3]float64, int(slices.Max(regions))+1), make([]float64, 256)
	for i, region := range regions {
		sizes[region]++
		for c, channel := range img.Channels {
			means[region][c] += (float64(channel[i]) - means[region][c]) / sizes[region]
		}
	}
	distance := func(a, b [3]float64) float64 { return math.Hypot(math.Hypot(a[0]-b[0], a[1]-b[1]), a[2]-b[2]) }
	var best float64
	chosen := make([]uint8, len(means))
	for _, a := range means {
		for _, b := range means {
			var centres [2][3]float64
			var totals [2]float64
			sides := make([]uint8, len(means))
			for region, mean := range means {
				if distance(mean, b) < distance(mean, a) {
					sides[region] = 1
				}
				totals[sides[region]] += sizes[region]
				for c, centre := range centres[sides[region]] {
					centres[sides[region]][c] += (mean[c] - centre) * sizes[region] / max(totals[sides[region]], 1)
				}
			}
			if apart := math.Sqrt(totals[0]*totals[1]) * distance(centres[0], centres[1]); apart > best && totals[1] <= totals[0] {
				best, chosen = apart, sides
			}
		}
	}
	truth := make([]uint8, len(regions))
	for i, region := range regions {
		truth[i] = chosen[region]
	}
	return truth
}
