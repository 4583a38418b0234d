// Package e2e tests the commands for recorded video as separate processes, which can be killed and run out of disk.
package e2e

import (
	"bytes"
	"crypto/sha256"
	"encoding/csv"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/adaflow/adaflow/internal/scene"
	"github.com/adaflow/adaflow/internal/testkit"
)

var binary string

func TestMain(m *testing.M) {
	folder, err := os.MkdirTemp("", "adaflow-e2e")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(folder)
	binary = testkit.Must(testkit.Build("adaflow", folder))
	m.Run()
}

// place is a folder in which a test runs programs.
type place struct {
	*testing.T
	root string
	env  []string
}

func newPlace(t *testing.T) *place {
	t.Parallel()
	return &place{T: t, root: t.TempDir()}
}

func (p *place) path(name string) string { return filepath.Join(p.root, name) }

func (p *place) has(name string) bool {
	_, err := os.Stat(p.path(name))
	return err == nil
}

func (p *place) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p *place) write(name, text string) {
	p.Helper()
	p.must(os.MkdirAll(filepath.Dir(p.path(name)), 0o777))
	p.must(os.WriteFile(p.path(name), []byte(text), 0o666))
}

func (p *place) read(name string) string {
	p.Helper()
	data, err := os.ReadFile(p.path(name))
	p.must(err)
	return string(data)
}

// child is a running program, whose output goes to a file.
type child struct {
	*exec.Cmd
	place *place
	log   string
	ended chan struct{}
}

func (p *place) start(program string, args ...string) *child {
	p.Helper()
	log, err := os.CreateTemp(p.TempDir(), "")
	p.must(err)
	defer log.Close()
	c := &child{exec.Command(program, args...), p, log.Name(), make(chan struct{})}
	c.Dir, c.Stdout, c.Stderr, c.Env = p.root, log, log, p.env
	if err := c.Start(); err != nil {
		p.Fatalf("this test needs %s: %v", program, err)
	}
	go func() { _ = c.Wait(); close(c.ended) }()
	p.Cleanup(c.kill)
	return c
}

func (c *child) kill() {
	_ = c.Process.Kill()
	<-c.ended
}

func (c *child) output() string {
	data, _ := os.ReadFile(c.log)
	return string(data)
}

// expect waits for the program's end, and checks its status and what it said.
func (c *child) expect(status int, phrases ...string) string {
	c.place.Helper()
	select {
	case <-c.ended:
	case <-time.After(4 * time.Minute):
		c.place.Fatalf("%v does not end:\n%s", c.Args, c.output())
	}
	if got := c.ProcessState.ExitCode(); got != status {
		c.place.Fatalf("%v: status %d, want %d:\n%s", c.Args, got, status, c.output())
	}
	for _, phrase := range phrases {
		if !strings.Contains(c.output(), phrase) {
			c.place.Fatalf("%v does not say %q:\n%s", c.Args, phrase, c.output())
		}
	}
	return c.output()
}

func (c *child) await(phrase string) {
	c.place.Helper()
	c.place.until(fmt.Sprintf("%v says %q", c.Args, phrase), func() bool {
		select {
		case <-c.ended:
			c.expect(c.ProcessState.ExitCode(), phrase)
		default:
		}
		return strings.Contains(c.output(), phrase)
	})
}

func (p *place) until(what string, done func() bool) {
	p.Helper()
	testkit.Within(p, 3*time.Minute, what, done)
}

func (p *place) adaflow(line string, more ...string) *child {
	p.Helper()
	return p.start(binary, append(strings.Fields(line), more...)...)
}

func (p *place) ffmpeg(line string, more ...string) {
	p.Helper()
	p.start("ffmpeg", append(strings.Fields("-v error -y "+line), more...)...).expect(0)
}

// python runs a script with Debian's python3-numpy, python3-opencv and python3-h5py.
func (p *place) python(script string) {
	p.Helper()
	p.start("/usr/bin/python3", "-c", "import cv2, h5py, json, os, numpy as np\n"+script).expect(0)
}

// pan writes a raw clip of 96×64 at 25 frames a second, which moves by (2, −1) a frame.
func (p *place) pan(name string, frames int, seed uint64) {
	p.Helper()
	s := scene.Pan(96, 64, 2, -1, seed)
	clip := bytes.NewBufferString("YUV4MPEG2 W96 H64 F25:1 Ip A1:1 C420jpeg\n")
	for i := range frames {
		picture := s.Color(float64(i))
		clip.WriteString("FRAME\n")
		clip.Write(bytes.Join([][]byte{picture.Y, picture.Cb, picture.Cr}, nil))
	}
	p.write(name, clip.String())
}

// busyClip writes H.264 whose motion keeps changing.
func (p *place) busyClip(name string, frames int) {
	p.Helper()
	p.ffmpeg(fmt.Sprint("-f lavfi -i testsrc2=s=128x96:r=25 -preset veryfast -frames:v ", frames), name)
}

// tree returns a digest of each file below a folder, hidden ones too.
func (p *place) tree(folder string) map[string][32]byte {
	p.Helper()
	files, root := map[string][32]byte{}, os.DirFS(p.path(folder))
	p.must(fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		var data []byte
		if err == nil && !entry.IsDir() {
			data, err = fs.ReadFile(root, name)
		}
		files[name] = sha256.Sum256(data)
		return err
	}))
	return files
}

func (p *place) sameTrees(got, want string) {
	p.Helper()
	a, b := p.tree(got), p.tree(want)
	for name := range a {
		if a[name] != b[name] {
			p.Fatalf("%s/%s is not as in %s", got, name, want)
		}
	}
	if len(a) != len(b) {
		p.Fatalf("%s has %d entries, but %s has %d", got, len(a), want, len(b))
	}
}

// table returns the columns of an item's frames.csv.
func (p *place) table(folder string) map[string][]float64 {
	p.Helper()
	rows, err := csv.NewReader(strings.NewReader(p.read(folder + "/frames.csv"))).ReadAll()
	p.must(err)
	columns := map[string][]float64{}
	for _, row := range rows[1:] {
		for i, text := range row {
			value, err := strconv.ParseFloat(text, 64)
			p.must(err)
			columns[rows[0][i]] = append(columns[rows[0][i]], value)
		}
	}
	return columns
}

func (p *place) names(folder string) string {
	p.Helper()
	entries, err := os.ReadDir(p.path(folder))
	p.must(err)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return strings.Join(names, " ")
}
