package vp8

/*
#include <stdlib.h>
#include <vpx/vp8dx.h>
#include <vpx/vpx_decoder.h>
*/
import "C"

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/adaflow/adaflow/picture"
)

// MaxDecodedSide bounds the width and height that a [Decoder] accepts.
const MaxDecodedSide = 4096

// ErrTooLarge is the cause of the error for a picture beyond [MaxDecodedSide].
var ErrTooLarge = errors.New("picture too large")

// Decoder turns frames back into pictures.
type Decoder struct {
	codec *C.vpx_codec_ctx_t
}

// NewDecoder returns a decoder. Close it after use.
func NewDecoder() (*Decoder, error) {
	d := &Decoder{(*C.vpx_codec_ctx_t)(C.calloc(1, C.sizeof_vpx_codec_ctx_t))}
	if err := check(C.vpx_codec_dec_init_ver(d.codec, C.vpx_codec_vp8_dx(), nil, 0, C.VPX_DECODER_ABI_VERSION)); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

// Decode fills dst, which it resizes as needed. It reports false for a frame that is not meant to be shown.
func (d *Decoder) Decode(dst *picture.I420, frame []byte) (shown bool, err error) {
	if len(frame) == 0 {
		return false, errors.New("empty frame")
	}
	if width, height, _ := KeyFrameSize(frame); max(width, height) > MaxDecodedSide {
		return false, fmt.Errorf("%w: %d×%d, with a limit of %d a side", ErrTooLarge, width, height, MaxDecodedSide)
	}
	if err := check(C.vpx_codec_decode(d.codec, (*C.uint8_t)(&frame[0]), C.uint(len(frame)), nil, 0)); err != nil {
		return false, err
	}
	var iterator C.vpx_codec_iter_t
	image := C.vpx_codec_get_frame(d.codec, &iterator)
	if image == nil {
		return false, nil
	}
	dst.Resize(int(image.d_w), int(image.d_h))
	cw, ch := dst.ChromaSize()
	copyPlane(dst.Y, dst.Width, dst.Height, image, C.VPX_PLANE_Y)
	copyPlane(dst.Cb, cw, ch, image, C.VPX_PLANE_U)
	copyPlane(dst.Cr, cw, ch, image, C.VPX_PLANE_V)
	return true, nil
}

func copyPlane(dst []uint8, width, height int, image *C.vpx_image_t, plane int) {
	stride := int(image.stride[plane])
	src := unsafe.Slice((*uint8)(image.planes[plane]), (height-1)*stride+width)
	for y := range height {
		copy(dst[y*width:(y+1)*width], src[y*stride:])
	}
}

// Close frees the decoder.
func (d *Decoder) Close() {
	C.vpx_codec_destroy(d.codec)
	C.free(unsafe.Pointer(d.codec))
	d.codec = nil
}
