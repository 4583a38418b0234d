//go:build trial && linux

// Package trial tries the real program with real players, on networks of its own making. It needs root,
// and takes minutes: see docs/deployment.md.
package trial

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/adaflow/adaflow/internal/testkit"
	"github.com/adaflow/adaflow/stream/internal/streamtest"
)

// TestMain builds the program, unless $ADAFLOW names it, and starts again in namespaces that lead nowhere.
func TestMain(m *testing.M) {
	if os.Getenv("TRIAL_ISOLATED") != "" {
		os.Exit(m.Run())
	}
	if err := isolate(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func isolate() error {
	folder, err := os.MkdirTemp("", "trial")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	program := os.Getenv("ADAFLOW")
	if program == "" {
		if program, err = testkit.Build("adaflow", folder); err != nil {
			return err
		}
	}
	const prepare = `mkdir -p /run/netns && mount -t tmpfs none /run/netns && mount --bind /dev/null /etc/resolv.conf &&
		ip link set lo up && exec "$@"`
	child := exec.Command("unshare", append([]string{"--net", "--mount", "sh", "-c", prepare, "sh"}, os.Args...)...)
	child.Env = append(os.Environ(), "TRIAL_ISOLATED=1", "ADAFLOW="+program)
	child.Stdout, child.Stderr = os.Stdout, os.Stderr
	return child.Run()
}

func shell(t *testing.T, script string) {
	t.Helper()
	if output, err := exec.Command("sh", "-ec", script).CombinedOutput(); err != nil {
		t.Fatalf("%s\n%v: %s", script, err, output)
	}
}

// command makes a command for one of the hosts, or for the viewer's if host is "".
func command(host string, words ...string) *exec.Cmd {
	if host != "" {
		words = append([]string{"ip", "netns", "exec", host}, words...)
	}
	return exec.Command(words[0], words[1:]...)
}

// start runs a program until the test ends.
func start(t *testing.T, program *exec.Cmd) {
	t.Helper()
	program.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	if err := program.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = syscall.Kill(-program.Process.Pid, syscall.SIGKILL)
		_ = program.Wait()
	})
}

// serve runs adaflow serve on a host, and returns the first link that it prints.
func serve(t *testing.T, host string, arguments ...string) string {
	t.Helper()
	program := command(host, append([]string{os.Getenv("ADAFLOW"), "serve"}, arguments...)...)
	program.Stderr = t.Output()
	lines := bufio.NewScanner(testkit.Must(program.StdoutPipe()))
	start(t, program)
	if !lines.Scan() {
		t.Fatal("adaflow did not start")
	}
	link := strings.Fields(lines.Text())[1]
	go func() {
		for lines.Scan() { // events
		}
	}()
	return link
}

// metric returns the first of a server's figures with this name.
func metric(t *testing.T, root, name string) float64 {
	t.Helper()
	match := regexp.MustCompile(`(?m)^` + name + `(?:\{.*\})? (\S+)$`).FindStringSubmatch(streamtest.Call(t, "GET", root+"metrics", "").Body)
	if match == nil {
		t.Fatal("there is no metric", name)
	}
	return testkit.Must(strconv.ParseFloat(match[1], 64))
}
