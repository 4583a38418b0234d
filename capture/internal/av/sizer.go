package av

// #include <libavcodec/avcodec.h>
import "C"

import "image"

// sizer tells the size of key frames, from their headers alone where it can.
type sizer struct {
	codec   *C.AVCodecParameters
	parser  *C.AVCodecParserContext
	context *C.AVCodecContext
}

// measure returns zero for a damaged frame, and for a codec whose size cannot change.
func (s *sizer) measure(packet *C.AVPacket) (size image.Point) {
	switch s.codec.codec_id {
	case C.AV_CODEC_ID_H264, C.AV_CODEC_ID_HEVC, C.AV_CODEC_ID_VP8, C.AV_CODEC_ID_MPEG1VIDEO, C.AV_CODEC_ID_MPEG2VIDEO:
		// The parser does not see a header that the container replaces, but a decoder does.
		if C.av_packet_get_side_data(packet, C.AV_PKT_DATA_NEW_EXTRADATA, nil) != nil {
			s.close()
			return s.decode(packet)
		}
		return s.parse(packet)
	case C.AV_CODEC_ID_VP9, C.AV_CODEC_ID_AV1, C.AV_CODEC_ID_MPEG4, C.AV_CODEC_ID_MJPEG, C.AV_CODEC_ID_PNG:
		return s.decode(packet)
	}
	return image.Point{}
}

func (s *sizer) open() {
	if s.context == nil {
		s.context = C.avcodec_alloc_context3(C.avcodec_find_decoder(s.codec.codec_id))
		C.avcodec_parameters_to_context(s.context, s.codec)
	}
}

func (s *sizer) parse(packet *C.AVPacket) image.Point {
	s.open()
	if s.parser == nil {
		if s.parser = C.av_parser_init(C.int(s.codec.codec_id)); s.parser == nil {
			return image.Point{}
		}
		s.parser.flags |= C.PARSER_FLAG_COMPLETE_FRAMES
	}
	var out *C.uint8_t
	var length C.int
	C.av_parser_parse2(s.parser, s.context, &out, &length, packet.data, packet.size, packet.pts, packet.dts, packet.pos)
	return image.Pt(int(s.parser.width), int(s.parser.height))
}

func (s *sizer) decode(packet *C.AVPacket) image.Point {
	s.open()
	if C.avcodec_is_open(s.context) == 0 {
		// Where every frame is a key frame, the decoder can stop after the header.
		if id := s.codec.codec_id; id == C.AV_CODEC_ID_MJPEG || id == C.AV_CODEC_ID_PNG || id == C.AV_CODEC_ID_MPEG4 {
			s.context.skip_frame = C.AVDISCARD_ALL
		}
		if C.avcodec_open2(s.context, nil, nil) < 0 {
			return image.Point{}
		}
	}
	defer C.avcodec_flush_buffers(s.context)
	if C.avcodec_send_packet(s.context, packet) < 0 {
		return image.Point{}
	}
	return image.Pt(int(s.context.width), int(s.context.height))
}

func (s *sizer) close() {
	context := s.context
	C.av_parser_close(s.parser)
	C.avcodec_free_context(&context)
	s.parser, s.context = nil, nil
}
