package pipeline

import (
	"os"
	"runtime/debug"
)

// CollectOften is for a process whose heap is nearly all pixels, which are never freed and cost nothing to scan.
// Left alone, Go would let such a heap double.
func CollectOften() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(20)
	}
}
