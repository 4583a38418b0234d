package opencl

import (
	"cmp"
	"runtime"
	"unsafe"

	"github.com/adaflow/adaflow/internal/opencl/cl"
	"github.com/adaflow/adaflow/internal/plane"
)

// device is one user's share of a GPU. Its first failure stays in its queue, and every later run returns it.
type device struct {
	gpu *GPU
	// downloads has the copies of whole planes to the host, so that kernels go on meanwhile.
	work, downloads *cl.Queue
	// pinner holds the caller's memory while downloads write to it. Every run ends with it empty, as the
	// runtime would panic on collecting a full one, in a device that was never closed.
	pinner runtime.Pinner

	// kept has a cell for each kept plane, which steps point to. A swap exchanges the contents of two.
	kept    map[*plane.Plane]*cl.Buffer
	scratch plane.Scratch[*cl.Buffer]
	// frames are used in turn for loading planes, so that a pair of frames needs no wait.
	frames [2]staging

	// waits counts the times that the queues have been drained.
	waits      int
	unreported Usage

	// What Close frees.
	buffers []cl.Buffer
	memory  int64
	kernels []cl.Kernel
	locked  []cl.Locked
}

// staging is host memory from which the device copies in the background.
type staging struct {
	bytes []byte
	// freeAt is the number of waits after which the last copy is sure to be over.
	freeAt int
}

func (d *device) err() error { return cmp.Or(d.work.Err, d.downloads.Err) }

func (d *device) fail(err error) { d.work.Err = cmp.Or(d.work.Err, err) }

func (d *device) wait() {
	d.work.Finish()
	d.downloads.Finish()
	d.pinner.Unpin()
	d.waits++
	d.unreported.Waits++
}

// allocate returns a buffer of zeros. Clearing it also makes a lazy driver find the memory now.
func (d *device) allocate(size int) *cl.Buffer {
	size = roundUp(size, 4)
	if d.err() == nil {
		d.fail(d.gpu.reserve(size))
	}
	if d.err() != nil {
		return new(cl.Buffer)
	}
	buffer, err := d.gpu.NewBuffer(size)
	d.fail(err)
	d.buffers, d.memory = append(d.buffers, buffer), d.memory+int64(size)
	d.work.Clear(buffer, size)
	return &buffer
}

// lock returns host memory for copies, or nil after a failure.
func (d *device) lock(size int) []byte {
	d.locked = append(d.locked, d.work.Lock(size))
	return d.locked[len(d.locked)-1].Bytes
}

func roundUp(n, unit int) int { return (n + unit - 1) / unit * unit }

func sizeOf(p *plane.Plane) int { return p.Width * p.Height * p.PixelSize }

func bytesOf(floats []float32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(floats))), 4*len(floats))
}

// cell returns the cell of a kept plane, taking its memory at first use.
func (d *device) cell(p *plane.Plane) *cl.Buffer {
	if d.kept[p] == nil {
		d.kept[p] = d.allocate(sizeOf(p))
	}
	return d.kept[p]
}

// Swap implements [plane.Device].
func (d *device) Swap(a, b *plane.Plane) {
	cellA, cellB := d.cell(a), d.cell(b)
	*cellA, *cellB = *cellB, *cellA
}

// LoadBytes implements [plane.Device].
func (d *device) LoadBytes(dst plane.Bytes, pix []uint8, stride int) {
	if pix != nil {
		d.load(dst.Plane, pix, stride)
	}
}

// LoadFloats implements [plane.Device].
func (d *device) LoadFloats(dst plane.Floats, pix []float32) {
	d.load(dst.Plane, bytesOf(pix), 4*dst.Width)
}

func (d *device) load(dst *plane.Plane, pix []byte, stride int) {
	d.frames[0], d.frames[1] = d.frames[1], d.frames[0]
	from, size, row := &d.frames[0], sizeOf(dst), dst.Width*dst.PixelSize
	if len(from.bytes) < size {
		d.frames = [2]staging{{bytes: d.lock(size)}, {bytes: d.lock(size)}}
	}
	if d.err() != nil {
		return
	}
	d.reclaim(from)
	for y := range dst.Height {
		copy(from.bytes[y*row:], pix[y*stride:][:row])
	}
	d.upload(*d.cell(dst), 0, from, size)
	d.work.Flush()
}

// reclaim waits until staging memory may be changed.
func (d *device) reclaim(s *staging) {
	if d.waits < s.freeAt {
		d.wait()
	}
}

func (d *device) upload(to cl.Buffer, offset int, from *staging, size int) {
	d.work.Write(to, offset, from.bytes[:size])
	from.freeAt = d.waits + 1
	d.unreported.Uploads++
	d.unreported.BytesUp += int64(size)
}

// download reads into memory that is locked or pinned, once the work so far is done.
func (d *device) download(on *cl.Queue, to []byte, from cl.Buffer) {
	on.Read(to, from, d.work)
	d.unreported.Downloads++
	d.unreported.BytesDown += int64(len(to))
}

// Close implements [plane.Device].
func (d *device) Close() {
	for _, l := range d.locked {
		d.work.Unlock(l)
	}
	d.work.Release()
	d.downloads.Release()
	d.pinner.Unpin()
	for _, k := range d.kernels {
		k.Release()
	}
	for _, b := range d.buffers {
		b.Release()
	}
	d.unreported.Memory = -d.memory
	d.gpu.report(&d.unreported)
}
