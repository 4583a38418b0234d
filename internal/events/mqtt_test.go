package events

import (
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	mqtt "github.com/eclipse/paho.mqtt.golang"

	"github.com/adaflow/adaflow/internal/config"
	"github.com/adaflow/adaflow/internal/testkit"
	"github.com/adaflow/adaflow/motion"
)

const password = "p@ss#w/rd"

// mosquitto is a real broker, which keeps its port but nothing else from one start to the next.
type mosquitto struct {
	t               *testing.T
	address, config string
	process         *exec.Cmd
}

func newMosquitto(t *testing.T) *mosquitto {
	t.Setenv("PATH", os.Getenv("PATH")+":/usr/sbin")
	folder := t.TempDir()
	m := &mosquitto{t: t, address: testkit.ReservePort(t), config: filepath.Join(folder, "mosquitto.conf")}
	_, port, _ := net.SplitHostPort(m.address)
	passwords := filepath.Join(folder, "passwords")
	testkit.Run(t, nil, "mosquitto_passwd", "-b", "-c", passwords, "user", password)
	me, err := user.Current()
	if err != nil {
		t.Fatal(err)
	}
	text := fmt.Sprintf("listener %s 127.0.0.1\npassword_file %s\nuser %s\n", port, passwords, me.Username)
	testkit.WriteFile(t, m.config, text)
	t.Cleanup(m.stop)
	return m
}

func (m *mosquitto) start() {
	m.process = exec.Command("mosquitto", "-c", m.config)
	if err := m.process.Start(); err != nil {
		m.t.Fatal(err)
	}
}

func (m *mosquitto) stop() {
	_ = m.process.Process.Kill()
	_ = m.process.Wait()
}

// subscriber holds the last message of each topic.
type subscriber struct {
	sync.Mutex
	last map[string]string
}

func (m *mosquitto) subscribe() *subscriber {
	s := &subscriber{last: map[string]string{}}
	var client mqtt.Client
	testkit.Within(m.t, 30*time.Second, "the broker", func() bool {
		client = mqtt.NewClient(mqtt.NewClientOptions().AddBroker(m.address).SetUsername("user").SetPassword(password).SetAutoReconnect(false))
		token := client.Connect()
		return token.Wait() && token.Error() == nil
	})
	m.t.Cleanup(func() { client.Disconnect(0) })
	client.Subscribe("#", 1, func(_ mqtt.Client, message mqtt.Message) {
		s.Lock()
		defer s.Unlock()
		s.last[message.Topic()] = string(message.Payload())
		maps.DeleteFunc(s.last, func(_, payload string) bool { return payload == "" })
	}).Wait()
	return s
}

func (s *subscriber) topics() map[string]string {
	s.Lock()
	defer s.Unlock()
	return maps.Clone(s.last)
}

func (s *subscriber) await(t *testing.T, topic, part string) {
	t.Helper()
	testkit.Within(t, 30*time.Second, topic+" to hold "+part, func() bool { return strings.Contains(s.topics()[topic], part) })
}

func TestMQTTThroughAnAbsentStoppedAndRestartedBroker(t *testing.T) {
	broker := newMosquitto(t)
	camera := config.Camera{Name: "front door", Options: motion.Options{Zones: []motion.Zone{{Name: "a/b #1"}, {Name: "a+b #1"}}, Lines: []motion.Line{{Name: "gate"}}}}
	d := open(t, config.Events{Snapshots: true, MQTT: &config.MQTT{
		Broker: "mqtt://" + broker.address, Username: "user", Password: password, Topic: "af", Discovery: true, DiscoveryPrefix: "ha",
	}}, []config.Camera{camera}, nil)
	const zone, forward = "af/front door/zone/a%2Fb %231", "af/front door/line/gate/forward"
	d.Status(camera.Name, nil)

	broker.start()
	s := broker.subscribe()
	s.await(t, "af/status", "online")
	s.await(t, "af/front door/status", "online")
	s.await(t, zone, "OFF")
	s.awaitDiscovery(t, 6)

	d.Publish(camera.Name, motion.Event{Type: motion.MotionStart, Zone: "a/b #1"}, orangeFrame(64, 48))
	s.await(t, zone, "ON")
	s.await(t, "af/front door/event", `"type":"motion_start"`)
	s.await(t, "af/front door/snapshot", "\xff\xd8\xff")
	d.Drain(t.Context())

	broker.stop()
	d.Publish(camera.Name, motion.Event{Type: motion.MotionEnd, Zone: "a/b #1"}, nil)
	d.Publish(camera.Name, motion.Event{Type: motion.Crossing, Line: "gate", Way: motion.Forward, Count: 3}, nil)
	time.Sleep(1200 * time.Millisecond) // an attempt fails meanwhile
	returned := time.Now()
	broker.start()
	s = broker.subscribe()
	s.await(t, "af/status", "online")
	t.Logf("back %v after the broker", time.Since(returned))
	s.await(t, zone, "OFF")
	s.await(t, forward, "3")
	s.awaitDiscovery(t, 6)

	camera.Options.Lines = nil
	d.SetCamera(camera)
	s.awaitDiscovery(t, 4)
	if strings.Contains(fmt.Sprint(s.topics()), "line_gate") {
		t.Error("the line is still there")
	}

	d.Drain(t.Context())
	d.Close()
	s.await(t, "af/status", "offline")
	if lost := d.Lost()["mqtt"]; lost != 0 {
		t.Errorf("%d events were lost", lost)
	}
}

// awaitDiscovery waits, as retained topics reach a new subscriber one by one and in any order.
func (s *subscriber) awaitDiscovery(t *testing.T, want int) {
	t.Helper()
	if !testkit.Poll(30*time.Second, func() bool { return checkDiscovery(s.topics(), want) == nil }) {
		t.Fatal(checkDiscovery(s.topics(), want))
	}
}

// checkDiscovery holds each entity to Home Assistant's rules, and to topics that exist.
func checkDiscovery(topics map[string]string, want int) error {
	ids := map[string]bool{}
	for topic, payload := range topics {
		if !strings.HasPrefix(topic, "ha/") {
			continue
		}
		var entity struct {
			UniqueID     string `json:"unique_id"`
			StateTopic   string `json:"state_topic"`
			Topic        string
			Availability []struct{ Topic string }
		}
		if err := json.Unmarshal([]byte(payload), &entity); err != nil || !regexp.MustCompile(`^ha/\w+/[\w-]+/[\w-]+/config$`).MatchString(topic) ||
			topics[entity.StateTopic] == "" && entity.Topic == "" || entity.Availability[0].Topic != "af/status" {
			return fmt.Errorf("%s holds %s", topic, payload)
		}
		ids[entity.UniqueID] = true
	}
	if len(ids) != want {
		return fmt.Errorf("the entities are %v, want %d", ids, want)
	}
	return nil
}
