package wdl

import (
	"cmp"
	"slices"

	"github.com/flowc-dev/flowc/analyzer/amount"
	"github.com/flowc-dev/flowc/analyzer/finding"
	"github.com/flowc-dev/flowc/analyzer/graph"
)

// A lowering adds the nodes of one workflow to its graph.
//
// One item stands for the run. It goes along every runAfter, so parallel branches add up, and an action that waits for
// several takes their product. A failure or a Terminate never lowers the most that later actions can run: a status
// that they accept may still let them start.
type lowering struct {
	*workflow
	callee func(*workflow, *action) *graph.Graph
	body   *graph.Body
}

func (w *workflow) lower(callee func(*workflow, *action) *graph.Graph) {
	l := lowering{w, callee, w.graph.Body}
	var started []graph.Wire
	for port, trigger := range w.triggers {
		node := l.add(trigger, []graph.Wire{{Port: port}})
		w.graph.Triggers = append(w.graph.Triggers, w.triggerOf(trigger))
		if trigger.isCall() {
			node.Service, node.Host, node.Unit = w.service(trigger), w.host(trigger), "trigger"
		}
		started = append(started, graph.Wire{From: node})
	}
	start := graph.Wire{}
	if len(started) > 0 {
		start = l.merge(w.triggers[0], started, graph.Separately)
	}
	l.block(w.top, start)
}

// block adds the actions of b, and returns the wire by which the run leaves it.
func (l lowering) block(b *block, start graph.Wire) graph.Wire {
	if b.computed.Exists() {
		name := "computed actions"
		if b.owner != nil {
			name += " of " + b.owner.name
		}
		// Like a child workflow that is not at hand, they have an unknown cost.
		node := &graph.Node{Name: name, Class: graph.Control, Span: b.computed.Span(), Hidden: true}
		node.Callee = &graph.Graph{Name: name}
		return graph.Wire{From: l.wire(node, []graph.Wire{start})}
	}
	// out is the wire after each action. passed carries the run even where the action is skipped.
	out, passed := map[*action]graph.Wire{}, map[*action]graph.Wire{}
	followed := map[graph.Wire]bool{}
	mayBeCut := cutShort(b)
	for _, a := range b.actions {
		var in []graph.Wire
		afterFailure, afterCut := false, false
		for _, d := range a.after {
			wire := out[d.on]
			if d.skipped {
				wire = passed[d.on]
			}
			afterFailure, afterCut = afterFailure || d.on.onFailure && !d.skipped, afterCut || mayBeCut[d.on] && !d.on.onFailure
			if !slices.Contains(in, wire) {
				in = append(in, wire)
			}
			followed[wire] = followed[wire] || !a.onFailure
		}
		if len(in) == 0 {
			in = []graph.Wire{start}
		}
		switch {
		case a.onFailure && !afterFailure:
			fork := l.hidden(a, in, graph.Branch)
			fork.Ports = []graph.Port{{}, {Name: "failed", OnFailure: true}}
			in = []graph.Wire{{From: fork, Port: 1}}
		case mayBeCut[a] && !afterCut && !a.onFailure:
			in = []graph.Wire{{From: l.hidden(a, in, graph.Filter)}}
		}
		out[a] = l.action(a, in)
		passed[a] = out[a]
		if a.onFailure {
			passed[a] = passed[a.after[0].on]
		}
	}
	var ends []graph.Wire
	for _, a := range b.actions {
		if !a.onFailure && !followed[out[a]] {
			ends = append(ends, out[a])
		}
	}
	if len(ends) == 0 || b.owner == nil || !b.owner.isBranch() {
		return start
	}
	return l.merge(b.owner, ends, graph.Product)
}

// cutShort returns the actions of b that a Terminate can keep from running although nothing fails. They are those
// after it, and those on parallel branches.
func cutShort(b *block) map[*action]bool {
	first := slices.IndexFunc(b.actions, func(a *action) bool { return a.terminates })
	if first < 0 {
		return nil
	}
	ender := b.actions[first]
	safe, later := ender.upstream(), map[*action]bool{ender: true}
	safe[ender] = true
	for _, a := range b.actions[first+1:] {
		later[a] = slices.ContainsFunc(a.after, func(d dependency) bool { return later[d.on] })
		if a.terminates && !later[a] {
			safe = nil // Two branches race to end the run.
		}
	}
	cut := map[*action]bool{}
	for _, a := range b.actions {
		cut[a] = !safe[a]
	}
	return cut
}

