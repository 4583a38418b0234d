package capture

import (
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/adaflow/adaflow/capture/internal/av"
)

// damageLog warns of damage to one source, without flooding the log.
type damageLog struct {
	// quietUntil is a time in the source.
	quietUntil time.Duration
}

const warningInterval = 10 * time.Second

// watched holds the name of each open source that has a damageLog.
var watched = struct {
	sync.Mutex
	names map[*damageLog]string
}{names: map[*damageLog]string{}}

func newDamageLog(name string) *damageLog {
	d := &damageLog{}
	watched.Lock()
	defer watched.Unlock()
	watched.names[d] = name
	return d
}

// note is called for each frame, with whether packets were skipped to reach it.
func (d *damageLog) note(at time.Duration, skipped bool) {
	if concealed := av.Concealed(); !skipped && !concealed || at < d.quietUntil {
		return
	}
	d.quietUntil = at + warningInterval
	watched.Lock()
	defer watched.Unlock()
	names := slices.Compact(slices.Sorted(maps.Values(watched.names)))
	switch {
	case skipped:
		slog.Warn("skipped damaged video", "source", watched.names[d], "at", at)
	case len(names) == 1:
		slog.Warn("patched up damaged video", "source", names[0], "near", at)
	default: // decoders tell of it on threads of their own, which cannot be traced to a source
		slog.Warn("patched up damaged video", "one_of", strings.Join(names, ", "))
	}
}

func (d *damageLog) close() {
	watched.Lock()
	defer watched.Unlock()
	delete(watched.names, d)
}
