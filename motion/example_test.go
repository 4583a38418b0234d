package motion_test

import (
	"fmt"
	"log"
	"time"

	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/internal/scene"
	"github.com/adaflow/adaflow/motion"
)

func Example() {
	video := scene.MovingBox(320, 240, 60, 2, 0, 1) // a square that moves right by 2 pixels a frame
	const interval = time.Second / 50

	estimator, err := flow.New(320, 240, flow.Balanced.Options())
	if err != nil {
		log.Fatal(err)
	}
	defer estimator.Close()

	options := motion.DefaultOptions()
	options.Scale = motion.Scale{Unit: "mm", PerPixel: 0.1}
	options.Lines = []motion.Line{{Name: "gate", From: motion.Point{0.6, 1}, To: motion.Point{0.6, 0}}}
	analyzer, err := motion.New(options)
	if err != nil {
		log.Fatal(err)
	}

	pair := motion.Pair{Field: flow.NewField(320, 240), Second: video.Gray(0), Interval: interval}
	for i := range 25 {
		pair.Index, pair.Time = i, time.Duration(i)*interval
		pair.First, pair.Second = pair.Second, video.Gray(float64(i+1))
		if err := estimator.Pair(pair.Field, pair.First, pair.Second); err != nil {
			log.Fatal(err)
		}
		report, err := analyzer.Analyze(pair)
		if err != nil {
			log.Fatal(err)
		}
		for _, event := range report.Events {
			fmt.Printf("%s at %s%s: %.0f %s\n", event.Type, event.Zone, event.Line, event.Speed, event.Unit)
		}
	}
	// Output:
	// motion_start at frame: 10 mm/s
	// crossing at gate: 10 mm/s
}
