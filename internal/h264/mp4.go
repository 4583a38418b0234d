package h264

/*
#include <stdlib.h>
#include <libavformat/avformat.h>
*/
import "C"

import (
	"cmp"
	"math"
	"sync"
	"time"
	"unsafe"
)

const ticksPerSecond = 90000

// quiet stops the muxer from narrating its work. The level is the one that OpenCV sets.
var quiet sync.Once

// MP4 writes packets to a file, with its index at the front so that it plays while it downloads.
type MP4 struct {
	format  *C.AVFormatContext
	packet  *C.AVPacket
	started bool
	last    C.int64_t
	sound   sound
}

// CreateMP4 starts a file, which must be closed.
func CreateMP4(path string, header Header) (*MP4, error) { return CreateMP4WithSound(path, header, "") }

// CreateMP4WithSound is [CreateMP4] with a copy of a recording's sound, if it has any. Time 0 is that of its first picture.
func CreateMP4WithSound(path string, header Header, recording string) (*MP4, error) {
	url, muxer := C.CString("file:"+path), C.CString("mp4")
	defer C.free(unsafe.Pointer(url))
	defer C.free(unsafe.Pointer(muxer))
	quiet.Do(func() { C.av_log_set_level(C.AV_LOG_ERROR) })
	m := &MP4{last: -1}
	if err := check(C.avformat_alloc_output_context2(&m.format, nil, muxer, url)); err != nil {
		return nil, err
	}
	m.packet = C.av_packet_alloc()
	m.format.flags |= C.AVFMT_FLAG_BITEXACT
	stream := C.avformat_new_stream(m.format, nil)
	stream.time_base = C.AVRational{1, ticksPerSecond}
	p := stream.codecpar
	p.codec_type, p.codec_id, p.width, p.height = C.AVMEDIA_TYPE_VIDEO, C.AV_CODEC_ID_H264, C.int(header.Width), C.int(header.Height)
	p.color_range, p.color_space, p.color_primaries, p.color_trc = colorRange, colorMatrix, colorPrimaries, colorTransfer
	p.extradata_size = C.int(len(header.ParameterSets))
	p.extradata = (*C.uint8_t)(C.av_mallocz(C.size_t(p.extradata_size + C.AV_INPUT_BUFFER_PADDING_SIZE)))
	copy(unsafe.Slice((*byte)(p.extradata), p.extradata_size), header.ParameterSets)
	if recording != "" {
		m.sound.open(recording, m.format)
	}

	options := dictionary("movflags=+faststart+write_colr")
	defer C.av_dict_free(&options)
	code := C.avio_open(&m.format.pb, url, C.AVIO_FLAG_WRITE)
	if code >= 0 {
		code = C.avformat_write_header(m.format, &options)
	}
	if code < 0 {
		_ = m.Close()
		return nil, check(code)
	}
	m.started = true
	return m, nil
}

// Write adds the picture that is shown from the given time for the given duration.
func (m *MP4) Write(packet Packet, at, duration time.Duration) error {
	p := m.packet
	if err := check(C.av_new_packet(p, C.int(len(packet.Data)))); err != nil {
		return err
	}
	defer C.av_packet_unref(p)
	copy(unsafe.Slice((*byte)(p.data), p.size), packet.Data)
	m.last = max(ticks(at), m.last+1)
	p.pts, p.dts, p.duration = m.last, m.last, max(ticks(duration), 1)
	if packet.Key {
		p.flags |= C.AV_PKT_FLAG_KEY
	}
	return cmp.Or(check(C.av_write_frame(m.format, p)), m.sound.copyUntil(m.format, m.last))
}

// FinishSound copies the sound that follows the start of the last picture.
func (m *MP4) FinishSound() error { return m.sound.copyUntil(m.format, math.MaxInt64) }

func ticks(d time.Duration) C.int64_t {
	return C.av_rescale(C.int64_t(d), ticksPerSecond, C.int64_t(time.Second))
}

// Close writes the index and closes the file.
func (m *MP4) Close() error {
	var err error
	if m.started {
		err = check(C.av_write_trailer(m.format))
	}
	m.sound.close()
	err = cmp.Or(err, check(C.avio_closep(&m.format.pb)))
	C.avformat_free_context(m.format)
	C.av_packet_free(&m.packet)
	return err
}
