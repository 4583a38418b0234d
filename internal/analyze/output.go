package analyze

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"strconv"
	"strings"
	"sync"

	"github.com/adaflow/adaflow/internal/events"
	"github.com/adaflow/adaflow/motion"
)

// Format is how records are printed.
type Format string

// The formats.
const (
	JSONLines Format = "jsonl"
	CSV       Format = "csv"
)

// Kind is a kind of record. The empty kind stands for frames and events together.
type Kind string

// The kinds of record.
const (
	Frames  Kind = "frames"
	Regions Kind = "regions"
	Events  Kind = "events"
)

// columns are those of each kind's table.
var columns = map[Kind]string{
	Frames:  "type source index time dt cut dx dy zoom roll zone active share mean_speed peak_speed direction unit",
	Regions: "type source index time region left top right bottom area vx vy speed direction unit age",
	Events:  "type source index time at zone line way count region speed direction unit duration reason",
	"":      "type source index time dt cut dx dy zoom roll zone active share mean_speed peak_speed direction unit at line way count region speed duration reason",
}

type row = map[string]any

// output prints each record in one write, as soon as it is known. It is safe for concurrent use.
type output struct {
	only    Kind
	json    *json.Encoder
	csv     *csv.Writer // nil for JSON Lines
	columns []string

	mu  sync.Mutex
	err error
}

func newOutput(w io.Writer, format Format, only Kind) *output {
	o := &output{only: only, json: json.NewEncoder(w), columns: strings.Fields(columns[only])}
	if format == CSV {
		o.csv = csv.NewWriter(w)
		o.err = o.csv.WriteAll([][]string{o.columns})
	}
	return o
}

type heading struct {
	Type   string `json:"type"`
	Source string `json:"source"`
}

func (o *output) frame(source string, r *motion.Report) {
	switch o.only {
	case Events:
	case Regions:
		for _, region := range r.Regions {
			o.region(source, r, region)
		}
	default:
		o.print(struct {
			heading
			*motion.Report
		}{heading{"frame", source}, r}, func(add func(row)) {
			for _, z := range r.Zones {
				add(row{
					"type": "frame", "source": source, "index": r.Index, "time": r.Time, "dt": r.DT, "cut": r.Cut,
					"dx": r.Camera.DX, "dy": r.Camera.DY, "zoom": r.Camera.Zoom, "roll": r.Camera.Roll, "zone": z.Name, "active": z.Active,
					"share": z.Share, "mean_speed": z.MeanSpeed, "peak_speed": z.PeakSpeed, "direction": z.Direction, "unit": r.Unit,
				})
			}
		})
	}
}

func (o *output) region(source string, r *motion.Report, region motion.Region) {
	o.print(struct {
		heading
		Index int     `json:"index"`
		Time  float64 `json:"time"`
		motion.Region
		Unit string `json:"unit"`
	}{heading{"region", source}, r.Index, r.Time, region, r.Unit}, func(add func(row)) {
		add(row{
			"type": "region", "source": source, "index": r.Index, "time": r.Time, "region": region.ID,
			"left": region.Box[0], "top": region.Box[1], "right": region.Box[2], "bottom": region.Box[3], "area": region.Area,
			"vx": region.VX, "vy": region.VY, "speed": region.Speed, "direction": region.Direction, "unit": r.Unit, "age": region.Age,
		})
	})
}

func (o *output) event(e events.Record) {
	if o.only != "" && o.only != Events {
		return
	}
	o.print(e, func(add func(row)) {
		cells := row{
			"type": string(e.Type), "source": e.Source, "index": e.Index, "time": e.Time, "at": e.At.Format("2006-01-02T15:04:05.000Z"),
			"zone": e.Zone, "line": e.Line, "way": string(e.Way), "reason": e.Reason,
		}
		if e.Mover != nil {
			cells["region"], cells["speed"], cells["direction"], cells["unit"] = e.Region, e.Speed, e.Direction, e.Unit
		}
		switch e.Type {
		case motion.Crossing:
			cells["count"] = e.Count
		case motion.MotionEnd:
			cells["duration"] = e.Duration
		}
		add(cells)
	})
}

// print writes a record as JSON, or else the rows that stand for it.
func (o *output) print(record any, rows func(add func(row))) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.err != nil {
		return
	}
	if o.csv == nil {
		o.err = o.json.Encode(record)
		return
	}
	rows(func(r row) {
		cells := make([]string, len(o.columns))
		for i, column := range o.columns {
			cells[i] = cell(r[column])
		}
		o.err = o.csv.WriteAll([][]string{cells})
	})
}

func cell(value any) string {
	switch v := value.(type) {
	case string:
		if strings.IndexAny(strings.TrimSpace(v), "=+-@") == 0 { // a spreadsheet would run it
			return "'" + v
		}
		return v
	case int:
		return strconv.Itoa(v)
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64)
	case bool:
		if v {
			return "1"
		}
		return "0"
	}
	return ""
}

func (o *output) failure() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.err
}
