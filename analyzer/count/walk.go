package count

import (
	"slices"

	"github.com/flowc-dev/flowc/analyzer/amount"
	"github.com/flowc-dev/flowc/analyzer/graph"
)

// A counter is what one Count shares between all its walkers.
type counter struct {
	*Counts
	options Options
}

// A walker is a place in the graph: it counts the nodes of one body.
type walker struct {
	*counter
	graph      *graph.Graph
	scope      *scope
	sizes      *amount.Substitution
	call, loop *Step
}

// triggers returns what the start of the workflow gives, by port.
func (w walker) triggers() []stream {
	start := singles(once, nil)
	if len(w.graph.Triggers) <= 1 || w.graph.OneStart {
		return []stream{start}
	}
	ports := make([]graph.Port, len(w.graph.Triggers))
	for i, trigger := range w.graph.Triggers {
		ports[i].Never = w.options.Trigger != "" && w.options.Trigger != trigger.Name
	}
	return w.scope.branch(start, ports, false, nil)
}

func (w walker) assumed(size amount.Amount) amount.Amount {
	if w.options.Assume == nil {
		return size
	}
	if assumed := w.options.Assume(size.Size()); assumed != size.Size() {
		return amount.Of(assumed)
	}
	return size
}

// body counts each node of body, and returns what reaches its exits.
func (w walker) body(body *graph.Body, start []stream) []stream {
	for _, node := range body.Nodes {
		w.node(node, start)
	}
	exits := make([]stream, len(body.Exits))
	for i, wires := range body.Exits {
		exits[i] = w.scope.join(graph.Separately, w.streams(wires, start))
	}
	return exits
}

// streams returns what each wire carries. The result may be shared, and must not be changed.
func (w walker) streams(wires []graph.Wire, start []stream) []stream {
	if len(wires) == 1 {
		return w.stream(wires[0], start)
	}
	streams := make([]stream, len(wires))
	for i, wire := range wires {
		streams[i] = w.stream(wire, start)[0]
	}
	return streams
}

// stream is streams for one wire.
func (w walker) stream(wire graph.Wire, start []stream) []stream {
	ports, parted := start, false
	if from := wire.From; from != nil {
		ports, parted = w.scope.stepOf(from).out, from.Shape == graph.Branch || from.Shape == graph.Through
	}
	switch {
	case len(ports) == 1 && !parted:
		return ports
	case wire.Port < len(ports):
		return slices.Clip(ports[wire.Port : wire.Port+1])
	}
	return make([]stream, 1)
}

// stepOf returns the step of a node that has been counted in the scope. Most wires come from just above.
func (s *scope) stepOf(node *graph.Node) *Step {
	const nearby = 32
	for _, step := range slices.Backward(s.steps[max(len(s.steps)-nearby, 0):]) {
		if step.Node == node {
			return step
		}
	}
	if s.byNode == nil {
		s.byNode = map[*graph.Node]*Step{}
	}
	for _, step := range s.steps[len(s.byNode):] {
		s.byNode[step.Node] = step
	}
	return s.byNode[node]
}

func portOf(streams []stream, port int) stream {
	if port >= len(streams) {
		return stream{}
	}
	return streams[port]
}

func (w walker) node(node *graph.Node, start []stream) {
	step := w.newStep(node)
	sides := w.streams(node.In, start)
	step.scope, step.in = w.scope, sides
	var in stream
	if len(sides) == 1 {
		in = sides[0]
	} else {
		in = w.scope.join(node.Join, sides)
		if len(sides) > 0 && node.Join != graph.Product {
			in = in.rejoined(sides[0].groups)
		}
		for _, side := range sides {
			step.Sides = append(step.Sides, side.each)
		}
	}
	step.Delivery = in.delivered()
	if node.Gathered.Min().IsZero() && !node.Gathered.IsZero() {
		w.sizes.Bind(node.Gathered, w.scope.bound(in.items))
	} else if !node.Gathered.IsZero() {
		w.sizes.Bind(node.Gathered, step.Delivery)
	}
	if node.Per != nil {
		in = w.scope.gatherPer(w.streams(node.Per, start), in)
		sides = []stream{in}
	}
	if node.Always != nil {
		in = w.stream(*node.Always, start)[0]
	}
	step.runs, step.Nest = in.items, in.nest
	if node.Whole {
		step.runs, step.Nest = in.deliveries, w.scope.nest
	}
	if node.Breaks && w.loop != nil && !in.empty() {
		w.loop.breaks = true
	}
	if exits := w.inside(step, in); node.Shape == graph.Through {
		step.out = exits
	} else {
		step.out = w.shape(step, in, sides)
	}
	if step.breaks {
		step.findLast()
	}
	if node.NeverEmpty && len(step.out) > 0 {
		step.out = append([]stream{w.scope.neverEmpty(in, step.out[0])}, step.out[1:]...)
	}
}

func (w walker) newStep(node *graph.Node) *Step {
	step := &Step{Node: node, Graph: w.graph, Name: node.Name, Call: w.call, Loop: w.loop}
	step.Price, step.Charges = w.options.Platform.Cost(node), amount.Attempts(node.Retries)
	if !node.Charges.IsZero() {
		step.Charges = w.sizes.Apply(node.Charges).Times(step.Charges)
	}
	step.Operations = w.operations(step)
	if w.call != nil {
		step.Name = w.call.Name + "." + node.Name
		w.Called++
	}
	step.Models = w.modelCalls(step)
	w.Steps = append(w.Steps, step)
	w.scope.steps = append(w.scope.steps, step)
	return step
}
