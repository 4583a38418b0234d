package main

import (
	"errors"
	"strings"
	"testing"

	"github.com/adaflow/adaflow/stream"
)

func TestTokensAreMadeBeyondLoopback(t *testing.T) {
	for _, c := range []struct {
		flags          networkFlags
		control, watch bool
	}{
		{networkFlags{Listen: "127.0.0.1:8080"}, false, false},
		{networkFlags{Listen: "8080"}, false, false},
		{networkFlags{Listen: ":8080"}, true, true},
		{networkFlags{Listen: "0.0.0.0:8080", Token: " "}, true, true},
		{networkFlags{Listen: "localhost:8080", Media: "8189"}, true, true},
		{networkFlags{Listen: "localhost:8080", WatchToken: "given"}, true, false},
		{networkFlags{Listen: ":8080", Token: "given\n", STUN: []string{"example.org:3478"}}, false, false},
	} {
		options, made := c.flags.options()
		if err := options.Validate(); err != nil || (made.Token != "") != c.control || (made.WatchToken != "") != c.watch {
			t.Errorf("%+v: made %+v, %v", c.flags, made, err)
		}
		text := greeting([]string{"http://host/"}, options, made)
		if strings.Contains(text, "given") || strings.Contains(text, "http://host/#token="+options.Access.Token) != c.control {
			t.Errorf("%+v: %s", c.flags, text)
		}
	}
}

func TestNetworkMistakesAreNamed(t *testing.T) {
	var out strings.Builder
	server, err := networkFlags{Listen: "127.0.0.1:0", MaxViewers: 1, TLS: true}.openAndTell(&out)
	if err != nil || !strings.HasPrefix(out.String(), "Open https://127.0.0.1:") || !strings.Contains(out.String(), "SHA-256") {
		t.Fatal(err, out.String())
	}
	defer server.Close()
	taken := strings.Trim(strings.TrimPrefix(server.URL(), "https:"), "/")
	for _, c := range []struct {
		flags networkFlags
		want  string
		usage bool
	}{
		{networkFlags{Listen: taken}, "already in use", false},
		{networkFlags{Listen: taken, TLSCert: "none.pem", TLSKey: "none.pem"}, "none.pem", false},
		{networkFlags{Listen: "localhost"}, "HOST:PORT", true},
		{networkFlags{Listen: taken, Bitrate: 4000}, "Mbit/s", true},
		{networkFlags{Listen: taken, TURN: []string{"example.org"}}, "password", true},
	} {
		c.flags.MaxViewers = stream.DefaultMaxViewers
		if _, err := c.flags.openAndTell(&out); err == nil || !strings.Contains(err.Error(), c.want) || errors.As(err, &usageError{}) != c.usage {
			t.Errorf("%+v: %v", c.flags, err)
		}
	}
}
