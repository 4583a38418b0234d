package gpu

import (
	"errors"
	"image"
	"math"
	"reflect"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/internal/opencl/cl"
	"github.com/adaflow/adaflow/internal/scene"
	"github.com/adaflow/adaflow/internal/testkit"
)

func testDevice(t *testing.T) *Device {
	device, err := Open()
	if err != nil {
		t.Fatalf("the tests need an OpenCL driver, such as Debian's pocl-opencl-icd: %v", err)
	}
	return device
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newEstimator takes nil for the CPU, which runs plain Go: vector instructions each round in their own way.
func newEstimator(t *testing.T, size image.Point, preset flow.Preset, device flow.Device) *flow.Estimator {
	options := preset.Options()
	options.Device, options.Instructions = device, flow.Portable
	estimator, err := flow.New(size.X, size.Y, options)
	must(t, err)
	t.Cleanup(estimator.Close)
	return estimator
}

func TestErrorIsWithinOnePercentOfTheCPUs(t *testing.T) {
	// Where Go does not fuse multiplying and adding, the two round alike, and so agree to the last bit.
	tolerance := 0.01
	if testDevice(t).gpu.ExactDivision && (builtWith("GOAMD64", "v1") || builtWith("GOAMD64", "v2")) {
		tolerance = 0
	}
	size := image.Pt(333, 207)
	var frames []*image.Gray
	var truths []*scene.Truth
	const scenes, length = 3, 4
	for i := range scenes {
		s := scene.MovingBox(size.X, size.Y, 70, 1.5+float64(i), 2.3-float64(i), uint64(i))
		if i == 0 {
			s = scene.Bench(size.X, size.Y)
		}
		for at := range length {
			frames, truths = append(frames, s.Gray(float64(at))), append(truths, s.Truth(float64(at-1), float64(at)))
		}
	}
	for _, preset := range flow.Presets() {
		if preset == flow.Paper { // it is slow, and makes no use of earlier frames
			frames = frames[:2]
		}
		score := func(device flow.Device) (meanError, lambda float64, cuts []bool) {
			estimator, field := newEstimator(t, size, preset, device), flow.NewField(size.X, size.Y)
			for i, frame := range frames {
				step, err := estimator.Next(field, frame, time.Duration(i)*time.Second)
				must(t, err)
				if cuts = append(cuts, step.Cut); i%length > 0 {
					meanError += truths[i].MeanError(field.U, field.V)
					for _, value := range field.Lambda {
						lambda += float64(value)
					}
				}
			}
			return meanError, lambda, cuts
		}
		want, wantLambda, wantCuts := score(nil)
		got, gotLambda, gotCuts := score(testDevice(t))
		if !(math.Abs(got/want-1) <= tolerance && math.Abs(gotLambda/wantLambda-1) <= tolerance) || !slices.Equal(gotCuts, wantCuts) {
			t.Errorf("%s: error %g, λ %g and cuts %v, where the CPU has %g, %g and %v", preset, got, gotLambda, gotCuts, want, wantLambda, wantCuts)
		}
	}
}

func TestAwkwardSizesAndCroppedFrames(t *testing.T) {
	pan := scene.Pan(80, 80, 1, 0, 1)
	first, second := pan.Gray(0), pan.Gray(1)
	for _, size := range []image.Point{{1, 1}, {2, 67}, {65, 1}, {33, 31}} {
		crop := image.Rectangle{Max: size}.Add(image.Pt(5, 7))
		solve := func(device flow.Device) *flow.Field {
			field := flow.NewField(size.X, size.Y)
			must(t, newEstimator(t, size, flow.Balanced, device).Pair(field, first.SubImage(crop).(*image.Gray), second.SubImage(crop).(*image.Gray)))
			return field
		}
		got, want, apart := solve(testDevice(t)), solve(nil), 0.0
		for i := range got.U {
			apart += math.Hypot(float64(got.U[i]-want.U[i]), float64(got.V[i]-want.V[i])) / float64(len(got.U))
		}
		if !(apart < 0.05) {
			t.Errorf("%v: the flow is %g pixels from the CPU's", size, apart)
		}
	}
}

func TestAFrameCostsFewWaitsAndCopiesAndNoMemory(t *testing.T) {
	device, size := testDevice(t), image.Pt(192, 108)
	pan, pixels := scene.Pan(size.X, size.Y, 1, 0, 1), int64(size.X*size.Y)
	frames, held := []*image.Gray{pan.Gray(0), pan.Gray(1)}, device.Usage().Memory
	estimator, field := newEstimator(t, size, flow.Best, device), flow.NewField(size.X, size.Y)
	shown := 0
	next := func() {
		shown++
		_, err := estimator.Next(field, frames[shown%2], time.Duration(shown)*time.Second)
		must(t, err)
	}
	next()
	next()
	// The race detector makes a sync.Pool drop what it is given.
	if allocations := testing.AllocsPerRun(3, next); allocations > 0 && !builtWith("-race", "true") {
		t.Errorf("a frame makes %g allocations", allocations)
	}
	before := device.Usage()
	next()
	used := device.Usage().Plus(-1, before)
	// There is a wait for the trend of each of the four coarser levels, and then for the flow, λ and the test for a cut.
	const waits, sundries = 7, 32 << 10
	if used.Waits > waits || used.Uploads > waits || used.Downloads > waits+1 || used.BytesUp > pixels+sundries || used.BytesDown > 12*pixels+sundries || used.Memory != 0 {
		t.Errorf("a frame took %+v", used)
	}
	if perPixel := (before.Memory - held) / pixels; perPixel > 200 {
		t.Errorf("the estimator holds %d bytes a pixel", perPixel)
	}
	if estimator.Close(); device.Usage().Memory != held {
		t.Errorf("%d bytes are held after Close", device.Usage().Memory-held)
	}
}

func TestAnEstimatorThatIsNeverClosedOnlyLeaks(t *testing.T) {
	options, s := flow.Fast.Options(), scene.Pan(320, 240, 1, 0, 1)
	options.Device = testDevice(t)
	estimator, err := flow.New(s.Width, s.Height, options)
	must(t, err)
	field, collected := flow.NewField(s.Width, s.Height), new(atomic.Bool)
	must(t, estimator.Pair(field, s.Gray(0), s.Gray(1)))
	runtime.AddCleanup(&field.U[0], func(done *atomic.Bool) { done.Store(true) }, collected)
	testkit.Eventually(t, "the field to be collected, which a pin would prevent", func() bool {
		runtime.GC()
		return collected.Load()
	})
}

func builtWith(key, value string) bool {
	info, _ := debug.ReadBuildInfo()
	return slices.Contains(info.Settings, debug.BuildSetting{Key: key, Value: value})
}

func TestEstimatorsAtOnceAndLockedFieldsChangeNoBit(t *testing.T) {
	device, size := testDevice(t), image.Pt(160, 120)
	s := scene.Bench(size.X, size.Y)
	first, second, want := s.Gray(0), s.Gray(1), flow.NewField(size.X, size.Y)
	must(t, newEstimator(t, size, flow.Balanced, device).Pair(want, first, second))
	var group sync.WaitGroup
	for range 3 {
		estimator := newEstimator(t, size, flow.Balanced, device)
		got, free, err := device.NewField(size.X, size.Y)
		must(t, err)
		group.Go(func() {
			defer free()
			for range 3 {
				if err := estimator.Pair(got, first, second); err != nil || !reflect.DeepEqual(got, want) {
					t.Errorf("the field differs (%v)", err)
				}
			}
		})
	}
	group.Wait()
}

func TestTheBestDeviceIsChosen(t *testing.T) {
	all := []cl.Device{
		{Name: "pthread", Platform: "Portable Computing Language", ComputeUnits: 256, Megahertz: 4000},
		{Name: "Integrated 770", GPU: true, ComputeUnits: 96, Megahertz: 1500},
		{Name: "Card 3050", GPU: true, Discrete: true, ComputeUnits: 20, Megahertz: 1700},
		{Name: "Card 3090", GPU: true, Discrete: true, ComputeUnits: 82, Megahertz: 1700},
	}
	for wanted, want := range map[string]string{"": "Card 3090", "1": "Card 3050", "2": "Integrated 770", "3050": "Card 3050", " portable ": "pthread"} {
		if got, err := choose(slices.Clone(all), wanted); err != nil || got.Name != want {
			t.Errorf("%q gave %s, %v", wanted, got.Name, err)
		}
	}
	for _, wanted := range []string{"4", "-1", "other"} {
		if _, err := choose(slices.Clone(all), wanted); !errors.Is(err, ErrNoDevice) || !strings.Contains(err.Error(), "0: Card 3090") {
			t.Errorf("%q gave %v", wanted, err)
		}
	}
}
