package fit_test

import (
	"math"
	"testing"

	"github.com/adaflow/adaflow/internal/fit"
)

func TestBothWaysFindAMinimum(t *testing.T) {
	for name, run := range map[string]func(*fit.Task) error{
		"Run":    func(task *fit.Task) error { return task.Run(200, 1) },
		"Polish": func(task *fit.Task) error { return task.Polish(4) },
	} {
		c := struct{ A, B, Off float32 }{A: 1, B: 1}
		task := &fit.Task{Constants: []any{&c}, Cases: 8, Loss: func(int) (float64, error) {
			return math.Pow(math.Log(float64(c.A)/5), 2) + math.Pow(math.Log(float64(c.B)/0.3), 2), nil
		}}
		if err := run(task); err != nil || c.A < 4 || c.A > 6 || c.B < 0.24 || c.B > 0.36 || c.Off != 0 {
			t.Errorf("%s: %+v, %v", name, c, err)
		}
	}
}
