package codegen

import (
	"slices"

	"github.com/flowc-dev/flowc/internal/flow/kind"
	"github.com/flowc-dev/flowc/internal/flow/model"
)

// A remembering is what is known of a workflow that has or calls a dedupe with "remember".
type remembering struct {
	// lastWriters holds the statements after which no write is left to make for an item that came from the dedupe.
	// A loop, a try or a parallel block counts as one statement, since it takes each item through on its own.
	lastWriters map[model.Stmt]bool
	// holdsList reports whether a value is made from all the entries of an aggregate's list.
	holdsList func(model.Origin) bool
}

// sendsList reports whether a step is given all the entries of an aggregate's list, and not only some or their number.
func (r *remembering) sendsList(step *model.Step) (sends bool) {
	step.Exprs(func(e model.Expr) { sends = sends || r.holdsList(e) })
	return sends
}

// findWholeList is the search behind holdsList. It does not go past what takes the entries of a list one at a time,
// since each of those has its own ticket.
func (g *generator) findWholeList(origin model.Origin) (found bool, next []model.Origin) {
	switch origin := origin.(type) {
	case *model.LoopRef:
		if model.AggregateOf(origin.Repetition.List) != nil {
			return false, nil
		}
	case model.Stmt:
		if step, ok := origin.(*model.Step); ok && step.Effect == kind.Gather {
			return true, nil
		}
		if model.AggregateOf(model.ListRunThrough(origin)) != nil {
			return false, nil
		}
	}
	if model.Sliced(origin) != nil {
		return false, nil
	}
	return false, g.provenance.EntrySources(origin)
}

// findRemembering returns nil for a workflow that remembers nothing.
func (g *generator) findRemembering(w *model.Workflow) *remembering {
	if !slices.ContainsFunc(w.Body.Stmts, model.Remembers) {
		return nil
	}
	found := &remembering{lastWriters: map[model.Stmt]bool{}, holdsList: model.Trace(g.findWholeList)}
	writers := writersBelow(w.Body, map[model.Stmt]bool{})
	writesFile := func(stmt model.Stmt) bool {
		return model.HasStep(stmt, func(step *model.Step) bool { return step.Kind.Has(kind.WritesFile) })
	}
	if slices.ContainsFunc(writers, writesFile) || g.writesAfterCalling(w) { // A file is written only when the run succeeds.
		return found
	}
	ways := waysOf(w)
	for i, writer := range writers {
		follows := func(later model.Stmt) bool { return !exclude(ways[writer], ways[later]) }
		found.lastWriters[writer] = !slices.ContainsFunc(writers[i+1:], follows)
	}
	return found
}

// writersBelow returns, in order, the statements of a block that write for items which came from a dedupe. It adds to
// below the statements that such items may leave.
func writersBelow(block model.Block, below map[model.Stmt]bool) (writers []model.Stmt) {
	for _, stmt := range block.Stmts {
		below[stmt] = slices.ContainsFunc(stmt.Head().In.Wires, func(wire model.Wire) bool { return below[wire.From] })
		if below[stmt] && !isChoice(stmt) && model.Writes(stmt) {
			writers = append(writers, stmt)
		} else if isChoice(stmt) || model.Remembers(stmt) {
			for _, arm := range model.Arms(stmt) {
				writers = append(writers, writersBelow(*arm, below)...)
			}
		}
		below[stmt] = below[stmt] || model.Remembers(stmt)
	}
	return writers
}

// writesAfterCalling reports whether some step that writes comes after a call of w, and so may use what it gives.
func (g *generator) writesAfterCalling(w *model.Workflow) bool {
	call := slices.IndexFunc(g.table, func(e entry) bool { return callee(e.stmt) == w })
	return call >= 0 && slices.ContainsFunc(g.table[call+1+g.size(w):], func(e entry) bool {
		step, ok := e.stmt.(*model.Step)
		return ok && step.Writes
	})
}

// waysOf returns, for each statement, the ports that every item takes on its way there. It leaves out the choices that
// are made after one item may have become several, since those may take different ports.
func waysOf(w *model.Workflow) map[model.Stmt][]outlet {
	ways := map[model.Stmt][]outlet{}
	// These say whether the items that reach a statement may have come from a dedupe, and have become several since.
	remembered, spread := map[model.Stmt]bool{}, map[model.Stmt]bool{}
	splits := func(step *model.Step) bool { return step.Effect == kind.FanOut }
	for _, stmt := range w.Stmts {
		in := stmt.Head().In
		for i, wire := range in.Wires {
			from, onWire := wire.From, slices.Clone(ways[wire.From])
			chooses := isChoice(from) && wire.Port != model.Out
			if chooses && !spread[from] {
				onWire = append(onWire, outlet{from, wire.Port, wire.Case})
			}
			if i > 0 {
				onWire = slices.DeleteFunc(onWire, func(way outlet) bool { return !slices.Contains(ways[stmt], way) })
			}
			ways[stmt] = onWire
			keyed := remembered[from] || !chooses && model.Remembers(from)
			multiplied := in.Join != model.Single && in.Join != model.Rejoin || !chooses && model.HasStep(from, splits)
			remembered[stmt], spread[stmt] = remembered[stmt] || keyed, spread[stmt] || spread[from] || keyed && multiplied
		}
	}
	return ways
}

// exclude reports whether no item can take both ways.
func exclude(a, b []outlet) bool {
	return slices.ContainsFunc(a, func(x outlet) bool {
		return slices.ContainsFunc(b, func(y outlet) bool { return x.stmt == y.stmt && x != y })
	})
}
