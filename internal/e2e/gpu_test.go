package e2e

import (
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// withoutOpenCL returns an environment in which the OpenCL loader finds no driver.
func (p *place) withoutOpenCL(env []string) []string {
	return append(slices.Clone(env), "OCL_ICD_VENDORS="+p.TempDir(), "OCL_ICD_FILENAMES=")
}

func TestEveryCommandTakesTheGPU(t *testing.T) {
	p := newPlace(t)
	p.pan("a.y4m", 3, 1)
	p.ffmpeg("-i a.y4m %d.png")
	p.write("pairs.tsv", "set\tfirst\tsecond\ttruth\nown\t1.png\t2.png\tpair.flo\n")
	commands := []string{
		"pair 1.png 2.png -o pair.flo", "eval pairs.tsv --repeat 1", "bench --size 64x48 --repeat 1", "analyze a.y4m",
		"process a.y4m --format flo -o out", "denseflow a.y4m -s=1 -o=dense",
	}
	for _, command := range commands {
		p.adaflow(command+" --device=gpu").expect(0, "using OpenCL")
	}
	const serve = "serve a.y4m --listen 127.0.0.1:0"
	server := p.adaflow(serve + " --device=gpu")
	server.await("using OpenCL")
	server.await("camera online")
	p.must(server.Process.Signal(syscall.SIGTERM))
	server.expect(0)

	p.env = p.withoutOpenCL(os.Environ())
	for _, command := range append(commands, serve) {
		p.adaflow(command+" --device=gpu").expect(1, "there is no OpenCL device")
	}
	p.adaflow(commands[0]).expect(0)
}

func TestAGPUsOutputsAreItsOwn(t *testing.T) {
	c := newCluster(t)
	// An OpenCL driver needs its own settings and its cache.
	c.env = slices.DeleteFunc(os.Environ(), func(setting string) bool { return strings.HasPrefix(setting, "TEMPORAL_") })
	c.env = append(c.env, "TEMPORAL_CONFIG_FILE="+c.path("none.toml"))
	c.pan("a.y4m", 40, 1)
	const command = "process a.y4m --format flo -o "
	c.adaflow(command + "local --device gpu --threads 2").expect(0)
	c.adaflow(command+"local --device gpu").expect(0, "1 already")
	c.adaflow(command+"local").expect(1, "device was gpu")
	c.adaflow(command + "cpu").expect(0)
	if last := "/a/flow_000038.flo"; c.read("cpu"+last) == c.read("local"+last) {
		t.Error("the GPU's flow is the CPU's to the last bit, so the CPU has done the work")
	}

	withGPU := c.env
	c.env = c.withoutOpenCL(withGPU)
	client := c.run(command + "out --device gpu")
	unable := c.run("worker --threads 1")
	client.await("there is no OpenCL device")
	c.must(unable.Process.Signal(syscall.SIGTERM))
	unable.expect(0)
	c.env = withGPU
	c.run("worker --threads 1").await("using OpenCL")
	client.expect(0, "1 of 1 input done")
	c.sameTrees("out", "local")
}
