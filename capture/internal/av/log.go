package av

/*
#include <libavutil/log.h>
void start_listening(int level);
const char *heard(void);
int take_concealed(void);
*/
import "C"

import (
	"runtime"
	"strings"
)

// Listen runs call, and returns the gravest warning or error that FFmpeg logged on its thread meanwhile.
// That is the only place where OpenCV leaves the cause of a failure. The text can hold a password.
//
// From the first call on, FFmpeg writes nothing to standard error, where it would print addresses in full.
func Listen(call func()) string { return listen(C.AV_LOG_WARNING, call) }

// ListenForErrors is [Listen] without the warnings.
func ListenForErrors(call func()) string { return listen(C.AV_LOG_ERROR, call) }

func listen(level C.int, call func()) string {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	C.start_listening(level)
	call()
	return strings.TrimSpace(C.GoString(C.heard()))
}

// Concealed reports whether any decoder in the process has patched up a damaged picture since the last call.
func Concealed() bool { return C.take_concealed() != 0 }
