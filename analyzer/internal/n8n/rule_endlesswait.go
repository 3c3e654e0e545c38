package n8n

import (
	"fmt"

	"github.com/flowc-dev/flowc/analyzer/finding"
	"github.com/flowc-dev/flowc/analyzer/frontend"
	"github.com/flowc-dev/flowc/analyzer/internal/n8n/catalog"
)

// endlessWaitRule reports a polling cycle or a wait for a reply that nothing limits.
var endlessWaitRule = &frontend.Analyzer{
	Name:         "endless-wait",
	Doc:          "A polling cycle or a wait for a reply should have a counter or a timeout.",
	OffByDefault: true,
	Run:          func(pass *frontend.Pass) { pass.Report(workflowOf(pass.Workflow).EndlessWaits()...) },
}

// EndlessWaits returns the polling cycles with no counter, and the waits for a reply with no time limit.
func (w *Workflow) EndlessWaits() (waits []finding.Finding) {
	for _, c := range w.Cycles {
		if c.Batches || w.HasTimeout {
			continue
		}
		if e := c.Ending(); e.Polls() {
			waits = append(waits, finding.Finding{
				Step: c.Head.Name, Span: c.Head.Span,
				Message: fmt.Sprintf("the cycle through %q has no counter and no timeout, so it goes on for as long as the answer stays the same", c.Head.Name),
				Fix:     finding.Advise("leave the cycle when {{ $runIndex }} reaches a limit, or set the workflow's timeout"),
			})
		}
	}
	for _, n := range w.order {
		if n.waitsForReply() && !n.Parameter("limitWaitTime").IsTrue() && !n.Parameter("options.limitWaitTime").Exists() {
			waits = append(waits, finding.Finding{
				Step: n.Name, Span: n.Span, Fix: finding.Advise("turn on Limit Wait Time"),
				Message: fmt.Sprintf("%q waits for a reply with no time limit, so a run that gets none never ends", n.Name),
			})
		}
	}
	return waits
}

func (n *Node) waitsForReply() bool {
	if n.Shape != catalog.Wait {
		return false
	}
	resume := n.Parameter("resume").Text()
	return n.Unit == catalog.Send || n.Type == "wait" && (resume == "webhook" || resume == "form")
}
