package main

import (
	"errors"
	"image"
	"image/png"
	"os"
	"path/filepath"

	"github.com/adaflow/adaflow/internal/imaging/sample"
	"github.com/adaflow/adaflow/internal/scene"
	"github.com/adaflow/adaflow/picture"
)

type samplesCommand struct {
	Folder string `arg:"" type:"existingdir" help:"Where to write them."`
}

// Run writes the inputs of the pictures in the manual.
func (c *samplesCommand) Run(f *flags) error {
	const width, height = 400, 300
	noisy := func(clean *picture.Planes, sigma float64) image.Image {
		img := picture.Clone(picture.NewI420(width, height))
		sample.Rising(sigma).Add(clean, f.Seed).Store(img)
		return img
	}
	pond := picture.NewI420(width, height)
	scene.NewDemo(width, height).Render(nil, pond, 0)
	shapes, _ := sample.Shapes(width, height, 3, 4, f.Seed)
	left, right, _ := sample.Stereo(width, height, 24, f.Seed)
	for name, img := range map[string]image.Image{"pond": noisy(picture.PlanesOf(pond), 50), "shapes": noisy(shapes, 80), "left": left, "right": right} {
		file, err := os.Create(filepath.Join(c.Folder, name+".png"))
		if err != nil {
			return err
		}
		if err := errors.Join(png.Encode(file, img), file.Close()); err != nil {
			return err
		}
	}
	return nil
}
