package n8n

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/flowc-dev/flowc/analyzer/finding"
	"github.com/flowc-dev/flowc/analyzer/frontend"
	"github.com/flowc-dev/flowc/analyzer/internal/n8n/catalog"
)

// neverRunsRule reports a node that is connected to an output or an input which a setting has turned off, or that
// follows a Merge which can give no item.
var neverRunsRule = &frontend.Analyzer{
	Name: "never-runs",
	Doc:  "Some item should be able to reach each statement.",
	Run:  runNeverRuns,
}

// firstWithParserSetting is the first version in which both the agent and the chain have Require Specific Output Format.
const firstWithParserSetting = 1.4

func runNeverRuns(pass *frontend.Pass) {
	reportStarvedMerges(pass)
	for _, n := range workflowOf(pass.Workflow).liveNodes() {
		if handler := n.idleHandler; handler != nil {
			reportNode(pass, n, finding.Finding{
				Message: fmt.Sprintf("%q is connected to the error output of %q, but that output is off, so a failure never comes to it", handler.Name, n.Name),
				Related: []finding.Related{nodeNote(handler, "this is meant to handle the failure")},
				Fix:     finding.Advise(`set On Error to "Continue (using error output)"`),
			})
		}
		if n.Type != "ai.agent" && n.Type != "ai.chainLlm" || n.Version < firstWithParserSetting || n.Parameter("hasOutputParser").IsTrue() {
			continue
		}
		for _, parser := range n.helpers("ai_outputParser") {
			reportNode(pass, n, finding.Finding{
				Message: fmt.Sprintf("%q does not use its output parser %q, so it gives plain text", n.Name, parser.Name),
				Fix:     finding.Advise("turn on Require Specific Output Format"),
			})
		}
	}
}

// reportStarvedMerges reports a Merge that needs items at two inputs, which different triggers feed. A run has only
// one trigger. The old execution order is left out, since there a Merge starts the nodes before its other input.
func reportStarvedMerges(pass *frontend.Pass) {
	w, searches := workflowOf(pass.Workflow), 0
	if w.oldOrder || w.miswired || len(w.Starts) < 2 {
		return
	}
	for _, n := range w.order {
		if !n.needsBothInputs() || len(n.Out) == 0 {
			continue
		}
		searches++
		if searches > maxSearches {
			return
		}
		first, second := n.triggersOf(0), n.triggersOf(1)
		if len(first.list) > 0 && len(second.list) > 0 && !slices.ContainsFunc(first.list, func(t *Node) bool { return second.has[t] }) {
			reportNode(pass, n, finding.Finding{
				Message: fmt.Sprintf("%q combines the items of %q with those of %q, but a run has only one trigger, so it gives nothing and %q never gets an item from it",
					n.Name, first.list[0].Name, second.list[0].Name, n.Out[0].To.Name),
				Fix: finding.Advise("lead one trigger to both inputs, or set its Mode to Append"),
			})
		}
	}
}

// needsBothInputs reports whether n is a Merge that gives no item if one of its first two inputs has none.
func (n *Node) needsBothInputs() bool {
	if n.Type != "merge" || n.Version < 3 || n.AlwaysOutputs {
		return false
	}
	return n.Shape == catalog.Product || n.Shape == catalog.Zip && !n.Parameter("options.includeUnpaired").IsTrue() ||
		n.Shape == catalog.Match && n.Parameter("mode").Text() == "combine" && cmp.Or(n.Parameter("joinMode").Text(), "keepMatches") == "keepMatches"
}

// triggersOf returns the triggers that lead to one input of n.
func (n *Node) triggersOf(input int) *nodeSet {
	var feeders []*Node
	for _, c := range n.In {
		if c.Input == input {
			feeders = append(feeders, c.From)
		}
	}
	triggers := where(upstream(feeders...).list, (*Node).isTrigger)
	return search(triggers, func(*Node, *nodeSet) {})
}
