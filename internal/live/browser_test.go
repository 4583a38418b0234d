package live

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/adaflow/adaflow/internal/browsertest"
	"github.com/adaflow/adaflow/internal/testkit"
	"github.com/adaflow/adaflow/stream"
)

func TestABrowsersCameraComesBackAsFlow(t *testing.T) {
	clip, pan := fmt.Appendf(nil, "YUV4MPEG2 W%d H%d F25:1 Ip C420\n", width, height), panRight()
	for i := range 100 {
		p := pan.Color(float64(i))
		clip = append(clip, slices.Concat([]byte("FRAME\n"), p.Y, p.Cb, p.Cr)...)
	}
	camera := testkit.WriteFile(t, filepath.Join(t.TempDir(), "pan.y4m"), string(clip))
	options := optionsFor(configFile(t, "source: browser"))
	options.Settings.Scale = 62.5
	s := serve(t, options, stream.Options{})

	p := tab{browsertest.Start(t, "use-file-for-fake-video-capture="+camera), t}
	p.Open(s.url + "?view=flow")
	p.click("#share-camera")
	p.waitLive()
	p.waitColour(0.5, 0.5, 0.8)
}
