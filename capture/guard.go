package capture

// int guarded_read(void *capture, void *mat);
import "C"

import (
	"unsafe"

	"gocv.io/x/gocv"
)

// readPicture is capture.Read, except that an exception in OpenCV makes it fail instead of ending the process.
func readPicture(capture *gocv.VideoCapture, bgr *gocv.Mat) bool {
	// The C pointer is all that a VideoCapture holds, or the index would not compile.
	_ = [1]struct{}{}[unsafe.Sizeof(*capture)-unsafe.Sizeof(uintptr(0))]
	handle := *(*unsafe.Pointer)(unsafe.Pointer(capture))
	return C.guarded_read(handle, unsafe.Pointer(bgr.Ptr())) != 0 && !bgr.Empty()
}
