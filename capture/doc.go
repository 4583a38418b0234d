// Package capture reads frames, with their true times, from cameras, files and streams.
//
// [Open] takes one string for any kind of source, and gives the frames that a player would show: upright,
// with square pixels, not interlaced, in 8 bits. A [Frame] belongs to the caller, and [Source.Read] refills
// its buffers, so a loop over a video needs no new memory.
//
// A recording is read as fast as it is asked for. Read returns io.EOF at a clean end; a damaged packet is
// skipped with a warning through log/slog, and a file that is cut short gives its frames and then [ErrTruncated].
//
// A camera or stream sets its own pace, and should be read without pause, as frames otherwise queue up.
// [Reconnect] waits for one that is absent or fails. [Play] does too, and makes a recording behave like a
// camera.
//
// Pictures come from OpenCV, so the package needs cgo. It silences FFmpeg's own log, which would print
// passwords, and sets the variable OPENCV_FFMPEG_CAPTURE_OPTIONS for the whole process.
// It also stands between OpenCV and two of FFmpeg's functions, and changes only its own calls of them.
package capture
