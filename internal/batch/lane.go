package batch

import (
	"cmp"
	"context"
	"os"

	"github.com/adaflow/adaflow/capture"
	"github.com/adaflow/adaflow/internal/h264"
	"github.com/adaflow/adaflow/internal/pipeline"
	"github.com/adaflow/adaflow/motion"
	"github.com/adaflow/adaflow/picture"
	"github.com/adaflow/adaflow/viz"
)

// lane is a core's worth of buffers. Whoever holds it reads a chunk into it, solves it and writes it.
type lane struct {
	chunk    chunk
	pair     pipeline.Pair
	encoder  encoder
	renderer viz.Renderer
	legend   viz.Legend
	picture  *picture.I420
	bytes    []byte
}

// part is a chunk's share of the outputs that have one file for the whole item.
type part struct {
	Rows    []row
	Header  h264.Header
	Packets []h264.Packet
}

// chunkWriter is a lane at work on one chunk of a task.
type chunkWriter struct {
	*lane
	task     *task
	solver   *pipeline.Solver
	part     part
	video    *h264.Encoder
	matrices *os.File
}

// run solves the lane's chunk, writes its files and returns its part.
func (l *lane) run(ctx context.Context, t *task) (p *part, err error) {
	err = t.runner.solvers.lend(func(solver *pipeline.Solver) (err error) {
		p, err = l.runWith(ctx, t, solver)
		return err
	})
	return p, err
}

func (l *lane) runWith(ctx context.Context, t *task, solver *pipeline.Solver) (_ *part, err error) {
	s, w := t.settings, chunkWriter{lane: l, task: t, solver: solver}
	solver.SkipLambda = s.Denseflow
	if field := l.pair.Field; field != nil && (field.Lambda == nil) != solver.SkipLambda {
		l.pair.Field = nil
	}
	l.pair.Options, l.encoder.jpeg.Quality = t.options, s.Quality
	if s.writes(Video) {
		content := h264.Fields
		if s.View.NeedsPicture() {
			content = h264.Footage
		}
		width, height := l.renderer.Size(s.View, t.size.X, t.size.Y)
		if w.video, err = h264.NewEncoder(width, height, content); err != nil {
			return nil, err
		}
		defer w.video.Close()
		w.part.Header = w.video.Header()
	}
	if s.writes(HDF5) {
		if w.matrices, err = os.OpenFile(t.folder.work(matricesName), os.O_WRONLY|os.O_CREATE, 0o666); err != nil {
			return nil, err
		}
		defer func() { err = cmp.Or(err, w.matrices.Close()) }()
	}
	for i := range len(l.chunk.frames) - s.Step {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if err := w.writePair(i); err != nil {
			return nil, err
		}
		t.advance(1, 0)
	}
	return &w.part, nil
}

// writePair solves the pair whose earlier frame is the chunk's i-th, and writes it under each index that it serves.
func (w *chunkWriter) writePair(i int) error {
	s, c := w.task.settings, &w.chunk
	r, err := w.solve(i)
	if err != nil {
		return err
	}
	own := i
	if s.Backward {
		own += s.Step
	}
	from, to := own, own
	switch {
	case s.Pad && s.Backward && c.first+i == 0:
		from = 0
	case s.Pad && !s.Backward && c.last && i+s.Step == len(c.frames)-1:
		to = i + s.Step
	}
	var speed float32
	if s.writes(Video) && s.Scale > 0 {
		speed = s.Scale
	} else if s.needsGuide() {
		speed = c.speeds[i]
	}
	r.Reach = speed * float32(r.Interval.Abs().Seconds())
	for k := from; k <= to; k++ {
		frame := &c.frames[k]
		r.Index, r.SourceFrame, r.Time, r.Padded = c.first+k, frame.Index, frame.Time, k != own
		if err := w.write(r, frame, speed); err != nil {
			return err
		}
	}
	return nil
}

// solve leaves the flow in the lane's pair, and returns what the table says of it.
func (w *chunkWriter) solve(i int) (row, error) {
	s := w.task.settings
	if s.Step == 0 {
		return row{}, nil
	}
	first, second := w.chunk.frames[i], w.chunk.frames[i+s.Step]
	r := row{Interval: second.Time - first.Time}
	if s.Backward { // the estimator's clock runs forward
		first.Gray, second.Gray, r.Interval = second.Gray, first.Gray, -r.Interval
	}
	w.pair.First, w.pair.Second, w.pair.Fresh = &first, &second, i == 0 || s.Step > 1 || s.Backward
	if err := w.solver.Solve(&w.pair); err != nil {
		return r, err
	}
	if r.Cut = w.pair.Cut; r.Cut || s.Denseflow {
		return r, nil
	}
	if r.Camera = motion.FitCamera(w.pair.Field); s.Stabilize {
		r.Camera.Remove(w.pair.Field, w.pair.Field)
	}
	r.measure(w.pair.Field)
	return r, nil
}

func (w *chunkWriter) write(r row, frame *capture.Frame, speed float32) (err error) {
	t, s, field := w.task, w.task.settings, w.pair.Field
	w.part.Rows = append(w.part.Rows, r)
	for _, series := range t.series {
		if w.bytes, err = series.encode(&w.encoder, w.bytes[:0], field, frame); err != nil {
			return err
		}
		if err := t.folder.write(t.folder.file(series.name(r.Index)), w.bytes); err != nil {
			return err
		}
	}
	for axis := 0; w.matrices != nil && axis < 2; axis++ {
		if w.bytes, err = t.matrices().WriteMatrix(w.matrices, 2*(r.Index-s.firstIndex())+axis, component(field, axis), w.bytes); err != nil {
			return err
		}
	}
	if w.video == nil {
		return nil
	}
	top := viz.LambdaTop(s.Solver.Rule)
	w.picture = w.renderer.Render(w.picture, s.View, viz.Input{Field: field, Picture: frame.Color, Reach: cmp.Or(r.Reach, viz.MinReach), LambdaTop: top})
	if s.Legend {
		w.legend.Draw(w.picture, s.View, speed, "px/s", top)
	}
	packet, err := w.video.Encode(w.picture)
	w.part.Packets = append(w.part.Packets, packet)
	return err
}
