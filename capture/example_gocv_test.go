package capture_test

import (
	"fmt"
	"image"
	"image/color"
	"log"
	"time"

	"gocv.io/x/gocv"

	"github.com/adaflow/adaflow/flow"
)

// A program that already has its frames as gocv Mats does not need this package:
// the solver reads a grey Mat's memory in place.
func Example_ownFrames() {
	const width, height = 320, 240
	estimator, err := flow.New(width, height, flow.Balanced.Options())
	if err != nil {
		log.Fatal(err)
	}
	defer estimator.Close()
	field := flow.NewField(width, height)

	bgr, gray := gocv.NewMatWithSize(height, width, gocv.MatTypeCV8UC3), gocv.NewMat()
	defer bgr.Close()
	defer gray.Close()
	for i := range 3 {
		// In place of camera.Read(&bgr): a word that moves right by 4 pixels a frame.
		bgr.SetTo(gocv.NewScalar(90, 40, 20, 0))
		gocv.PutText(&bgr, "gocv", image.Pt(60+4*i, 140), gocv.FontHersheySimplex, 2.5, color.RGBA{R: 255, G: 220}, 5)

		gocv.CvtColor(bgr, &gray, gocv.ColorBGRToGray)
		pix, err := gray.DataPtrUint8()
		if err != nil {
			log.Fatal(err)
		}
		frame := &image.Gray{Pix: pix, Stride: gray.Step(), Rect: image.Rect(0, 0, gray.Cols(), gray.Rows())}
		step, err := estimator.Next(field, frame, time.Duration(i)*time.Second/30) // keeps no reference to pix
		if err != nil {
			log.Fatal(err)
		}
		if step.Paired && !step.Cut {
			u, _ := field.At(150, 120)
			fmt.Printf("%.0f px a frame\n", u)
		}
	}
	// Output:
	// 4 px a frame
	// 4 px a frame
}
