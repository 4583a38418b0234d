package stereo_test

import (
	"fmt"
	"log"

	"github.com/adaflow/adaflow/adaptive/stereo"
	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/internal/scene"
)

func Example() {
	wall := scene.Pan(160, 120, -8, 0, 1) // stands for two pictures from your cameras
	left, right := wall.Gray(0), wall.Gray(1)

	matcher, err := stereo.New(160, 120, stereo.Defaults(flow.Balanced))
	if err != nil {
		log.Fatal(err)
	}
	defer matcher.Close()
	result := stereo.NewMap(160, 120)
	if err := matcher.Match(result, left, right); err != nil {
		log.Fatal(err)
	}
	centre, camera := result.Disparity[60*160+80], stereo.Camera{Focal: 200, Baseline: 0.12}
	fmt.Printf("%.0f pixels, %.1f metres\n", centre, camera.Depth(centre))
	// Output: 8 pixels, 3.0 metres
}
