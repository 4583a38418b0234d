package segment_test

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"log"

	"github.com/adaflow/adaflow/adaptive/segment"
	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/picture"
)

func Example() {
	img := image.NewGray(image.Rect(0, 0, 100, 100))
	draw.Draw(img, image.Rect(0, 70, 100, 100), image.NewUniform(color.Gray{Y: 200}), image.Point{}, draw.Src)
	planes := picture.PlanesOf(img)

	options := segment.Defaults(flow.Balanced)
	options.Labels = 2
	segmenter, err := segment.New(planes.Width, planes.Height, len(planes.Channels), options)
	if err != nil {
		log.Fatal(err)
	}
	defer segmenter.Close()
	var result segment.Result
	if err := segmenter.Segment(&result, planes); err != nil {
		log.Fatal(err)
	}
	for label, region := range result.Regions {
		fmt.Printf("label %d: %d pixels of grey %.0f\n", label, region.Pixels, region.Mean[0])
	}
	// Output:
	// label 0: 7000 pixels of grey 0
	// label 1: 3000 pixels of grey 200
}
