package count

import (
	"github.com/flowc-dev/flowc/analyzer/amount"
	"github.com/flowc-dev/flowc/analyzer/graph"
)

// shape returns what a step gives, by port, for the items that reach it. sides are its wires' own flows.
func (w walker) shape(step *Step, in flow, sides []flow) []flow {
	node, size := step.Node, w.sizes.Apply(step.Node.Size)
	out := in
	switch node.Shape {
	case graph.Same, graph.Through:
		if len(sides) == 1 {
			return sides
		}
	case graph.End:
		out = flow{}
	case graph.FanOut:
		out = fanOut(in, size).spreadBy(step, size)
	case graph.Filter:
		out = fanOut(in, amount.Maybe)
	case graph.Gather:
		out = w.scope.gather(in, size).spreadBy(step, size)
	case graph.Limit:
		out = w.scope.limit(in, size)
	case graph.Distinct:
		out = w.scope.distinct(in)
	case graph.Match:
		out = w.scope.gather(in, w.scope.matches(node, sides)).keeping(in.nest)
	case graph.Zip:
		fullest := amount.Zero
		for _, side := range sides {
			fullest = amount.Either(fullest, side.each)
		}
		out = w.scope.gather(in, fullest.OrLess()).keeping(in.nest)
	case graph.Compare:
		return w.scope.compare(node, in, sides)
	case graph.Branch:
		return w.scope.branch(in, node.Ports, node.Whole)
	}
	return w.wires.One(out)
}

func (f flow) spreadBy(step *Step, size amount.Amount) flow {
	if size.Several() {
		f.nest = f.nest.under(step, size)
	}
	return f
}

func (f flow) keeping(nest *Nest) flow {
	f.nest = nest
	return f
}

func fanOut(in flow, size amount.Amount) flow {
	return newFlow(in.items.times(size), in.deliveries.times(presence(size)), in.each.Times(size), in.nest)
}

func (s *scope) gather(in flow, size amount.Amount) flow {
	return fanOut(singles(in.deliveries, s.nest), size)
}

func (s *scope) limit(in flow, size amount.Amount) flow {
	if in.each.Max().Cmp(size.Min()) <= 0 {
		return in
	}
	kept := amount.Lesser(in.delivered(), size)
	out := s.gather(in, kept)
	if in.each.Max().Cmp(size.Max()) <= 0 || s.bound(out.items).Max().Cmp(s.bound(in.items).Max()) > 0 {
		return s.thinned(in, kept)
	}
	if kept.Several() && in.nest.depth() > s.nest.depth() {
		out.nest = s.nest.under(in.nest.Step, kept)
	}
	return out
}

func (s *scope) distinct(in flow) flow {
	if !in.each.Several() {
		return in
	}
	return s.thinned(in, amount.One)
}

// thinned returns some of in's items: of each delivery, no fewer than the least value of floor.
func (s *scope) thinned(in flow, floor amount.Amount) flow {
	items := in.items.times(amount.Maybe)
	if only, ok := s.gate(in.items); ok && !only.times.Min().IsZero() {
		items = form{{only.share, amount.Between(floor, only.times)}}
	}
	return newFlow(items, in.deliveries.times(presence(floor)), amount.Between(floor, in.each), in.nest)
}

// neverEmpty returns out with one item for each delivery of in that would have given none.
func (s *scope) neverEmpty(in, out flow) flow {
	each := amount.Between(amount.One, amount.Either(out.each, amount.One))
	if !s.bound(in.deliveries).Several() || !each.Several() {
		return fanOut(singles(in.deliveries, out.nest), each)
	}
	return newFlow(sum(out.items.times(amount.Maybe), in.deliveries), in.deliveries, each, out.nest)
}

// matches returns how many items one run of a join on a key gives. Every pair may match, or none.
func (s *scope) matches(node *graph.Node, sides []flow) amount.Amount {
	sides = append(sides, flow{}, flow{})
	unmatched, surely := amount.Zero, amount.Zero
	for i, keep := range []bool{node.Keep.First, node.Keep.Second} {
		if keep {
			unmatched = unmatched.Plus(sides[i].each)
			surely = higher(surely, sides[i].delivered().Times(presence(s.bound(sides[i].deliveries))))
		}
	}
	most := sides[0].each.Times(sides[1].each)
	if !most.Bounded() || unmatched.Max().Cmp(most.Max()) > 0 {
		most = amount.Either(most, unmatched)
	}
	return amount.Between(surely, most)
}

// branch sends each item, or each delivery if whole, to one of the ports.
func (s *scope) branch(in flow, ports []graph.Port, whole bool) []flow {
	out := make([]flow, max(len(ports), 1))
	var open []int
	var onFailure []bool
	for i, port := range ports {
		if !port.Never {
			open, onFailure = append(open, i), append(onFailure, port.OnFailure)
		}
	}
	switch {
	case in.empty() || len(open) == 0:
	case len(open) == 1 && !onFailure[0]:
		out[open[0]] = in
	case whole:
		for i, part := range s.divide(in.deliveries, onFailure) {
			out[open[i]] = fanOut(singles(part, in.nest), in.delivered())
		}
	default:
		some := in.deliveries.times(amount.Maybe)
		for i, part := range s.divide(in.items, onFailure) {
			out[open[i]] = newFlow(part, some, in.each.OrLess(), in.nest)
		}
	}
	return out
}
