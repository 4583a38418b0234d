package classify

import "testing"

func TestTableComparesWithTheSpread(t *testing.T) {
	var results []Result
	add := func(network, optimizer string, accuracies ...float64) {
		for _, accuracy := range accuracies {
			results = append(results, Result{Trial{Network: network, Optimizer: optimizer}, accuracy})
		}
	}
	add("NN-2", SGD, 88, 89, 90)
	add("NN-2", Adaptive, 89, 89.5, 90)
	add("NN-3", SGD, 89, 89.1, 89.2)
	add("NN-3", Adam, 87)
	add("NN-3", Adaptive, 88.4, 88.6, 88.8)
	const want = `network  optimizer  seeds  mean   spread  best
NN-2     SGD        3      89.00  1.00    90.00
NN-2     adaptive   3      89.50  0.50    90.00
NN-3     SGD        3      89.10  0.10    89.20
NN-3     Adam       1      87.00  -       87.00
NN-3     adaptive   3      88.60  0.20    88.80

NN-2: adaptive - SGD = +0.50, within the larger spread (1.00)
NN-3: adaptive - SGD = -0.50, beyond the larger spread (0.20)
`
	if got := Table(results); got != want {
		t.Errorf("got\n%s", got)
	}
}
