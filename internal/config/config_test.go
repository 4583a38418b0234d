package config

import (
	"image"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/adaflow/adaflow/internal/testkit"
	"github.com/adaflow/adaflow/motion"
)

func write(t *testing.T, text string) string {
	t.Helper()
	return testkit.WriteFile(t, filepath.Join(t.TempDir(), "c.yaml"), text)
}

func read(t testing.TB, path string) string {
	t.Helper()
	return string(testkit.ReadFile(t, path))
}

func load(t *testing.T, text string) *File {
	t.Helper()
	file, err := Load(write(t, text))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func sample(t testing.TB) string {
	t.Setenv("HOOK_TOKEN", "t0ken")
	t.Setenv("MQTT_PASSWORD", "a$b")
	return read(t, "../../docs/adaflow.yaml")
}

func TestTheSampleMeansWhatItSays(t *testing.T) {
	road := motion.Polygon{{0.1, 0.95}, {0.9, 0.95}, {0.62, 0.4}, {0.38, 0.4}}
	want := []Camera{{
		Name: "street", Source: "rtsp://viewer:p%40ss%23word@192.0.2.10:554/stream", Size: image.Pt(1280, 720),
		Options: motion.Options{
			Stabilize: true, MinArea: 0.001,
			Scale: motion.Scale{Unit: "m", SpeedUnit: "km/h", Ground: []motion.GroundPoint{
				{Picture: road[0]}, {Picture: road[1], World: [2]float64{7, 0}},
				{Picture: road[2], World: [2]float64{7, 30}}, {Picture: road[3], World: [2]float64{0, 30}},
			}},
			Zones: []motion.Zone{
				{Name: "too fast", Points: road, MinSpeed: 50, StartAfter: 0.3, EndAfter: 1, Tolerance: 45},
				{Name: "wrong way", Points: road, StartAfter: 0.1, EndAfter: 1, Direction: new(90.0), Tolerance: 60},
			},
			Lines: []motion.Line{{Name: "stop line", From: motion.Point{0.2, 0.75}, To: motion.Point{0.8, 0.75}}},
			Masks: []motion.Polygon{{{0, 0}, {0.3, 0}, {0.3, 0.35}, {0, 0.35}}},
		},
	}, {
		Name: "belt", Source: "/dev/video0",
		Options: motion.Options{MinArea: 0.01, Scale: motion.Scale{Unit: "mm", PerPixel: 0.1}, Zones: []motion.Zone{{
			Name: "running slow", Points: motion.Polygon{{0, 0}, {1, 0}, {1, 1}, {0, 1}},
			MaxSpeed: 8, MinShare: 0.5, StartAfter: 0.1, EndAfter: 5, Tolerance: 45,
		}}},
	}}
	wantEvents := Events{
		true, &Webhook{"https://example.com/hooks/adaflow", map[string]string{"Authorization": "Bearer t0ken"}},
		&MQTT{"mqtt://broker.example:1883", "adaflow", "a$b", "adaflow", true, "homeassistant"},
	}

	text := sample(t)
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(text)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for name, saved := range map[string]string{
		"as it is": text, "by Notepad": "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"), "in UTF-16": string(wide), "marked": "---\n" + text + "---\n",
	} {
		if file := load(t, saved); !reflect.DeepEqual(file.Cameras, want) || !reflect.DeepEqual(file.Events, wantEvents) {
			t.Errorf("saved %s, it reads\n%+v\n%+v", name, file.Cameras, file.Events)
		}
	}
}

func TestShortFormsOfASizeAndABroker(t *testing.T) {
	file := load(t, "size: 640x0\nevents: {mqtt: broker.example}")
	if size, mqtt := file.Cameras[0].Size, file.Events.MQTT; size != image.Pt(640, 0) || mqtt.Broker != "mqtt://broker.example:1883" || mqtt.Topic != "adaflow" {
		t.Errorf("got %v and %+v", size, mqtt)
	}
}

