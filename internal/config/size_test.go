package config_test

import (
	"testing"

	"github.com/adaflow/adaflow/internal/config"
)

func TestSpellingsOfASize(t *testing.T) {
	var size config.Size
	for _, text := range []string{"640x360", "640X360", "640×360", " 640 x 360 "} {
		if err := size.UnmarshalText([]byte(text)); err != nil || size != (config.Size{X: 640, Y: 360}) {
			t.Errorf("%q is %v, with error %v", text, size, err)
		}
	}
	for _, text := range []string{"", "640", "0x0", "-640x360", "640x360x3", "9000x0"} {
		if size.UnmarshalText([]byte(text)) == nil {
			t.Errorf("%q was taken for a size", text)
		}
	}
}
