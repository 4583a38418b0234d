// Package jpegenc encodes JPEG with libjpeg-turbo, straight from the planes of a picture.
package jpegenc

/*
#cgo pkg-config: libjpeg
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <jpeglib.h>

typedef struct {
	struct jpeg_compress_struct jpeg;
	struct jpeg_error_mgr errors;
	jmp_buf escape;
	unsigned char *data;
	unsigned long size;
	char message[JMSG_LENGTH_MAX];
} job;

// libjpeg's own handler would exit the process.
static void escape(j_common_ptr jpeg) {
	jpeg->err->format_message(jpeg, ((job *)jpeg)->message);
	longjmp(((job *)jpeg)->escape, 1);
}

// With no cb, y is a grey picture. Otherwise the planes are 4:2:0, padded to whole blocks of 16×16.
static int compress(job *j, int width, int height, int quality, JSAMPLE *y, JSAMPLE *cb, JSAMPLE *cr, size_t stride) {
	j->jpeg.err = jpeg_std_error(&j->errors);
	j->errors.error_exit = escape;
	if (setjmp(j->escape)) {
		jpeg_destroy_compress(&j->jpeg);
		return 0;
	}
	jpeg_create_compress(&j->jpeg);
	jpeg_mem_dest(&j->jpeg, &j->data, &j->size);
	j->jpeg.image_width = width;
	j->jpeg.image_height = height;
	j->jpeg.input_components = cb ? 3 : 1;
	j->jpeg.in_color_space = cb ? JCS_YCbCr : JCS_GRAYSCALE;
	jpeg_set_defaults(&j->jpeg);
	jpeg_set_quality(&j->jpeg, quality, TRUE);
	j->jpeg.raw_data_in = cb != NULL;
	jpeg_start_compress(&j->jpeg, TRUE);
	for (int top = 0; top < height; top += 16) {
		JSAMPROW rows[32];
		JSAMPARRAY planes[3] = {rows, rows + 16, rows + 24};
		for (int i = 0; i < 16; i++) rows[i] = y + (top + i) * stride;
		if (!cb) {
			jpeg_write_scanlines(&j->jpeg, rows, 16);
			continue;
		}
		for (int i = 0; i < 8; i++) {
			rows[16 + i] = cb + (top / 2 + i) * (stride / 2);
			rows[24 + i] = cr + (top / 2 + i) * (stride / 2);
		}
		jpeg_write_raw_data(&j->jpeg, planes, 16);
	}
	jpeg_finish_compress(&j->jpeg);
	jpeg_destroy_compress(&j->jpeg);
	return 1;
}
*/
import "C"

import (
	"fmt"
	"image"
	"math"
	"slices"
	"unsafe"

	"github.com/adaflow/adaflow/picture"
)

// Encoder keeps its buffers between pictures. It is not safe for concurrent use.
type Encoder struct {
	// Quality is libjpeg's, 1..100.
	Quality int
	planes  [3][]uint8
}

// AppendGray appends a one-channel file to dst.
func (e *Encoder) AppendGray(dst []byte, p *image.Gray) ([]byte, error) {
	return e.compress(dst, p.Rect.Dx(), p.Rect.Dy(), p.Stride, p.Pix, nil, nil)
}

// AppendI420 appends a colour file to dst.
func (e *Encoder) AppendI420(dst []byte, p *picture.I420) ([]byte, error) {
	const block = 16
	width, height := (p.Width+block-1)/block*block, (p.Height+block-1)/block*block
	cw, _ := p.ChromaSize()
	e.planes[0] = widen(e.planes[0], width, height, p.Y, p.Width, p.Height, &fullLuma)
	e.planes[1] = widen(e.planes[1], width/2, height/2, p.Cb, cw, (p.Height+1)/2, &fullChroma)
	e.planes[2] = widen(e.planes[2], width/2, height/2, p.Cr, cw, (p.Height+1)/2, &fullChroma)
	return e.compress(dst, p.Width, p.Height, width, e.planes[0], e.planes[1], e.planes[2])
}

// JPEG's Y′CbCr spans 0..255, where video's spans 16..235 and 16..240.
var fullLuma, fullChroma = ramp(16, 0, 255.0/219), ramp(128, 128, 255.0/224)

func ramp(from, to, gain float64) (table [256]uint8) {
	for i := range table {
		table[i] = uint8(min(max(math.Round((float64(i)-from)*gain+to), 0), 255))
	}
	return table
}

// widen maps src through the table and pads it with copies of its edges.
func widen(dst []uint8, width, height int, src []uint8, srcWidth, srcHeight int, table *[256]uint8) []uint8 {
	dst = slices.Grow(dst[:0], width*height)[:width*height]
	for y := range height {
		in, out := src[min(y, srcHeight-1)*srcWidth:][:srcWidth], dst[y*width:][:width]
		for x, value := range in {
			out[x] = table[value]
		}
		for x := srcWidth; x < width; x++ {
			out[x] = out[srcWidth-1]
		}
	}
	return dst
}

func (e *Encoder) compress(dst []byte, width, height, stride int, y, cb, cr []uint8) ([]byte, error) {
	samples := func(plane []uint8) *C.JSAMPLE { return (*C.JSAMPLE)(unsafe.SliceData(plane)) }
	job := (*C.job)(C.calloc(1, C.sizeof_job))
	defer C.free(unsafe.Pointer(job))
	if C.compress(job, C.int(width), C.int(height), C.int(e.Quality), samples(y), samples(cb), samples(cr), C.size_t(stride)) == 0 {
		return dst, fmt.Errorf("encode JPEG: %s", C.GoString(&job.message[0]))
	}
	defer C.free(unsafe.Pointer(job.data))
	return append(dst, unsafe.Slice((*byte)(job.data), job.size)...), nil
}
