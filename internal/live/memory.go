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

import "github.com/adaflow/adaflow/internal/pipeline"

// KeepMemoryFlat sets the process's two allocators for a long run. Call it before [New].
func KeepMemoryFlat() {
	pipeline.CollectOften()
	// Codecs come and go with each loop, reconnection and viewer. glibc would keep their frames, in a heap for each thread.
	C.returnLargeBlocks()
}
