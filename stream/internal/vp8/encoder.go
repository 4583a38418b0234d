package vp8

/*
#include <stdlib.h>
#include <vpx/vp8cx.h>
#include <vpx/vpx_encoder.h>

// cgo reaches neither variadic functions nor unions.

typedef struct { vpx_codec_ctx_t codec; vpx_codec_enc_cfg_t config; } encoder;

static vpx_codec_err_t control(encoder *e, int id, int value) { return vpx_codec_control_(&e->codec, id, value); }

static vpx_codec_err_t encode(encoder *e, uint8_t *y, uint8_t *cb, uint8_t *cr, int64_t time, long duration, long flags) {
	vpx_image_t image;
	vpx_img_wrap(&image, VPX_IMG_FMT_I420, e->config.g_w, e->config.g_h, 1, y);
	image.planes[VPX_PLANE_U] = cb;
	image.planes[VPX_PLANE_V] = cr;
	image.stride[VPX_PLANE_Y] = image.d_w;
	image.stride[VPX_PLANE_U] = image.stride[VPX_PLANE_V] = (image.d_w + 1) / 2;
	return vpx_codec_encode(&e->codec, &image, time, duration, flags, VPX_DL_REALTIME);
}

static vpx_fixed_buf_t output(encoder *e) {
	vpx_codec_iter_t iterator = NULL;
	const vpx_codec_cx_pkt_t *packet = vpx_codec_get_cx_data(&e->codec, &iterator);
	return packet ? (vpx_fixed_buf_t){packet->data.frame.buf, packet->data.frame.sz} : (vpx_fixed_buf_t){0};
}
*/
import "C"

import (
	"errors"
	"unsafe"

	"github.com/adaflow/adaflow/picture"
)

// Encoder compresses pictures of one size, each as soon as it is given.
type Encoder struct {
	c    *C.encoder
	time int64
}

// NewEncoder returns an encoder that aims at bitrate bits a second. Close it after use.
func NewEncoder(width, height, bitrate int) (*Encoder, error) {
	e := &Encoder{c: (*C.encoder)(C.calloc(1, C.sizeof_encoder))}
	config := &e.c.config
	C.vpx_codec_enc_config_default(C.vpx_codec_vp8_cx(), config, 0)
	config.g_w, config.g_h = C.uint(width), C.uint(height)
	config.g_timebase = C.vpx_rational_t{num: 1, den: ClockRate}
	config.g_threads = 1 // libvpx's threads spin while they wait
	config.g_lag_in_frames = 0
	config.kf_mode = C.VPX_KF_DISABLED
	config.rc_end_usage = C.VPX_CBR
	config.rc_target_bitrate = kilobits(bitrate)
	config.rc_dropframe_thresh = 0
	config.rc_min_quantizer, config.rc_max_quantizer = 4, 63
	config.rc_undershoot_pct, config.rc_overshoot_pct = 100, 15
	config.rc_buf_initial_sz, config.rc_buf_optimal_sz, config.rc_buf_sz = 500, 600, 1000 // ms

	err := check(C.vpx_codec_enc_init_ver(&e.c.codec, C.vpx_codec_vp8_cx(), config, 0, C.VPX_ENCODER_ABI_VERSION))
	if err == nil {
		err = errors.Join(
			check(C.control(e.c, C.VP8E_SET_CPUUSED, -12)),               // negative: a fixed speed
			check(C.control(e.c, C.VP8E_SET_STATIC_THRESHOLD, 1)),        // skip blocks that did not change
			check(C.control(e.c, C.VP8E_SET_MAX_INTRA_BITRATE_PCT, 400))) // a key frame costs four others at most
	}
	if err != nil {
		e.Close()
		return nil, err
	}
	return e, nil
}

func kilobits(bits int) C.uint { return C.uint(max(bits/1000, 1)) }

// Fits reports whether p has the encoder's size.
func (e *Encoder) Fits(p *picture.I420) bool {
	return p.Width == int(e.c.config.g_w) && p.Height == int(e.c.config.g_h)
}

// SetBitrate changes the aim, from the next picture on.
func (e *Encoder) SetBitrate(bitrate int) error {
	if e.c.config.rc_target_bitrate == kilobits(bitrate) {
		return nil
	}
	e.c.config.rc_target_bitrate = kilobits(bitrate)
	return check(C.vpx_codec_enc_config_set(&e.c.codec, &e.c.config))
}

// Encode compresses p, which gets the bits of duration ticks. The frame is valid until the next call.
func (e *Encoder) Encode(p *picture.I420, duration int64, key bool) ([]byte, error) {
	cw, ch := p.ChromaSize()
	if !e.Fits(p) || len(p.Y) < p.Width*p.Height || len(p.Cb) < cw*ch || len(p.Cr) < cw*ch {
		return nil, errors.New("the picture does not have the encoder's size")
	}
	var flags C.long
	if key {
		flags = C.VPX_EFLAG_FORCE_KF
	}
	status := C.encode(e.c, (*C.uint8_t)(&p.Y[0]), (*C.uint8_t)(&p.Cb[0]), (*C.uint8_t)(&p.Cr[0]),
		C.int64_t(e.time), C.long(duration), flags)
	if err := check(status); err != nil {
		return nil, err
	}
	e.time += duration
	frame := C.output(e.c)
	return unsafe.Slice((*byte)(frame.buf), frame.sz), nil
}

// Close frees the encoder.
func (e *Encoder) Close() {
	C.vpx_codec_destroy(&e.c.codec)
	C.free(unsafe.Pointer(e.c))
	e.c = nil
}
