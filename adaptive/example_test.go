package adaptive_test

import (
	"fmt"

	"github.com/adaflow/adaflow/adaptive"
	"github.com/adaflow/adaflow/flow"
)

// Each solver's options hold a rule. Start from a preset's, and change it.
func ExampleRule() {
	options := flow.Balanced.Options()
	options.Rule.Beta /= 2 // give up on the data sooner
	fmt.Println(options.Validate())

	options.Rule = adaptive.Rule{Static: true, Constant: 1} // no smoothing at all
	fmt.Println(options.Validate())
	// Output:
	// <nil>
	// a constant λ must be above 0 and below 1, not 1
}
