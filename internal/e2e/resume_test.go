package e2e

import (
	"fmt"
	"math"
	"os/exec"
	"strings"
	"syscall"
	"testing"
)

func TestThreadsAndShardsChangeNoByte(t *testing.T) {
	p := newPlace(t)
	p.busyClip("a.mp4", 150)
	p.busyClip("b.mp4", 33)
	p.busyClip("c.mp4", 34)
	const command = "process a.mp4 b.mp4 c.mp4 --format video,npy --view overlay "
	p.adaflow(command + "-o one --threads 1").expect(0)
	p.adaflow(command + "-o many --threads 7").expect(0)
	p.sameTrees("many", "one")
	p.adaflow(command+"-o shards --shard 1/2").expect(0, "2 of 2")
	p.adaflow(command+"-o shards --shard 2/2").expect(0, "1 of 1")
	p.sameTrees("shards", "one")

	p.adaflow("process a.mp4 --view segments -o regions1 --threads 1").expect(0)
	p.adaflow("process a.mp4 --view segments -o regions3 --threads 3").expect(0)
	if p.sameTrees("regions3", "regions1"); !p.has("regions1/a/segments.mp4") {
		t.Errorf("the outputs are %s", p.names("regions1/a"))
	}

	scale := p.table("one/a")["color_scale"]
	for i := 1; i < len(scale); i++ {
		if !(math.Abs(math.Log(scale[i]/scale[i-1])) < 0.1) {
			t.Errorf("the colour scale jumps from %g to %g at pair %d", scale[i-1], scale[i], i)
		}
	}
}

// checkNoPartialFile checks that every file with a final name is as in an undisturbed run.
func (p *place) checkNoPartialFile(got, want string) {
	p.Helper()
	whole := p.tree(want)
	for name, digest := range p.tree(got) {
		if !strings.Contains(name, ".adaflow") && digest != whole[name] {
			p.Fatalf("%s/%s is partial", got, name)
		}
	}
}

func TestKilledRunsResume(t *testing.T) {
	p := newPlace(t)
	p.busyClip("a.mp4", 700)
	for i, c := range []struct{ command, sign string }{
		{"process a.mp4 --format video,jpg -o", "a/flow_x_%06d.jpg"},
		{"process a.mp4 --format flo --rate 20 --step 2 --start 1 -o", "a/flow_%06d.flo"},
		{"denseflow a.mp4 -s=1 -a=farn -o", "a/flow_x_%05d.jpg"},
	} {
		whole, broken := fmt.Sprint("whole", i), fmt.Sprint("broken", i)
		p.adaflow(c.command, whole).expect(0)
		for stop, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGINT, syscall.SIGKILL} {
			run := p.adaflow(c.command, broken)
			p.until("it has got further", func() bool { return p.has(broken + "/" + fmt.Sprintf(c.sign, 150*(stop+1))) })
			_ = run.Process.Signal(signal)
			<-run.ended
			p.checkNoPartialFile(broken, whole)
		}
		p.adaflow(c.command, broken).expect(0)
		p.sameTrees(broken, whole)
	}
}

func TestTwoRunsAtOnceAgree(t *testing.T) {
	p := newPlace(t)
	p.busyClip("a.mp4", 200)
	first, second := p.adaflow("process a.mp4 -o both"), p.adaflow("process a.mp4 -o both")
	p.adaflow("process a.mp4 -o alone").expect(0)
	first.expect(0)
	second.expect(0)
	p.sameTrees("both", "alone")
}

// The disk is a small tmpfs in a namespace of the test's own. It grows a little after each failure.
const growingDisk = `
mkdir disk && mount -t tmpfs -o size=4k none disk || exit 99
size=4
until "$@" -o disk/out 2>errors; do
	grep -q "no space left on device: the same command" errors || { cat errors; exit 1; }
	cp -r disk/out full$size
	size=$((size + STEP)) && [ $size -lt 9000 ] && mount -o remount,size=${size}k disk || exit 1
done
cp -r disk/out resumed`

func TestFullDisksResume(t *testing.T) {
	for name, c := range map[string]struct {
		command string
		step    int
	}{
		"files": {"process a.mp4 --format jpg,video", 300},
		"video": {"process a.mp4 --view mosaic", 100},
		"hdf5":  {"denseflow a.mp4 -s=1 -st=h5 -a=farn -nw=64", 800},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPlace(t)
			p.busyClip("a.mp4", 120)
			p.adaflow(c.command + " -o whole").expect(0)
			script := fmt.Sprint("STEP=", c.step, growingDisk)
			if err := exec.Command("unshare", "-Urm", "true").Run(); err != nil {
				t.Skip("this system lets no user mount a small disk: ", err)
			}
			p.start("unshare", append([]string{"-Urm", "sh", "-c", script, "sh", binary}, strings.Fields(c.command)...)...).expect(0)
			failures := 0
			for name := range strings.FieldsSeq(p.names(".")) {
				if strings.HasPrefix(name, "full") {
					failures++
					p.checkNoPartialFile(name, "whole")
				}
			}
			if failures < 3 {
				t.Errorf("the disk filled only %d times", failures)
			}
			p.sameTrees("resumed", "whole")
		})
	}
}
