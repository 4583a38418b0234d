// OpenCV 4.6 has no setting for its decoder's threads, and gives out only BGR. The dynamic linker finds these two
// stubs before FFmpeg's own functions, to which they forward. Go cannot keep a value for each thread, so they are C.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <libavcodec/avcodec.h>

#define FFMPEG(function) ((__typeof__(&function))dlsym(RTLD_NEXT, #function))

static _Thread_local int threads, opened;
static _Thread_local AVFrame *received;

int avcodec_open2(AVCodecContext *context, const AVCodec *codec, AVDictionary **options) {
	opened = 1;
	context->thread_count = threads ? threads : context->thread_count;
	return FFMPEG(avcodec_open2)(context, codec, options);
}

int avcodec_receive_frame(AVCodecContext *context, AVFrame *frame) {
	int status = FFMPEG(avcodec_receive_frame)(context, frame);
	received = status < 0 ? NULL : frame;
	return status;
}

void reset_tap(int decoder_threads) { threads = decoder_threads, opened = 0, received = NULL; }

int tap_opened(void) { return opened; }

AVFrame *tap_received(void) { return received; }
