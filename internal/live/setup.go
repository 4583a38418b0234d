package live

import (
	"fmt"
	"net/http"

	"github.com/adaflow/adaflow/internal/pipeline"
	"github.com/adaflow/adaflow/motion"
)

// setup is what a camera has been told to do.
type setup struct {
	Name string `json:"name"`
	// Source holds no password.
	Source string `json:"source"`
	// Saves is true if changes of the layout outlast the program.
	Saves    bool     `json:"saves"`
	Settings Settings `json:"settings"`
	Layout   layout   `json:"layout"`
	// Changes counts the changes of any kind, so that a client can tell the newer of two set-ups.
	Changes int `json:"changes"`
}

// layout is what can be drawn on the picture.
type layout struct {
	// Revision counts from 1. A new layout that names one is refused if another has been saved since.
	Revision int              `json:"revision"`
	Zones    []motion.Zone    `json:"zones"`
	Lines    []motion.Line    `json:"lines"`
	Masks    []motion.Polygon `json:"masks"`
}

// layoutOf gives empty lists, which JSON does not turn into null.
func layoutOf(o motion.Options) layout {
	return layout{1, append([]motion.Zone{}, o.Zones...), append([]motion.Line{}, o.Lines...), append([]motion.Polygon{}, o.Masks...)}
}

func (c *camera) currentSetup() setup {
	c.lock.Lock()
	defer c.lock.Unlock()
	return c.setup
}

// edit stores the set-up as change leaves it, unless that fails.
func (c *camera) edit(change func(*setup) error) (setup, error) {
	c.editing.Lock()
	defer c.editing.Unlock()
	next := c.currentSetup()
	if err := change(&next); err != nil {
		return next, err
	}
	next.Changes++
	c.lock.Lock()
	defer c.lock.Unlock()
	c.setup = next
	return next, nil
}

func (c *camera) changeSettings(s *setup, object []byte) (err error) {
	if s.Settings, err = s.Settings.patched(object); err != nil {
		return err
	}
	return c.pipeline.SetOptions(s.Settings.options(c.service.options.Threads))
}

// changeLayout replaces the lists that the object names. It saves first, so that what runs is what the file says.
func (c *camera) changeLayout(s *setup, object []byte) error {
	var wanted layout
	if err := decodeStrictly(object, &wanted); err != nil {
		return err
	}
	if wanted.Revision != 0 && wanted.Revision != s.Layout.Revision {
		return statusError{http.StatusConflict, "someone else has changed the zones meanwhile: discard your changes to see theirs"}
	}
	options := c.config.Options
	options.Zones = givenOr(wanted.Zones, s.Layout.Zones)
	options.Lines = givenOr(wanted.Lines, s.Layout.Lines)
	options.Masks = givenOr(wanted.Masks, s.Layout.Masks)
	err := options.Validate()
	if err != nil {
		return err
	}
	if s.Saves {
		if err := c.service.options.Config.SaveShapes(c.name, options.Zones, options.Lines, options.Masks); err != nil {
			return statusError{http.StatusInternalServerError, fmt.Sprint("nothing was changed, as saving failed: ", err)}
		}
	}
	c.inspect(func(*pipeline.Pair) {
		var ended []motion.Event
		ended, err = c.analyzer.SetOptions(options)
		c.announce(nil, ended)
	})
	changed := c.config
	changed.Options = options
	c.service.dispatcher.SetCamera(changed)
	revision := s.Layout.Revision + 1
	s.Layout = layoutOf(options)
	s.Layout.Revision = revision
	return err
}

func givenOr[T any](given, otherwise []T) []T {
	if given == nil {
		return otherwise
	}
	return given
}
