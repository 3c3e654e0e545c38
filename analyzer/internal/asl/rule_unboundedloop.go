package asl

import "github.com/flowc-dev/flowc/analyzer/frontend"

// unboundedLoopRule reports a cycle that can go round with nothing to end it.
var unboundedLoopRule = &frontend.Analyzer{
	Name: "unbounded-loop",
	Doc:  "A cycle needs something that can end it, and a Catch that leads back needs a counter.",
	Run:  runUnboundedLoop,
}

func runUnboundedLoop(pass *frontend.Pass) {
	for _, cycle := range workflowOf(pass.Workflow).Cycles {
		if f, found := cycle.endless(); found {
			reportState(pass, cycle.Head, f)
		}
	}
}
