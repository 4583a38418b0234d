package classify

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"gonum.org/v1/gonum/stat"
)

// Table sums up results: a row for each network and optimiser, then, for each network, whether
// adaptive decay differs from SGD by more than their spread (the standard deviation over seeds).
func Table(results []Result) string {
	type row struct{ network, optimizer string }
	var rows []row
	accuracies := map[row][]float64{}
	for _, result := range results {
		key := row{result.Network, result.Optimizer}
		if accuracies[key] == nil {
			rows = append(rows, key)
		}
		accuracies[key] = append(accuracies[key], result.Accuracy)
	}

	var text, verdicts strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(columns, "network\toptimizer\tseeds\tmean\tspread\tbest")
	for _, key := range rows {
		own, sgd := accuracies[key], accuracies[row{key.network, SGD}]
		spread := "-"
		if len(own) > 1 {
			spread = fmt.Sprintf("%.2f", stat.StdDev(own, nil))
		}
		_, _ = fmt.Fprintf(columns, "%s\t%s\t%d\t%.2f\t%s\t%.2f\n",
			key.network, key.optimizer, len(own), stat.Mean(own, nil), spread, slices.Max(own))
		if key.optimizer == Adaptive && len(own) > 1 && len(sgd) > 1 {
			fmt.Fprintf(&verdicts, "\n%s: %s", key.network, verdict(own, sgd))
		}
	}
	_ = columns.Flush() // a strings.Builder never fails
	if verdicts.Len() > 0 {
		verdicts.WriteByte('\n')
	}
	return text.String() + verdicts.String()
}

func verdict(adaptive, sgd []float64) string {
	difference := stat.Mean(adaptive, nil) - stat.Mean(sgd, nil)
	spread := max(stat.StdDev(adaptive, nil), stat.StdDev(sgd, nil))
	relation := "within"
	if math.Abs(difference) > spread {
		relation = "beyond"
	}
	return fmt.Sprintf("adaptive - SGD = %+.2f, %s the larger spread (%.2f)", difference, relation, spread)
}
