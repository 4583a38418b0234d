package events

import (
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	mqtt "github.com/eclipse/paho.mqtt.golang"

	"github.com/adaflow/adaflow/internal/config"
	"github.com/adaflow/adaflow/internal/wait"
)

const (
	online, offline = "online", "offline"
	// connectTimeout is short, as a broker that comes back is not tried again until an attempt has ended.
	connectTimeout = 3 * time.Second
	keepAlive      = 4 * time.Second
	// maxChanges bounds the changes of state that wait. Beyond it, only the latest states are sent.
	maxChanges = 4096
)

var errNotConnected = errors.New("not connected to the broker")

// broker keeps a connection to an MQTT broker.
//
// Events wait in a queue while it is away. States do not: they are retained topics, whose latest values are published on each
// connection, so that a broker that lost them is put right and no stale "ON" sets off an alarm.
type broker struct {
	topics
	// clientID stays the same, so that a new connection ends a dead one, whose will would otherwise come late and say "offline".
	clientID string
	events   *queue[*message]
	wake     chan struct{}
	stop     context.CancelFunc
	done     chan struct{}

	mu      sync.Mutex
	link    *link // nil while not connected
	states  map[string]string
	changes []change
	owned   map[string][]string // the state topics of each camera
}

type change struct{ topic, value string }

// link is one connection.
type link struct {
	client mqtt.Client
	lost   context.Context
}

func startBroker(settings config.MQTT, snapshots bool, cameras []config.Camera) *broker {
	ctx, stop := context.WithCancel(context.Background())
	b := &broker{
		topics: topics{settings, snapshots}, clientID: "adaflow" + rand.Text()[:12],
		wake: make(chan struct{}, 1), stop: stop, done: make(chan struct{}),
		states: map[string]string{}, owned: map[string][]string{},
	}
	for _, camera := range cameras {
		b.announce(camera)
	}
	b.events = startQueue("mqtt", eventBacklog, b.deliver)
	go func() {
		defer close(b.done)
		for health := (health{name: "mqtt"}); ctx.Err() == nil; _ = wait.For(ctx, retryAfter) {
			if err := b.session(ctx, &health); ctx.Err() == nil {
				health.note(err)
			}
		}
	}()
	return b
}

// session connects, and publishes states until the connection is lost or the context ends.
func (b *broker) session(ctx context.Context, health *health) error {
	lost, lose := context.WithCancelCause(context.Background())
	defer lose(nil)
	options := mqtt.NewClientOptions().AddBroker(b.Broker).SetUsername(b.Username).SetPassword(b.Password).
		SetClientID(b.clientID).SetProtocolVersion(4).SetWill(b.status(), offline, 1, true).
		SetAutoReconnect(false).SetConnectTimeout(connectTimeout).SetWriteTimeout(patience).
		SetKeepAlive(keepAlive).SetPingTimeout(connectTimeout).
		SetConnectionLostHandler(func(_ mqtt.Client, err error) { lose(err) })
	l := &link{mqtt.NewClient(options), lost}
	defer l.client.Disconnect(100)
	if err := l.wait(ctx, l.client.Connect()); err != nil {
		return err
	}
	health.note(nil)
	b.setLink(l)
	defer b.setLink(nil)
	for ctx.Err() == nil {
		if err := b.flush(ctx, l); err != nil && ctx.Err() == nil {
			return err
		}
		select {
		case <-b.wake:
		case <-lost.Done():
			return context.Cause(lost)
		case <-ctx.Done():
		}
	}
	// A broker sends no will for a client that says goodbye. The status goes first, as time may run out for the rest.
	l.client.Publish(b.status(), 1, true, offline)
	farewell, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	b.mu.Lock()
	b.resend(offline)
	b.mu.Unlock()
	return b.flush(farewell, l)
}

func (b *broker) setLink(l *link) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.link = l
	b.resend(online)
}

// resend replaces the waiting changes with every state, and then adaflow's own status.
func (b *broker) resend(status string) {
	b.changes = nil
	for _, topic := range slices.Sorted(maps.Keys(b.states)) {
		b.changes = append(b.changes, change{topic, b.states[topic]})
	}
	b.changes = append(b.changes, change{b.status(), status})
}

func (b *broker) flush(ctx context.Context, l *link) error {
	b.mu.Lock()
	changes := b.changes
	b.changes = nil
	b.mu.Unlock()
	for batch := range slices.Chunk(changes, 16) { // within any broker's limit on messages in flight
		var last mqtt.Token
		for _, c := range batch {
			last = l.client.Publish(c.topic, 1, true, c.value)
		}
		if err := l.wait(ctx, last); err != nil {
			return err
		}
	}
	return nil
}

// set changes a state. An empty value clears it from the broker. The lock must be held.
func (b *broker) set(topic, value string) {
	b.states[topic] = value
	if b.changes = append(b.changes, change{topic, value}); len(b.changes) > len(b.states)+maxChanges {
		b.resend(online)
	}
	wait.Wake(b.wake)
}

// announce adds the states of a camera's new zones and lines, and clears those of the ones that are gone.
func (b *broker) announce(camera config.Camera) {
	initial := b.initialStates(camera)
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, topic := range b.owned[camera.Name] {
		if initial[topic] == "" {
			b.set(topic, "")
		}
	}
	b.owned[camera.Name] = slices.Sorted(maps.Keys(initial))
	for _, topic := range b.owned[camera.Name] {
		if b.states[topic] == "" {
			b.set(topic, initial[topic])
		}
	}
}

func (b *broker) publish(m *message) {
	b.events.push(m)
	b.mu.Lock()
	defer b.mu.Unlock()
	if topic, value := b.stateOf(m.Record); b.states[topic] != "" {
		b.set(topic, value)
	}
}

// deliver waits for a connection. The snapshot goes first, so that it is there for whoever acts on the event.
func (b *broker) deliver(ctx context.Context, m *message) error {
	for ; ctx.Err() == nil; _ = wait.For(ctx, 20*time.Millisecond) {
		b.mu.Lock()
		l := b.link
		b.mu.Unlock()
		if l == nil {
			continue
		}
		if m.snapshot != nil {
			l.client.Publish(b.camera(m.Source, "snapshot"), 0, true, m.snapshot())
		}
		return l.wait(ctx, l.client.Publish(b.camera(m.Source, "event"), 1, false, m.json(false)))
	}
	return errNotConnected
}

func (l *link) wait(ctx context.Context, token mqtt.Token) error {
	select {
	case <-token.Done():
		return token.Error()
	case <-l.lost.Done():
		return context.Cause(l.lost)
	case <-time.After(2 * patience):
		return errors.New("the broker does not answer")
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (b *broker) close() {
	b.stop()
	<-b.done
}
