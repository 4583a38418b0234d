// Package av asks FFmpeg's libraries what OpenCV does not tell, or gets wrong, about a video:
// how it is to be shown, when each frame is due, where it really ends, and why it would not open.
package av

/*
#cgo pkg-config: libavformat libavcodec libavutil
#include <stdlib.h>
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
*/
import "C"

import (
	"errors"
	"image"
	"io"
	"math"
	"time"
	"unsafe"
)

// noTime is AV_NOPTS_VALUE, which cgo cannot translate.
const noTime = math.MinInt64

// Errors of [Open].
var (
	ErrNotMedia = errors.New("not a video")
	ErrNoVideo  = errors.New("it holds no video")
)

// Demuxer walks through the packets of the video stream that OpenCV decodes, which is the first.
type Demuxer struct {
	format  *C.AVFormatContext
	streams []*C.AVStream
	video   *C.AVStream
	packet  *C.AVPacket
	sizer   sizer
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
	// Size is set on key frames whose size can be told.
	Size image.Point
	// Restart is true when the clock has jumped back, as it does between files that were joined.
	Restart bool
}

// Open opens a URL of FFmpeg's, with options as "key;value|key;value".
func Open(url, options string) (*Demuxer, error) {
	d := &Demuxer{}
	var status C.int
	complaint := ListenForErrors(func() {
		var dictionary *C.AVDictionary
		strings := [...]*C.char{C.CString(url), C.CString(options), C.CString(";"), C.CString("|")}
		C.av_dict_parse_string(&dictionary, strings[1], strings[2], strings[3], 0)
		var format *C.AVFormatContext
		status = C.avformat_open_input(&format, strings[0], nil, &dictionary)
		d.format = format
		C.av_dict_free(&dictionary)
		for _, s := range strings {
			C.free(unsafe.Pointer(s))
		}
	})
	if status < 0 {
		return nil, openError(status, complaint)
	}
	return d, nil
}

func openError(status C.int, complaint string) error {
	switch {
	case complaint == "moov atom not found":
		return errors.New("not a video, or a recording that was never finished: its index (the moov atom) is missing")
	case status == C.AVERROR_INVALIDDATA || status == C.AVERROR_EOF || status == -C.EINVAL:
		return ErrNotMedia
	}
	var text [128]C.char
	C.av_strerror(status, &text[0], C.size_t(len(text)))
	return errors.New(C.GoString(&text[0]))
}

// Endless reports whether the input has no known length in bytes, as a live stream has not.
func (d *Demuxer) Endless() bool { return d.format.pb == nil || C.avio_size(d.format.pb) <= 0 }

// Stamped reports whether the container carries timestamps. Motion JPEG over HTTP does not.
func (d *Demuxer) Stamped() bool { return d.format.iformat.flags&C.AVFMT_NOTIMESTAMPS == 0 }

// Format returns FFmpeg's name for the container.
func (d *Demuxer) Format() string { return C.GoString(d.format.iformat.name) }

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
		if p.flags&C.AV_PKT_FLAG_KEY != 0 {
			packet.Size = d.sizer.measure(p)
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

// Truncated reports, once Next has returned io.EOF, whether the file ended before it should have.
func (d *Demuxer) Truncated() bool {
	// A browser's recorder stops just after the first byte of a block's header, with nothing lost.
	const blockHeader = 16
	if d.lastDamaged || d.complaint != "" && C.avio_size(d.format.pb) > d.readTo+blockHeader {
		return true
	}
	// A cut that falls between two packets shows only against what the header promised.
	slack := 2 * d.end / time.Duration(max(d.packets, 1))
	switch {
	case d.Format() == "avi":
		return d.end+slack < duration(d.video.nb_frames, d.video.time_base)
	case d.packets < d.indexed():
		return true
	case d.format.duration_estimation_method == C.AVFMT_DURATION_FROM_STREAM && d.format.duration > 0:
		const lastFrameHeld = time.Second
		return d.end+slack+lastFrameHeld < time.Duration(d.format.duration)*time.Microsecond
	}
	return false
}

// indexed returns the number of the video's packets that the container's index lists, which may not be all.
func (d *Demuxer) indexed() int { return int(C.avformat_index_get_entries_count(d.video)) }

// Close frees the demuxer.
func (d *Demuxer) Close() {
	d.sizer.close()
	format, packet := d.format, d.packet
	C.av_packet_free(&packet)
	C.avformat_close_input(&format)
}

func duration(ticks C.int64_t, base C.AVRational) time.Duration {
	return time.Duration(C.av_rescale_q(ticks, base, C.AVRational{1, C.int(time.Second)}))
}
