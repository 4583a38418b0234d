package capture_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"

	"github.com/adaflow/adaflow/capture"
)

func Example() {
	// A file's name, "0" for a camera, or an rtsp:// URL would do as well.
	source, err := capture.Open(capture.Demo, capture.Options{ShortSide: 180})
	if err != nil {
		log.Fatal(err)
	}
	defer source.Close()

	var frame capture.Frame
	for range 3 {
		if err := source.Read(context.Background(), &frame); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("frame %d at %.3f s is %v\n", frame.Index, frame.Time.Seconds(), frame.Gray.Rect.Size())
	}
	// Output:
	// frame 0 at 0.000 s is (320,180)
	// frame 1 at 0.033 s is (320,180)
	// frame 2 at 0.067 s is (320,180)
}