// The parser lists the settings of each place when it meets one that it does not know.
func TestEverySettingIsInTheSampleAndTheManual(t *testing.T) {
	text, manual := sample(t), read(t, "../../docs/config.md")
	for _, probe := range []string{
		"x: 1", "zones: [{x: 1}]", "lines: [{x: 1}]", "scale: {x: 1}", "scale: {ground: [{x: 1}]}",
		"events: {x: 1}", "events: {mqtt: {x: 1}}", "events: {webhook: {x: 1}}",
	} {
		_, _, err := parse("c.yaml", []byte(probe))
		_, keys, _ := strings.Cut(err.Error(), "you can set ")
		for key := range strings.SplitSeq(keys, ", ") {
			if key == "" || !strings.Contains(text, key+":") || !strings.Contains(manual, "`"+key+"`") {
				t.Errorf("%q, of %q, is not in both", key, probe)
			}
		}
	}
	for _, example := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(manual+read(t, "../../docs/motion.md"), -1) {
		load(t, example[1])
	}
}

func TestAMistakeNamesItsLineAndNoSecret(t *testing.T) {
	const zone = "zones:\n  - name: a\n    points: [[0, 0], [1, 0], [1, 1]]\n"
	for text, want := range map[string]string{
		"name: a\nzone: []":                  `:2: unknown setting "zone"`,
		"name: a\nname: b":                   `:2: "name" is set twice`,
		"name: a\nzones:\n\t- name: b":       ":3: found character that cannot start any token: indent with spaces",
		"name: a\nsource: 'x\nsize: 1x1\n":   ":2: while scanning a quoted scalar",
		"name: a\nsize: big":                 ":2: size: expected a size",
		"name: a\nsize: 0x0":                 ":2: size: a frame of",
		"name: a\nsize: 99999x1":             ":2: size: a frame of",
		"name: a\n---\nname: b":              ":2: a second document",
		"- a":                                ":1: expected settings",
		"\nmin_area: 0,5":                    ":2: min_area: expected a number",
		"\nmin_area: 5":                      ":2: min_area is a share",
		zone + "    min_speed: -1":           `:4: zone "a": min_speed must be in`,
		zone + "    direction: north":        ":4: direction: expected right",
		zone + "    end_after: soon":         ":4: end_after: expected a time",
		zone + "   min_speed: 1":             ":4: did not find expected",
		zone + zone[7:]:                      `:4: zone "a": the name is used twice`,
		zone + "  - name: b":                 `:4: zone "b": a polygon needs 3`,
		"masks:\n  - - [0, 0]\n    - [9, 0]": ":3: the point [9, 0] is outside",
		"masks:\n  - [[0, 0], [1, 1]\n":      ":2: while parsing a flow sequence",
		"\nlines:\n  - {name: a, to: [1,1]}": `:3: "from" is missing`,
		"scale:\n  per_pixel: 1\n  unit: l":  ":3: scale: unit must be",
		"cameras: []":                        ":1: cameras: list 1 to",
		"cameras:\n  - name: a\n  - name: b": `:2: camera "a" needs a source`,
		"cameras:\n  - name: a\nzones: []":   `:3: unknown setting "zones"`,
		"source: x.mp4\npassword: s3cret":    ":1: username and password need",
		"name: a\npassword: #s3cret":         ":2: password: expected text",
		"name: a\npassword: !s3cret":         ":2: password: expected text",
		"name: a\npassword: &s3cret":         ":2: password: expected text",
		"name: a\npassword: *s3cret":         ":2: no anchor has this name",
		"name: a\npassword: @s3cret":         "'single quotes'",
		"name: a\npassword:s3cret\nsize: 1":  ":2: ",
		"{password:s3cret}":                  `:1: put a space after the colon of "password"`,
		"\npassword: ${NOT_SET_ANYWHERE}":    ":2: password: the environment variable NOT_SET_ANYWHERE is not set",

		"events:\n  webhook: http://u:s3cret#@h/":                      ":2: webhook: expected a URL",
		"events:\n  mqtt:\n    broker: u:1/s3cret@h":                   ":3: broker: expected a host",
		"events:\n  mqtt:\n    broker: h\n    topic: a/+":              ":4: topic: a topic may not",
		"events:\n  webhook:\n    headers: {A: \"s3cret\\nB: c\"}":     ":3: a header needs",
		"cameras:\n  - {name: a, source: 0}\n  - {name: a, source: 1}": `:3: camera "a": the name is used twice`,
	} {
		_, err := Load(write(t, text))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%q\n gave %v\n want %s", text, err, want)
		}
	}
}

