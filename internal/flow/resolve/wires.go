package resolve

import (
	"fmt"
	"iter"
	"slices"

	"github.com/flowc-dev/flowc/grammar"
	"github.com/flowc-dev/flowc/internal/flow/model"
)

// connect gives a node its wires, and puts it in the region that they come from.
func (w *wiring) connect(n *node, from *grammar.Wires, above outlet) {
	if from == nil || len(from.List) == 0 {
		n.inlet = []outlet{above}
	} else {
		n.or = from.Or
		w.follow(n, from, above)
	}
	n.region = n.inlet[0].region
	n.region.nodes = append(n.region.nodes, n)
	for _, o := range n.inlet {
		n.afterBadWire = n.afterBadWire || o.afterBadWire()
		if o.node != nil && o.port == model.Out {
			o.node.feeds = true
		}
	}
	if loop := n.region.loop; loop != nil {
		n.head.Loop = loop.stmt.(*model.Loop)
		loop.explained = loop.explained || n.afterBadWire
	}
}

// follow resolves written wires. Where one is in error, it goes on with what was most likely meant.
func (w *wiring) follow(n *node, from *grammar.Wires, above outlet) {
	r := w.reporter
	if n.broken {
		r.findings = nil
	}
	for _, wire := range from.List {
		o, ok := w.outletOf(&r, wire)
		if ok {
			o.span = wire.Span
			ok = w.within(&r, n, &o, above)
			n.inlet = append(n.inlet, o)
		}
		n.afterBadWire = n.afterBadWire || !ok
	}
	if len(n.inlet) == 0 {
		n.inlet = []outlet{above}
	}
	if slices.ContainsFunc(n.inlet, func(o outlet) bool { return o.region != n.inlet[0].region }) {
		if n.afterBadWire {
			r.findings = nil
		}
		n.afterBadWire = true
		reconcile(&r, n)
	}
}

func (w *wiring) outletOf(r *reporter, wire *grammar.Wire) (outlet, bool) {
	name, port := wire.Name, wire.Port
	if name.Text == "start" {
		if port.Text != "" {
			r.errorf(ruleUnknownName, wire.Span, "start has no ports").replace("start")
		}
		return outlet{region: w.flow.top}, true
	}
	b := w.flow.names[name.Text]
	if b == nil {
		if r.findings != nil {
			w.pending = append(w.pending, name)
		}
		return outlet{}, false
	}
	w.index.refer(name.Span, &b.Symbol)
	if b.redeclared {
		return outlet{}, false
	}
	if b.node == nil {
		r.errorf(ruleTypeMismatch, name.Span, "%s is %s, and a wire comes from a step, a loop or start", name.Text, indefinite(string(b.Kind))).
			advise("write from start, and read %s in a field", name.Text)
		return outlet{}, false
	}
	n, ports := b.node, b.node.portNames()
	switch {
	case port.Text == "":
		return n.defaultOutlet(), true
	case port.Text == string(model.Body) && b.Kind == LoopSymbol:
		return outlet{region: n.arms[0]}, true
	case slices.Contains(ports, port.Text):
		return n.outlet(model.Port(port.Text)), true
	case n.head.Broken:
	case len(ports) == 0:
		r.errorf(ruleUnknownName, wire.Span, "%s has no ports: a wire carries its whole item", name.Text).advise("write from %s", name.Text)
	default:
		r.unknown(port, slices.Values(ports), "%s has no port %q", name.Text, port.Text).advise("use %s", alternatives(ports))
	}
	return outlet{}, false
}

func (w *wiring) reportUnknownWires() {
	w.scope.step = ""
	for _, name := range w.pending {
		if below := w.flow.names[name.Text]; below != nil {
			w.index.refer(name.Span, &below.Symbol)
			w.errorf(ruleUnknownName, name.Span, "a wire comes from a statement above it, and %s is not above", name.Text).
				note(below.NameSpan, "it is declared here").advise("move %s up; to repeat steps, use a loop", name.Text)
		} else if !w.flow.incomplete {
			w.unknown(name, w.sourcesFor(name), "there is no step or loop called %q", name.Text)
		}
	}
}

// sourcesFor yields what a wire from an unknown name may be meant to come from.
func (w *wiring) sourcesFor(name grammar.Name) iter.Seq[string] {
	return func(yield func(string) bool) {
		for near := range w.flow.namesNear(name.Text) {
			n, at := w.flow.names[near].node, name.Span.Start
			if n != nil && (n.head.Span.End <= at || n.head.Loop == nil && n.head.Span.Start < at) && !yield(near) {
				return
			}
		}
		yield("start")
	}
}

