package classify

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/adaflow/adaflow/learn/internal/atomicfile"
)

// Study is a grid of trials: every network with every optimiser and seed.
type Study struct {
	Networks, Optimizers []string
	Seeds, Epochs, Batch int
	// SGDRate is the learning rate of SGD and adaptive decay, AdamRate that of Adam and RMSprop.
	SGDRate, AdamRate float64
	Lambda, Alpha     float64
	// ResultsFile, if set, keeps each result as it comes. Trials found there are not run again.
	ResultsFile string
}

// Result is a trial with its test accuracy, in percent.
type Result struct {
	Trial
	Accuracy float64 `json:"accuracy"`
}

// trials lists the grid seed by seed, so that a study cut short still has whole tables.
func (s Study) trials(data *Data) (trials []Trial) {
	for seed := 1; seed <= s.Seeds; seed++ {
		for _, network := range s.Networks {
			for _, optimizer := range s.Optimizers {
				trial := Trial{
					Data: data.checksum, Network: network, Optimizer: optimizer, Seed: seed,
					Epochs: s.Epochs, Batch: s.Batch, LearningRate: s.SGDRate, Lambda: s.Lambda,
				}
				switch optimizer {
				case Adaptive:
					trial.Alpha = s.Alpha
				case Adam, RMSprop:
					trial.LearningRate = s.AdamRate
				}
				if !slices.Contains(trials, trial) {
					trials = append(trials, trial)
				}
			}
		}
	}
	return trials
}

// Run runs the trials, one on each processor, and reports the epochs done and due. After an error
// it still returns the results that it has.
func (s Study) Run(ctx context.Context, data *Data, progress func(done, total int)) ([]Result, error) {
	for _, network := range s.Networks {
		if side := architectures[network].minSide; min(data.train.rows, data.train.columns) < side {
			return nil, fmt.Errorf("%s needs pictures of at least %d×%[2]d pixels", network, side)
		}
	}
	known, err := s.load()
	if err != nil {
		return nil, err
	}
	if err := s.save(known); err != nil { // find an unwritable file before any work is done
		return nil, err
	}
	trials := s.trials(data)
	due := slices.DeleteFunc(slices.Clone(trials), func(t Trial) bool { return find(known, t) >= 0 })

	var mutex sync.Mutex
	var epochs int
	epochDone := func() {
		mutex.Lock()
		defer mutex.Unlock()
		epochs++
		progress(epochs, len(due)*s.Epochs)
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, trial := range due {
		group.Go(func() error {
			accuracy, err := trial.run(ctx, data, epochDone)
			if err != nil {
				return fmt.Errorf("%v: %w", trial, err)
			}
			mutex.Lock()
			defer mutex.Unlock()
			known = append(known, Result{trial, accuracy})
			return s.save(known)
		})
	}
	err = group.Wait()

	var results []Result
	for _, trial := range trials {
		if i := find(known, trial); i >= 0 {
			results = append(results, known[i])
		}
	}
	return results, err
}

func find(results []Result, trial Trial) int {
	return slices.IndexFunc(results, func(r Result) bool { return r.Trial == trial })
}

func (s Study) load() ([]Result, error) {
	results := []Result{}
	text, err := os.ReadFile(s.ResultsFile)
	if s.ResultsFile == "" || errors.Is(err, os.ErrNotExist) || err == nil && len(text) == 0 {
		return results, nil
	}
	if err != nil {
		return nil, err
	}
	// Strict, because the file is about to be rewritten.
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if !json.Valid(text) || decoder.Decode(&results) != nil {
		return nil, fmt.Errorf("%s exists and is not a file of results", s.ResultsFile)
	}
	return results, nil
}

func (s Study) save(results []Result) error {
	if s.ResultsFile == "" {
		return nil
	}
	text, err := json.MarshalIndent(results, "", "\t")
	if err != nil {
		return err
	}
	return atomicfile.Write(s.ResultsFile, append(text, '\n'))
}
