package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/flowc-dev/flowc/analyzer"
	"github.com/flowc-dev/flowc/analyzer/finding"
	"github.com/flowc-dev/flowc/internal/flow/kind"
	"github.com/flowc-dev/flowc/internal/flow/model"
)

// OpenBranch reports a wired if with a port that leads nowhere, where a loop makes that matter.
var OpenBranch = &analyzer.Analyzer{
	Name:    "open-branch",
	Doc:     "Both ports of a wired if should lead somewhere, before a loop and inside one.",
	Formats: flowOnly,
	Run:     runOpenBranch,
}

// A destination is what lies downstream of a port.
type destination struct {
	connected bool
	jump      bool        // a continue or break of the loop that the port is in
	loop      *model.Loop // a loop that its items enter
}

func (d destination) and(other destination) destination {
	return destination{true, d.jump || other.jump, cmp.Or(other.loop, d.loop)}
}

func runOpenBranch(pass *analyzer.Pass) {
	stmts := pass.Flow.Stmts
	if !slices.ContainsFunc(stmts, isWiredIf) {
		return
	}
	leads := destinations(stmts)
	for id, stmt := range stmts {
		if !isWiredIf(stmt) {
			continue
		}
		head := stmt.Head()
		open, other, port := leads[id].no, leads[id].rest, model.No
		if !other.connected || open.jump {
			open, other, port = other, open, model.Yes
		}
		f := finding.Finding{Span: head.NameSpan, Step: head.Name}
		switch {
		case head.Loop != nil && head.Loop.Wired && other.jump && !open.jump:
			f.Message = fmt.Sprintf("%s.%s reaches no continue or break, so each pass of %q that takes it is skipped", head.Name, port, head.Loop.Name)
			f.Related = []finding.Related{{Span: head.Loop.NameSpan, Message: "this is the loop"}}
			f.Fix = finding.Advise(`add "continue %s from %s.%s"`, head.Loop.Name, head.Name, port)
		case other.loop != nil && !open.connected:
			f.Message = fmt.Sprintf("%s.%s is not connected, so a run that skips the loop %q also skips all that follows it", head.Name, port, other.loop.Name)
			f.Related = []finding.Related{{Span: other.loop.NameSpan, Message: "the other port leads here"}}
			f.Fix = finding.Advise(`wire the step after the loop "from %s.done or %s.%s"`, other.loop.Name, head.Name, port)
		default:
			continue
		}
		pass.Report(f)
	}
}

func isWiredIf(stmt model.Stmt) bool {
	step, ok := stmt.(*model.Step)
	return ok && step.Kind != nil && step.Kind.Effect == kind.Route
}

// ways are the destinations of a statement's port "no", and of its other ports together.
type ways struct{ no, rest destination }

// destinations returns the ways of each statement, by ID. Wires lead forwards, so one pass backwards finds all.
func destinations(stmts []model.Stmt) []ways {
	leads := make([]ways, len(stmts))
	connect := func(in model.Inlet, to destination) {
		for _, wire := range in.Wires {
			if wire.From == nil {
				continue
			}
			_, intoLoop := wire.From.(*model.Loop)
			switch from := &leads[wire.From.Head().ID]; {
			case intoLoop && wire.Port == model.Body:
			case wire.Port == model.No:
				from.no = from.no.and(to)
			default:
				from.rest = from.rest.and(to)
			}
		}
	}
	for id, stmt := range slices.Backward(stmts) {
		to := leads[id].rest.and(leads[id].no)
		switch stmt := stmt.(type) {
		case *model.Jump:
			to.jump = true
		case *model.Loop:
			to.loop = stmt
		case *model.Step:
			// A path that ends in a failure is meant.
			to.jump = to.jump || stmt.Kind != nil && stmt.Kind.Effect == kind.Abort
		}
		connect(stmt.Head().In, to)
	}
	return leads
}
