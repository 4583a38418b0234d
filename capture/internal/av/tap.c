// OpenCV 4.6 has no setting for its decoder's threads, and none for the form of its pictures. So three of the
// functions that it calls in FFmpeg are defined here, where the dynamic linker finds them first. Each goes on to
// FFmpeg's own, and changes nothing unless this thread has asked it to.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <libavcodec/avcodec.h>
#include <libavutil/opt.h>
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>

#include "tap.h"

#define FFMPEG(function) ((__typeof__(&function))dlsym(RTLD_NEXT, #function))

static _Thread_local int decoder_threads;

void set_decoder_threads(int threads) { decoder_threads = threads; }

int avcodec_open2(AVCodecContext *context, const AVCodec *codec, AVDictionary **options) {
	if (decoder_threads > 0) {
		context->thread_count = decoder_threads;
	}
	return FFMPEG(avcodec_open2)(context, codec, options);
}

static _Thread_local struct tap {
	int width, height;
	const AVFrame *frame;
	struct tapped result;
} tap;

void start_tap(int width, int height) { tap = (struct tap){width, height}; }

struct tapped stop_tap(void) {
	struct tapped result = tap.result;
	tap = (struct tap){0};
	return result;
}

int avcodec_receive_frame(AVCodecContext *context, AVFrame *frame) {
	int status = FFMPEG(avcodec_receive_frame)(context, frame);
	if (tap.width > 0 && status >= 0) {
		tap.frame = frame;
		tap.result = (struct tapped){frame->width, frame->height};
#ifdef AV_FRAME_FLAG_INTERLACED
		tap.result.interlaced = frame->flags & AV_FRAME_FLAG_INTERLACED;
		tap.result.top_first = frame->flags & AV_FRAME_FLAG_TOP_FIELD_FIRST;
#else
		tap.result.interlaced = frame->interlaced_frame;
		tap.result.top_first = frame->top_field_first;
#endif
	}
	return status;
}

static bool is_yuv(enum AVPixelFormat format) {
	const AVPixFmtDescriptor *about = av_pix_fmt_desc_get(format);
	return about->nb_components >= 3 && (about->flags & ~(AV_PIX_FMT_FLAG_PLANAR | AV_PIX_FMT_FLAG_ALPHA)) == 0 &&
	       format != AV_PIX_FMT_XYZ12LE && format != AV_PIX_FMT_UYYVYY411;
}

// copy_row rounds to 8 bits. FFmpeg would dither, and its pattern would stand still while the picture moves.
static void copy_row(uint8_t *restrict to, const uint8_t *restrict from, int width, AVComponentDescriptor sample) {
	int spare = sample.shift + sample.depth - 8;
	if (sample.step == 1) {
		memcpy(to, from, width);
	} else if (spare == 0) {
		for (int x = 0; x < width; x++) {
			to[x] = from[x * sample.step];
		}
	} else {
		for (int x = 0, step = sample.step / 2; x < width; x++) {
			to[x] = FFMIN((((const uint16_t *)from)[x * step] + (1 << (spare - 1))) >> spare, 255);
		}
	}
}

// In place of BGR, this puts Y, Cb and Cr side by side in OpenCV's picture, whose rows have room for all three.
int sws_scale(struct SwsContext *context, const uint8_t *const from[], const int from_stride[], int top, int rows,
              uint8_t *const to[], const int to_stride[]) {
	const AVFrame *frame = tap.frame;
	if (!frame || from[0] != frame->data[0]) {
		return FFMPEG(sws_scale)(context, from, from_stride, top, rows, to, to_stride);
	}
	// After a change of size, OpenCV's buffer is for one size and the frame may be of the other.
	struct tapped *t = &tap.result;
	int64_t room_x = 0, room_y = 0;
	av_opt_get_int(context, "dstw", 0, &room_x);
	av_opt_get_int(context, "dsth", 0, &room_y);
	if (t->width != tap.width || t->height != tap.height) {
		return 0;
	}
	if (room_x < t->width || room_y < t->height) {
		t->width = room_x, t->height = room_y;
		return 0;
	}
	if (!is_yuv(frame->format)) {
		return FFMPEG(sws_scale)(context, from, from_stride, top, rows, to, to_stride);
	}
	const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(frame->format);
	t->planar = true;
	t->colorspace = frame->colorspace;
	t->full_range = frame->color_range == AVCOL_RANGE_JPEG || strncmp(format->name, "yuvj", 4) == 0;
	t->chroma_width = AV_CEIL_RSHIFT(t->width, format->log2_chroma_w);
	t->chroma_height = AV_CEIL_RSHIFT(t->height, format->log2_chroma_h);
	uint8_t *left = to[0];
	for (int plane = 0; plane < 3; plane++) {
		AVComponentDescriptor sample = format->comp[plane];
		int width = plane ? t->chroma_width : t->width, height = plane ? t->chroma_height : t->height;
		for (ptrdiff_t y = 0; y < height; y++) {
			copy_row(left + y * to_stride[0], from[sample.plane] + y * from_stride[sample.plane] + sample.offset, width, sample);
		}
		left += width;
	}
	return rows;
}
