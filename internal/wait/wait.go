// Package wait has the two ways in which goroutines here rest and rouse each other.
package wait

import (
	"context"
	"time"
)

// For sleeps for the duration, or returns the context's error if that ends first.
func For(ctx context.Context, duration time.Duration) error {
	select {
	case <-time.After(duration):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Wake sends on a channel unless that would block. With room for one, many calls make one wake-up.
func Wake(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
