package batch

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
)

const manifestVersion = 1

// manifest describes an item's outputs. It has no time, path or thread count, so that equal work has equal bytes.
type manifest struct {
	Version int    `json:"version"`
	Program string `json:"program"`
	Source  struct {
		Name        string  `json:"name"`
		Fingerprint string  `json:"fingerprint"`
		Width       int     `json:"width"`
		Height      int     `json:"height"`
		Rate        float64 `json:"rate"`
	} `json:"source"`
	Width      int               `json:"width"`
	Height     int               `json:"height"`
	Pairs      int               `json:"pairs"`
	FirstIndex int               `json:"first_index"`
	Cuts       int               `json:"cuts"`
	Units      map[string]string `json:"units"`
	Settings   Settings          `json:"settings"`
	// Error says why the input ended early. The outputs hold what came before.
	Error string `json:"error,omitempty"`
}

// Program names this build. Work that one build began is not finished by another.
var Program = sync.OnceValue(func() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return "adaflow " + info.Main.Version
	}
	return "adaflow"
})

func newManifest(name, fingerprint string, s *Settings) manifest {
	m := manifest{Version: manifestVersion, Program: Program(), FirstIndex: s.firstIndex(), Settings: *s}
	m.Source.Name, m.Source.Fingerprint = name, fingerprint
	m.Units = map[string]string{
		"flow": "pixels of the field, from a pair's first frame to its second, on the first's grid, x right and y down",
		"time": "seconds",
	}
	if s.writes(JPEG) {
		m.Units["jpg"] = fmt.Sprintf("flow = value * %g / 255 - %g", 2*s.Bound, s.Bound)
	}
	if s.writes(KITTI) {
		m.Units["kitti"] = "u = (R - 32768) / 64, v = (G - 32768) / 64, where B is 1"
	}
	return m
}

// readManifest returns nil for a file that is missing, or is no manifest.
func readManifest(path string) *manifest {
	var m manifest
	if data, err := os.ReadFile(path); err != nil || json.Unmarshal(data, &m) != nil || m.Source.Fingerprint == "" {
		return nil
	}
	return &m
}

func (m *manifest) encode() []byte {
	data, _ := json.MarshalIndent(m, "", "  ") // the settings are finite
	return append(data, '\n')
}

// differenceFrom says how the outputs that another manifest describes differ from these, or "" if they do not.
func (m *manifest) differenceFrom(other *manifest) string {
	switch {
	case other.Version != m.Version:
		return fmt.Sprintf("outputs in layout version %d", other.Version)
	case other.Source.Fingerprint != m.Source.Fingerprint && other.Source.Name == m.Source.Name:
		return fmt.Sprintf("outputs of another %s, or of this one before it changed", other.Source.Name)
	case other.Source.Fingerprint != m.Source.Fingerprint:
		return "outputs of " + other.Source.Name
	}
	was, now := flatten(other.Settings), flatten(m.Settings)
	if maps.Equal(was, now) {
		return ""
	}
	keys := maps.Clone(was)
	maps.Copy(keys, now)
	var changes []string
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if was[key] != now[key] {
			changes = append(changes, fmt.Sprintf("%s was %s", key, cmp.Or(was[key], "unset")))
		}
	}
	return fmt.Sprintf("outputs made with other settings (%s)", strings.Join(changes, ", "))
}

// flatten returns the text of each setting by its name in the manifest.
func flatten(s Settings) map[string]string {
	var tree map[string]any
	data, _ := json.Marshal(s)
	_ = json.Unmarshal(data, &tree)
	flat := map[string]string{}
	var walk func(map[string]any)
	walk = func(tree map[string]any) {
		for key, value := range tree {
			if branch, ok := value.(map[string]any); ok {
				walk(branch)
			} else {
				flat[key] = fmt.Sprint(value)
			}
		}
	}
	walk(tree)
	return flat
}
