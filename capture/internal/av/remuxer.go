package av

/*
#include <libavformat/avformat.h>
*/
import "C"

import (
	"fmt"
	"time"
)

// RemuxOptions are FFmpeg's options for reading what a [Remuxer] writes, with no wait to study it.
const RemuxOptions = "input_format;nut|probesize;32|analyzeduration;1|fpsprobesize;0"

// Remuxer copies a demuxer's video packets, undecoded, into a pipe.
type Remuxer struct {
	from    *Demuxer
	format  *C.AVFormatContext
	stream  *C.AVStream
	written C.int64_t
}

// Remux starts to write the video to a file descriptor, which stays the caller's to close.
func (d *Demuxer) Remux(fd uintptr) (*Remuxer, error) {
	var arena arena
	defer arena.free()
	var format *C.AVFormatContext
	if status := C.avformat_alloc_output_context2(&format, nil, arena.text("nut"), nil); status < 0 {
		return nil, errorOf(status)
	}
	r := &Remuxer{from: d, format: format, stream: C.avformat_new_stream(format, nil)}
	r.stream.time_base = C.AVRational{1, 1e6}
	C.avcodec_parameters_copy(r.stream.codecpar, d.video.codecpar)
	r.stream.codecpar.codec_tag, r.stream.codecpar.video_delay = 0, 0
	status := C.avio_open(&format.pb, arena.text(fmt.Sprint("pipe:", fd)), C.AVIO_FLAG_WRITE)
	if status >= 0 {
		// Both ends would keep every sync point in memory for good.
		status = C.avformat_write_header(format, arena.options("syncpoints;none|write_index;0|strict;experimental|flush_packets;1"))
	}
	if status < 0 {
		r.Close()
		return nil, errorOf(status)
	}
	return r, nil
}

// Write copies the packet that the demuxer last gave, with a time for showing it.
func (r *Remuxer) Write(at time.Duration) error {
	// A muxer refuses decoding times that step back or pass the showing time, as a camera's may. The reader
	// needs none, so a count stands in for them, and the showing times start far above it.
	const headStart = 1000 * time.Hour
	packet := r.from.packet
	r.written++
	packet.stream_index, packet.duration, packet.dts = 0, 0, r.written
	packet.pts = max(r.written, C.av_rescale_q(C.int64_t(headStart+at), nanoseconds, r.stream.time_base))
	if status := C.av_write_frame(r.format, packet); status < 0 {
		return errorOf(status)
	}
	return nil
}

// Close frees the remuxer.
func (r *Remuxer) Close() {
	C.avio_closep(&r.format.pb)
	C.avformat_free_context(r.format)
}
