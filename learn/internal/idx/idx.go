// Package idx reads the file format of MNIST and Fashion-MNIST.
package idx

import (
	"bufio"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

const (
	unsignedBytes = 0x08
	maxBytes      = 1<<31 - 2
)

// Array is an array of bytes, with its last dimension varying fastest.
type Array struct {
	Dims []int
	Data []byte
}

// Read reads an idx file of unsigned bytes, plain or compressed with gzip.
func Read(r io.Reader) (Array, error) {
	buffered := bufio.NewReader(r)
	r = buffered
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
		var err error
		if r, err = gzip.NewReader(r); err != nil {
			return Array{}, err
		}
	}
	dims, size, err := readHeader(r)
	if err != nil {
		return Array{}, err
	}
	// Memory grows with what is read, not with what the header claims.
	data, err := io.ReadAll(io.LimitReader(r, size+1))
	switch {
	case err != nil:
		return Array{}, err
	case int64(len(data)) < size:
		return Array{}, fmt.Errorf("truncated: %d of %d bytes", len(data), size)
	case int64(len(data)) > size:
		return Array{}, fmt.Errorf("longer than the %d bytes that its header gives", size)
	}
	return Array{Dims: dims, Data: data}, nil
}

func readHeader(r io.Reader) (dims []int, size int64, err error) {
	var magic struct {
		Zero       uint16
		Type, Rank uint8
	}
	if binary.Read(r, binary.BigEndian, &magic) != nil || magic.Zero != 0 || magic.Rank == 0 {
		return nil, 0, errors.New("not an idx file")
	}
	if magic.Type != unsignedBytes {
		return nil, 0, fmt.Errorf("holds elements of type %#02x, not unsigned bytes", magic.Type)
	}
	lengths := make([]uint32, magic.Rank)
	if err := binary.Read(r, binary.BigEndian, lengths); err != nil {
		return nil, 0, fmt.Errorf("truncated header: %w", err)
	}
	size = 1
	for _, length := range lengths {
		if size *= int64(length); size == 0 || size > maxBytes {
			return nil, 0, fmt.Errorf("dimensions %v are empty or over the limit of 2 GiB", lengths)
		}
		dims = append(dims, int(length))
	}
	return dims, size, nil
}
