// Package vp8 encodes and decodes live video with libvpx.
package vp8

// #cgo pkg-config: vpx
// #include <vpx/vpx_codec.h>
import "C"

import (
	"encoding/binary"
	"fmt"
)

// ClockRate is the number of ticks in a second, for the codec and for RTP.
const ClockRate = 90000

// KeyFrameSize returns the picture size that a key frame declares (RFC 6386, section 9.1).
// It reports false for any other frame.
func KeyFrameSize(frame []byte) (width, height int, isKey bool) {
	if len(frame) < 10 || frame[0]&1 != 0 {
		return 0, 0, false
	}
	const sizeBits = 1<<14 - 1
	return int(binary.LittleEndian.Uint16(frame[6:]) & sizeBits), int(binary.LittleEndian.Uint16(frame[8:]) & sizeBits), true
}

func check(status C.vpx_codec_err_t) error {
	if status != C.VPX_CODEC_OK {
		return fmt.Errorf("libvpx: %s", C.GoString(C.vpx_codec_err_to_string(status)))
	}
	return nil
}
