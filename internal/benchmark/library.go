package main

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/adaflow/adaflow/capture"
	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/flow/flowio"
	"github.com/adaflow/adaflow/internal/h264"
	"github.com/adaflow/adaflow/internal/jpegenc"
	"github.com/adaflow/adaflow/motion"
	"github.com/adaflow/adaflow/picture"
	"github.com/adaflow/adaflow/viz"
)

// The parts that floors are made of.
const (
	decodeVideo   = "decode H.264 alone"
	decodePicture = "capture.ReadGray, PNG"
	solveNext     = "flow: Next, balanced"
	solvePair     = "flow: Pair, balanced"
	encodeFlow    = "encode H.264 alone, flow"
	encodeFootage = "encode H.264 alone, footage"
	encodeJPEG    = "encode JPEG alone, one plane"
	writeBytes    = "write 8 bytes a pixel alone"
)

func libraryPaths() []path {
	return []path{
		{decodeVideo, nil, read(capture.Options{Keep: func(int, time.Duration) bool { return false }})},
		{"capture, grey", []string{decodeVideo}, read(capture.Options{})},
		{"capture, colour", []string{decodeVideo}, read(capture.Options{Color: true})},
		{decodePicture, nil, call(func(in *input, _ int) error {
			_, err := capture.ReadGray(in.file(firstName))
			return err
		})},
		{"flow: Next, fast", nil, solve(flow.Fast, next)},
		{solveNext, nil, solve(flow.Balanced, next)},
		{"flow: Next, best", nil, solve(flow.Best, next)},
		{solvePair, nil, solve(flow.Balanced, pair)},
		{"flow.Between, RGBA", []string{solvePair}, call(func(in *input, _ int) error {
			_, err := flow.Between(in.rgb[0], in.rgb[1], flow.Balanced.Options())
			return err
		})},
		{"motion: Analyze", nil, library(analyse)},
		{"viz: Render, flow", nil, render(viz.Flow)},
		{"viz: Render, overlay", nil, render(viz.Overlay)},
		{"viz: Render, mosaic", nil, render(viz.Mosaic)},
		{"viz.FlowImage", nil, call(func(in *input, _ int) error {
			viz.FlowImage(in.field, viz.Reach(in.field))
			return nil
		})},
		{encodeFlow, nil, encode(h264.Fields)},
		{encodeFootage, nil, encode(h264.Footage)},
		{encodeJPEG, nil, library(encodePlane)},
		{writeBytes, nil, library(writePlain)},
		{"flowio.WriteFile, .flo", []string{writeBytes}, writeField(flowio.Flo)},
		{"flowio.WriteFile, KITTI", nil, writeField(flowio.KITTI)},
	}
}

// library adds the peak memory to a measurement that is taken in this process.
func library(run func(*input) (cost, error)) func(*input) (cost, error) {
	return func(in *input) (cost, error) {
		before, err := resetPeak()
		if err != nil {
			return cost{}, err
		}
		c, err := run(in)
		c.peak = max(peakMemory(os.Getpid()), before) - before
		return c, err
	}
}

// repeat gives the mean cost of a step, after some that fill its buffers.
func (in *input) repeat(warm int, step func(i int) error) (cost, error) {
	for i := range warm {
		if err := step(i); err != nil {
			return cost{}, err
		}
	}
	began, cpu := time.Now(), ownCPU()
	for n := 1; ; n++ {
		if err := step(warm + n - 1); err != nil || time.Since(began) >= in.Time {
			return cost{wall: time.Since(began), cpu: ownCPU() - cpu}.per(n), err
		}
	}
}

// call times a function that keeps nothing between calls. The peak is that of one, without the others' garbage.
func call(step func(in *input, i int) error) func(*input) (cost, error) {
	return func(in *input) (cost, error) {
		first, err := library(func(in *input) (cost, error) { return cost{}, step(in, 0) })(in)
		if err != nil {
			return cost{}, err
		}
		c, err := in.repeat(0, func(i int) error { return step(in, i+1) })
		c.peak = first.peak
		return c, err
	}
}

