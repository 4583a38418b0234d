package batch

import (
	"bufio"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/adaflow/adaflow/internal/disk"
	"github.com/adaflow/adaflow/internal/h264"
	"github.com/adaflow/adaflow/internal/hdf5"
)

// matricesName is the HDF5 file while it is unfinished.
const matricesName = "flow.h5"

func (t *task) matrices() hdf5.Layout { return hdf5.Layout{Rows: t.size.Y, Columns: t.size.X} }

// finish joins the saved parts and the last one into the files that cover the whole item.
func (t *task) finish(saved int, last *part) error {
	s, f := t.settings, t.folder
	eachPart := func(visit func(*part) error) error {
		for number := range saved {
			p, err := t.load(number)
			if err == nil {
				err = visit(p)
			}
			if err != nil {
				return err
			}
		}
		return visit(last)
	}
	pairs := last.Rows[len(last.Rows)-1].Index + 1 - s.firstIndex()
	var err error
	switch {
	case s.writes(HDF5):
		err = t.finishMatrices(pairs)
	case s.writes(Video):
		err = f.assemble(videoName(s.View), func(path string) error { return t.writeVideo(path, last.Header, eachPart) })
	}
	if err == nil && !s.Denseflow {
		err = f.assemble(tableName, func(path string) error { return t.writeTable(path, eachPart) })
	}
	if err != nil {
		return err
	}
	t.manifest.Pairs = pairs
	switch {
	case !s.Denseflow:
		err = f.write(f.file(manifestName), t.manifest.encode())
	case t.job.Markers && t.manifest.Error == "" && !s.writes(Frames): // denseflow marks flow only
		if err = os.MkdirAll(filepath.Dir(t.marker()), 0o777); err == nil {
			err = os.WriteFile(t.marker(), nil, 0o666)
		}
	}
	if err != nil {
		return err
	}
	return os.RemoveAll(f.work(""))
}

// assemble has a file written under a temporary name, and then gives it its own.
func (f *folder) assemble(name string, write func(path string) error) error {
	temporary := f.temporary()
	if err := write(temporary); err != nil {
		_ = os.Remove(temporary)
		return fmt.Errorf("write %s: %w", f.file(name), disk.Cause(err))
	}
	return os.Rename(temporary, f.file(name))
}

func (t *task) writeTable(path string, eachPart func(func(*part) error) error) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file) // it keeps its first error for Flush
	_, _ = out.WriteString(tableHeader)
	err = eachPart(func(p *part) error {
		for _, r := range p.Rows {
			_, _ = out.Write(r.appendCSV(out.AvailableBuffer()))
			if r.Cut && !r.Padded {
				t.manifest.Cuts++
			}
		}
		return nil
	})
	return cmp.Or(err, out.Flush(), file.Close())
}

func (t *task) writeVideo(path string, header h264.Header, eachPart func(func(*part) error) error) error {
	video, err := h264.CreateMP4(path, header)
	if err != nil {
		return err
	}
	var origin time.Duration
	err = eachPart(func(p *part) error {
		for i, r := range p.Rows {
			if r.Index == t.settings.firstIndex() {
				origin = r.Time
			}
			if err := video.Write(p.Packets[i], r.Time-origin, r.Interval.Abs()/time.Duration(t.settings.Step)); err != nil {
				return err
			}
		}
		return nil
	})
	return cmp.Or(err, video.Close())
}

// finishMatrices names the matrices, and moves the file beside the folder, where denseflow puts it.
func (t *task) finishMatrices(pairs int) error {
	s := t.settings
	names := make([]string, 0, 2*pairs)
	for i := range pairs {
		for _, axis := range axisNames {
			names = append(names, fmt.Sprintf("%s%s_%05d", axis, s.stepTag(), s.firstIndex()+i))
		}
	}
	file, err := os.OpenFile(t.folder.work(matricesName), os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	if err := cmp.Or(t.matrices().Finish(file, names), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), t.folder.path+s.stepTag()+".h5")
}
