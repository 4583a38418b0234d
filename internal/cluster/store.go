package cluster

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strconv"

	"github.com/adaflow/adaflow/internal/atomicfile"
	"github.com/adaflow/adaflow/internal/batch"
)

// store is a job's folder on the shared file system:
//
//	job        the settings
//	shares     the items of each share, one after the other
//	index      where each share starts, as 8 bytes
//	reports/   how far each share is, in a folder for each leaf
//
// The files are gob, which unlike JSON keeps names that are not UTF-8.
type store string

const (
	// A share closes at shareBytes of input or at shareItems, which keeps Temporal's cost small beside the work.
	shareBytes = 4 << 20
	shareItems = 32
	// minShares is how many shares a small job is spread over.
	minShares = 400
)

// header is the file "job".
type header struct {
	Program string
	Job     batch.Job
}

// report is how far a share is. Its items are done in order.
type report struct {
	Outcomes []batch.Outcome
	Progress batch.Progress
	Items    int
	// Deaths counts the attempts in a row that got nowhere and did not end in order.
	Deaths int
}

func (r *report) complete() bool { return len(r.Outcomes) == r.Items }

func (s store) path(names ...string) string {
	return filepath.Join(append([]string{string(s)}, names...)...)
}

func (s store) reportPath(share int) string {
	return s.path("reports", strconv.Itoa(share/leafSize), strconv.Itoa(share))
}

// write saves a plan, with absolute paths. It returns the number of shares and a digest of the items.
func (s store) write(ctx context.Context, plan *batch.Plan) (shares int, digest string, err error) {
	here, err := os.Getwd()
	absolute := func(path string) string {
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(here, path)
	}
	job := plan.Job
	job.Output = absolute(job.Output)
	if err := cmp.Or(err, os.MkdirAll(s.path("reports"), 0o777), save(s.path("job"), header{batch.Program(), job})); err != nil {
		return 0, "", err
	}
	dataFile, dataErr := os.Create(s.path("shares"))
	indexFile, indexErr := os.Create(s.path("index"))
	defer func() { err = cmp.Or(dataErr, indexErr, err, dataFile.Close(), indexFile.Close()) }()
	data, index := bufio.NewWriter(dataFile), bufio.NewWriter(indexFile) // they keep their first error for Flush

	var share []batch.Item
	var offset, size int64
	closeShare := func() {
		_ = binary.Write(index, binary.LittleEndian, offset)
		n, _ := data.Write(encode(share))
		offset, shares, share, size = offset+int64(n), shares+1, share[:0], 0
	}
	sum := fnv.New64a()
	for item := range plan.Items() {
		item.Input = absolute(item.Input)
		pictures := make([]string, len(item.Pictures))
		for i, path := range item.Pictures {
			pictures[i] = absolute(path)
		}
		item.Pictures = pictures
		_, _ = fmt.Fprintln(sum, item.Input, item.Pictures, item.Name)
		if info, err := os.Stat(item.Input); err == nil && info.Mode().IsRegular() {
			size += info.Size()
		} else if item.Problem == "" {
			size = shareBytes // a sequence
		}
		if share = append(share, item); size >= shareBytes || len(share) >= min(shareItems, plan.Count/minShares) {
			closeShare()
		}
		if ctx.Err() != nil {
			return 0, "", ctx.Err()
		}
	}
	if len(share) > 0 {
		closeShare()
	}
	return shares, strconv.FormatUint(sum.Sum64(), 16), cmp.Or(data.Flush(), index.Flush())
}

// read returns the job and the items of one share.
func (s store) read(share int) (h header, items []batch.Item, err error) {
	var offset int64
	err = load(s.path("job"), &h)
	if err == nil {
		err = readAt(s.path("index"), 8*int64(share), func(r io.Reader) error { return binary.Read(r, binary.LittleEndian, &offset) })
	}
	if err == nil {
		err = readAt(s.path("shares"), offset, func(r io.Reader) error { return gob.NewDecoder(r).Decode(&items) })
	}
	return h, items, err
}

// saveReport does not bring back a store that has been removed.
func (s store) saveReport(share int, r *report) error {
	path := s.reportPath(share)
	err := save(path, r)
	if errors.Is(err, fs.ErrNotExist) {
		_ = os.Mkdir(filepath.Dir(path), 0o777)
		err = save(path, r)
	}
	return err
}

// remove removes the store, those of earlier runs of its command, and the folders that this leaves empty.
func (s store) remove() {
	command := filepath.Dir(string(s))
	runs, _ := os.ReadDir(command)
	for _, run := range runs {
		if run.Name() <= filepath.Base(string(s)) {
			_ = os.RemoveAll(filepath.Join(command, run.Name()))
		}
	}
	_ = os.Remove(command)
	_ = os.Remove(filepath.Dir(command))
}

func encode(value any) []byte {
	var data bytes.Buffer
	_ = gob.NewEncoder(&data).Encode(value) // the types are plain
	return data.Bytes()
}

func save(path string, value any) error { return atomicfile.Write(path, encode(value)) }

func load(path string, value any) error {
	return readAt(path, 0, func(r io.Reader) error { return gob.NewDecoder(r).Decode(value) })
}

func readAt(path string, offset int64, read func(io.Reader) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return read(io.NewSectionReader(file, offset, math.MaxInt64-offset))
}
