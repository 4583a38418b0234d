package live

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/internal/events"
	"github.com/adaflow/adaflow/internal/sse"
	"github.com/adaflow/adaflow/stream"
)

// feedPeriod is the time between updates, short enough for a region's box to keep up with the video.
const feedPeriod = time.Second / 15

// overview is all that a page needs to lay itself out.
type overview struct {
	Role    string  `json:"role"`
	Cameras []setup `json:"cameras"`
	// Presets holds each preset's defaults.
	Presets map[flow.Preset]Settings `json:"presets"`
}

func (s *Service) overview(r *http.Request) (o overview, changes int) {
	o = overview{Role: stream.RoleOf(r).String(), Presets: map[flow.Preset]Settings{}}
	for _, preset := range flow.Presets() {
		o.Presets[preset] = SettingsOf(preset.Options())
	}
	for _, c := range s.cameras {
		setup := c.currentSetup()
		o.Cameras, changes = append(o.Cameras, setup), changes+setup.Changes
	}
	return o, changes
}

// serveFeed sends the page its overview whenever that changes, the events so far and to come, and the figures.
func (s *Service) serveFeed(w http.ResponseWriter, r *http.Request) {
	lastChanges, seen := -1, 0
	all := make([]figures, len(s.cameras))
	send, out := sse.Start(w, r, stream.RequestTimeout), new(bytes.Buffer)
	for tick := time.Tick(feedPeriod); ; out.Reset() {
		if overview, changes := s.overview(r); changes != lastChanges {
			writeEvent(out, "overview", overview)
			lastChanges = changes
		}
		var entries []events.Record
		if entries, seen = s.journal.after(seen); len(entries) > 0 {
			writeEvent(out, "events", entries)
		}
		for i, c := range s.cameras {
			all[i] = c.currentFigures()
		}
		writeEvent(out, "figures", all)
		if !send(out.Bytes()) {
			return
		}
		select {
		case <-tick:
		case <-r.Context().Done():
			return
		}
	}
}

func writeEvent(out *bytes.Buffer, name string, value any) {
	data, err := json.Marshal(value)
	if err != nil {
		slog.Error("an update was left out of a feed", "error", err)
		return
	}
	fmt.Fprintf(out, "event: %s\ndata: %s\n\n", name, data)
}
