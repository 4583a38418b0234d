// Package live is what adaflow serve runs. For each camera it solves, analyses and draws the newest frames, and it
// gives a [stream.Server] the page, the views, the figures and the controls.
package live

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/adaflow/adaflow/capture"
	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/internal/config"
	"github.com/adaflow/adaflow/internal/events"
	"github.com/adaflow/adaflow/stream"
)

// Options configures a [Service].
type Options struct {
	// Config says where events go, and is where edited zones are saved if it has a path.
	Config *config.File
	// Cameras holds at least one. The first also has its views under their bare names, such as /whep/flow.
	Cameras []config.Camera
	// Capture applies to every camera, except that a camera's own size is used if this gives none.
	Capture capture.Options
	// Settings are those that every camera starts with.
	Settings Settings
	// Threads is the number for each camera's solver. With 0 the cameras share the CPUs evenly.
	Threads int
	// Device and Instructions are as in [flow.Options].
	Device       flow.Device
	Instructions flow.Instructions
	// MaxViewSide, if above 0, bounds the width and height of the video that is sent. Flow is solved at full size.
	MaxViewSide int
	// Stdout, if not nil, gets each event as a line of JSON.
	Stdout io.Writer
}

// Service runs the cameras.
type Service struct {
	options    Options
	cameras    []*camera
	dispatcher *events.Dispatcher
	journal    journal
	browser    *browserSource // nil unless it is a camera's source
}

// New opens the sources, so that a mistake in one shows before any port is opened. Close the service afterwards.
func New(options Options) (s *Service, err error) {
	options.Threads = cmp.Or(options.Threads, max(1, runtime.GOMAXPROCS(0)/len(options.Cameras)))
	s = &Service{options: options}
	for _, wanted := range options.Cameras {
		c, err := newCamera(s, wanted)
		if err != nil {
			s.Close()
			return nil, s.blame(wanted.Name, err)
		}
		s.cameras = append(s.cameras, c)
	}
	if s.dispatcher, err = events.Open(options.Config.Events, options.Cameras, options.Stdout); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// solverOptions adds the machine's side of the options, which viewers cannot change, to a camera's settings.
func (s *Service) solverOptions(settings Settings) flow.Options {
	options := settings.options(s.options.Threads)
	options.Device, options.Instructions = s.options.Device, s.options.Instructions
	return options
}

// blame names the camera in an error, if there are several.
func (s *Service) blame(camera string, err error) error {
	if err == nil || len(s.options.Cameras) == 1 {
		return err
	}
	return fmt.Errorf("camera %s: %w", camera, err)
}

// Run serves until ctx ends, and then returns nil. It fails if the server does, or if a source proves unusable
// before it has given any flow. Later trouble with a source only takes its camera offline.
func (s *Service) Run(ctx context.Context, server *stream.Server) error {
	for i, c := range s.cameras {
		c.views.attach(server, c.name, i == 0)
	}
	if s.browser != nil {
		s.browser.camera = server.Camera()
	}
	s.route(server)

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return server.Serve(ctx) })
	for _, c := range s.cameras {
		group.Go(func() error { return s.blame(c.name, c.run(ctx)) })
		group.Go(func() error { c.greetViewers(ctx); return nil })
	}
	return group.Wait()
}

// Close closes the sources, stops the solvers and delivers the last events.
func (s *Service) Close() {
	for _, c := range s.cameras {
		c.close()
	}
	if s.dispatcher != nil {
		s.dispatcher.Close()
	}
}
