package opencl

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/adaflow/adaflow/internal/opencl/cl"
	"github.com/adaflow/adaflow/internal/plane"
)

const (
	// A group of work items is this wide, so that a warp reads one run of memory, and has at most this many.
	// The shape is the same for every size of plane, as some drivers compile a kernel anew for each shape.
	groupWidth, groupItems = 32, 256
	// maxParcel is the bytes of a plane up to which one more copy on the host costs less than one more download.
	maxParcel = 64 << 10
)

// compiler turns one program's steps into legs.
type compiler struct {
	*program
	scratch map[*plane.Plane]*cl.Buffer
	// posted has the index in its outbox of each plane that lies in one.
	posted map[*plane.Plane]int
}

// Compile implements [plane.Device]. It takes the memory that the program needs, so that a want of it shows now.
func (d *device) Compile(source *plane.Program) (plane.Compiled, error) {
	steps := source.LiveSteps()
	legs := cutIntoLegs(steps)
	c := &compiler{program: &program{device: d}, posted: map[*plane.Plane]int{}}
	for _, own := range legs {
		c.legs = append(c.legs, c.newLeg(own, steps))
	}
	c.scratch = d.scratch.Place(c.moments(legs), sizeOf, d.allocate)
	firstWords := c.layOutSettings(legs)
	for i, l := range c.legs {
		for j := 0; j < len(legs[i]) && d.err() == nil; j++ {
			step := &legs[i][j]
			switch _, posted := c.posted[step.From.Plane]; {
			case step.Kernel != nil:
				l.commands = append(l.commands, c.bind(step, l, firstWords[step]))
			case step.To != nil && !posted:
				l.commands = append(l.commands, command{from: c.buffer(step.From.Plane), to: step.To, bytes: sizeOf(step.From.Plane)})
			}
		}
	}
	d.wait()
	return c.program, d.err()
}

// layOutSettings makes the program's buffer of settings, and returns the index of each step's first word in it.
// Kernels of a leg that point to the same settings share their words.
func (c *compiler) layOutSettings(legs [][]plane.Step) map[*plane.Step]int {
	firstWords, words := map[*plane.Step]int{}, 0
	for i, l := range c.legs {
		l.firstWord = words
		known := map[string]int{}
		for j := range legs[i] {
			if step := &legs[i][j]; step.Kernel != nil {
				own := plane.Clone(step.Kernel).Words()
				key := fmt.Sprint(own)
				if _, shared := known[key]; !shared {
					known[key], l.words = words, append(l.words, own...)
					words += len(own)
				}
				firstWords[step] = known[key]
			}
		}
	}
	size := 4 * max(words, 1)
	c.settings = c.allocate(size)
	if sent := c.lock(size); sent != nil {
		for _, l := range c.legs {
			l.sent.bytes = sent[4*l.firstWord:]
		}
	}
	return firstWords
}

// cutIntoLegs cuts after each call, and before a step that would overwrite a plane on its way to the host.
func cutIntoLegs(steps []plane.Step) (legs [][]plane.Step) {
	start, exported := 0, map[*plane.Plane]bool{}
	overwrites := func(use plane.Use) bool { return use.Access == plane.Set && exported[use.Ref.Plane] }
	for i := range steps {
		if i > 0 && steps[i-1].Call != nil || slices.ContainsFunc(steps[i].Uses(), overwrites) {
			legs, start = append(legs, steps[start:i]), i
			clear(exported)
		}
		exported[steps[i].From.Plane] = true
	}
	return append(legs, steps[start:])
}

// newLeg starts a leg with its call and its outbox.
func (c *compiler) newLeg(own, all []plane.Step) *leg {
	l, size := &leg{}, 0
	for _, step := range own {
		l.call = step.Call
		from := step.From.Plane
		if step.To != nil && !from.Kept && sizeOf(from) <= maxParcel && countUses(own, from) == 2 && countUses(all, from) == 2 {
			c.posted[from] = size / 4
			l.parcels = append(l.parcels, parcel{step.To, size, sizeOf(from)})
			size += sizeOf(from)
		}
	}
	if size > 0 {
		l.outbox, l.inbox = c.allocate(size), c.lock(size)
	}
	return l
}

func countUses(steps []plane.Step, p *plane.Plane) (count int) {
	for i := range steps {
		for _, use := range steps[i].Uses() {
			if use.Ref.Plane == p {
				count++
			}
		}
	}
	return count
}

// moments lists the planes that need memory at each step. A download holds its plane until the leg ends.
func (c *compiler) moments(legs [][]plane.Step) (moments [][]*plane.Plane) {
	for _, steps := range legs {
		var downloading []*plane.Plane
		for _, step := range steps {
			var planes []*plane.Plane
			for _, use := range step.Uses() {
				if _, posted := c.posted[use.Ref.Plane]; !posted {
					planes = append(planes, use.Ref.Plane)
				}
			}
			if moments = append(moments, planes); step.To != nil {
				downloading = append(downloading, planes...)
			}
		}
		moments = append(moments, downloading)
	}
	return moments
}

func (c *compiler) buffer(p *plane.Plane) *cl.Buffer {
	if p.Kept {
		return c.cell(p)
	}
	return c.scratch[p]
}

// bind makes a step's own instance of its kernel, with the arguments that never change.
func (c *compiler) bind(step *plane.Step, l *leg, firstWord int) command {
	k, maxGroup, err := c.gpu.kernels.Kernel(reflect.TypeOf(step.Kernel).Elem().Name())
	if c.fail(err); err != nil {
		return command{}
	}
	c.kernels = append(c.kernels, k)
	width := min(groupWidth, max(maxGroup, 1))
	height := max(min(groupItems, maxGroup)/width, 1)
	launch := command{
		kernel: k, group: [2]uintptr{uintptr(width), uintptr(height)},
		grid: [2]uintptr{uintptr(roundUp(step.Width, width)), uintptr(roundUp(step.Height, height))},
	}
	c.work.Bind(k, 0, *c.settings)
	c.fail(k.SetInts(1, int32(firstWord)))
	c.fail(k.SetInts(2, int32(step.Width-1), int32(step.Height-1)))
	touched := map[*plane.Plane]bool{}
	for i, use := range step.Uses() {
		p, index := use.Ref.Plane, 3+2*i
		start, posted := c.posted[p]
		switch {
		case posted:
			c.work.Bind(k, index, *l.outbox)
		case p.Kept:
			launch.swappable = append(launch.swappable, argument{index: index, cell: c.cell(p)})
		default:
			c.work.Bind(k, index, *c.scratch[p])
		}
		at := [2]int{p.Width - 1, p.Height - 1}
		switch use.Access {
		case plane.At:
			at = [2]int{use.Ref.Dx, use.Ref.Dy}
		case plane.Set:
			at = [2]int{start, 0}
		}
		c.fail(k.SetInts(index+1, int32(at[0]), int32(at[1])))
		if !touched[p] {
			const mostPerPixel = 16 // a gather leaves most of a larger plane alone
			touched[p], launch.bytes = true, launch.bytes+min(sizeOf(p), mostPerPixel*step.Width*step.Height)
		}
	}
	return launch
}
