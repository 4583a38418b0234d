package live

import (
	"fmt"
	"net/http"
	"reflect"

	"github.com/adaflow/adaflow/internal/config"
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

// edit runs one change at a time, and returns the set-up that it leaves.
func (c *camera) edit(change func() error) (setup, error) {
	c.editing.Lock()
	defer c.editing.Unlock()
	err := change()
	return c.currentSetup(), err
}

func (c *camera) store(s setup) {
	c.lock.Lock()
	defer c.lock.Unlock()
	s.Changes = c.setup.Changes + 1
	c.setup = s
}

func (c *camera) changeSettings(object []byte) (err error) {
	s := c.currentSetup()
	if s.Settings, err = s.Settings.patched(object); err != nil {
		return err
	}
	if err = c.pipeline.SetOptions(c.service.solverOptions(s.Settings)); err == nil {
		c.store(s)
	}
	return err
}

// changeLayout replaces the lists that the object names. It saves first, so that what runs is what the file says.
func (c *camera) changeLayout(object []byte) error {
	var wanted layout
	if err := decodeStrictly(object, &wanted); err != nil {
		return err
	}
	if err := c.adoptEditsByHand(); err != nil {
		return err
	}
	s := c.currentSetup()
	if wanted.Revision != 0 && wanted.Revision != s.Layout.Revision {
		return statusError{http.StatusConflict, "someone else has changed the zones meanwhile: discard your changes to see theirs"}
	}
	options := c.config.Options
	options.Zones = givenOr(wanted.Zones, s.Layout.Zones)
	options.Lines = givenOr(wanted.Lines, s.Layout.Lines)
	options.Masks = givenOr(wanted.Masks, s.Layout.Masks)
	if err := options.Validate(); err != nil {
		return err
	}
	if s.Saves {
		if err := c.service.options.Config.SaveShapes(c.name, options.Zones, options.Lines, options.Masks); err != nil {
			return statusError{http.StatusInternalServerError, fmt.Sprint("nothing was changed, as saving failed: ", err)}
		}
	}
	return c.useLayout(layoutOf(options))
}

// adoptEditsByHand takes up shapes that were changed in the file, which saving would otherwise overwrite.
// A file that cannot be read is left for saving to report.
func (c *camera) adoptEditsByHand() error {
	s := c.currentSetup()
	if file, err := config.Load(c.service.options.Config.Path); s.Saves && err == nil {
		for _, camera := range file.Cameras {
			inFile := layoutOf(camera.Options)
			if inFile.Revision = s.Layout.Revision; camera.Name == c.name && !reflect.DeepEqual(inFile, s.Layout) {
				return c.useLayout(inFile)
			}
		}
	}
	return nil
}

func (c *camera) useLayout(l layout) (err error) {
	changed := c.config
	changed.Options.Zones, changed.Options.Lines, changed.Options.Masks = l.Zones, l.Lines, l.Masks
	c.inspect(func(*pipeline.Pair) {
		var ended []motion.Event
		ended, err = c.analyzer.SetOptions(changed.Options)
		c.announce(nil, ended)
	})
	if err != nil {
		return err
	}
	c.service.dispatcher.SetCamera(changed)
	s := c.currentSetup()
	l.Revision = s.Layout.Revision + 1
	s.Layout = l
	c.store(s)
	return nil
}

func givenOr[T any](given, otherwise []T) []T {
	if given == nil {
		return otherwise
	}
	return given
}
