package main

import (
	"bytes"
	"fmt"
	"os/exec"
	"strings"
	"time"
)

const startUp = "adaflow --version"

func commandPaths() []path {
	video := func(more ...string) []string { return append([]string{decodeVideo, solveNext}, more...) }
	onePair := []string{startUp, decodePicture, decodePicture, solvePair}
	return []path{
		{startUp, nil, once("--version")},
		{"adaflow pair, .flo", append(onePair, writeBytes), once("pair first.png second.png -o out/flow.flo")},
		{"adaflow pair --picture", onePair, once("pair first.png second.png --picture out/flow.png")},
		{"adaflow process, flow video", video(encodeFlow), eachFrame("process clip.mp4 -o out")},
		{"adaflow process, overlay video", video(encodeFootage), eachFrame("process clip.mp4 -o out --view overlay")},
		{"adaflow process, flo", video(writeBytes), eachFrame("process clip.mp4 -o out --format flo")},
		{"adaflow process, jpg", video(encodeJPEG, encodeJPEG), eachFrame("process clip.mp4 -o out --format jpg")},
		{"adaflow denseflow", video(encodeJPEG, encodeJPEG), eachFrame("denseflow clip.mp4 -o=out -a=farn -s=1")},
		{"adaflow analyze", video(), eachFrame("analyze clip.mp4")},
	}
}

func (in *input) command(arguments string) *exec.Cmd {
	command := exec.Command(in.Adaflow, strings.Fields(arguments)...)
	command.Dir = in.folder
	return command
}

// once gives the cost of a whole run.
func once(arguments string) func(*input) (cost, error) {
	return func(in *input) (cost, error) {
		var log bytes.Buffer
		command, began := in.command(arguments), time.Now()
		command.Stderr = &log
		if err := command.Start(); err != nil {
			return cost{}, err
		}
		ended := make(chan error)
		go func() { ended <- command.Wait() }()
		// The peak in a child's rusage starts from its parent's, so it is watched instead.
		var peak uint64
		for tick := time.Tick(5 * time.Millisecond); ; {
			select {
			case <-tick:
				peak = max(peak, peakMemory(command.Process.Pid))
			case err := <-ended:
				if err != nil {
					return cost{}, fmt.Errorf("%w: %s", err, &log)
				}
				state := command.ProcessState
				return cost{wall: time.Since(began), cpu: state.UserTime() + state.SystemTime(), peak: peak}, nil
			}
		}
	}
}

// eachFrame shares the cost of a run, its start included, among the clip's frames.
func eachFrame(arguments string) func(*input) (cost, error) {
	return func(in *input) (cost, error) {
		c, err := once(arguments)(in)
		return c.per(in.length), err
	}
}