func read(options capture.Options) func(*input) (cost, error) {
	return library(func(in *input) (cost, error) {
		c, err := in.repeat(0, func(int) error {
			source, err := capture.OpenFile(in.file(clipName), options)
			if err != nil {
				return err
			}
			defer source.Close()
			for frame := new(capture.Frame); err == nil; {
				err = source.Read(context.Background(), frame)
			}
			if errors.Is(err, io.EOF) {
				return nil
			}
			return err
		})
		return c.per(in.length), err
	})
}

type solveStep func(e *flow.Estimator, dst *flow.Field, in *input, i int) error

func next(e *flow.Estimator, dst *flow.Field, in *input, i int) error {
	_, err := e.Next(dst, in.gray(i), time.Duration(i)*interval)
	return err
}

func pair(e *flow.Estimator, dst *flow.Field, in *input, i int) error {
	return e.Pair(dst, in.gray(i), in.gray(i+1))
}

// solve takes one thread, so that its CPU time holds no waiting.
func solve(preset flow.Preset, step solveStep) func(*input) (cost, error) {
	return library(func(in *input) (cost, error) {
		options := preset.Options()
		options.Threads = 1
		estimator, err := flow.New(in.size.X, in.size.Y, options)
		if err != nil {
			return cost{}, err
		}
		defer estimator.Close()
		field := flow.NewField(in.size.X, in.size.Y)
		field.Lambda = nil
		return in.repeat(2, func(i int) error { return step(estimator, field, in, i) })
	})
}

func analyse(in *input) (cost, error) {
	analyzer, err := motion.New(motion.DefaultOptions())
	if err != nil {
		return cost{}, err
	}
	return in.repeat(2, func(i int) error {
		_, err := analyzer.Analyze(motion.Pair{
			Index: i, Time: time.Duration(i) * interval, Interval: interval, Field: in.field, First: in.gray(0), Second: in.gray(1),
		})
		return err
	})
}

func (in *input) viewInput() viz.Input {
	return viz.Input{Field: in.field, Picture: in.color(0), Reach: viz.Reach(in.field), LambdaTop: 1}
}

func render(view viz.View) func(*input) (cost, error) {
	return library(func(in *input) (cost, error) {
		var renderer viz.Renderer
		var drawn *picture.I420
		shown := in.viewInput()
		return in.repeat(1, func(int) error { drawn = renderer.Render(drawn, view, shown); return nil })
	})
}

func (in *input) flowView() *picture.I420 {
	return new(viz.Renderer).Render(nil, viz.Flow, in.viewInput())
}

func encode(content h264.Content) func(*input) (cost, error) {
	return library(func(in *input) (cost, error) {
		encoder, err := h264.NewEncoder(in.size.X, in.size.Y, content)
		if err != nil {
			return cost{}, err
		}
		defer encoder.Close()
		frame := in.color
		if content == h264.Fields { // each picture is coded on its own, so one will do
			view := in.flowView()
			frame = func(int) *picture.I420 { return view }
		}
		return in.repeat(2, func(i int) error { _, err := encoder.Encode(frame(i)); return err })
	})
}

func encodePlane(in *input) (cost, error) {
	plane, encoder := in.gray(0), jpegenc.Encoder{Quality: 95}
	plane.Pix = in.flowView().Y
	var encoded []byte
	return in.repeat(1, func(int) (err error) { encoded, err = encoder.AppendGray(encoded[:0], plane); return err })
}

// numbered returns a new name for each step, as replacing a file costs more than making one.
func (in *input) numbered(i int, format flowio.Format) string {
	return filepath.Join(in.file(outputName), strconv.Itoa(i)+string(format))
}

func writePlain(in *input) (cost, error) {
	data := flowio.Flo.Append(nil, in.field)
	return in.repeat(0, func(i int) error { return os.WriteFile(in.numbered(i, flowio.Flo), data, 0o666) })
}

func writeField(format flowio.Format) func(*input) (cost, error) {
	return call(func(in *input, i int) error { return flowio.WriteFile(in.numbered(i, format), in.field) })
}
