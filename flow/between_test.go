package flow

import (
	"bytes"
	"image"
	"math/rand/v2"
	"testing"
)

func TestGreyIsTheSameByEveryPath(t *testing.T) {
	whole := image.NewNRGBA(image.Rect(-3, 5, 90, 70))
	_, _ = rand.NewChaCha8([32]byte{}).Read(whole.Pix)
	opaque := image.NewNRGBA(whole.Rect)
	for i, level := range whole.Pix {
		opaque.Pix[i] = max(level, uint8(i%4/3*255))
	}
	part := image.Rect(4, 9, 90, 70)
	for _, picture := range []image.Image{whole, opaque.SubImage(part), (*image.RGBA)(opaque).SubImage(part)} {
		got, want := grey(picture), grey(struct{ image.Image }{picture})
		if got.Rect != want.Rect || !bytes.Equal(got.Pix, want.Pix) {
			t.Errorf("the fast path for %T gives another picture", picture)
		}
	}
}
