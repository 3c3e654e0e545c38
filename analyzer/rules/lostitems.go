package rules

import (
	"fmt"
	"slices"

	"github.com/flowc-dev/flowc/analyzer"
	"github.com/flowc-dev/flowc/analyzer/finding"
	"github.com/flowc-dev/flowc/grammar/source"
	"github.com/flowc-dev/flowc/internal/flow/kind"
	"github.com/flowc-dev/flowc/internal/flow/model"
	"github.com/flowc-dev/flowc/internal/flow/types"
)

// LostItems reports a list of new items of which only a part is written, in a way that a run cannot follow. The keys
// of the rest would be remembered, so no later run would handle them either.
var LostItems = &analyzer.Analyzer{
	Name:    "lost-items",
	Doc:     "Items that a dedupe remembers must not be left out by slicing their list.",
	Formats: flowOnly,
	Run:     runLostItems,
}

func runLostItems(pass *analyzer.Pass) {
	if !slices.ContainsFunc(pass.Flow.Body.Stmts, model.Remembers) {
		return
	}
	u := &listUses{
		Provenance: model.NewProvenance(pass.Flow), unwritten: map[model.Stmt]bool{}, visited: map[model.Origin]bool{},
		lists: map[model.Origin]model.Stmt{}, slices: map[model.Stmt][]slice{},
	}
	u.addWorkflow(pass.Flow, map[*model.Workflow]bool{})
	for _, write := range u.writes {
		u.write = write
		write.Exprs(func(e model.Expr) { u.follow(e) })
	}
	for step := range pass.Flow.Steps {
		u.report(pass, step)
	}
}

// listUses finds out which parts of the lists of remembered items reach a write.
type listUses struct {
	*model.Provenance
	// unwritten holds the statements that give items from a dedupe for which no write has been made yet.
	unwritten map[model.Stmt]bool
	writes    []*model.Step
	write     *model.Step // the one whose values are being followed
	visited   map[model.Origin]bool
	lists     map[model.Origin]model.Stmt // the answers of listOf
	slices    map[model.Stmt][]slice      // by the statement that made the list
}

// A slice is a part of a list that reaches a write.
type slice struct {
	origin model.Origin
	write  *model.Step
}

func (u *listUses) addWorkflow(w *model.Workflow, added map[*model.Workflow]bool) {
	added[w] = true
	for _, stmt := range w.Stmts {
		step, isStep := stmt.(*model.Step)
		fed := slices.ContainsFunc(stmt.Head().In.Wires, func(wire model.Wire) bool { return u.unwritten[wire.From] })
		u.unwritten[stmt] = fed && (!stmt.Head().In.Many || !model.Writes(stmt)) || model.Remembers(stmt) && !model.Writes(stmt)
		if isStep && step.Writes {
			u.writes = append(u.writes, step)
		}
		if isStep && step.Callee != nil && !added[step.Callee] {
			u.addWorkflow(step.Callee, added)
		}
	}
}

// follow visits what a written value comes from, and stops at each slice of a list of remembered items. So the
// statement that made such a list is visited only if the whole list is written.
func (u *listUses) follow(origin model.Origin) {
	if u.visited[origin] {
		return
	}
	u.visited[origin] = true
	if list := u.listOf(unfollowedPart(origin)); list != nil {
		u.slices[list] = append(u.slices[list], slice{origin, u.write})
		return
	}
	for _, source := range u.EntrySources(origin) {
		u.follow(source)
	}
}

// unfollowedPart returns the list of which an origin takes only a part, unless a run knows which items that leaves out.
func unfollowedPart(origin model.Origin) model.Expr {
	var list model.Expr
	if ref, ok := origin.(*model.LoopRef); ok && ref.Part == model.Item {
		origin = ref.Repetition.Owner
	}
	stmt, isStmt := origin.(model.Stmt)
	if !isStmt {
		return model.Sliced(origin)
	}
	if r := model.RepetitionOf(stmt); r != nil && (r.First.Set || breaks(stmt)) {
		list = r.List
	} else if step, ok := stmt.(*model.Step); ok && step.Effect == kind.FanOut && step.First.Set {
		list = step.Field("list")
	}
	if list == nil || model.AggregateOf(list) != nil {
		return nil
	}
	return list
}

