package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"text/tabwriter"

	"github.com/adaflow/adaflow/capture"
	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/flow/eval"
	"github.com/adaflow/adaflow/flow/flowio"
)

type evalCommand struct {
	Dataset string `arg:"" help:"A pairs.tsv, or a Middlebury, Sintel or KITTI folder as distributed."`
	Pairs   bool   `help:"List each pair as well as each set."`
	Repeat  int    `default:"3" placeholder:"N" help:"Time the fastest of N solves of each pair (default: ${default})."`
	JSON    bool   `help:"Print every pair and set as JSON."`
	solverFlags
}

type pairResult struct {
	eval.Pair
	eval.Score
	Milliseconds float64 `json:"ms"`
}

type setResult struct {
	Set   string `json:"set"`
	Pairs int    `json:"pairs"`
	eval.Score
	Milliseconds float64 `json:"ms"`
}

func (c *evalCommand) Validate() error { return checkRepeat(c.Repeat) }

func (c *evalCommand) Run(ctx context.Context) error {
	options, err := c.options()
	if err != nil {
		return err
	}
	pairs, err := eval.Find(c.Dataset)
	if err != nil {
		return err
	}
	results := make([]pairResult, len(pairs))
	for i, pair := range pairs {
		if results[i], err = c.score(ctx, pair, options); err != nil {
			return err
		}
	}
	sets := summarize(results)
	if c.JSON {
		return json.NewEncoder(os.Stdout).Encode(map[string]any{
			"preset": options.Preset, "device": c.Device, "threads": options.Threads, "sets": sets, "pairs": results,
		})
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	row := func(name string, count int, s eval.Score, ms float64) {
		fmt.Fprintf(table, "%s\t%5d\t%7.3f\t%6.2f\t%7.2f%%\t%8.2f\n", name, count, s.EPE, s.AAE, 100*s.Outliers, ms)
	}
	fmt.Fprintln(table, "set\tpairs\t EPE px\t AAE °\toutliers\t      ms")
	for _, set := range sets {
		row(set.Set, set.Pairs, set.Score, set.Milliseconds)
		for _, r := range results {
			if c.Pairs && r.Set == set.Set {
				row("  "+r.First, 1, r.Score, r.Milliseconds)
			}
		}
	}
	return table.Flush()
}

func (c *evalCommand) score(ctx context.Context, pair eval.Pair, options flow.Options) (pairResult, error) {
	first, second, err := capture.ReadPair(pair.First, pair.Second)
	if err != nil {
		return pairResult{}, err
	}
	truth, err := flowio.ReadFile(pair.Truth)
	if err != nil {
		return pairResult{}, err
	}
	field := newField(first.Rect.Size(), false)
	timing, err := eval.Time(ctx, field, first, second, options, c.Repeat)
	if err != nil {
		return pairResult{}, err
	}
	score, err := eval.Compare(field, truth)
	if err != nil {
		return pairResult{}, fmt.Errorf("%s: %w", pair.Truth, err)
	}
	return pairResult{pair, score, timing.Milliseconds}, nil
}

// summarize returns the means of each set, in the order in which the sets first appear.
func summarize(results []pairResult) []setResult {
	var sets []setResult
	scores := map[string][]eval.Score{}
	for _, r := range results {
		if scores[r.Set] == nil {
			sets = append(sets, setResult{Set: r.Set})
		}
		scores[r.Set] = append(scores[r.Set], r.Score)
		set := &sets[slices.IndexFunc(sets, func(s setResult) bool { return s.Set == r.Set })]
		set.Pairs++
		set.Milliseconds += (r.Milliseconds - set.Milliseconds) / float64(set.Pairs)
	}
	for i := range sets {
		sets[i].Score = eval.Mean(scores[sets[i].Set])
	}
	return sets
}
