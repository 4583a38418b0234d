package motion

// Report is what an [Analyzer] made of one pair of frames.
type Report struct {
	// Index and Time are those of the pair's first frame, and DT is the time to its second.
	Index int     `json:"index"`
	Time  float64 `json:"time"`
	DT    float64 `json:"dt"`
	// Cut is true if the frames show different scenes. Nothing then moves.
	Cut    bool   `json:"cut"`
	Camera Camera `json:"camera"`
	// Unit is that of every speed, such as "px/s".
	Unit    string      `json:"unit"`
	Regions []Region    `json:"regions"`
	Zones   []ZoneState `json:"zones"`
	Lines   []LineCount `json:"lines"`
	// Events are not part of the report's JSON, as each is a record of its own.
	Events []Event `json:"-"`
}

// Region is something that moves against the background.
type Region struct {
	// ID counts from 1, and is never used again by the same analyzer.
	ID int `json:"id"`
	// Box is the left, top, right and bottom edge, in 0..1.
	Box [4]float64 `json:"box"`
	// Area is the share of the picture that it covers.
	Area float64 `json:"area"`
	// VX and VY are its velocity in the picture, always in pixels a second.
	VX        float64 `json:"vx"`
	VY        float64 `json:"vy"`
	Speed     float64 `json:"speed"`
	Direction float64 `json:"direction"`
	// Age is how long it has been followed.
	Age float64 `json:"age"`
}

// ZoneState is the motion in a zone. The speeds and the direction are 0 when Share is.
type ZoneState struct {
	Name string `json:"name"`
	// Active is true from a [MotionStart] to its [MotionEnd].
	Active bool `json:"active"`
	// Share is the part of the zone that moves, in 0..1, with masks left out.
	Share float64 `json:"share"`
	// MeanSpeed is the mean over that part, and PeakSpeed the speed of the fastest region.
	MeanSpeed float64 `json:"mean_speed"`
	PeakSpeed float64 `json:"peak_speed"`
	// Direction is the way that the greatest area heads.
	Direction float64 `json:"direction"`
}

// LineCount is how often a line has been crossed each way.
type LineCount struct {
	Name     string `json:"name"`
	Forward  int    `json:"forward"`
	Backward int    `json:"backward"`
}

// EventType names a kind of event.
type EventType string

// The kinds of event. An analyzer cannot see Offline and Online: they are for whoever reads the camera.
const (
	MotionStart EventType = "motion_start"
	MotionEnd   EventType = "motion_end"
	Crossing    EventType = "crossing"
	Cut         EventType = "cut"
	Offline     EventType = "offline"
	Online      EventType = "online"
)

// Way is one of the two ways over a [Line].
type Way string

// The ways over a line.
const (
	Forward  Way = "forward"
	Backward Way = "backward"
)

// Event is something that happened. Fields that do not belong to its type are zero.
type Event struct {
	Type EventType `json:"type"`
	// Index and Time are those of the pair with which it became known.
	Index int     `json:"index"`
	Time  float64 `json:"time"`
	// Zone is that of a MotionStart or MotionEnd.
	Zone string `json:"zone,omitempty"`
	// Line and Way are those of a Crossing, and Count is the line's total that way.
	Line  string `json:"line,omitempty"`
	Way   Way    `json:"way,omitempty"`
	Count int    `json:"count,omitempty"`
	// Duration is the time from the first motion to the last, in a MotionEnd.
	Duration float64 `json:"duration,omitempty"`
	// Mover is the region that crossed, the largest that started the motion, or the fastest before its end.
	*Mover
	// Reason says why a camera is Offline.
	Reason string `json:"reason,omitempty"`
}

// Mover is the region behind an event.
type Mover struct {
	Region    int        `json:"region"`
	Box       [4]float64 `json:"box"`
	Speed     float64    `json:"speed"`
	Unit      string     `json:"unit"`
	Direction float64    `json:"direction"`
}
