package capture

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"sync"
	"time"

	"github.com/adaflow/adaflow/internal/wait"
)

// Reconnect is [Open] for unattended use. A camera or stream need not be there yet, and is opened again
// whenever it fails or falls silent: Read waits for it, for as long as its context allows. Index and Time
// go on rising, and the first frame after a gap has Break set. A recording is read once, as by Open.
//
// report, which may be nil, is called from Read when the state changes: with the cause when the source
// goes offline, and with nil when it comes online, the first time too.
func Reconnect(source string, options Options, report func(offline error)) (Source, error) {
	return follow(source, options, report, false)
}

// Play is [Reconnect] for showing a source: a recording plays at its own pace, and starts again when it
// ends, with Break set. Every source is thus Live.
func Play(source string, options Options, report func(offline error)) (Source, error) {
	return follow(source, options, report, true)
}

// follower reads one source after another, all opened from the same name.
type follower struct {
	source  string
	options Options
	report  func(error)
	// play paces and loops recordings; retry waits for a source that fails.
	play, retry bool

	current Source
	// given counts the frames that current has given.
	given int
	// offline is the latest cause of failure, or nil while frames come.
	offline  error
	reported bool
	closed   bool

	// baseIndex and baseTime turn the current source's counts into ours; the last three are of the last frame.
	baseIndex int
	baseTime  time.Duration
	lastIndex int
	lastTime  time.Duration
	lastSeen  time.Time
	pacer     pacer

	infoLock sync.Mutex
	info     Info
}

const retryInterval = 500 * time.Millisecond

func follow(source string, options Options, report func(error), play bool) (Source, error) {
	if err := options.validate(); err != nil {
		return nil, err
	}
	if a, ok := parseAddress(source); ok && a.check() != nil {
		return nil, fmt.Errorf("%s: %w", a.name, a.check())
	}
	kind := kindOf(source)
	f := &follower{
		source: source, options: options, report: report, play: play, retry: kind == cameraKind || kind == streamKind,
		info: Info{Name: Name(source), Rate: defaultRate, Live: true},
	}
	if options.Keep != nil {
		f.options.Keep = func(index int, at time.Duration) bool { return options.Keep(f.baseIndex+index, f.baseTime+at) }
	}
	if !f.retry {
		if err := f.open(context.Background()); err != nil {
			return nil, err
		}
	}
	return f, nil
}

func (f *follower) Info() Info {
	f.infoLock.Lock()
	defer f.infoLock.Unlock()
	return f.info
}

func (f *follower) open(ctx context.Context) (err error) {
	if f.current, err = open(ctx, f.source, f.options); err != nil {
		return err
	}
	info := f.current.Info()
	f.given = 0
	if !f.lastSeen.IsZero() {
		gap := interval(info.Rate)
		if f.offline != nil {
			gap = max(gap, time.Since(f.lastSeen))
		}
		f.baseIndex, f.baseTime = f.lastIndex+1, f.lastTime+gap
	}
	if f.play {
		info.Live, info.Frames = true, 0
	}
	f.infoLock.Lock()
	defer f.infoLock.Unlock()
	f.info = info
	return nil
}

func (f *follower) Read(ctx context.Context, frame *Frame) error {
	for !f.closed {
		var err error
		if f.current == nil {
			err = f.open(ctx)
		}
		if err == nil {
			if err = f.current.Read(ctx, frame); err == nil {
				return f.deliver(ctx, frame)
			}
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err = f.recover(ctx, err); err != nil {
			return err
		}
	}
	return errClosed
}

func (f *follower) deliver(ctx context.Context, frame *Frame) error {
	frame.Break = f.given == 0 && !f.lastSeen.IsZero()
	frame.Index += f.baseIndex
	frame.Time += f.baseTime
	f.given++
	f.lastIndex, f.lastTime, f.lastSeen = frame.Index, frame.Time, time.Now()
	f.setState(nil)
	if f.play && !f.current.Info().Live {
		return f.pacer.wait(ctx, frame.Time)
	}
	return nil
}

// recover gets ready to open the source again after an error, or returns the error if it is final.
func (f *follower) recover(ctx context.Context, err error) error {
	recording := f.current != nil && !f.current.Info().Live
	loops := recording && f.play && f.given > 0
	if !loops && (!f.retry || recording && !f.play) {
		return err
	}
	if f.current != nil {
		_ = f.current.Close()
		f.current = nil
	}
	if loops {
		if !errors.Is(err, io.EOF) && f.baseIndex == 0 {
			slog.Warn("playing only a part of the source", "error", err)
		}
		return nil
	}
	f.setState(err)
	return wait.For(ctx, retryInterval)
}

func (f *follower) setState(offline error) {
	switch {
	case (!f.reported || (offline == nil) != (f.offline == nil)) && f.report != nil:
		f.report(offline)
	case offline != nil && f.offline != nil && offline.Error() != f.offline.Error():
		slog.Info("still offline", "cause", offline)
	}
	f.reported, f.offline = true, offline
}

func (f *follower) Close() error {
	f.closed = true
	if f.current == nil {
		return nil
	}
	return f.current.Close()
}
