package batch

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/adaflow/adaflow/capture"
)

// slowSource passes over frames at a given pace, and then says that the file is cut short.
type slowSource struct {
	capture.Source
	chunker *chunker
	pace    time.Duration
}

func (s slowSource) Read(context.Context, *capture.Frame) error {
	for i := range 100 {
		s.chunker.keep(i, 0)
		time.Sleep(s.pace)
	}
	return capture.ErrTruncated
}

func TestAStallIsNotTakenForDamage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for pace, want := range map[time.Duration]error{time.Second: capture.ErrTruncated, time.Minute: errStalled} {
			c := &chunker{settings: &Settings{Step: 1}, length: 8}
			c.source = slowSource{chunker: c, pace: pace}
			if err := c.read(t.Context(), &chunk{}); !errors.Is(err, want) {
				t.Errorf("at %v a frame: got %v, want %v", pace, err, want)
			}
		}
	})
}
