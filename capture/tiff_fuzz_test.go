package capture

import (
	"bytes"
	"encoding/binary"
	"testing"
)

func FuzzTIFFSize(f *testing.F) {
	f.Add([]byte("MM\x00*\x00\x00\x00\x08\x00\x01\x01\x00\x00\x04\x00\x00\x00\x01\x00\x01\x00\x00"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if size, err := tiffSize(bytes.NewReader(data), binary.BigEndian); size.X < 0 || size.Y < 0 || err == nil && len(data) < 8 {
			t.Errorf("%d bytes gave %v, %v", len(data), size, err)
		}
	})
}
