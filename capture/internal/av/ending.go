package av

/*
#include <stdio.h>
#include <libavformat/avformat.h>
*/
import "C"

import (
	"bytes"
	"time"
)

// Truncated reports, once Next has returned io.EOF, whether the file ended before it should have.
func (d *Demuxer) Truncated() bool {
	size := C.avio_size(d.format.pb)
	if d.formatName() == "gif" { // anything may follow the trailer, and some programs leave it out
		const trailer = "\x00;"
		return size > d.readTo && !bytes.Contains(d.bytesAt(d.readTo-2, 3), []byte(trailer)) && !d.endsWith(trailer)
	}
	// A browser's recorder stops just after the first byte of a block's header, with nothing lost.
	const blockHeader = 16
	if d.lastDamaged || d.complaint != "" && size > d.readTo+blockHeader {
		return true
	}
	// These formats promise no length, but show in their last bytes whether they are whole.
	switch d.formatName() {
	case "mpegts": // blocks of one of three lengths
		return size%188 != 0 && size%192 != 0 && size%204 != 0
	case "dv": // frames of a multiple of one of two lengths
		return size%120000 != 0 && size%144000 != 0
	case "yuv4mpegpipe":
		return size > d.readTo
	case "mjpeg", "jpeg_pipe":
		return !d.endsWith("\xff\xd9")
	case "ogg": // the last page of a stream is flagged
		const longestPage, flags, last = 65307, 5, 4
		tail := d.bytesAt(size-longestPage, longestPage)
		page := bytes.LastIndex(tail, []byte("OggS\x00"))
		return page >= 0 && (page+flags >= len(tail) || tail[page+flags]&last == 0)
	}
	// A cut that falls between two packets shows only against what the header promised.
	slack := 2 * d.end / time.Duration(max(d.packets, 1))
	switch {
	case d.formatName() == "avi":
		return d.end+slack < duration(C.int64_t(d.counted()), d.video.time_base)
	case d.packets < d.indexed():
		return true
	case d.format.duration_estimation_method == C.AVFMT_DURATION_FROM_STREAM && d.format.duration > 0:
		const lastFrameHeld = time.Second
		return d.end+slack+lastFrameHeld < time.Duration(d.format.duration)*time.Microsecond
	}
	return false
}

// endsWith reports whether a mark is the last thing in the file, but for padding.
func (d *Demuxer) endsWith(mark string) bool {
	const room = 1 << 16
	tail := d.bytesAt(C.avio_size(d.format.pb)-room, room)
	return bytes.HasSuffix(bytes.TrimRight(tail, "\x00\r\n"), []byte(mark))
}

// bytesAt returns up to n bytes of the file.
func (d *Demuxer) bytesAt(offset C.int64_t, n int) []byte {
	if C.avio_seek(d.format.pb, max(offset, 0), C.SEEK_SET) < 0 {
		return nil
	}
	data := make([]byte, n)
	return data[:max(C.avio_read(d.format.pb, (*C.uchar)(&data[0]), C.int(n)), 0)]
}
