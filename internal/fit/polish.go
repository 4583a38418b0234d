package fit

import (
	"math"
	"reflect"
)

// Polish moves one constant at a time, and keeps each move that lowers the loss of all the cases.
// A pass costs far more than a round of [Task.Run], but the loss never rises.
func (task *Task) Polish(passes int) error {
	// leastGain keeps a constant that hardly matters where it is.
	const leastGain = 3e-4
	if passes == 0 {
		return nil
	}
	least, err := task.meanLoss()
	for pass := range passes {
		factor := math.Exp(0.4 * math.Pow(0.25, float64(pass)/float64(passes)))
		for _, c := range task.constants() {
			for _, by := range []float64{factor, 1 / factor} {
				start := *c.value
				for err == nil {
					var loss float64
					before := *c.value
					*c.value = rounded(float64(before) * by)
					if loss, err = task.meanLoss(); !(loss < least-leastGain) {
						*c.value = before
						break
					}
					least = loss
				}
				if *c.value != start {
					break
				}
			}
		}
	}
	return err
}

func (task *Task) constants() (constants []*constant) {
	for _, pointer := range task.Constants {
		constants = append(constants, constantsOf(reflect.ValueOf(pointer).Elem())...)
	}
	return constants
}

func (task *Task) meanLoss() (mean float64, err error) {
	for i := range task.Cases {
		loss, err := task.Loss(i)
		if err != nil {
			return 0, err
		}
		mean += loss / float64(task.Cases)
	}
	return mean, nil
}
