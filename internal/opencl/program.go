package opencl

import (
	"time"
	"unsafe"

	"github.com/adaflow/adaflow/internal/opencl/cl"
)

// program is a compiled program.
type program struct {
	*device
	// settings has the words of every leg.
	settings *cl.Buffer
	legs     []*leg
}

// A leg is the steps between two calls on the host. The host queues them all without waiting.
type leg struct {
	// words are the addresses of the kernels' settings, which go to the program's buffer from index firstWord on.
	words     []unsafe.Pointer
	firstWord int
	// sent is the words as the device has them, if it has had any.
	sent staging

	commands []command

	// The outbox is one buffer for the small planes that only the host reads, so that one copy brings them all.
	outbox  *cl.Buffer
	inbox   []byte
	parcels []parcel

	call func()
}

// command is a launch, or else a download of a whole plane.
type command struct {
	kernel      cl.Kernel
	grid, group [2]uintptr
	// swappable lists the arguments that are kept planes. All the others are bound once.
	swappable []argument

	from *cl.Buffer
	to   *[]float32
	// bytes is how much is downloaded, or touched by the launch.
	bytes int
}

type argument struct {
	index int
	cell  *cl.Buffer
	bound cl.Buffer
}

// parcel is a plane's place in the outbox, in bytes.
type parcel struct {
	to           *[]float32
	offset, size int
}

// flushEvery is the number of launches after which the device is told to start. Some drivers would wait for all.
const flushEvery = 32

// Run implements [plane.Compiled]. It tells no times, as it does not wait between stages,
// and it may return with kernels still running if the host needs nothing from them.
func (p *program) Run(func(string, time.Duration)) error {
	defer p.gpu.report(&p.unreported)
	for _, l := range p.legs {
		if p.err() != nil {
			break
		}
		if p.run(l); l.call != nil && p.err() == nil {
			l.call()
		}
	}
	return p.err()
}

func (p *program) run(l *leg) {
	p.sendSettings(l)
	awaited := false
	for i := range l.commands {
		if c := &l.commands[i]; c.kernel != 0 {
			p.launch(c)
		} else if *c.to != nil {
			to := bytesOf((*c.to)[:c.bytes/4])
			p.pinner.Pin(&to[0])
			p.download(p.downloads, to, *c.from)
			awaited = true
		}
		if i%flushEvery == flushEvery-1 {
			p.work.Flush()
		}
	}
	if len(l.parcels) > 0 {
		p.download(p.work, l.inbox, *l.outbox)
	} else if !awaited {
		p.work.Flush()
		return
	}
	p.wait()
	for _, parcel := range l.parcels {
		copy(bytesOf(*parcel.to), l.inbox[parcel.offset:][:parcel.size])
	}
}

// sendSettings uploads a leg's settings, if any has changed.
func (p *program) sendSettings(l *leg) {
	sent := unsafe.Slice((*uint32)(unsafe.Pointer(unsafe.SliceData(l.sent.bytes))), len(l.words))
	stale := l.sent.freeAt == 0 && len(l.words) > 0
	for i := 0; i < len(sent) && !stale; i++ {
		stale = sent[i] != *(*uint32)(l.words[i])
	}
	if !stale {
		return
	}
	p.reclaim(&l.sent)
	for i, word := range l.words {
		sent[i] = *(*uint32)(word)
	}
	p.upload(*p.settings, 4*l.firstWord, &l.sent, 4*len(sent))
}

func (p *program) launch(c *command) {
	for i := range c.swappable {
		if a := &c.swappable[i]; a.bound != *a.cell {
			a.bound = *a.cell
			p.work.Bind(c.kernel, a.index, a.bound)
		}
	}
	p.work.Launch(c.kernel, c.grid, c.group)
	p.unreported.Launches++
	p.unreported.BytesTouched += int64(c.bytes)
}
