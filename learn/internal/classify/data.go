// Package classify compares optimisers by training small classifiers on idx files.
package classify

import (
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gomlx/gomlx/pkg/core/dtypes"
	"github.com/gomlx/gomlx/pkg/core/shapes"
	"github.com/gomlx/gomlx/pkg/core/tensors"
	"gonum.org/v1/gonum/stat"

	"github.com/adaflow/adaflow/learn/internal/idx"
)

// Data is a set of labelled grey pictures, split for training and testing.
type Data struct {
	train, test examples
	classes     int
	levels      [256]float32 // each grey level, standardised over the training pictures
	checksum    string
}

type examples struct {
	pixels, labels []byte
	rows, columns  int
}

// Load reads the four files of an MNIST-like set from a folder.
func Load(dir string) (*Data, error) {
	train, err := loadExamples(dir, "train")
	if err != nil {
		return nil, err
	}
	test, err := loadExamples(dir, "t10k")
	if err != nil {
		return nil, err
	}
	if train.rows != test.rows || train.columns != test.columns {
		return nil, fmt.Errorf("%s: training pictures are %d×%d, test pictures %d×%d",
			dir, train.columns, train.rows, test.columns, test.rows)
	}
	var sum uint32
	for _, part := range [][]byte{train.pixels, train.labels, test.pixels, test.labels} {
		sum = crc32.Update(sum, crc32.IEEETable, part)
	}
	return &Data{
		train:    train,
		test:     test,
		classes:  1 + int(max(slices.Max(train.labels), slices.Max(test.labels))),
		levels:   standardLevels(train.pixels),
		checksum: fmt.Sprintf("%08x", sum),
	}, nil
}

func standardLevels(pixels []byte) (levels [256]float32) {
	var values, counts [256]float64
	for _, p := range pixels {
		counts[p]++
	}
	for i := range values {
		values[i] = float64(i)
	}
	mean, deviation := stat.PopMeanStdDev(values[:], counts[:])
	for i, value := range values {
		levels[i] = float32((value - mean) / max(deviation, 1))
	}
	return levels
}

func loadExamples(dir, split string) (examples, error) {
	pictures, err := loadArray(dir, split+"-images-idx3-ubyte", 3)
	if err != nil {
		return examples{}, err
	}
	labels, err := loadArray(dir, split+"-labels-idx1-ubyte", 1)
	if err != nil {
		return examples{}, err
	}
	if pictures.Dims[0] != labels.Dims[0] {
		return examples{}, fmt.Errorf("%s: %d %s pictures have %d labels", dir, pictures.Dims[0], split, labels.Dims[0])
	}
	return examples{pictures.Data, labels.Data, pictures.Dims[1], pictures.Dims[2]}, nil
}

func loadArray(dir, name string, rank int) (idx.Array, error) {
	// Unpacked on Windows, the files take the name stored in the archive, which has a dot.
	for _, candidate := range []string{name, name + ".gz", strings.Replace(name, "-idx", ".idx", 1)} {
		path := filepath.Join(dir, candidate)
		if info, err := os.Stat(path); errors.Is(err, os.ErrNotExist) || err == nil && info.IsDir() {
			continue
		}
		file, err := os.Open(path)
		if err != nil {
			return idx.Array{}, err
		}
		array, err := idx.Read(file)
		if err = errors.Join(err, file.Close()); err != nil {
			return idx.Array{}, fmt.Errorf("%s: %w", path, err)
		}
		if len(array.Dims) != rank {
			return idx.Array{}, fmt.Errorf("%s: has %d dimensions, not %d", path, len(array.Dims), rank)
		}
		return array, nil
	}
	return idx.Array{}, fmt.Errorf("%s holds neither %s nor %[2]s.gz", dir, name)
}

// batch returns the chosen examples as pictures and one-hot labels.
func (d *Data) batch(from examples, chosen []int) (pictures, labels *tensors.Tensor) {
	size := from.rows * from.columns
	pictures = tensors.FromShape(shapes.Make(dtypes.Float32, len(chosen), from.rows, from.columns, 1))
	tensors.MustMutableFlatData(pictures, func(flat []float32) {
		for i, example := range chosen {
			for j, p := range from.pixels[example*size:][:size] {
				flat[i*size+j] = d.levels[p]
			}
		}
	})
	oneHot := make([]float32, len(chosen)*d.classes)
	for i, example := range chosen {
		oneHot[i*d.classes+int(from.labels[example])] = 1
	}
	return pictures, tensors.FromFlatDataAndDimensions(oneHot, len(chosen), d.classes)
}
