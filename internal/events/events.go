// Package events delivers the events of cameras to standard output, browsers, a webhook and an MQTT broker.
//
// Publishing never waits. Each receiver has a bounded queue and a goroutine of its own, and what it misses is counted.
package events

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"io"
	"strconv"
	"sync"
	"time"

	"github.com/adaflow/adaflow/capture"
	"github.com/adaflow/adaflow/internal/config"
	"github.com/adaflow/adaflow/motion"
)

// Record is an event as receivers get it.
type Record struct {
	motion.Event
	// Source is the camera's name.
	Source string `json:"source"`
	// ID is unique, so that a receiver can tell an event that was sent twice.
	ID string `json:"id"`
	// At is the time on the clock.
	At time.Time `json:"at"`
	// Snapshot is a JPEG picture, if they are asked for. Standard output and MQTT's JSON leave it out.
	Snapshot []byte `json:"snapshot,omitempty"`
}

// message is a record whose snapshot may still be in the making.
type message struct {
	Record
	snapshot func() []byte // nil if it has none
}

func (m *message) json(withSnapshot bool) []byte {
	record := m.Record
	if withSnapshot && m.snapshot != nil {
		record.Snapshot = m.snapshot()
	}
	data, _ := json.Marshal(record) // an analyzer's numbers are finite, and nothing else can fail
	return data
}

// Dispatcher hands each event to every receiver. It is safe for concurrent use.
type Dispatcher struct {
	snapshots *photographer // nil if none are wanted
	printer   *Printer
	webhook   *queue[*message]
	broker    *broker
	hub       hub
	queues    map[string]anyQueue

	mu      sync.Mutex // keeps the receivers' order the same
	run     string
	count   uint64
	cameras map[string]*cameraState
}

type cameraState struct {
	status motion.EventType // Online, Offline, or empty before either
	index  int
	time   float64
}

// Open starts the receivers that the settings name, and standard output if that is not nil. It does not wait for them,
// so one that is down is no error.
func Open(settings config.Events, cameras []config.Camera, stdout io.Writer) (*Dispatcher, error) {
	d := &Dispatcher{run: rand.Text()[:8], cameras: map[string]*cameraState{}, queues: map[string]anyQueue{}}
	if settings.Webhook != nil {
		hook, err := newWebhook(*settings.Webhook)
		if err != nil {
			return nil, err
		}
		d.webhook = startQueue("webhook", eventBacklog, hook.deliver)
		d.queues["webhook"] = d.webhook
	}
	if settings.Snapshots {
		d.snapshots = &photographer{}
	}
	if stdout != nil {
		d.printer = NewPrinter(stdout)
		d.queues["stdout"] = d.printer.queue
	}
	if settings.MQTT != nil {
		d.broker = startBroker(*settings.MQTT, settings.Snapshots, cameras)
		d.queues["mqtt"] = d.broker.events
	}
	return d, nil
}

// Publish sends an event, and returns it as it was sent, less its snapshot. The frame, which may be nil, is only
// borrowed, and needs its colours if there are snapshots.
func (d *Dispatcher) Publish(camera string, event motion.Event, frame *capture.Frame) Record {
	var snapshot func() []byte
	if d.snapshots != nil && frame != nil && (event.Type == motion.MotionStart || event.Type == motion.Crossing) {
		snapshot = d.snapshots.take(camera, frame)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.send(camera, event, snapshot)
}

// Status publishes that a camera is offline for a reason, or online if that is nil. It reports false, and publishes nothing,
// if that was known already.
func (d *Dispatcher) Status(camera string, offline error) (Record, bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	state := d.state(camera)
	event := motion.Event{Type: motion.Online, Index: state.index, Time: state.time}
	if offline != nil {
		event.Type, event.Reason = motion.Offline, offline.Error()
	}
	if state.status == event.Type {
		return Record{}, false
	}
	state.status = event.Type
	return d.send(camera, event, nil), true
}

// Reached notes the last pair of a camera, whose index and time its next offline or online event carries.
func (d *Dispatcher) Reached(camera string, index int, seconds float64) {
	d.mu.Lock()
	defer d.mu.Unlock()
	state := d.state(camera)
	state.index, state.time = index, seconds
}

func (d *Dispatcher) state(camera string) *cameraState {
	if d.cameras[camera] == nil {
		d.cameras[camera] = &cameraState{}
	}
	return d.cameras[camera]
}

func (d *Dispatcher) send(camera string, event motion.Event, snapshot func() []byte) Record {
	state := d.state(camera)
	state.index, state.time = max(state.index, event.Index), max(state.time, event.Time)
	d.count++
	id := d.run + "-" + strconv.FormatUint(d.count, 10)
	m := &message{Record{Event: event, Source: camera, ID: id, At: time.Now().UTC().Truncate(time.Millisecond)}, snapshot}
	if d.printer != nil {
		d.printer.queue.push(append(m.json(false), '\n'))
	}
	if d.webhook != nil {
		d.webhook.push(m)
	}
	if d.broker != nil {
		d.broker.publish(m)
	}
	d.hub.publish(m)
	return m.Record
}

// SetCamera tells Home Assistant of a camera's changed zones and lines.
func (d *Dispatcher) SetCamera(camera config.Camera) {
	if d.broker != nil {
		d.broker.announce(camera)
	}
}

// Lost returns how many events each receiver has missed, by the names stdout, webhook, mqtt and sse, and as snapshot
// how many went without their picture.
func (d *Dispatcher) Lost() map[string]uint64 {
	lost := map[string]uint64{"sse": d.hub.lost.Load()}
	for name, q := range d.queues {
		lost[name] = q.missed()
	}
	if d.snapshots != nil {
		lost["snapshot"] = d.snapshots.lost.Load()
	}
	return lost
}

// Drain waits until every receiver has taken its events, or has taken none for five seconds.
func (d *Dispatcher) Drain(ctx context.Context) {
	var waits sync.WaitGroup
	for _, q := range d.queues {
		waits.Go(func() { q.drain(ctx) })
	}
	waits.Wait()
}

// Close gives the receivers a moment for their last events, counts the rest as lost, and ends every subscription.
func (d *Dispatcher) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	d.Drain(ctx)
	for _, q := range d.queues {
		q.close()
	}
	if d.broker != nil {
		d.broker.close()
	}
	d.hub.close()
}
