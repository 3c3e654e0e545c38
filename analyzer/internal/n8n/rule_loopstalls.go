package n8n

import (
	"fmt"

	"github.com/flowc-dev/flowc/analyzer/finding"
	"github.com/flowc-dev/flowc/analyzer/frontend"
	"github.com/flowc-dev/flowc/analyzer/internal/n8n/catalog"
)

// loopStallsRule reports a node at which a loop's pass can end with nothing to return.
var loopStallsRule = &frontend.Analyzer{
	Name: "loop-stalls",
	Doc:  "Every path through a loop's body must bring an item back to the loop node.",
	Run:  runLoopStalls,
}

func runLoopStalls(pass *frontend.Pass) {
	for _, loop := range loopsWith(pass, NoFault) {
		stall, found := stallOf(pass, loop)
		if !found {
			continue
		}
		when, fix := describeStall(workflowOf(pass.Workflow), stall, loop)
		reportNode(pass, stall.Node, finding.Finding{
			Message: fmt.Sprintf("when %s, nothing returns to %q: it drops the remaining batches, and the run still succeeds", when, loop.Name),
			Related: []finding.Related{nodeNote(loop, "this moves on only when an item returns")},
			Fix:     fix,
		})
	}
}

// stallOf returns where a loop that can make several passes stalls.
func stallOf(pass *frontend.Pass, loop *Node) (Stall, bool) {
	if loop.OwnCycle() == nil || !stepOf(pass, loop).PassesEach.Several() {
		return Stall{}, false
	}
	return loop.OwnCycle().Stall()
}

func describeStall(w *Workflow, stall Stall, loop *Node) (when string, fix *finding.Fix) {
	n := stall.Node
	output := fmt.Sprintf("output %d", stall.Output)
	// A batch that is divided would return twice, and "done" then fires for each return.
	back, divided := fmt.Sprintf("back to %q", loop.Name), n.GetsList()
	if divided {
		back = fmt.Sprintf("to a Merge that joins the paths before they return to %q", loop.Name)
	}
	switch {
	case stall.Output == Dropped && n.Type == "filter":
		return fmt.Sprintf("%q keeps no item of a batch", n.Name),
			finding.Advise("move it before the loop, or use an If and lead its false output %s", back)
	case stall.Output == Dropped && n.Shape != catalog.Route:
		return fmt.Sprintf("%q gives no item for a batch", n.Name),
			finding.Advise("turn on Always Output Data in its settings, and have an If lead the empty item back to %q", loop.Name)
	case stall.Output == Dropped:
		return fmt.Sprintf("a batch fits no case of %q", n.Name), finding.Advise("add a fallback output, and lead it %s", back)
	case stall.Output == n.ErrorOutput && n.ErrorOutput > 0:
		output = "error output"
	case n.Type == "if":
		output = []string{"true output", "false output"}[min(stall.Output, 1)]
	}
	when = fmt.Sprintf("a batch takes the %s of %q", output, n.Name)
	const message = "lead that output %s, or end it in Stop and Error"
	if divided || n.Wired(stall.Output) {
		return when, finding.Advise(message, back)
	}
	// The author may have meant the loop to stop there, so a person must agree.
	return when, w.connectBack(n, stall.Output, loop).Guess(message, back+" too")
}
