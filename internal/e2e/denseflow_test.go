package e2e

import (
	"os"
	"strings"
	"testing"
)

func (p *place) denseflow(line string) *child {
	p.Helper()
	_ = os.Symlink(binary, p.path("denseflow"))
	return p.start(p.path("denseflow"), strings.Fields(line)...)
}

func TestDenseflowEncodings(t *testing.T) {
	p := newPlace(t)
	p.pan("a.y4m", 40, 1)
	p.denseflow("a.y4m -b=20 -s=0 -o=out -nw=0 -nh=0 -v").expect(0)
	p.denseflow("a.y4m -a=tvl1 -b=20 -s=1 -o=out -ns=256 -v").expect(0, "not that of TV-L1")
	p.denseflow("a.y4m -s=1 -o=out -st=h5").expect(0)
	p.denseflow("--step=-2 --outputDir=out --saveType=h5 a.y4m").expect(0)
	p.denseflow("a.y4m -s=-2 -o=out -st=png").expect(0)
	p.denseflow("a.y4m -s=2 -b=3 -o=out").expect(0)
	p.denseflow("out/a -a=farn -s=1 -o=frames -nw=48 --nh=0 -v --if").expect(0)
	p.python(`
read = lambda name: cv2.imread(name, cv2.IMREAD_UNCHANGED)
assert sorted(os.listdir("out")) == ["a", "a.h5", "a_m2.h5"]
assert len(os.listdir("out/a")) == 40 + 2 * 39 + 38 + 2 * 38
video = cv2.VideoCapture("a.y4m")
for i in range(40):
    assert np.abs(read(f"out/a/img_{i:05}.jpg") - video.read()[1].astype(int)).mean() < 3
forward, backward = h5py.File("out/a.h5"), h5py.File("out/a_m2.h5")
assert (len(forward), len(backward)) == (2 * 39, 2 * 38)
for i in range(39):
    for axis, truth in ("x", 2), ("y", -1):
        flow = forward[f"flow_{axis}_{i:05}"][:]
        assert flow.shape == (64, 96) and abs(np.median(flow) - truth) < 0.1
        levels = np.clip(np.rint(255 * (flow.astype(float) + 20) / 40), 0, 255).astype(np.uint8)
        want = cv2.imdecode(cv2.imencode(".jpg", levels)[1], cv2.IMREAD_UNCHANGED)
        assert (read(f"out/a/flow_{axis}_{i:05}.jpg") == want).mean() > 0.98
for i in range(2, 40):
    png = read(f"out/a/flow_m2_{i:05}.png").astype(float)
    for channel, (axis, truth, rows) in enumerate([("x", -4, png[:33]), ("y", 2, png[33:])]):
        flow, bound = backward[f"flow_{axis}_m2_{i:05}"][:], 4 * rows[..., 2].mean()
        assert abs(np.median(flow) - truth) < 0.2 and bound % 8 == 4 and 0 <= bound - np.abs(flow).max() * 128 / 127 < 8
        assert np.abs((png[..., channel] - 128) * bound / 128 - flow).max() <= bound / 255
assert np.median(read("out/a/flow_x_p2_00037.jpg")) == 255
small = read("frames/a/flow_x_00038.jpg")
assert len(os.listdir("frames/a")) == 2 * 39 and small.shape == (32, 48) and abs(np.median(small) - 255 * 33 / 64) < 1.5
`)
}

func TestDenseflowListsAndMarkers(t *testing.T) {
	p := newPlace(t)
	p.pan("in/run/a.1.y4m", 5, 1)
	p.pan("in/walk/a.1.y4m", 3, 2)
	p.write("list.txt", "in/run/a.1.y4m\r\nin/walk/a.1.y4m\r\n")
	p.denseflow("list.txt -s=1 -o=flat").expect(1, "-cf")
	p.denseflow("list.txt -s=1 -o=out -cf").expect(0, "6 pairs")
	if !p.has("out/.done/run/a.1") || !p.has("out/.done/walk/a.1") || !p.has("out/run/a.1/flow_y_00003.jpg") {
		t.Fatal(p.tree("out"))
	}
	p.pan("in/run/a.1.y4m", 2, 3)
	p.denseflow("list.txt -s=1 -o=out -cf").expect(0, "2 already")
	p.denseflow("list.txt -s=1 -o=out -cf -f --threads=1 --preset fast").expect(0, "3 pairs", "preset=fast")
	if got := p.names("out/run/a.1"); got != "flow_x_00000.jpg flow_y_00000.jpg" {
		t.Errorf("files of the longer video are left: %s", got)
	}
	p.denseflow("-h").expect(0, "not TV-L1")
	for _, flags := range []string{"-a=raft", "-b=0", "-st=gif", "-ns=5 -nw=5", "-s=x", "-unknown", "second.mp4"} {
		p.denseflow("list.txt " + flags).expect(2)
	}
}
