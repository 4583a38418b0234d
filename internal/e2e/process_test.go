package e2e

import (
	"fmt"
	"image"
	"maps"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/adaflow/adaflow/flow/flowio"
	"github.com/adaflow/adaflow/viz"
)

func (p *place) checkFlow(name string, size image.Point, u, v float32) {
	p.Helper()
	field, err := flowio.ReadFile(p.path(name))
	p.must(err)
	median := func(values []float32) float32 { return slices.Sorted(slices.Values(values))[len(values)/2] }
	gotU, gotV := median(field.U), median(field.V)
	if image.Pt(field.Width, field.Height) != size || math.Hypot(float64(gotU-u), float64(gotV-v)) > 0.3 {
		p.Errorf("%s is %d×%d and moves by (%.2f, %.2f), want %v and (%g, %g)", name, field.Width, field.Height, gotU, gotV, size, u, v)
	}
}

func TestOtherProgramsReadEveryFormat(t *testing.T) {
	p := newPlace(t)
	p.pan("café 100%d:a.y4m", 40, 1)
	p.adaflow("process -o out --format video,flo,npy,kitti,jpg,lambda --scale 100 --no-legend", "café 100%d:a.y4m").expect(0, "39 pairs")
	p.must(os.Rename(p.path("out/café 100%d:a"), p.path("a")))
	p.python(`
assert len(os.listdir("a")) == 39 * 6 + 3
m = json.load(open("a/manifest.json"))
assert (m["version"], m["width"], m["height"], m["pairs"]) == (1, 96, 64, 39)
table = np.genfromtxt("a/frames.csv", delimiter=",", names=True)
assert np.allclose(table["time"], table["index"] / 25) and np.allclose(table["dt"], 0.04) and not table["cut"].any()
assert np.allclose(table["camera_dx"], 2, atol=0.2) and np.allclose(table["camera_dy"], -1, atol=0.2)
for i in range(39):
    flo = cv2.readOpticalFlow(f"a/flow_{i:06}.flo")
    assert flo.shape == (64, 96, 2) and np.allclose(np.median(flo, (0, 1)), (2, -1), atol=0.2), i
    assert np.array_equal(np.load(f"a/flow_{i:06}.npy"), flo)
    kitti = cv2.imread(f"a/flow_{i:06}.png", cv2.IMREAD_UNCHANGED)
    assert kitti[..., 0].all() and np.allclose((kitti[..., :0:-1] - 32768.0) / 64, flo, atol=0.008)
    jpg = np.dstack([cv2.imread(f"a/flow_{c}_{i:06}.jpg", cv2.IMREAD_UNCHANGED) for c in "xy"])
    assert np.abs(jpg * (40 / 255) - 20 - flo).mean() < 0.1
    weight = np.load(f"a/lambda_{i:06}.npy")
    assert weight.shape == (64, 96) and 0 <= weight.min() < weight.max() <= 1
`)
	p.start("ffprobe", strings.Fields("-v error -count_frames -show_streams a/flow.mp4")...).
		expect(0, "codec_name=h264", "pix_fmt=yuv420p", "width=96", "nb_read_frames=39", "duration=1.56", "color_space=smpte170m", "color_range=tv")
	p.ffmpeg("-i a/flow.mp4 -vf crop=32:32,scale=1:1:flags=area+accurate_rnd -pix_fmt rgb24 -f rawvideo colours")
	want, colours := viz.FlowColor(2.0/4, -1.0/4), p.read("colours")
	for i := range len(colours) {
		if difference := int(colours[i]) - int([]uint8{want.R, want.G, want.B}[i%3]); difference < -10 || difference > 10 {
			t.Fatalf("frame %d has the colour %v, want %v", i/3, []byte(colours[i/3*3:][:3]), want)
		}
	}
}

