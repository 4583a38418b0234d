package batch

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/adaflow/adaflow/capture"
	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/internal/disk"
	"github.com/adaflow/adaflow/internal/pipeline"
)

// largeFrame is the number of pixels from which frames outweigh the rest of the heap.
const largeFrame = 1280 * 720

// task is an item being done.
type task struct {
	runner   *Runner
	job      *Job
	settings *Settings
	item     Item
	options  flow.Options
	series   []series
	folder   *folder
	manifest manifest
	size     image.Point

	progress func(Progress)
	mutex    sync.Mutex
	// expected is a hint at the number of pairs, and reported is the share of them that progress has been told of.
	expected int
	reported float64
}

// do returns the number of pairs that the item has, and whether they were there already.
func (t *task) do(ctx context.Context) (pairs int, wasDone bool, err error) {
	if t.job.Markers && !t.job.Overwrite && exists(t.marker()) {
		return 0, true, nil
	}
	pictures, err := t.identify()
	if err != nil {
		return 0, false, err
	}
	path := filepath.Join(t.job.Output, t.item.Name)
	if disk.Same(path, t.item.Input) && (!t.settings.Denseflow || t.settings.writes(Frames)) ||
		t.settings.wouldReplace(append(slices.Clip(pictures), t.item.Input), path) {
		return 0, false, errors.New("the outputs would land among the inputs: choose another output folder")
	}
	if t.folder, err = openFolder(ctx, path, t.settings); err != nil {
		return 0, false, err
	}
	defer t.folder.close()
	state, err := t.folder.inspect(t.manifest, t.job.Overwrite)
	if err != nil {
		return 0, false, err
	}
	if state.finished != nil {
		return state.finished.Pairs, true, os.RemoveAll(t.folder.work(""))
	}
	if err = t.convert(ctx, pictures, state.claimed); err != nil {
		_ = os.Remove(path) // only if it is empty
	}
	return t.manifest.Pairs, false, err
}

func (t *task) marker() string { return filepath.Join(t.job.Output, ".done", t.item.Name) }

// identify starts the manifest, and returns the item's pictures if it is a sequence.
func (t *task) identify() ([]string, error) {
	pictures, err := t.item.pictures(t.settings)
	if err != nil {
		return nil, disk.Cause(err)
	}
	files := pictures
	if files == nil {
		files = []string{t.item.Input}
	}
	sum, err := fingerprint(files)
	t.manifest = newManifest(filepath.Base(absolute(t.item.Input)), sum, t.settings)
	return pictures, err
}

func (t *task) convert(ctx context.Context, pictures []string, claimed bool) error {
	c, err := openChunker(t.item, pictures, t.settings)
	if err != nil {
		return err
	}
	defer c.source.Close()
	t.size, t.expected = c.info.Size, c.expectedPairs()
	if t.size.X*t.size.Y >= largeFrame {
		pipeline.CollectOften()
	}
	m := &t.manifest
	m.Width, m.Height = t.size.X, t.size.Y
	m.Source.Width, m.Source.Height, m.Source.Rate = c.info.DisplaySize.X, c.info.DisplaySize.Y, c.info.Rate
	if t.expected > 0 { // a clip with fewer chunks than it has cores shares out each frame too
		t.options.Threads = max(1, t.options.Threads/max(1, t.expected/c.length))
	} else {
		t.options.Threads = 1
	}

	done := 0
	for claimed && t.isDone(done) {
		done++
	}
	t.advance(0, done*c.length)
	last, err := t.solve(ctx, c, claimed, done)
	if err != nil {
		return err
	}
	if c.fault != nil {
		m.Error = withoutName(c.fault, c.info.Name)
	}
	if err := t.finish(c.next-1, last); err != nil {
		return err
	}
	return c.fault
}

// solve reads the chunks in order, each into a lane, which then goes its own way. The first chunks may be done
// already. The last one's part is returned and not saved, so it is always redone, and shows how the video ends.
func (t *task) solve(ctx context.Context, c *chunker, claimed bool, done int) (last *part, _ error) {
	var scale *guide
	if t.settings.needsGuide() { // it has to see every frame again
		scale = newGuide(t.settings)
		defer scale.solver.Close()
	} else {
		c.resume(done)
	}
	read := func(ctx context.Context, dst *chunk) error {
		for {
			err := c.read(ctx, dst)
			if err == nil && scale != nil {
				err = scale.follow(dst, t.settings.Step)
			}
			if err == nil && !claimed { // only now is it clear that the input is worth the outputs that it replaces
				claimed, err = true, t.claim()
			}
			if err != nil || dst.number >= done || dst.last {
				return err
			}
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		for ended := false; !ended; {
			var l *lane
			select {
			case l = <-t.runner.lanes:
			case <-ctx.Done():
				return ctx.Err()
			}
			if err := read(ctx, &l.chunk); err != nil {
				t.runner.lanes <- l
				return err
			}
			ended = l.chunk.last
			group.Go(func() error {
				defer func() { t.runner.lanes <- l }()
				p, err := l.run(ctx, t)
				if err == nil && !l.chunk.last {
					return t.save(l.chunk.number, p)
				} else if err == nil {
					last = p
				}
				return err
			})
		}
		return nil
	})
	err := group.Wait()
	return last, err
}

func (t *task) claim() error {
	if t.job.Markers {
		_ = os.Remove(t.marker()) // there is one only with Overwrite
	}
	return t.folder.claim(t.manifest)
}

func (t *task) save(number int, p *part) error {
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(p); err != nil {
		return err
	}
	return t.folder.write(t.folder.part(number), data.Bytes())
}

func (t *task) load(number int) (*part, error) {
	file, err := os.Open(t.folder.part(number))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var p part
	if err := gob.NewDecoder(file).Decode(&p); err != nil {
		return nil, fmt.Errorf("read %s: %w", capture.Name(file.Name()), err)
	}
	return &p, nil
}

// isDone reports whether an earlier run finished a chunk, and nobody has removed its files since.
func (t *task) isDone(number int) bool {
	p, err := t.load(number)
	if err != nil || t.settings.writes(HDF5) && !exists(t.folder.work(matricesName)) {
		return false
	}
	for _, r := range p.Rows {
		for _, series := range t.series {
			if info, err := os.Stat(t.folder.file(series.name(r.Index))); err != nil || info.Size() == 0 {
				return false
			}
		}
	}
	return true
}

// advance reports pairs that were solved now, and pairs that an earlier run solved.
func (t *task) advance(solved, found int) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	share := func(pairs int) float64 {
		if t.expected == 0 {
			return 0
		}
		part := min(float64(pairs)/float64(t.expected), 0.99-t.reported) // the hint can be too low
		t.reported += part
		return part
	}
	t.progress(Progress{Pairs: solved, Worked: share(solved), Skipped: share(found)})
}