func breaks(stmt model.Stmt) bool {
	loop, ok := stmt.(*model.Loop)
	return ok && loop.Breaks()
}

// listOf returns the aggregate or the call that gathered remembered items, if a value is a list with an entry for each
// of those, however it has been sorted, filtered or reshaped since. Otherwise it returns nil.
func (u *listUses) listOf(origin model.Origin) model.Stmt {
	if list, known := u.lists[origin]; known || origin == nil {
		return list
	}
	u.lists[origin] = u.gatherer(origin)
	if u.lists[origin] == nil {
		for _, source := range u.listSources(origin) {
			if list := u.listOf(source); list != nil {
				u.lists[origin] = list
			}
		}
	}
	return u.lists[origin]
}

func (u *listUses) gatherer(origin model.Origin) model.Stmt {
	switch origin := origin.(type) {
	case *model.Step:
		if origin.Effect == kind.Gather && u.unwritten[origin] {
			return origin
		}
	case *model.StepRef:
		if origin.All && u.unwritten[origin.Stmt] {
			return origin.Stmt
		}
	}
	return nil
}

// listSources returns the values whose entries a list keeps.
func (u *listUses) listSources(origin model.Origin) []model.Origin {
	if e, ok := origin.(model.Expr); ok && e.Type().Kind != types.ListKind && !e.Type().Dynamic() {
		return nil
	}
	switch origin := origin.(type) {
	case *model.Step:
		if origin.Effect == kind.OneForOne && origin.Kind.Class == kind.Control && origin.Field("list") != nil {
			return model.Origins(origin.Field("list"))
		}
		if origin.PassesInput() {
			return u.Sources(origin)
		}
	case *model.Filter:
		if origin.Def.Operand&kind.Lists != 0 && origin.Def.Typing != kind.AnEntry {
			return model.Origins(origin.X)
		}
	case *model.Each:
		return model.Origins(origin.List)
	case *model.Field:
		return model.Origins(origin.Given(), outputOf(origin))
	case *model.LoopRef:
		if origin.Part&(model.Results|model.Items) != 0 || origin.Part == model.Item && origin.Repetition.Batch > 0 {
			return model.Origins(origin.Repetition.List)
		}
	case *model.StepRef, *model.InputRef, *model.DeclRef, *model.Convert, *model.Choice, *model.Binary:
		return u.Sources(origin)
	}
	return nil
}

// outputOf returns the value of the output that a field reads of a call, or nil if it reads something else.
func outputOf(field *model.Field) model.Expr {
	if ref, ok := field.X.(*model.StepRef); ok {
		if call, ok := ref.Stmt.(*model.Step); ok && call.Callee != nil {
			if i := slices.IndexFunc(call.Callee.Outputs, func(o *model.Output) bool { return o.Name == field.Name }); i >= 0 {
				return call.Callee.Outputs[i].Value
			}
		}
	}
	return nil
}

// report reports the lists that are sliced and never written whole, if step or a workflow that it calls made them.
func (u *listUses) report(pass *analyzer.Pass, step *model.Step) {
	walkCalls([]*model.Step{step}, map[*model.Workflow]bool{}, func(list *model.Step, _ []*model.Step) {
		parts := u.slices[list]
		if parts == nil || u.visited[list] || slices.ContainsFunc(parts, isRest) && len(parts) > 1 {
			return
		}
		delete(u.slices, list)
		pass.Report(finding.Finding{
			Severity: finding.Error,
			Span:     spanOf(pass.Flow, parts[0], step),
			Step:     step.Name,
			Message: fmt.Sprintf("%q writes only a part of the list %q, and the dedupe would remember the other items as handled",
				parts[0].write.Name, list.Name),
			Fix: finding.Advise("put a limit step above the aggregate, which leaves the other items for a later run"),
		})
	})
}

// isRest reports whether a slice is a skip, which together with a take covers the list.
func isRest(s slice) bool {
	filter, ok := s.origin.(*model.Filter)
	return ok && filter.Def.Sizing == kind.AllButArg
}

// spanOf returns the place of the write if it is in w, and otherwise that of the step which makes the list.
func spanOf(w *model.Workflow, s slice, list *model.Step) source.Span {
	if s.write.ID < len(w.Stmts) && w.Stmts[s.write.ID] == model.Stmt(s.write) {
		return s.write.NameSpan
	}
	return list.NameSpan
}