func TestOptionsChooseTheFrames(t *testing.T) {
	p := newPlace(t)
	p.pan("a.y4m", 70, 1)
	size := image.Pt(96, 64)
	for i, c := range []struct {
		flags              string
		first, rows, frame int
		dt                 float64
		size               image.Point
		u, v               float32
	}{
		{"--size 48x64", 0, 69, 0, 0.04, image.Pt(48, 64), 1, -1},
		{"--short-side 96", 0, 69, 0, 0.04, image.Pt(144, 96), 3, -1.5},
		{"--rate 12.5", 0, 34, 0, 0.08, size, 4, -2},
		{"--start 0:01 --end 2.36s", 0, 33, 25, 0.04, size, 2, -1},
		{"--end 1.32 --pad", 0, 33, 0, 0.04, size, 2, -1},
		{"--step 3 --pad", 0, 70, 0, 0.12, size, 6, -3},
		{"--backward", 1, 69, 1, -0.04, size, -2, 1},
		{"--backward --step 2 --pad", 0, 70, 0, -0.08, size, -4, 2},
		{"--stabilize", 0, 69, 0, 0.04, size, 0, 0},
	} {
		p.adaflow(fmt.Sprintf("process a.y4m --format flo,video -o %d %s", i, c.flags)).expect(0)
		folder := fmt.Sprint(i, "/a")
		table := p.table(folder)
		if len(table["index"]) != c.rows || table["source_frame"][0] != float64(c.frame) || strings.Count(p.names(folder), ".flo") != c.rows {
			t.Fatalf("%s: frames %v", c.flags, table["source_frame"])
		}
		for row, index := range table["index"] {
			if index != float64(c.first+row) || table["dt"][row] != c.dt {
				t.Fatalf("%s: row %d has index %g and dt %g", c.flags, row, index, table["dt"][row])
			}
			p.checkFlow(fmt.Sprintf("%s/flow_%06d.flo", folder, c.first+row), c.size, c.u, c.v)
		}
	}
}

func TestFilesAsTheyCome(t *testing.T) {
	p := newPlace(t)
	p.pan("a.y4m", 12, 1)
	p.pan("in/two.y4m", 2, 1)
	p.must(os.Mkdir(p.path("in/shots"), 0o777))
	p.ffmpeg("-i a.y4m -crf 10 -vf setsar=2 in/wide.mp4 -vf format=yuv444p,crop=95:63 -c:v ffv1 in/odd.mkv -start_number 7 in/shots/%d.png")
	p.ffmpeg("-i a.y4m -crf 10 -vf setpts=N*N/25/TB -fps_mode vfr in/uneven.mkv")
	p.adaflow("process in -o in/out --format flo,video --view mosaic").expect(0, "5 of 5 inputs done")
	p.adaflow("process in -o in/out --format flo,video --view mosaic").expect(0, "5 already")
	p.checkFlow("in/out/two/flow_000000.flo", image.Pt(96, 64), 2, -1)
	p.checkFlow("in/out/wide/flow_000010.flo", image.Pt(192, 64), 4, -1)
	p.checkFlow("in/out/odd/flow_000010.flo", image.Pt(95, 63), 2, -1)
	p.checkFlow("in/out/shots/flow_000002.flo", image.Pt(96, 64), 2, -1)
	if dt := p.table("in/out/uneven")["dt"]; !slices.Equal(dt[:3], []float64{0.04, 0.12, 0.2}) {
		t.Errorf("the intervals are %v", dt)
	}
	p.start("ffprobe", strings.Fields("-v error -show_entries packet=pts_time in/out/uneven/mosaic.mp4")...).expect(0, "=0.160000", "=4.000000")
}

func TestCutsAreFoundAtChunkBordersToo(t *testing.T) {
	p := newPlace(t)
	for i, frames := range []int{10, 23, 10} {
		p.pan(fmt.Sprint(i, ".y4m"), frames, uint64(i+1))
	}
	p.ffmpeg("-i 0.y4m -i 1.y4m -i 2.y4m -filter_complex concat=3 a.y4m")
	p.adaflow("process a.y4m -o out").expect(0)
	for index, cut := range p.table("out/a")["cut"] {
		if (cut == 1) != (index == 9 || index == 32) {
			t.Errorf("pair %d has cut = %g", index, cut)
		}
	}
}

