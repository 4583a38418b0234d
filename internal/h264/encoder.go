// Package h264 encodes pictures with x264 and writes them to MP4, through FFmpeg's libraries.
//
// Encoders of one size give the same header and start with a key frame, so that the stretches of one video
// can be encoded apart and joined without encoding them again.
package h264

/*
#cgo pkg-config: libavcodec libavformat libavutil
#include <stdlib.h>
#include <libavcodec/avcodec.h>
*/
import "C"

import (
	"errors"
	"fmt"
	"syscall"
	"unsafe"

	"github.com/adaflow/adaflow/picture"
)

// Content is the x264 options that suit a kind of picture.
type Content string

// Both give one packet for each picture at once, and the same bytes on any CPU.
const (
	// Footage is predicted from one picture to the next.
	Footage Content = "preset=superfast,crf=21," + common + ":weightp=0"
	// Fields, such as flow in colour, are smooth and change at every frame, so prediction saves few bytes.
	// Coding each picture alone takes a third of the time.
	Fields Content = "preset=ultrafast,qp=23," + common + ":keyint=1:cabac=1"

	common = "tune=zerolatency,threads=1,x264-params=stitchable=1:cpu-independent=1:aq-mode=0:scenecut=0:no-deblock=0"
)

// Packet is one encoded picture.
type Packet struct {
	Data []byte
	Key  bool
}

// Header describes a stream to a decoder.
type Header struct {
	Width, Height int
	ParameterSets []byte
}

// Encoder encodes pictures of one size. H.264 has no odd sizes in 4:2:0, so an odd side gains a copy of its last line.
type Encoder struct {
	codec  *C.AVCodecContext
	frame  *C.AVFrame
	packet *C.AVPacket
}

// NewEncoder returns an encoder, which must be closed.
func NewEncoder(width, height int, content Content) (*Encoder, error) {
	name := C.CString("libx264")
	defer C.free(unsafe.Pointer(name))
	x264 := C.avcodec_find_encoder_by_name(name)
	if x264 == nil {
		return nil, errors.New("writing video needs an FFmpeg built with libx264")
	}
	e := &Encoder{codec: C.avcodec_alloc_context3(x264), frame: C.av_frame_alloc(), packet: C.av_packet_alloc()}
	c := e.codec
	c.width, c.height, c.pix_fmt = C.int(width+width%2), C.int(height+height%2), C.AV_PIX_FMT_YUV420P
	c.time_base, c.sample_aspect_ratio = C.AVRational{1, 30}, C.AVRational{1, 1} // true times go in the container
	c.color_range, c.colorspace, c.color_primaries, c.color_trc = colorRange, colorMatrix, colorPrimaries, colorTransfer
	c.chroma_sample_location = C.AVCHROMA_LOC_CENTER
	c.flags |= C.AV_CODEC_FLAG_GLOBAL_HEADER
	c.log_level_offset = C.AV_LOG_TRACE // errors come back as values

	options := dictionary(string(content))
	defer C.av_dict_free(&options)
	code := C.avcodec_open2(c, x264, &options)
	if code >= 0 {
		e.frame.width, e.frame.height, e.frame.format, e.frame.pts = c.width, c.height, C.int(c.pix_fmt), -1
		code = C.av_frame_get_buffer(e.frame, 0)
	}
	if code < 0 {
		e.Close()
		return nil, fmt.Errorf("start an H.264 encoder for %d×%d: %w", width, height, check(code))
	}
	return e, nil
}

// An untagged stream is taken for BT.709 at HD sizes, which shifts every hue. These tags describe picture.I420 of sRGB.
const (
	colorRange     = C.AVCOL_RANGE_MPEG
	colorMatrix    = C.AVCOL_SPC_SMPTE170M
	colorPrimaries = C.AVCOL_PRI_BT709
	colorTransfer  = C.AVCOL_TRC_IEC61966_2_1
)

// Header returns the header of the encoder's stream.
func (e *Encoder) Header() Header {
	return Header{int(e.codec.width), int(e.codec.height), C.GoBytes(unsafe.Pointer(e.codec.extradata), e.codec.extradata_size)}
}

// Encode encodes the next picture.
func (e *Encoder) Encode(p *picture.I420) (Packet, error) {
	if err := check(C.av_frame_make_writable(e.frame)); err != nil {
		return Packet{}, err
	}
	cw, ch := p.ChromaSize()
	e.fill(0, p.Y, p.Width, p.Height, 2*cw, 2*ch)
	e.fill(1, p.Cb, cw, ch, cw, ch)
	e.fill(2, p.Cr, cw, ch, cw, ch)
	e.frame.pts++
	code := C.avcodec_send_frame(e.codec, e.frame)
	if code >= 0 {
		code = C.avcodec_receive_packet(e.codec, e.packet)
	}
	if code < 0 {
		return Packet{}, fmt.Errorf("encode H.264: %w", check(code))
	}
	defer C.av_packet_unref(e.packet)
	return Packet{C.GoBytes(unsafe.Pointer(e.packet.data), e.packet.size), e.packet.flags&C.AV_PKT_FLAG_KEY != 0}, nil
}

func (e *Encoder) fill(plane int, src []uint8, width, height, paddedWidth, paddedHeight int) {
	stride := int(e.frame.linesize[plane])
	dst := unsafe.Slice((*uint8)(e.frame.data[plane]), stride*paddedHeight)
	for y := range paddedHeight {
		row := src[min(y, height-1)*width:][:width]
		copy(dst[y*stride:], row)
		dst[y*stride+paddedWidth-1] = row[width-1]
	}
}

// Close frees the encoder.
func (e *Encoder) Close() {
	C.avcodec_free_context(&e.codec)
	C.av_frame_free(&e.frame)
	C.av_packet_free(&e.packet)
}

// dictionary parses "key=value,key=value".
func dictionary(text string) *C.AVDictionary {
	pairs, equals, comma := C.CString(text), [2]C.char{'='}, [2]C.char{','}
	defer C.free(unsafe.Pointer(pairs))
	var dict *C.AVDictionary
	C.av_dict_parse_string(&dict, pairs, &equals[0], &comma[0], 0)
	return dict
}

// check turns FFmpeg's status into an error. Its small codes are errno, which callers test for a full disk.
func check(code C.int) error {
	const maxErrno = 4095
	switch {
	case code >= 0:
		return nil
	case code >= -maxErrno:
		return syscall.Errno(-code)
	}
	var text [C.AV_ERROR_MAX_STRING_SIZE]C.char
	C.av_strerror(code, &text[0], C.size_t(len(text)))
	return errors.New(C.GoString(&text[0]))
}
