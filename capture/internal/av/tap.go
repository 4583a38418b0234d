package av

/*
#include <libavutil/frame.h>
void reset_tap(int decoder_threads);
int tap_opened(void);
AVFrame *tap_received(void);
*/
import "C"

import "runtime"

// WithThreads runs open, and gives the decoder that OpenCV opens meanwhile this many threads. Each thread after the
// first holds back a frame. It reports whether a decoder was seen to open: if not, [Frame.Receive] will see nothing.
func WithThreads(threads int, open func()) (seen bool) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	C.reset_tap(C.int(threads))
	defer C.reset_tap(0)
	open()
	return C.tap_opened() != 0
}

// Receive runs grab, in which OpenCV decodes a frame, and reports whether it did. The frame stays OpenCV's,
// and is good until that capture's next grab or its closing.
func (f *Frame) Receive(grab func()) bool {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	C.reset_tap(0)
	grab()
	f.decoded = C.tap_received()
	return f.decoded != nil
}
