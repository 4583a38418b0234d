package main

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/image/tiff"

	"github.com/adaflow/adaflow/internal/atomicfile"
	"github.com/adaflow/adaflow/internal/disk"
	"github.com/adaflow/adaflow/internal/pngenc"
)

// outputFile is a file that a flag may ask for, and the endings that its name may have.
type outputFile struct {
	flag, path string
	endings    []string
}

var (
	pictureEndings = []string{".png", ".tif", ".tiff", ".jpg", ".jpeg"}
	lambdaEndings  = []string{".npy", ".png"}
)

func ending(path string) string { return strings.ToLower(filepath.Ext(path)) }

// checkOutputs refuses a wrong ending, and a name that an input or an earlier output has.
func checkOutputs(taken []string, outputs ...outputFile) error {
	for _, o := range outputs {
		clashes := func(other string) bool {
			return filepath.Clean(o.path) == filepath.Clean(other) || disk.Same(o.path, other)
		}
		switch {
		case o.path == "":
		case !slices.Contains(o.endings, ending(o.path)):
			return fmt.Errorf("%s needs a name that ends in %s", o.flag, strings.Join(o.endings, " or "))
		case slices.ContainsFunc(taken, clashes):
			return fmt.Errorf("writing %s would overwrite an input or another output", o.path)
		default:
			taken = append(taken, o.path)
		}
	}
	return nil
}

// writeImage writes a picture in the format of one of the pictureEndings.
func writeImage(path string, img image.Image) (err error) {
	var encoded bytes.Buffer
	switch ending(path) {
	case ".png":
		err = pngenc.Encode(&encoded, img)
	case ".tif", ".tiff":
		err = tiff.Encode(&encoded, img, nil)
	default:
		err = jpeg.Encode(&encoded, img, &jpeg.Options{Quality: 95})
	}
	if err != nil {
		return err
	}
	return atomicfile.Write(path, encoded.Bytes())
}
