package av

/*
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>

static const int32_t *display_matrix(const AVStream *stream) {
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 30, 100)
	const AVPacketSideData *side = av_packet_side_data_get(
		stream->codecpar->coded_side_data, stream->codecpar->nb_coded_side_data, AV_PKT_DATA_DISPLAYMATRIX);
	return side ? (const int32_t *)side->data : NULL;
#else
	return (const int32_t *)av_stream_get_side_data(stream, AV_PKT_DATA_DISPLAYMATRIX, NULL);
#endif
}
*/
import "C"

import (
	"fmt"
	"image"
	"math"
	"unsafe"
)

// Video describes a video stream.
type Video struct {
	Size image.Point
	// PixelAspect is a pixel's width over its height, or 0 if unknown.
	PixelAspect float64
	Orientation Orientation
	Scan        Scan
	// Rate and Frames are what the header says or FFmpeg guesses, or 0.
	Rate   float64
	Frames int
	// Undercounted is true if the header counts only some of the frames, as that of a fragmented MP4 may.
	Undercounted bool
}

// Orientation turns a stored picture upright: transpose it, then flip it.
type Orientation struct{ Transpose, FlipX, FlipY bool }

// Scan says whether a picture's odd and even rows are from different moments, and which come first.
type Scan int

// The kinds of scan.
const (
	Progressive Scan = iota
	TopFieldFirst
	BottomFieldFirst
)

// Video finds and describes the video stream. Call it once, before Next. It decodes no picture with a side
// longer than maxSide.
func (d *Demuxer) Video(maxSide int) (Video, error) {
	// A header that gives the size lets an oversize video be refused before any decoder takes memory for it.
	if d.findVideo() && int(max(d.video.codecpar.width, d.video.codecpar.height)) > maxSide {
		return Video{Size: codedSize(d.video)}, nil
	}
	Listen(func() { C.avformat_find_stream_info(d.format, nil) })
	if !d.findVideo() || d.video.disposition&C.AV_DISPOSITION_ATTACHED_PIC != 0 || d.formatName() == "tty" {
		return Video{}, errNoVideo
	}
	stream := d.video
	if C.avcodec_find_decoder(stream.codecpar.codec_id) == nil {
		return Video{}, fmt.Errorf("FFmpeg has no decoder for its codec, %s", C.GoString(C.avcodec_get_name(stream.codecpar.codec_id)))
	}
	d.packet = C.av_packet_alloc()
	video := Video{
		Size:         codedSize(stream),
		PixelAspect:  ratio(C.av_guess_sample_aspect_ratio(d.format, stream, nil)),
		Orientation:  orientation(stream),
		Rate:         ratio(stream.avg_frame_rate),
		Frames:       max(d.counted(), d.indexed()),
		Undercounted: d.counted() > 0 && d.counted() < d.indexed(),
	}
	// With no timestamps, the average rate is only FFmpeg's default.
	if video.Rate == 0 || !d.Stamped() {
		video.Rate = ratio(C.av_guess_frame_rate(d.format, stream, nil))
	}
	if stream.nb_frames == 0 {
		video.Frames = int(math.Round(float64(max(d.format.duration, 0)) / C.AV_TIME_BASE * video.Rate))
	}
	// FFmpeg writes TB for a top field that is shown first, although its header says the opposite.
	switch stream.codecpar.field_order {
	case C.AV_FIELD_TT, C.AV_FIELD_TB:
		video.Scan = TopFieldFirst
	case C.AV_FIELD_BB, C.AV_FIELD_BT:
		video.Scan = BottomFieldFirst
	}
	return video, nil
}

func (d *Demuxer) findVideo() bool {
	d.streams = append(d.streams[:0], unsafe.Slice(d.format.streams, d.format.nb_streams)...)
	for _, stream := range d.streams {
		if stream.codecpar.codec_type == C.AVMEDIA_TYPE_VIDEO {
			d.video = stream
			return true
		}
	}
	return false
}

func codedSize(stream *C.AVStream) image.Point {
	return image.Pt(int(stream.codecpar.width), int(stream.codecpar.height))
}

// orientation reads the display matrix, which shows pixel (x, y) at (a·x + c·y, b·x + d·y), to the nearest quarter turn.
func orientation(stream *C.AVStream) Orientation {
	matrix := C.display_matrix(stream)
	if matrix == nil {
		return Orientation{}
	}
	m := unsafe.Slice(matrix, 9)
	a, b, c, d := float64(m[0]), float64(m[1]), float64(m[3]), float64(m[4])
	if math.Abs(b) > math.Abs(a) {
		return Orientation{Transpose: true, FlipX: c < 0, FlipY: b < 0}
	}
	return Orientation{FlipX: a < 0, FlipY: d < 0}
}

func ratio(r C.AVRational) float64 {
	if r.num <= 0 || r.den <= 0 {
		return 0
	}
	return float64(r.num) / float64(r.den)
}