func TestValuesStayAsTyped(t *testing.T) {
	file := load(t, "name: no\nsource: 0\nevents:\n  mqtt: {broker: 'u:p@x@hub', password: 007}")
	if c, m := file.Cameras[0], file.Events.MQTT; c.Name != "no" || c.Source != "0" || m.Broker != "mqtt://hub:1883" || m.Username != "u" || m.Password != "007" {
		t.Errorf("got %+v and %+v", c, m)
	}
	if got := load(t, "# nothing yet\n").Cameras; !reflect.DeepEqual(got, Default().Cameras) {
		t.Errorf("an empty file gives %+v", got)
	}
}

func TestARelativeSourceIsBesideTheFile(t *testing.T) {
	file := load(t, "source: c.yaml")
	if got := file.Cameras[0].Source; got != file.Path {
		t.Errorf("the source is %s", got)
	}
}

func TestChoose(t *testing.T) {
	several := load(t, sample(t))
	if all, _ := several.Choose(""); len(all) != 2 {
		t.Errorf("no source chose %d cameras", len(all))
	}
	if one, _ := several.Choose("belt"); len(one) != 1 || one[0].Source != "/dev/video0" {
		t.Errorf("a name chose %+v", one)
	}
	if _, err := several.Choose("clip.mp4"); err == nil || !strings.Contains(err.Error(), "street, belt") {
		t.Errorf("an unknown source gave %v", err)
	}
	if one, _ := load(t, "source: 0\nstabilize: no").Choose("clip.mp4"); one[0].Source != "clip.mp4" || one[0].Options.Stabilize {
		t.Errorf("a source for a lone camera gave %+v", one)
	}
}

func TestAliasesCannotBlowUp(t *testing.T) {
	many := func(item string, n int) string { return strings.Repeat(", "+item, n) }
	text := "cameras:\n- {name: a, source: 0, masks: &m [&g [&p [0, 0], [1, 0], [1, 1]" + many("*p", 990) + "]" + many("*g", 250) + "]}\n"
	if _, err := Load(write(t, text)); err == nil || !strings.Contains(err.Error(), "points in all") {
		t.Errorf("got %v", err)
	}
	if _, err := Load(write(t, "&a {<<: *a, zones: [*a]}")); err == nil {
		t.Error("a file that holds itself was accepted")
	}
}

// Whatever loads can be saved with other shapes, or is refused, and nothing panics.
func FuzzLoadAndSave(f *testing.F) {
	f.Add(sample(f))
	f.Add("zones: &z\n- &a {name: a, points: [[0,0],[1,0],[1,1]], end_after: 2}\n- {<<: *a, name: b}\nlines:\n")
	f.Fuzz(func(t *testing.T, text string) {
		file, _, err := parse("c.yaml", []byte(text))
		if err != nil {
			return
		}
		shapes := motion.Options{Zones: []motion.Zone{motion.NewZone("a", triangle)}, Masks: []motion.Polygon{triangle}}
		if edited, err := editShapes("c.yaml", []byte(text), file.Cameras[0].Name, shapes); err == nil {
			if again, _, err := parse("c.yaml", edited); err != nil || !reflect.DeepEqual(again.Cameras[0].Options.Zones, shapes.Zones) {
				t.Errorf("saved as %q: %v", edited, err)
			}
		}
	})
}
