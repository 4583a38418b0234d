package live

import (
	"slices"
	"sync"

	"github.com/adaflow/adaflow/internal/events"
	"github.com/adaflow/adaflow/motion"
)

// journalLength is how many events a page can show.
const journalLength = 100

// journal counts events and keeps the latest for the page, which gets them in its one feed: browsers allow few
// connections to a server. Readers fetch from it at their own pace, so none can hold up a camera.
type journal struct {
	lock    sync.Mutex
	entries []events.Record
	count   int
	totals  map[eventKind]int
}

type eventKind struct {
	camera string
	kind   motion.EventType
}

func (j *journal) add(record events.Record) {
	j.lock.Lock()
	defer j.lock.Unlock()
	if j.totals == nil {
		j.totals = map[eventKind]int{}
	}
	j.totals[eventKind{record.Source, record.Type}]++
	j.count++
	j.entries = append(j.entries[max(0, len(j.entries)+1-journalLength):], record)
}

// after returns what it still has of the events that came after the first seen, and how many there have been.
func (j *journal) after(seen int) ([]events.Record, int) {
	j.lock.Lock()
	defer j.lock.Unlock()
	return slices.Clone(j.entries[max(0, len(j.entries)-(j.count-seen)):]), j.count
}

func (j *journal) total(camera string, kind motion.EventType) int {
	j.lock.Lock()
	defer j.lock.Unlock()
	return j.totals[eventKind{camera, kind}]
}
