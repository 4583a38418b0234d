package capture

import (
	"net/url"
	"strings"
	"testing"
)

func TestAddress(t *testing.T) {
	for _, c := range [][3]string{
		{"rtsp://cam/live", "rtsp://cam/live", "rtsp://cam/live"},
		{" RTSP://me:a@b#c@cam:554/live\n", "rtsp://me:a%40b%23c@cam:554/live", "rtsp://cam:554/live"},
		{"rtsp://me:a%40b@[::1]/live", "rtsp://me:a%40b@[::1]/live", "rtsp://[::1]/live"},
		{"rtsp://me:a/b?c@cam", "rtsp://me:a%2Fb%3Fc@cam", "rtsp://cam"},
		{"rtsp://me:a@b/c@cam", "rtsp://me:a%40b%2Fc@cam", "rtsp://cam"},
		{"http://cam/v.cgi?user=me&pwd=a", "http://cam/v.cgi?user=me&pwd=a", "http://cam/v.cgi?***"},
		{"http://cam/v.cgi?pwd=a@b", "http://cam/v.cgi?pwd=a@b", "http://***"},
		{"rtsp://cam/user=me_password=a_channel=1", "rtsp://cam/user=me_password=a_channel=1", "rtsp://cam/user=me_password=***"},
		{"http://site.test/@me/clip.mp4", "http://site.test/@me/clip.mp4", "http://***"},
		{"rtsp://me:12/34@cam/live", "rtsp://me:12/34@cam/live", "rtsp://***"},
	} {
		if a, _ := parseAddress(c[0]); a.url != c[1] || a.name != c[2] {
			t.Errorf("%q gives %q named %q, want %q named %q", c[0], a.url, a.name, c[1], c[2])
		}
	}
}

func FuzzNameHidesThePassword(f *testing.F) {
	for _, seed := range []string{"", "@", "#", "/", "1/", "?", "%", "@x/", "://"} {
		f.Add(seed, seed)
	}
	f.Fuzz(func(t *testing.T, before, after string) {
		password := before + "SECRET" + after
		for _, source := range []string{"rtsp://me:" + password + "@cam/live", "http://cam/live?pwd=" + password, "http://cam?pwd=" + password} {
			if name := Name(source); strings.Contains(name, "SECRET") {
				t.Errorf("%q is named %q", source, name)
			}
		}
		a, _ := parseAddress("rtsp://me:" + strings.ReplaceAll(url.QueryEscape(password), "+", "%20") + "@cam/live")
		parsed, err := url.Parse(a.url)
		if err != nil {
			t.Fatal(err)
		}
		if got, _ := parsed.User.Password(); got != password || parsed.Host != "cam" {
			t.Errorf("the password %q became %q", password, a.url)
		}
	})
}
