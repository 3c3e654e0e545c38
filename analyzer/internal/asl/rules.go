package asl

import (
	"cmp"

	"github.com/flowc-dev/flowc/analyzer/finding"
	"github.com/flowc-dev/flowc/analyzer/frontend"
)

var rules = []*frontend.Analyzer{invalidStateRule, historyLimitRule, payloadLimitRule, literalPathRule, unboundedLoopRule, neverRunsRule, endlessWaitRule}

// reportState reports a finding at a state. Its span defaults to the state's name.
func reportState(pass *frontend.Pass, s *State, f finding.Finding) {
	f.Step, f.File, f.Span = s.Name, workflowOf(pass.Workflow).file, cmp.Or(f.Span, s.Span)
	pass.Report(f)
}
