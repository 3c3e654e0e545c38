package rules

import (
	"fmt"

	"github.com/flowc-dev/flowc/analyzer"
	"github.com/flowc-dev/flowc/analyzer/count"
	"github.com/flowc-dev/flowc/analyzer/finding"
	"github.com/flowc-dev/flowc/analyzer/graph"
	"github.com/flowc-dev/flowc/analyzer/n8n"
)

var n8nOnly = []graph.Format{graph.N8N}

var n8nRules = []*analyzer.Analyzer{
	SwappedLoopPorts, N8NContinueLoopID, N8NMissingContinue, N8NUnboundedLoop, LoopNotReset, LoopStalls, MultipleReturns,
	N8NHardcodedSecret, N8NUnsafeRetry, SQLInterpolation, N8NEndlessWait,
}

// reportNode reports a finding at an n8n node. Its span defaults to the node's name.
func reportNode(pass *analyzer.Pass, n *n8n.Node, f finding.Finding) {
	if f.Step = n.Name; f.Span.End == 0 {
		f.Span = n.Span
	}
	pass.Report(f)
}

func nodeNote(n *n8n.Node, format string, args ...any) finding.Related {
	return finding.Related{Span: n.Span, Message: fmt.Sprintf(format, args...)}
}

// stepOf returns the counts of a node that a run can reach.
func stepOf(pass *analyzer.Pass, n *n8n.Node) *count.Step { return pass.Count().Of(n.Step) }

// loopsWith returns the loop nodes whose wiring has this fault. A loop has one at most, so it gets one finding.
func loopsWith(pass *analyzer.Pass, fault n8n.LoopFault) (loops []*n8n.Node) {
	for _, n := range pass.N8N.Nodes {
		if n.Reached && n.IsLoop() && n.LoopFault() == fault {
			loops = append(loops, n)
		}
	}
	return loops
}
