package flowio

import (
	"encoding/binary"
	"errors"
	"math"

	"github.com/adaflow/adaflow/flow"
)

const (
	floMagic      = "PIEH"
	floHeaderSize = 12
	floUnknown    = 1e10
)

func appendFlo(dst []byte, field *flow.Field) []byte {
	dst = binary.LittleEndian.AppendUint32(append(dst, floMagic...), uint32(field.Width))
	dst = binary.LittleEndian.AppendUint32(dst, uint32(field.Height))
	return appendPairs(dst, field, floUnknown)
}

func decodeFlo(data []byte) (*flow.Field, error) {
	if len(data) < floHeaderSize || string(data[:4]) != floMagic {
		return nil, errors.New(`not a .flo file: it does not start with "PIEH" and a size`)
	}
	le := binary.LittleEndian
	width, height, body := int(int32(le.Uint32(data[4:]))), int(int32(le.Uint32(data[8:]))), data[floHeaderSize:]
	if err := flow.CheckSize(width, height); err != nil {
		return nil, err
	}
	if err := checkLength(len(body), 8*width*height); err != nil {
		return nil, err
	}
	return fieldOf(width, height, func(i int) (u, v float32) {
		return math.Float32frombits(le.Uint32(body[8*i:])), math.Float32frombits(le.Uint32(body[8*i+4:]))
	}), nil
}
