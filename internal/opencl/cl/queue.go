package cl

import "unsafe"

var (
	createCommandQueue  = declare("clCreateCommandQueue")
	releaseCommandQueue = declare("clReleaseCommandQueue")
	enqueueNDRange      = declare("clEnqueueNDRangeKernel")
	enqueueWriteBuffer  = declare("clEnqueueWriteBuffer")
	enqueueReadBuffer   = declare("clEnqueueReadBuffer")
	enqueueFillBuffer   = declare("clEnqueueFillBuffer")
	enqueueMapBuffer    = declare("clEnqueueMapBuffer")
	enqueueUnmap        = declare("clEnqueueUnmapMemObject")
	enqueueMarker       = declare("clEnqueueMarkerWithWaitList")
	releaseEvent        = declare("clReleaseEvent")
	flush               = declare("clFlush")
	finish              = declare("clFinish")
)

// Queue runs commands in order, while the host goes on. It is not safe for concurrent use.
//
// After a call has failed, the rest do nothing, and Err says why. Host memory that a command is given must
// stay in place and unchanged until Finish. The commands of a frame allocate nothing, as their arguments
// pass through the queue's own fields.
type Queue struct {
	Err error

	context       *Context
	handle        uintptr
	args          [9]uintptr
	global, local [2]uintptr
	buffer        Buffer
	event         uintptr
	zero          uint32
}

// NewQueue returns a queue, whose Err says if it could not be made.
//
//go:noinline
func (c *Context) NewQueue() *Queue {
	q := &Queue{context: c} // on the heap, so its fields never move
	q.handle, q.Err = createCommandQueue.create(c.handle, c.id, 0)
	return q
}

func (q *Queue) call(f *function, args ...uintptr) {
	if q.Err == nil {
		q.Err = f.call(q.args[:copy(q.args[:], args)]...)
	}
}

func address[T any](p *T) uintptr { return uintptr(unsafe.Pointer(p)) }

// Bind sets an argument of a kernel that is a buffer.
func (q *Queue) Bind(k Kernel, index int, b Buffer) {
	q.buffer = b
	q.call(setKernelArg, uintptr(k), uintptr(index), unsafe.Sizeof(b), address(&q.buffer))
}

// Launch runs a kernel over a grid, which is a whole number of groups each way.
func (q *Queue) Launch(k Kernel, grid, group [2]uintptr) {
	q.global, q.local = grid, group
	q.call(enqueueNDRange, q.handle, uintptr(k), 2, 0, address(&q.global), address(&q.local), 0, 0, 0)
}

// Write copies from the host, to an offset in bytes.
func (q *Queue) Write(to Buffer, offset int, from []byte) {
	q.call(enqueueWriteBuffer, q.handle, uintptr(to), 0, uintptr(offset), uintptr(len(from)), address(&from[0]), 0, 0, 0)
}

// Read copies to the host, after the commands that a queue, this or another, has been given so far.
func (q *Queue) Read(to []byte, from Buffer, after *Queue) {
	if after == q {
		q.call(enqueueReadBuffer, q.handle, uintptr(from), 0, 0, uintptr(len(to)), address(&to[0]), 0, 0, 0)
		return
	}
	if after.call(enqueueMarker, after.handle, 0, 0, address(&q.event)); after.Err != nil {
		return
	}
	after.Flush() // or this queue could wait for ever
	q.call(enqueueReadBuffer, q.handle, uintptr(from), 0, 0, uintptr(len(to)), address(&to[0]), 1, address(&q.event), 0)
	q.Flush()
	q.always(releaseEvent, q.event)
}

// Clear fills a buffer, whose size is a multiple of 4, with zeros.
func (q *Queue) Clear(b Buffer, size int) {
	q.call(enqueueFillBuffer, q.handle, uintptr(b), address(&q.zero), unsafe.Sizeof(q.zero), 0, uintptr(size), 0, 0, 0)
}

// Flush has the device start on the commands so far.
func (q *Queue) Flush() { q.call(flush, q.handle) }

// Finish waits for all commands, even after a failure, so that none can touch the host's memory later.
func (q *Queue) Finish() { q.always(finish, q.handle) }

func (q *Queue) always(f *function, object uintptr) {
	if object == 0 {
		return
	}
	earlier := q.Err
	q.Err = nil
	if q.call(f, object); earlier != nil {
		q.Err = earlier
	}
}

// Release waits for the queue and frees it.
func (q *Queue) Release() {
	q.Finish()
	releaseCommandQueue.release(q.handle)
}

// Locked is host memory that the driver has made, which a device copies to and from at full speed, in the background.
type Locked struct {
	Bytes  []byte
	buffer Buffer
}

// Lock returns host memory of the given size, or none if Err is set. It waits for the queue.
func (q *Queue) Lock(size int) (l Locked) {
	if q.Err != nil {
		return Locked{}
	}
	const blocking, readAndWrite = 1, 3
	var handle, start uintptr
	if handle, q.Err = createBuffer.create(q.context.handle, memReadWrite|memAllocHostPointer, uintptr(size), 0); q.Err != nil {
		return Locked{}
	}
	if start, q.Err = enqueueMapBuffer.create(q.handle, handle, blocking, readAndWrite, 0, uintptr(size), 0, 0, 0); q.Err != nil {
		Buffer(handle).Release()
		return Locked{}
	}
	return Locked{unsafe.Slice(*(**byte)(unsafe.Pointer(&start)), size), Buffer(handle)}
}

// Unlock frees memory from Lock, if there is any.
func (q *Queue) Unlock(l Locked) {
	if l.buffer != 0 {
		_ = enqueueUnmap.call(q.handle, uintptr(l.buffer), address(&l.Bytes[0]), 0, 0, 0)
		l.buffer.Release()
	}
}
