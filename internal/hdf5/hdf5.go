// Package hdf5 lays out the simplest HDF5 file: float32 matrices of one size, in the root group.
//
// Each matrix has a place that follows from its number alone, so that many threads can write them in any order
// and a run can resume. libhdf5 offers neither. The structures are the oldest versions in the HDF5 File Format
// Specification, which every reader takes.
package hdf5

import (
	"encoding/binary"
	"io"
	"math"
	"slices"
	"strings"
)

const (
	superblockSize = 96
	entrySize      = 40 // of a symbol table entry
	undefined      = uint64(math.MaxUint64)
)

// Layout places matrices of Rows × Columns.
type Layout struct{ Rows, Columns int }

func (l Layout) size() uint64 { return 4 * uint64(l.Rows) * uint64(l.Columns) }

func (l Layout) offset(number int) uint64 { return superblockSize + uint64(number)*l.size() }

// WriteMatrix writes a row-major matrix in its place. It returns scratch, grown, for the next call.
func (l Layout) WriteMatrix(file io.WriterAt, number int, values []float32, scratch []byte) ([]byte, error) {
	scratch = put(scratch[:0], values)
	_, err := file.WriteAt(scratch, int64(l.offset(number)))
	return scratch, err
}

// Finish makes the file readable, given the name of each matrix in the order of their numbers.
func (l Layout) Finish(file io.WriterAt, names []string) error {
	base := l.offset(len(names))
	var index []byte
	here := func() uint64 { return base + uint64(len(index)) }

	type link struct {
		name           string
		inHeap, header uint64
	}
	links := make([]link, len(names))
	heap := make([]byte, 8) // offset 0 is the empty name
	for i, name := range names {
		links[i] = link{name, uint64(len(heap)), here()}
		heap = pad(append(append(heap, name...), 0))
		index = append(index, l.datasetHeader(i)...)
	}
	slices.SortFunc(links, func(a, b link) int { return strings.Compare(a.name, b.name) })

	const heapHeaderSize, noFreeBlock = 32, uint64(1)
	heapAt := here()
	index = put(index, []byte("HEAP"), uint32(0), uint64(len(heap)), noFreeBlock, heapAt+heapHeaderSize, heap)

	// Nodes hold up to 2k entries. This k lets one B-tree node point at all the leaves.
	k := max(4, int(math.Sqrt(float64(len(links))))/2+1)
	children := put(nil, uint64(0))
	leaves := 0
	for leaf := range slices.Chunk(links, 2*k) {
		children = put(children, here(), leaf[len(leaf)-1].inHeap)
		leaves++
		index = put(index, []byte("SNOD"), uint16(1), uint16(len(leaf)))
		for _, link := range leaf {
			index = put(index, link.inHeap, link.header, [entrySize - 16]byte{})
		}
		index = append(index, make([]byte, (2*k-len(leaf))*entrySize)...)
	}
	treeAt := here()
	index = put(index, []byte("TREE"), uint16(0), uint16(leaves), undefined, undefined, children, make([]byte, (2*k-leaves)*16))

	const symbolTable = 0x11
	rootAt := here()
	index = append(index, objectHeader(message(symbolTable, treeAt, heapAt))...)
	if _, err := file.WriteAt(index, int64(base)); err != nil {
		return err
	}

	const cachedGroup = uint64(1)
	_, err := file.WriteAt(put(nil, []byte("\x89HDF\r\n\x1a\n"), [8]byte{5: 8, 6: 8}, uint16(k), uint16(k), uint32(0),
		uint64(0), undefined, here(), undefined, // base, free space, end of file, driver
		uint64(0), rootAt, cachedGroup, treeAt, heapAt), 0)
	return err
}

func (l Layout) datasetHeader(number int) []byte {
	const dataspace, datatype, fillValue, dataLayout = 1, 3, 5, 8
	return objectHeader(
		message(dataspace, [8]byte{1, 2}, uint64(l.Rows), uint64(l.Columns)),
		// IEEE float32, little-endian: sign at bit 31, 8 bits of exponent at 23, 23 of mantissa at 0, bias 127.
		message(datatype, [4]byte{0x11, 0x20, 31}, uint32(4), uint16(0), uint16(32), [4]byte{23, 8, 0, 23}, uint32(127)),
		message(fillValue, [4]byte{2, 2, 2, 0}),                        // none defined
		message(dataLayout, [2]byte{3, 1}, l.offset(number), l.size())) // contiguous
}

func objectHeader(messages ...[]byte) []byte {
	const version, references = uint16(1), uint32(1)
	body := slices.Concat(messages...)
	return put(nil, version, uint16(len(messages)), references, uint32(len(body)), uint32(0), body)
}

func message(kind uint16, fields ...any) []byte {
	body := pad(put(nil, fields...))
	return put(nil, kind, uint16(len(body)), uint32(0), body)
}

func put(dst []byte, fields ...any) []byte {
	for _, field := range fields {
		dst, _ = binary.Append(dst, binary.LittleEndian, field) // every field has a fixed size
	}
	return dst
}

func pad(data []byte) []byte { return append(data, make([]byte, -len(data)&7)...) }
