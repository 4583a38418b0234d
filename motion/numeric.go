package motion

import "math"

// system is eight linear equations, each with its right-hand side last.
type system [8][9]float64

// solve eliminates with partial pivoting. It reports false if the system is singular.
func (s *system) solve() (x [8]float64, ok bool) {
	for i := range s {
		for j := i + 1; j < len(s); j++ {
			if math.Abs(s[j][i]) > math.Abs(s[i][i]) {
				s[i], s[j] = s[j], s[i]
			}
		}
		if !(math.Abs(s[i][i]) > 1e-12) {
			return x, false
		}
		for j := range s {
			if j == i {
				continue
			}
			factor := s[j][i] / s[i][i]
			for k := i; k < len(s[j]); k++ {
				s[j][k] -= factor * s[i][k]
			}
		}
	}
	for i := range x {
		x[i] = s[i][8] / s[i][i]
	}
	return x, true
}

// rounded keeps the given number of decimals, so that reports print no more digits than they know. It never gives −0.
func rounded(v float64, decimals int) float64 {
	scale := math.Pow10(decimals)
	return math.Round(v*scale)/scale + 0
}

// significant keeps five digits, for speeds, whose unit may make them very large or very small.
func significant(v float64) float64 {
	if math.Abs(v) < 1e-12 {
		return 0
	}
	return rounded(v, max(4-int(math.Floor(math.Log10(math.Abs(v)))), 0))
}
