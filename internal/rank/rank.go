// Package rank finds medians and quantiles without sorting.
package rank

// Select returns the value that sorting would put at an index. It overwrites the values.
// It is a quickselect whose partition has no branch to mispredict: sorting would cost as much as a level of the solver.
func Select(values []float32, index int) float32 {
	for rest := values; ; {
		pivot, below, equal := rest[len(rest)/2], 0, 0
		for i, x := range rest {
			rest[i], rest[below] = rest[below], x
			if x < pivot {
				below++
			}
			if !(x < pivot || x > pivot) {
				equal++
			}
		}
		if index < below {
			rest = rest[:below]
		} else if index -= below + equal; index < 0 {
			return pivot
		} else {
			above := 0
			for _, x := range rest[below:] {
				rest[above] = x
				if x > pivot {
					above++
				}
			}
			rest = rest[:above]
		}
	}
}

// Quantile returns the value that the given share of the values lie below, or 0 if there are none. It overwrites them.
func Quantile(values []float32, share float32) float32 {
	if len(values) == 0 {
		return 0
	}
	return Select(values, min(int(share*float32(len(values))), len(values)-1))
}