// within reports a wire that crosses the edge of a block or leaves a finished loop, and mends it.
func (w *wiring) within(r *reporter, n *node, o *outlet, above outlet) bool {
	braces, text := above.region.braces, w.file.Slice(o.span)
	if o.region.braces == braces {
		return !w.leavesLoop(r, n, o)
	}
	inner := o.region
	for inner.depth > braces.depth && inner.parent.braces != braces {
		inner = inner.parent
	}
	if inner.depth > braces.depth {
		reportLeaving(r, o, inner.owner)
		*o = outlet{node: inner.owner, port: inner.owner.defaultOutlet().port, region: inner.parent, span: o.span}
		return false
	}
	owner := braces.owner
	f := r.errorf(ruleLoopEscape, o.span, "the wire from %s enters %s from outside", text, owner.describe()).note(owner.head.NameSpan, "it starts here")
	if owner.Kind == LoopSymbol {
		f.advise("wire from %s.body; an expression in the body can still read what is above the loop", owner.Name)
	} else {
		f.advise("remove the wire; an expression in the block can still read what is above it")
	}
	*o = above
	return false
}

// leavesLoop reports a statement below a wired loop's last jump that hangs from the middle of its body.
func (w *wiring) leavesLoop(r *reporter, n *node, o *outlet) bool {
	loop := o.region.loop
	if loop == nil || o.region.braces == o.region || o.node == nil || !o.node.feeds || len(loop.stmt.(*model.Loop).Jumps) == 0 {
		return false
	}
	if _, jump := n.stmt.(*model.Jump); jump || w.lastJump[loop.Name] > n.head.Span.Start {
		return false
	}
	reportLeaving(r, o, loop)
	*o = outlet{node: loop, port: model.Done, region: loop.region, span: o.span}
	return true
}

func reportLeaving(r *reporter, o *outlet, owner *node) {
	text := r.file.Slice(o.span)
	if owner.Kind != LoopSymbol {
		r.errorf(ruleLoopEscape, o.span, "the wire from %s leaves %s", text, owner.describe()).note(owner.head.NameSpan, "it starts here").
			advise("move this statement into the block, or branch with a wired if")
		return
	}
	r.errorf(ruleLoopEscape, o.span, "the wire from %s leaves loop %s; what follows the loop hangs from %[2]s.done and reads %[2]s.results", text, owner.Name).
		note(owner.head.NameSpan, "the loop starts here").advise("replace %q with %q", text, owner.Name+".done")
}

// reconcile reports wires from the bodies of different wired loops, and keeps those on one side. An "or" is most
// likely meant to follow the loop, and anything else to be in it.
func reconcile(r *reporter, n *node) {
	byDepth := func(a, b outlet) int { return a.region.depth - b.region.depth }
	deepest := slices.MaxFunc(n.inlet, byDepth)
	if _, jump := n.stmt.(*model.Jump); n.or && !jump {
		reportLeaving(r, &deepest, deepest.region.loop)
		shared := slices.MinFunc(n.inlet, byDepth).region
		for _, o := range n.inlet {
			for lift(o, shared).region != shared {
				shared = shared.parent
			}
		}
		for i, o := range n.inlet {
			n.inlet[i] = lift(o, shared)
		}
		return
	}
	outside := func(o outlet) bool { return o.region != deepest.region }
	stray, loop := n.inlet[slices.IndexFunc(n.inlet, outside)], deepest.region.loop
	r.errorf(ruleLoopEscape, stray.span, "the wire from %s crosses the edge of loop %s", r.file.Slice(stray.span), loop.Name).
		note(deepest.span, "this wire is in the loop's body").
		advise("remove that wire, since the body can read what is above the loop; or leave the loop by %s.done", loop.Name)
	n.inlet = slices.DeleteFunc(n.inlet, outside)
}

// lift moves an outlet out of wired loops, to their done ports, until it is as shallow as r.
func lift(o outlet, r *region) outlet {
	for o.region.depth > r.depth {
		loop := o.region.owner
		o = outlet{node: loop, port: model.Done, region: loop.region, span: o.span}
	}
	return o
}

func (n *node) describe() string {
	if n.Kind == LoopSymbol {
		return "loop " + n.Name
	}
	return fmt.Sprintf("the block of %s", n.head.Name)
}
