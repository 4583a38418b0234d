package h264

/*
#include <stdlib.h>
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
*/
import "C"

import (
	"log/slog"
	"math"
	"slices"
	"unsafe"
)

// playable lists the codecs of sound that players expect in an MP4.
var playable = []uint32{
	C.AV_CODEC_ID_AAC, C.AV_CODEC_ID_MP3, C.AV_CODEC_ID_MP2, C.AV_CODEC_ID_AC3, C.AV_CODEC_ID_EAC3,
	C.AV_CODEC_ID_OPUS, C.AV_CODEC_ID_FLAC, C.AV_CODEC_ID_ALAC,
}

// noTime is AV_NOPTS_VALUE, which cgo cannot translate.
const noTime = math.MinInt64

// maxAhead is how many packets of sound may come before the picture's clock restarts too.
const maxAhead = 500

// sound copies a recording's sound, undecoded, into an MP4. The zero value has none.
type sound struct {
	from  *C.AVFormatContext
	video *C.AVStream
	// tracks are by the index of their stream in the recording.
	tracks map[C.int]*track
	// queue holds the packets that have been read and not written.
	queue []*C.AVPacket
	// origin is the recording's time for its first picture, in the video's ticks, once started is true.
	origin         C.int64_t
	started, early bool
	// shown is the end of the latest picture read, and joins the step back at each restart of the
	// recording's clock, as between files that were joined. Both are in the video's ticks.
	shown C.int64_t
	joins []C.int64_t
}

type track struct {
	from, to *C.AVStream
	// shift makes up for the restarts so far, and last is the time of the last packet written.
	shift, last C.int64_t
	restarts    int
	// heard is the recording's time for the last packet read.
	heard C.int64_t
}

// open adds a recording's tracks to a file. What FFmpeg cannot open, such as a folder of frames, has none.
func (s *sound) open(recording string, to *C.AVFormatContext) {
	url := C.CString("file:" + recording)
	defer C.free(unsafe.Pointer(url))
	var from *C.AVFormatContext
	if C.avformat_open_input(&from, url, nil, nil) < 0 {
		return
	}
	C.avformat_find_stream_info(from, nil)
	s.from, s.tracks, s.shown = from, map[C.int]*track{}, noTime
	to.strict_std_compliance = C.FF_COMPLIANCE_EXPERIMENTAL // for FLAC, and MP3 at low rates
	for _, stream := range unsafe.Slice(from.streams, from.nb_streams) {
		switch p := stream.codecpar; {
		case p.codec_type == C.AVMEDIA_TYPE_VIDEO && s.video == nil:
			s.video = stream
		case p.codec_type != C.AVMEDIA_TYPE_AUDIO || p.sample_rate <= 0:
		case !slices.Contains(playable, p.codec_id):
			slog.Warn("sound is left out, as an MP4 cannot hold it", "codec", C.GoString(C.avcodec_get_name(p.codec_id)))
		default:
			t := &track{from: stream, to: C.avformat_new_stream(to, nil), last: noTime, heard: noTime}
			C.avcodec_parameters_copy(t.to.codecpar, p)
			t.to.codecpar.codec_tag, t.to.disposition = 0, stream.disposition
			C.av_dict_copy(&t.to.metadata, stream.metadata, 0) // its language
			s.tracks[stream.index] = t
		}
	}
}

// read takes a packet from the recording, and reports whether there was one.
func (s *sound) read() bool {
	p := C.av_packet_alloc()
	ok := C.av_read_frame(s.from, p) >= 0
	switch t := s.tracks[p.stream_index]; {
	case !ok || s.video == nil:
	case p.stream_index == s.video.index:
		s.notePicture(p)
	case t != nil && p.pts != noTime && p.size > 0 && !s.strays(t, p.pts):
		s.queue, t.heard = append(s.queue, p), p.pts
		return true
	}
	C.av_packet_free(&p)
	return ok
}

func (s *sound) notePicture(p *C.AVPacket) {
	key := p.flags&C.AV_PKT_FLAG_KEY != 0
	if s.early = s.early || !key; key && !s.started {
		// A recording that starts between key frames shows nothing until the next.
		if s.origin, s.started = s.video.start_time, true; s.early {
			s.origin = p.pts
		}
		if s.origin == noTime {
			s.origin = 0
		}
	}
	if p.pts == noTime {
		return
	}
	if key && p.pts+halfSecond(s.video) < s.shown {
		s.joins = append(s.joins, s.shown-p.pts)
		s.shown = p.pts
	}
	s.shown = max(s.shown, p.pts+p.duration)
}

func halfSecond(s *C.AVStream) C.int64_t { return C.int64_t(s.time_base.den / s.time_base.num / 2) }

// strays reports whether a time has leapt ahead of both its track and the picture, which is damage.
func (s *sound) strays(t *track, at C.int64_t) bool {
	return t.heard != noTime && s.shown != noTime && at > t.heard+halfSecond(t.from) &&
		C.av_rescale_q(at, t.from.time_base, s.video.time_base) > s.shown+4*halfSecond(s.video)
}

// copyUntil writes the sound that starts by the given tick of the MP4's video.
func (s *sound) copyUntil(to *C.AVFormatContext, until C.int64_t) error {
	for len(s.tracks) > 0 {
		if (len(s.queue) == 0 || !s.started) && s.read() {
			continue
		}
		if len(s.queue) == 0 || s.video == nil {
			break
		}
		p := s.queue[0]
		t := s.tracks[p.stream_index]
		base := t.to.time_base
		at := C.av_rescale_q(p.pts, t.from.time_base, base) - C.av_rescale_q(s.origin, s.video.time_base, base) + t.shift
		if C.av_rescale_q(at, base, C.AVRational{1, ticksPerSecond}) > until {
			break
		}
		if at+halfSecond(t.to) < t.last { // less is jitter
			for len(s.joins) == t.restarts && len(s.queue) < maxAhead && s.read() {
			}
			if len(s.joins) > t.restarts {
				t.shift, t.restarts = t.shift+C.av_rescale_q(s.joins[t.restarts], s.video.time_base, base), t.restarts+1
				continue
			}
		}
		at = max(at, t.last+1)
		p.duration = C.av_rescale_q(p.duration, t.from.time_base, base)
		p.stream_index, p.pts, p.dts = t.to.index, at, at
		t.last = at
		C.av_write_frame(to, p) // a damaged packet is refused, and leaves a gap
		C.av_packet_free(&p)
		s.queue = s.queue[1:]
	}
	return check(to.pb.error)
}

func (s *sound) close() {
	for _, p := range s.queue {
		C.av_packet_free(&p)
	}
	from := s.from
	C.avformat_close_input(&from)
}
