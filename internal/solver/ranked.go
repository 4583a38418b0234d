package solver

// ranked returns the value that sorting would put at rank, and scrambles the values.
// It is a quickselect whose partition has no branch to mispredict: sorting would cost as much as a whole level.
func ranked(values []float32, rank int) float32 {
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
		if rank < below {
			rest = rest[:below]
		} else if rank -= below + equal; rank < 0 {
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