// action adds the nodes of a, and returns the wire that leaves them.
func (l lowering) action(a *action, in []graph.Wire) graph.Wire {
	node := l.add(a, in)
	if a.isBranch() {
		node.Shape = graph.Branch
		var sides []graph.Wire
		for port, b := range a.blocks {
			node.Ports = append(node.Ports, graph.Port{Name: b.name})
			sides = append(sides, l.block(b, graph.Wire{From: node, Port: port}))
		}
		return l.merge(a, sides, graph.Separately)
	}
	switch {
	case a.kind == typeForeach:
		l.foreach(a)
	case a.kind == typeUntil:
		node.Repeat = &graph.Repeat{Kind: graph.Conditional, Span: node.Span, Passes: l.passes(a, l.limits.untilCount)}
		node.Incidental = true
	case a.kind == typeAgent:
		l.agent(a)
	case a.isCall():
		l.describeCall(a)
	}
	if a.kind == typeWorkflow {
		node.Callee, node.Separate = l.callee(l.workflow, a), true
	}
	if len(a.blocks) > 0 || node.Repeat != nil {
		node.Body = &graph.Body{}
		l.body = node.Body
	}
	for _, b := range a.blocks {
		start := graph.Wire{}
		if a.kind == typeAgent {
			// A model may ask for a tool several times in one turn, which nothing in the file limits.
			start.From = l.hidden(a, []graph.Wire{{}}, graph.FanOut)
			start.From.Size = assumedList(1).amount("calls of " + b.name + " in a turn")
		}
		l.block(b, start)
	}
	return graph.Wire{From: node}
}

func (l lowering) foreach(a *action) {
	over := l.listOf(a)
	repeat := &graph.Repeat{Kind: graph.Over, Span: a.node.Span, Passes: over.amount(a.name), MaxPasses: l.limits.items, Parallel: l.concurrency(a) > 1}
	switch {
	case over.counts:
		repeat.Kind = graph.Counted
	case over.whole != nil:
		repeat.Batch, repeat.Batched = over.chunk, over.whole.amount(a.name)
		repeat.Passes = repeat.Batched.Batches(over.chunk)
		repeat.BatchLength = list{min: amount.N(1), max: amount.N(over.chunk)}.amount("a chunk of " + a.name)
	case over.pieceOf != nil && over.pieceOf == a.enclosing((*action).isLoop):
		repeat.Unpacks = true
		if length := over.pieceOf.node.Repeat.BatchLength; !over.assumed && over.min.IsZero() {
			repeat.Passes = length.OrLess()
		} else if !over.assumed {
			repeat.Passes = length
		}
	}
	a.node.Repeat, a.node.Spread = repeat, graph.SplitOut
}

// concurrency returns how many passes of a Foreach run at once, or 0 if that is not known.
func (w *workflow) concurrency(loop *action) int64 {
	switch given := get(loop.value, "runtimeConfiguration", "concurrency", "repetitions"); {
	case loop.hasOption("Sequential") || loop.enclosing(isForeach) != nil:
		return 1
	case given.Exists():
		return w.number(given).value
	}
	return w.limits.concurrency
}

// passes returns those of an Until or an Agent, which test last and so make one at least. most applies if it has no count.
func (w *workflow) passes(loop *action, most int64) amount.Amount {
	size := amount.Size{Name: loop.name, Min: amount.N(1), Max: amount.Unbounded, Guess: amount.DefaultGuess}
	if most > 0 {
		size.Max = amount.N(most)
	}
	if count := w.number(get(loop.value, "limit", "count")); count.known && size.Max.Over(count.value) {
		size.Max, size.Assumed = amount.N(max(count.value, 1)), count.assumed
	}
	if noted, ok := graph.SizeHint(loop.note()); ok && size.Max.Over(noted) {
		size.Max, size.Assumed = amount.N(max(noted, 1)), true
	}
	return amount.Of(size)
}

// add adds the node of an action or a trigger.
func (l lowering) add(a *action, in []graph.Wire) *graph.Node {
	a.node = &graph.Node{Name: a.name, Kind: a.kind, Class: cmp.Or(actionTypes[a.kind], graph.Action), Span: a.value.KeySpan()}
	a.node.Settings = func() []graph.Setting { return l.settingsOf(a) }
	for _, rule := range finding.Ignored(a.note()) {
		l.graph.Ignores = append(l.graph.Ignores, graph.Ignore{Rule: rule, Step: a.name})
	}
	return l.wire(a.node, in)
}

func (l lowering) hidden(at *action, in []graph.Wire, shape graph.Shape) *graph.Node {
	return l.wire(&graph.Node{Name: at.name, Kind: "runAfter", Class: graph.Control, Span: at.value.KeySpan(), Hidden: true, Shape: shape}, in)
}

// wire adds a node that waits for all of its wires.
func (l lowering) wire(node *graph.Node, in []graph.Wire) *graph.Node {
	node.In = in
	if len(in) > 1 {
		node.Join, node.MeantProduct = graph.Product, true
	}
	l.body.Nodes = append(l.body.Nodes, node)
	return node
}

// merge returns one wire in place of several.
func (l lowering) merge(at *action, wires []graph.Wire, join graph.Join) graph.Wire {
	if len(wires) == 1 {
		return wires[0]
	}
	node := l.hidden(at, wires, graph.Same)
	node.Join = join
	return graph.Wire{From: node}
}
