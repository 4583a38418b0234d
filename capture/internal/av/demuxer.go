// Package av asks FFmpeg's libraries what OpenCV does not tell, or gets wrong, about a video:
// how it is to be shown, when each frame is due, where it really ends, and why it would not open.
// It also holds the connection to a live stream on OpenCV's behalf, and sets what OpenCV has no setting for.
package av

/*
#cgo pkg-config: libavformat libavcodec libavutil
#include <stdlib.h>
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>

static int is_set(void *flag) { return __atomic_load_n((int32_t *)flag, __ATOMIC_RELAXED); }

static AVIOInterruptCB interrupt_on(int32_t *flag) { return (AVIOInterruptCB){is_set, flag}; }
*/
import "C"

import (
	"context"
	"errors"
	"io"
	"runtime"
	"sync/atomic"
	"time"
	"unsafe"
)

var (
	errNotMedia = errors.New("not a video")
	errNoVideo  = errors.New("it holds no video")
)

// Demuxer walks through the packets of the video stream that OpenCV decodes, which is the first.
type Demuxer struct {
	format  *C.AVFormatContext
	streams []*C.AVStream
	video   *C.AVStream
	packet  *C.AVPacket
	// interrupted is a flag that C watches.
	interrupted *int32
	// due is when the next packet is shown, if it does not say so itself.
	due time.Duration
	// latest is the greatest time of the video's packets since the clock last restarted.
	latest time.Duration
	// end is the latest time that a packet of any stream has reached.
	end time.Duration
	// packets counts those of the video; lastDamaged tells of the last packet of any stream.
	packets     int
	lastDamaged bool
	// readTo is the offset at which the packets so far end, and complaint is what FFmpeg said of the last.
	readTo    C.int64_t
	complaint string
}

// Packet describes one coded picture.
type Packet struct {
	// Time is when it is shown, from the start of the stream, as OpenCV counts.
	Time time.Duration
	// Key is true if decoding can start here.
	Key bool
	// Restart is true when the clock has jumped back, as it does between files that were joined.
	Restart bool
}

// Open opens a URL of FFmpeg's, with options as "key;value|key;value". The context covers only the opening.
func Open(ctx context.Context, url, options string) (*Demuxer, error) {
	flag := C.calloc(1, C.sizeof_int32_t)
	d := &Demuxer{interrupted: (*int32)(flag)}
	runtime.AddCleanup(d, func(flag unsafe.Pointer) { C.free(flag) }, flag) // not in Close, which Interrupt may follow
	defer context.AfterFunc(ctx, d.Interrupt)()
	var arena arena
	defer arena.free()
	format := C.avformat_alloc_context()
	format.interrupt_callback = C.interrupt_on((*C.int32_t)(d.interrupted))
	var status C.int
	complaint := ListenForErrors(func() { status = C.avformat_open_input(&format, arena.text(url), nil, arena.options(options)) })
	if d.format = format; status < 0 {
		d.Close()
		return nil, openError(status, complaint)
	}
	return d, nil
}

// Interrupt makes every wait for the network fail, from now on. It may be called at any time, from any goroutine.
func (d *Demuxer) Interrupt() {
	atomic.StoreInt32(d.interrupted, 1)
	runtime.KeepAlive(d)
}

func openError(status C.int, complaint string) error {
	switch {
	case complaint == "moov atom not found":
		return errors.New("not a video, or a recording that was never finished: its index (the moov atom) is missing")
	case status == C.AVERROR_INVALIDDATA || status == C.AVERROR_EOF || status == -C.EINVAL:
		return errNotMedia
	}
	return errorOf(status)
}

// Endless reports whether the input is live: it has no known length in bytes or, for a playlist, in time.
func (d *Demuxer) Endless() bool {
	if d.Segmented() {
		return d.format.duration <= 0
	}
	return d.format.pb == nil || C.avio_size(d.format.pb) <= 0
}

// Segmented reports whether the input is an HLS playlist.
func (d *Demuxer) Segmented() bool { return d.formatName() == "hls" }

// Stamped reports whether the container carries timestamps. Motion JPEG over HTTP does not.
func (d *Demuxer) Stamped() bool { return d.format.iformat.flags&C.AVFMT_NOTIMESTAMPS == 0 }

func (d *Demuxer) formatName() string { return C.GoString(d.format.iformat.name) }

// Next returns the next packet that is meant to be shown, in the order of decoding, or io.EOF.
func (d *Demuxer) Next() (Packet, error) {
	for {
		var status C.int
		C.av_packet_unref(d.packet)
		d.complaint = ListenForErrors(func() { status = C.av_read_frame(d.format, d.packet) })
		if status < 0 {
			d.lastDamaged = d.lastDamaged || status != C.AVERROR_EOF && d.complaint == ""
			return Packet{}, io.EOF
		}
		p := d.packet
		d.lastDamaged = p.flags&C.AV_PKT_FLAG_CORRUPT != 0
		d.readTo = max(d.readTo, p.pos+C.int64_t(p.size))
		if int(p.stream_index) >= len(d.streams) {
			continue
		}
		stream := d.streams[p.stream_index]
		stamp := p.pts
		if stamp == noTime {
			stamp = p.dts
		}
		if stamp != noTime {
			d.end = max(d.end, duration(stamp+p.duration, stream.time_base))
		}
		if stream != d.video {
			continue
		}
		d.packets++
		packet := Packet{Time: d.due}
		if stamp != noTime {
			packet.Time = duration(stamp-d.start(), stream.time_base)
		}
		d.due = packet.Time + duration(p.duration, stream.time_base)
		if packet.Key = p.flags&C.AV_PKT_FLAG_KEY != 0; packet.Key {
			packet.Restart = d.packets > 1 && packet.Time < d.latest
		}
		if d.packets == 1 || packet.Restart || packet.Time > d.latest {
			d.latest = packet.Time
		}
		if p.flags&C.AV_PKT_FLAG_DISCARD == 0 && p.size > 0 {
			return packet, nil
		}
	}
}

func (d *Demuxer) start() C.int64_t {
	if d.video.start_time == noTime {
		return 0
	}
	return d.video.start_time
}

// counted returns the header's count of frames, or 0. An AVI that was written to a pipe says 2³⁰.
func (d *Demuxer) counted() int {
	if d.video.nb_frames >= 1<<30 {
		return 0
	}
	return int(d.video.nb_frames)
}

// indexed returns the number of the video's packets that the container's index lists, which may not be all.
func (d *Demuxer) indexed() int { return int(C.avformat_index_get_entries_count(d.video)) }

// Close frees the demuxer.
func (d *Demuxer) Close() {
	format, packet := d.format, d.packet
	C.av_packet_free(&packet)
	C.avformat_close_input(&format)
	runtime.KeepAlive(d)
}
