//go:build trial && linux

package trial

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/adaflow/adaflow/internal/testkit"
)

// chromiumOn returns a script that starts Chromium on one of the hosts. It is driven through a pipe.
func chromiumOn(t *testing.T, host string) string {
	script := filepath.Join(t.TempDir(), "chromium")
	if err := os.WriteFile(script, []byte("#!/bin/sh\nexec ip netns exec "+host+` chromium "$@"`), 0o700); err != nil {
		t.Fatal(err)
	}
	return script
}

// firefox starts Firefox with a user's settings but for a fake camera, and returns a way to give it Marionette commands.
func firefox(t *testing.T, withCamera bool) func(name string, parameters map[string]any) json.RawMessage {
	profile := t.TempDir()
	settings := fmt.Sprintf(`user_pref("remote.prefs.recommended", false);
		user_pref("media.navigator.streams.fake", %[1]v); user_pref("media.navigator.permission.disabled", %[1]v);`, withCamera)
	testkit.WriteFile(t, filepath.Join(profile, "user.js"), settings)
	program := command("", "firefox-esr", "--headless", "--marionette", "--no-remote", "--profile", profile)
	program.Env = append(os.Environ(), "HOME="+profile, "XDG_RUNTIME_DIR="+profile)
	start(t, program)
	var conn net.Conn
	testkit.Eventually(t, "Firefox listens", func() bool {
		conn, _ = net.Dial("tcp", "127.0.0.1:2828")
		return conn != nil
	})
	t.Cleanup(func() { _ = conn.Close() })
	reader := bufio.NewReader(conn)
	read := func() []byte {
		message := make([]byte, testkit.Must(strconv.Atoi(strings.TrimSuffix(testkit.Must(reader.ReadString(':')), ":"))))
		testkit.Must(io.ReadFull(reader, message))
		return message
	}
	read()
	send := func(name string, parameters map[string]any) json.RawMessage {
		message := testkit.Must(json.Marshal([]any{0, 1, "WebDriver:" + name, parameters}))
		testkit.Must(fmt.Fprintf(conn, "%d:%s", len(message), message))
		var reply [4]json.RawMessage
		if err := json.Unmarshal(read(), &reply); err != nil || string(reply[2]) != "null" {
			t.Fatalf("%s: %v %s", name, err, reply[2])
		}
		return reply[3]
	}
	send("NewSession", map[string]any{})
	return send
}

// flatVideo makes a video of one colour, which is (200, 40, 30).
func flatVideo(t *testing.T) string {
	file := filepath.Join(t.TempDir(), "flat.mkv")
	shell(t, "ffmpeg -v error -f lavfi -i color=0xc8281e:s=640x360:r=30:d=5 -c:v ffv1 -pix_fmt yuv420p "+file)
	return file
}

type sample struct {
	Seconds float64 // until 30 frames were shown
	Color   [3]int
	Text    string
}

func (s sample) check(t *testing.T) {
	t.Helper()
	t.Logf("%+v", s)
	for i, want := range []int{200, 40, 30} {
		if max(s.Color[i]-want, want-s.Color[i]) > 5 {
			t.Fatal("want the colour 200, 40, 30")
		}
	}
}

const sampleVideo = `return (async () => {
	const video = document.querySelector("video"), start = performance.now();
	while (video.mozPaintedFrames < 30 && performance.now() < start + 20000) {
		document.querySelector("#share-camera:not([hidden])")?.click();
		await new Promise((done) => setTimeout(done, 200));
	}
	const canvas = document.createElement("canvas").getContext("2d");
	canvas.drawImage(video, 0, 0, 1, 1);
	const Color = video.mozPaintedFrames < 30 ? null : [...canvas.getImageData(0, 0, 1, 1).data.slice(0, 3)];
	return {Seconds: (performance.now() - start) / 1000, Color, Text: document.getElementById("cover-detail").innerText};
})()`

func TestFirefox(t *testing.T) {
	play := func(t *testing.T, root string, withCamera bool) sample {
		send := firefox(t, withCamera)
		send("Navigate", map[string]any{"url": root + "?view=source#token=secret"})
		var result struct{ Value sample }
		if err := json.Unmarshal(send("ExecuteScript", map[string]any{"script": sampleVideo, "args": []any{}}), &result); err != nil {
			t.Fatal(err)
		}
		return result.Value
	}
	for name, rules := range map[string]string{"remote": "", "UDP blocked": forwarding + "meta l4proto udp drop; }"} {
		t.Run(name, func(t *testing.T) {
			buildNetwork(t, rules)
			serve(t, "server", flatVideo(t), "--listen=:8080", "--token=secret")
			play(t, "http://"+serverAddress+":8080/", false).check(t)
		})
	}
	t.Run("loopback", func(t *testing.T) {
		buildNetwork(t, "")
		play(t, serve(t, "", flatVideo(t), "--listen=127.0.0.1:0"), false).check(t)
	})
	t.Run("as a camera", func(t *testing.T) {
		buildNetwork(t, "")
		got := play(t, serve(t, "", "browser", "--listen=127.0.0.1:0"), true)
		if t.Logf("%+v", got); got.Color == [3]int{} {
			t.Error("its picture did not come back")
		}
	})
}

func TestAiortc(t *testing.T) {
	buildNetwork(t, "")
	serve(t, "server", flatVideo(t), "--listen=:8080", "--token=secret")
	player := exec.Command("/usr/bin/python3", "testdata/play.py", "http://"+serverAddress+":8080/whep/source", "secret")
	player.Stderr = t.Output()
	var got sample
	if output, err := player.Output(); err != nil || json.Unmarshal(output, &got) != nil {
		t.Fatalf("%v: %s", err, output)
	}
	got.check(t)
}
