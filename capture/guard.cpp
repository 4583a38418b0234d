// gocv lets OpenCV's exceptions through, and one that reaches Go ends the process. OpenCV throws on an empty
// JPEG from a camera.

extern "C" int VideoCapture_Read(void *capture, void *mat); // gocv's

extern "C" int guarded_read(void *capture, void *mat) {
	try {
		return VideoCapture_Read(capture, mat);
	} catch (...) {
		return 0;
	}
}
