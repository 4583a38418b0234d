package live

/*
#include <stdlib.h>
#ifdef __GLIBC__
#include <malloc.h>
static void returnLargeBlocks(void) { mallopt(M_MMAP_THRESHOLD, 128 << 10); mallopt(M_ARENA_MAX, 1); }
#else
static void returnLargeBlocks(void) {}
#endif
*/
import "C"

import (
	"os"
	"runtime/debug"
)

// KeepMemoryFlat sets the process's two allocators for a long run. Call it before [New].
func KeepMemoryFlat() {
	// Go's heap is nearly all pixels, which are never freed and cost nothing to scan. Left alone, it would double.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(20)
	}
	// Codecs come and go with each loop, reconnection and viewer. glibc would keep their frames, in a heap for each thread.
	C.returnLargeBlocks()
}
