package n8n

import (
	"fmt"
	"slices"

	"github.com/flowc-dev/flowc/analyzer/finding"
	"github.com/flowc-dev/flowc/analyzer/frontend"
)

// swallowedErrorRule reports an error output that is turned on and leads nowhere.
var swallowedErrorRule = &frontend.Analyzer{
	Name: "swallowed-error",
	Doc:  "An error output that is turned on should lead somewhere.",
	Run:  runSwallowedError,
}

func runSwallowedError(pass *frontend.Pass) {
	w := workflowOf(pass.Workflow)
	stalls := map[Stall]bool{} // loop-stalls reports these, and has more to say.
	for _, loop := range loopsWith(pass, NoFault) {
		if stall, found := stallOf(pass, loop); found {
			stalls[stall] = true
		}
	}
	for _, n := range w.order {
		if n.ErrorOutput == 0 || n.Wired(n.ErrorOutput) || slices.Contains(n.lostOutputs, n.ErrorOutput) || stalls[Stall{Node: n, Output: n.ErrorOutput}] {
			continue
		}
		reportNode(pass, n, finding.Finding{
			Message: fmt.Sprintf("the error output of %q leads nowhere, so an item that fails is dropped, and the run still succeeds", n.Name),
			Fix:     finding.Advise("connect the error output, or set On Error to Stop Workflow"),
		})
	}
}
