package capture

import (
	"context"
	"errors"
	"fmt"

	"github.com/adaflow/adaflow/capture/internal/av"
)

func openStream(ctx context.Context, source string, options Options) (decoder, error) {
	a, _ := parseAddress(source)
	if err := a.check(); err != nil {
		return nil, err
	}
	timeout := options.timeout()
	ffmpegOptions := fmt.Sprintf("timeout;%d", timeout.Microseconds())
	stamped := true
	switch a.scheme {
	case "rtsp", "rtsps":
		// Over UDP, lost packets smear the picture, and the smear would be measured as motion.
		ffmpegOptions += "|rtsp_transport;tcp|allowed_media_types;video"
	case "http", "https":
		demuxer, err := av.Open(a.url, ffmpegOptions)
		if err != nil {
			return nil, a.redact(err)
		}
		if !demuxer.Endless() {
			d, err := openVideo(a.name, a.url, ffmpegOptions, demuxer)
			if err != nil {
				return nil, a.redact(err)
			}
			return d, nil
		}
		stamped = demuxer.Stamped()
		demuxer.Close()
	}
	// By default FFmpeg watches 20 frames or 5 s before it hands over the first.
	ffmpegOptions += "|fpsprobesize;2"
	return openLive(ctx, a.name, timeout, func() (connection, error) {
		capture, err := openFFmpeg(a.url, ffmpegOptions)
		if err != nil {
			return connection{}, a.redact(err)
		}
		return connection{capture: capture, stamped: stamped, lost: errors.New("the stream has stopped")}, nil
	})
}
