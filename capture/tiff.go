package capture

import (
	"encoding/binary"
	"errors"
	"image"
	"io"
)

var tiffOrders = map[string]binary.ByteOrder{"II*\x00": binary.LittleEndian, "MM\x00*": binary.BigEndian}

// tiffSize reads the size of a TIFF's first picture. Go's decoder would refuse kinds that OpenCV reads, and even writes.
func tiffSize(file io.ReaderAt, order binary.ByteOrder) (size image.Point, err error) {
	const widthTag, heightTag, shortType = 256, 257, 3
	read := func(offset int64, into any) {
		if err == nil {
			err = binary.Read(io.NewSectionReader(file, offset, int64(binary.Size(into))), order, into)
		}
	}
	var directory uint32
	var count uint16
	read(4, &directory)
	read(int64(directory), &count)
	entries := make([]struct {
		Tag, Type uint16
		Count     uint32
		Value     [4]byte
	}, count)
	if read(int64(directory)+2, entries); err != nil {
		return size, errors.New("the TIFF picture is damaged or cut short")
	}
	for _, entry := range entries {
		value := int(order.Uint32(entry.Value[:]))
		if entry.Type == shortType {
			value = int(order.Uint16(entry.Value[:]))
		}
		switch entry.Tag {
		case widthTag:
			size.X = max(size.X, value)
		case heightTag:
			size.Y = max(size.Y, value)
		}
	}
	return size, nil
}
