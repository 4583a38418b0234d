package main

// #include <malloc.h>
import "C"

import (
	"os"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
)

// cost is that of one frame, or of one run of a command that takes a picture.
type cost struct {
	// cpu counts every thread, in user and kernel mode.
	wall, cpu time.Duration
	// peak is the most resident memory, in bytes: of a whole process, or what a call of the library added.
	peak uint64
	// stages holds the wall time of named parts, where the path reports them.
	stages []stage
}

type stage struct {
	name string
	time time.Duration
}

func (c cost) per(n int) cost {
	c.wall, c.cpu = c.wall/time.Duration(n), c.cpu/time.Duration(n)
	for i := range c.stages {
		c.stages[i].time /= time.Duration(n)
	}
	return c
}

func ownCPU() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // fails only for wrong arguments
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// peakMemory returns 0 for a process that has ended.
func peakMemory(pid int) uint64 {
	process, err := procfs.NewProc(pid)
	if err != nil {
		return 0
	}
	status, _ := process.NewStatus()
	return status.VmHWM
}

// resetPeak hands free memory back and has Linux start its record again. It returns what is resident now.
func resetPeak() (uint64, error) {
	debug.FreeOSMemory()
	C.malloc_trim(0)
	err := os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)
	return peakMemory(os.Getpid()), err
}
