// Package cleanvideo denoises a recording into an MP4 file.
package cleanvideo

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"log/slog"
	"os"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/adaflow/adaflow/adaptive"
	"github.com/adaflow/adaflow/adaptive/denoise"
	"github.com/adaflow/adaflow/capture"
	"github.com/adaflow/adaflow/internal/h264"
)

// Result describes a finished video.
type Result struct {
	Size   image.Point
	Frames int
	// Fastest is the least time that a frame after the first took to clean.
	Fastest time.Duration
	// Lambda and Energy are the last frame's, if they were asked for.
	Lambda []float32
	Energy []adaptive.Iteration
}

const (
	// inFlight is a frame for each of reading, cleaning and encoding, and the one whose duration the next will tell.
	inFlight = 4
	// reportEvery is the time between reports of progress.
	reportEvery = 5 * time.Second
)

// Run keeps each frame's time, and copies the sound. An input that is cut short gives the frames
// before that and an error. After any other failure, an earlier output is left as it was.
func Run(ctx context.Context, input, output string, options denoise.Options, wantLambda bool) (*Result, error) {
	source, err := capture.OpenFile(input, capture.Options{Color: true})
	if err != nil {
		return nil, err
	}
	defer source.Close()
	info := source.Info()
	result := &Result{Size: info.Size}
	if wantLambda {
		result.Lambda = make([]float32, info.Size.X*info.Size.Y)
	}
	video, err := denoise.NewVideo(info.Size.X, info.Size.Y, options)
	if err != nil {
		return nil, err
	}
	defer video.Close()

	partial := fmt.Sprintf("%s.%d.part", output, os.Getpid())
	defer os.Remove(partial)
	free, noisy, clean := make(chan *capture.Frame, inFlight), make(chan *capture.Frame, inFlight), make(chan *capture.Frame, inFlight)
	for range inFlight {
		free <- &capture.Frame{}
	}
	stages, ctx := errgroup.WithContext(ctx)
	var earlyEnd error
	stages.Go(func() error {
		defer close(noisy)
		err := read(ctx, source, free, noisy)
		if errors.Is(err, capture.ErrTruncated) {
			earlyEnd, err = err, nil
		}
		return err
	})
	stages.Go(func() error { defer close(clean); return result.clean(video, info, noisy, clean) })
	stages.Go(func() error {
		if err := write(ctx, partial, input, info, clean, free); err != nil {
			return fmt.Errorf("writing %s: %w", output, err)
		}
		return nil
	})
	if err := stages.Wait(); err != nil {
		return nil, err
	}
	if earlyEnd != nil && result.Frames == 0 {
		return nil, earlyEnd
	}
	result.Energy = video.Energy()
	return result, errors.Join(earlyEnd, os.Rename(partial, output))
}

func read(ctx context.Context, source capture.Source, free <-chan *capture.Frame, noisy chan<- *capture.Frame) error {
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case frame := <-free:
			if err := source.Read(ctx, frame); errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			noisy <- frame
		}
	}
}

func (r *Result) clean(video *denoise.Video, info capture.Info, noisy <-chan *capture.Frame, clean chan<- *capture.Frame) error {
	reported := time.Now()
	for frame := range noisy {
		start := time.Now()
		if err := video.Next(frame.Color, r.Lambda); err != nil {
			return err
		}
		if took := time.Since(start); r.Frames < 2 || took < r.Fastest {
			r.Fastest = took
		}
		if r.Frames++; time.Since(reported) > reportEvery {
			slog.Info("denoising", "frames", r.Frames, "of", max(info.Frames, r.Frames))
			reported = time.Now()
		}
		clean <- frame
	}
	return nil
}

func write(ctx context.Context, path, input string, info capture.Info, clean <-chan *capture.Frame, free chan<- *capture.Frame) (err error) {
	encoder, err := h264.NewEncoder(info.Size.X, info.Size.Y, h264.Footage)
	if err != nil {
		return err
	}
	defer encoder.Close()
	file, err := h264.CreateMP4WithSound(path, encoder.Header(), input)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	duration := time.Duration(float64(time.Second) / max(info.Rate, 1))
	for frame := <-clean; frame != nil; {
		next := <-clean
		if next != nil {
			duration = next.Time - frame.Time
		}
		packet, err := encoder.Encode(frame.Color)
		if err != nil {
			return err
		}
		if err := file.Write(packet, frame.Time, duration); err != nil {
			return err
		}
		free <- frame
		frame = next
	}
	if err := ctx.Err(); err != nil { // the file will be thrown away
		return err
	}
	return file.FinishSound()
}
