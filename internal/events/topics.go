package events

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/adaflow/adaflow/internal/config"
	"github.com/adaflow/adaflow/motion"
)

// topics names what is published, for people and for Home Assistant.
type topics struct {
	config.MQTT
	snapshots bool
}

func (t topics) status() string { return t.Topic + "/status" }

// reserved matches what MQTT gives a meaning to or forbids in a topic, and the sign that escapes it.
var reserved = regexp.MustCompile(`[/+#%]|[^\pL\pM\pN\pP\pS ]`)

// camera returns a topic of a camera, each of whose levels may be any name.
func (t topics) camera(levels ...string) string {
	topic := t.Topic
	for _, level := range levels {
		topic += "/" + reserved.ReplaceAllStringFunc(level, url.QueryEscape)
	}
	return topic
}

// stateOf returns the state that an event changes, if any.
func (t topics) stateOf(r Record) (topic, value string) {
	switch r.Type {
	case motion.MotionStart:
		return t.camera(r.Source, "zone", r.Zone), "ON"
	case motion.MotionEnd:
		return t.camera(r.Source, "zone", r.Zone), "OFF"
	case motion.Crossing:
		return t.camera(r.Source, "line", r.Line, string(r.Way)), strconv.Itoa(r.Count)
	case motion.Online, motion.Offline:
		return t.camera(r.Source, "status"), string(r.Type)
	}
	return "", ""
}

type object = map[string]any

// initialStates returns every retained topic of a camera, with Home Assistant's description of each.
func (t topics) initialStates(camera config.Camera) map[string]string {
	states := map[string]string{}
	device, cameraStatus := identifier(t.Topic, camera.Name), t.camera(camera.Name, "status")
	describe := func(component, id string, entity object) {
		if !t.Discovery {
			return
		}
		entity["unique_id"] = device + "_" + id
		entity["device"] = object{"identifiers": []string{device}, "name": camera.Name, "manufacturer": "adaflow"}
		entity["origin"] = object{"name": "adaflow"}
		availability := []object{{"topic": t.status()}}
		if entity["state_topic"] != cameraStatus {
			availability = append(availability, object{"topic": cameraStatus})
		}
		entity["availability"], entity["availability_mode"] = availability, "all"
		data, _ := json.Marshal(entity)
		states[strings.Join([]string{t.DiscoveryPrefix, component, device, id, "config"}, "/")] = string(data)
	}

	states[cameraStatus] = offline
	describe("binary_sensor", "status", object{
		"name": "Camera", "state_topic": cameraStatus, "payload_on": online, "payload_off": offline,
		"device_class": "connectivity", "entity_category": "diagnostic",
	})
	for _, zone := range camera.Options.ActiveZones() {
		topic := t.camera(camera.Name, "zone", zone.Name)
		states[topic] = "OFF"
		describe("binary_sensor", identifier("zone", zone.Name), object{"name": zone.Name, "state_topic": topic, "device_class": "motion"})
	}
	for _, line := range camera.Options.Lines {
		for _, way := range []string{string(motion.Forward), string(motion.Backward)} {
			topic := t.camera(camera.Name, "line", line.Name, way)
			states[topic] = "0"
			describe("sensor", identifier("line", line.Name, way), object{
				"name": line.Name + " " + way, "state_topic": topic, "state_class": "total_increasing", "icon": "mdi:counter",
			})
		}
	}
	if t.snapshots {
		describe("camera", "snapshot", object{"name": "Snapshot", "topic": t.camera(camera.Name, "snapshot")})
	}
	return states
}

var notInIdentifier = regexp.MustCompile(`[^a-zA-Z0-9]+`)

// identifier joins names into the few characters that discovery allows. The hash keeps apart names that differ in others.
func identifier(names ...string) string {
	joined := strings.Join(names, "\n")
	hash := sha256.Sum256([]byte(joined))
	return fmt.Sprintf("%s_%x", notInIdentifier.ReplaceAllString(joined, "_"), hash[:4])
}