func TestBadFilesAreNamedAndTheRestGoOn(t *testing.T) {
	p := newPlace(t)
	p.pan("good.y4m", 3, 1)
	p.pan("other/good.y4m", 3, 2)
	p.pan("one.y4m", 1, 1)
	p.pan("none.y4m", 0, 1)
	p.write("text.mp4", "no video")
	p.ffmpeg("-f lavfi -i testsrc2=s=128x96 -frames:v 200 -movflags faststart whole.mp4")
	whole := p.read("whole.mp4")
	p.write("short.mp4", whole[:len(whole)/2])
	p.write("list.txt", "one.y4m\nnone.y4m\ntext.mp4\nmissing.mp4\nshort.mp4\ngood.y4m\nother/good.y4m\n./good.y4m\n")
	for range 2 {
		p.adaflow("process list.txt -o out --format flo --overwrite").expect(1, "one.y4m: too short: it has 1 frame", "none.y4m: ", "text.mp4: ",
			"missing.mp4: no such file", "short.mp4: the file is cut short", `other/good.y4m: the output name "good" is taken`, "6 failed")
	}
	if p.names("out") != "good short" || len(p.table("out/short")["index"]) < 50 || !strings.Contains(p.read("out/short/manifest.json"), "cut short") {
		t.Errorf("the outputs are %s", p.names("out"))
	}
	for _, flags := range []string{"--size 0x0", "--size 9000x9", "--step 0", "--format gif", "--start 2 --end 1", "--shard 3/2", "--rate NaN", "--cancel",
		"--sequence-rate 30", "--format flo --view overlay", "-o flow.mp4"} {
		p.adaflow("process good.y4m -o never " + flags).expect(2)
	}
}

func TestAnInputIsNeverTakenForAnOutput(t *testing.T) {
	p := newPlace(t)
	p.must(os.Mkdir(p.path("source"), 0o777))
	p.must(os.Mkdir(p.path("flow"), 0o777))
	p.busyClip("source/source.mp4", 3)
	p.ffmpeg("-i source/source.mp4 flow/flow_%06d.png")
	before := p.tree(".")
	for _, input := range []string{"source/source.mp4", "flow/flow_%06d.png"} {
		p.adaflow("process -o . --overwrite", input).expect(1, "among the inputs")
	}
	if !maps.Equal(p.tree("."), before) {
		t.Error("files have changed")
	}
}

func TestOtherWorkIsKept(t *testing.T) {
	p := newPlace(t)
	p.pan("a.y4m", 6, 1)
	p.pan("new/a.y4m", 3, 2)
	p.write("bad/a.y4m", "no video")
	p.write("theirs/a/flow_000000.flo", "theirs")
	p.adaflow("process a.y4m -o theirs").expect(1, "did not write", "--overwrite")

	const command = "process --format flo -o out "
	p.write("out/a/notes.txt", "mine")
	p.adaflow(command + "a.y4m").expect(0)
	p.must(os.CopyFS(p.path("before"), os.DirFS(p.path("out"))))
	p.adaflow(command+"a.y4m --preset fast").expect(1, "preset was balanced")
	p.adaflow(command+"new/a.y4m").expect(1, "another a.y4m")
	p.adaflow(command + "bad/a.y4m --overwrite").expect(1)
	p.adaflow(command+"a.y4m --threads 3").expect(0, "(1 already). The outputs are in out/\n")
	p.must(os.Remove(p.path("out/a/flow_000002.flo")))
	p.adaflow(command + "a.y4m").expect(0)
	p.sameTrees("out", "before")

	p.adaflow(command + "new/a.y4m --overwrite").expect(0)
	if got := p.names("out/a"); got != "flow_000000.flo flow_000001.flo frames.csv manifest.json notes.txt" {
		t.Error(got)
	}
}
