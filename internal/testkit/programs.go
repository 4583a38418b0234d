package testkit

import (
	"bytes"
	"fmt"
	"os/exec"
	"path/filepath"
	"testing"
)

// Run gives a program its input, which may be nil, and returns its output.
func Run(t testing.TB, input []byte, program string, args ...string) []byte {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		t.Fatalf("this test needs %s, which make test installs: %v", program, err)
	}
	var complaints bytes.Buffer
	command := exec.Command(program, args...)
	command.Stdin, command.Stderr = bytes.NewReader(input), &complaints
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s failed: %v\n%s", program, err, &complaints)
	}
	return output
}

// FFmpeg is [Run] for the ffmpeg program, which may overwrite files.
func FFmpeg(t testing.TB, input []byte, args ...string) []byte {
	t.Helper()
	return Run(t, input, "ffmpeg", append([]string{"-v", "error", "-y"}, args...)...)
}

// Build builds one of the programs in cmd into a folder, and returns its path.
func Build(name, folder string) (string, error) {
	path := filepath.Join(folder, name)
	build := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s", "-o", path, "github.com/adaflow/adaflow/cmd/"+name)
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build %s: %w\n%s", name, err, output)
	}
	return path, nil
}
