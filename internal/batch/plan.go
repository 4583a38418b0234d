package batch

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"iter"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/adaflow/adaflow/capture"
	"github.com/adaflow/adaflow/internal/disk"
)

// Shard picks every Count-th item. The zero value picks them all.
type Shard struct{ Index, Count int }

// UnmarshalText reads "I/N". Schedulers count from 0 or from 1, so N/N is another name for 0/N.
func (s *Shard) UnmarshalText(text []byte) error {
	before, after, _ := strings.Cut(string(text), "/")
	index, indexErr := strconv.Atoi(before)
	count, countErr := strconv.Atoi(after)
	if indexErr != nil || countErr != nil || count < 1 || index < 0 || index > count {
		return fmt.Errorf("%q is not I/N, with I from 1 to N or from 0 to N − 1", text)
	}
	*s = Shard{index % count, count}
	return nil
}

// has counts items from 1, so that shard 1 starts with the first.
func (s Shard) has(number int) bool { return s.Count == 0 || number%s.Count == s.Index }

// Plan is a job and its items. It does not hold them, but reads the lists and folders again when asked.
type Plan struct {
	Job Job
	// Count is the number of items.
	Count int
	// OnlyVideos is true if every item, of any shard, is a video.
	OnlyVideos bool

	inputs Inputs
	shard  Shard
	// shared holds the hashes that more than one item's name has.
	shared map[uint32]bool
}

// NewPlan counts the items and looks for names that clash, for which it briefly needs four bytes an item.
func NewPlan(ctx context.Context, job Job, inputs Inputs, shard Shard) (*Plan, error) {
	plan := &Plan{Job: job, OnlyVideos: true, inputs: inputs, shard: shard, shared: map[uint32]bool{}}
	var hashes []uint32
	inputs.find(&job, func(item Item) bool {
		plan.OnlyVideos = plan.OnlyVideos && item.Pictures == nil && capture.IsVideo(item.Input)
		if hashes = append(hashes, hashName(item.Name)); shard.has(len(hashes)) {
			plan.Count++
		}
		return ctx.Err() == nil
	})
	slices.Sort(hashes)
	for i := 1; i < len(hashes); i++ {
		if hashes[i] == hashes[i-1] {
			plan.shared[hashes[i]] = true
		}
	}
	return plan, ctx.Err()
}

// Key is the same for every run of one command in one place, whatever its lists and folders hold at the time.
func (p *Plan) Key() string {
	sum := sha256.New()
	job := p.Job
	job.Output, job.Overwrite = absolute(job.Output), false
	_ = json.NewEncoder(sum).Encode([]any{job, p.inputs.Parents, p.shard})
	for _, path := range p.inputs.Paths {
		_, _ = fmt.Fprintf(sum, "%q", absolute(path))
	}
	return hex.EncodeToString(sum.Sum(nil)[:8])
}

func hashName(name string) uint32 { return crc32.ChecksumIEEE([]byte(name)) }

// Items gives the shard's items in order. Of those that want one name, in any shard, only the first gets it.
func (p *Plan) Items() iter.Seq[Item] {
	return func(yield func(Item) bool) {
		owners, number := map[string]Item{}, 0
		p.inputs.find(&p.Job, func(item Item) bool {
			if item.Problem == "" && p.shared[hashName(item.Name)] {
				switch owner, taken := owners[item.Name]; {
				case !taken:
					owners[item.Name] = item
				case (owner.Input == item.Input || disk.Same(owner.Input, item.Input)) && slices.Equal(owner.Pictures, item.Pictures):
					item.Repeat = true
				default:
					item.Problem = p.clash(owner, item)
				}
			}
			number++
			return !p.shard.has(number) || yield(item)
		})
	}
}

func (p *Plan) clash(owner, item Item) string {
	otherwise := ", or keep their folders' names with --parents 1"
	switch {
	case filepath.Dir(owner.Input) == filepath.Dir(item.Input):
		otherwise = ""
	case p.Job.Settings.Denseflow:
		otherwise = ", or keep their folders' names with -cf"
	}
	return fmt.Sprintf("%s: the output name %q is taken by %s: rename one%s",
		capture.Name(item.Input), item.Name, capture.Name(owner.Input), otherwise)
}
