package asl

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/flowc-dev/flowc/analyzer/amount"
	"github.com/flowc-dev/flowc/analyzer/finding"
	"github.com/flowc-dev/flowc/analyzer/graph"
	"github.com/flowc-dev/flowc/analyzer/platform"
	"github.com/flowc-dev/flowc/grammar/source"
)

// defaultRetries is a retrier's MaxAttempts where it gives none.
const defaultRetries = 3

// A Workflow is a machine and its graph.
type Workflow struct {
	*Machine
	Graph *graph.Graph

	states        map[*graph.Node]*State
	lists         map[*State]list
	growth        map[*State]growth
	templateBytes map[source.Span]int64
	costly        map[*State]bool // the Maps and Parallels that hold a costly Task
	callee        func(*State) *graph.Graph
}

func newWorkflow(m *Machine) *Workflow {
	g := &graph.Graph{
		Name: m.Name, Format: Format, Platform: string(Format), File: m.file, Span: m.Span, Body: &graph.Body{},
		Wording: graph.Wording{SizesNamedAfterLoops: true},
	}
	if runs := m.deployment.runsPerMonth; runs > 0 {
		g.Triggers = []graph.Trigger{{Name: "schedule", RunsPerMonth: runs, Schedule: m.deployment.schedule}}
	}
	return &Workflow{
		Machine: m, Graph: g, states: make(map[*graph.Node]*State, len(m.States)), lists: map[*State]list{},
		growth: map[*State]growth{}, costly: map[*State]bool{}, templateBytes: map[source.Span]int64{},
	}
}

// lower fills in the graph.
func (w *Workflow) lower() {
	w.lowerBlock(w.Graph.Body, w.top)
	for _, s := range w.States {
		for _, rule := range finding.Ignored(s.comment()) {
			w.Graph.Ignores = append(w.Graph.Ignores, graph.Ignore{Rule: rule, Step: s.Name})
		}
	}
}

func (w *Workflow) lowerBlock(body *graph.Body, b *block) {
	if b.start != nil {
		w.lowerStates(body, nil, b.order, []*State{b.start})
	}
	for _, s := range b.states {
		if !s.reached {
			body.Nodes = append(body.Nodes, w.lowerState(s))
		}
	}
}

// lowerStates adds some states of a cycle, or of a block, to a body whose item starts at one of the entries.
func (w *Workflow) lowerStates(body *graph.Body, c *Cycle, states, entries []*State) {
	wires := make(map[*State][]graph.Wire, len(states))
	var start *graph.Node
	if len(entries) > 1 {
		start = hidden(c.Head, []graph.Wire{{}})
		start.Shape, start.Ports = graph.Branch, make([]graph.Port, len(entries))
		body.Nodes = append(body.Nodes, start)
	}
	for port, s := range entries {
		wires[c.standIn(s)] = append(wires[c.standIn(s)], graph.Wire{From: start, Port: port})
	}
	for len(states) > 0 {
		var node *graph.Node
		s := states[0]
		done, exits := states[:1], s.out
		if inner := c.inner(s); inner != nil {
			node, done, exits = w.lowerCycle(body, inner, wires[s]), inner.states, inner.exits()
		} else {
			node = w.lowerState(s)
			node.In = wires[s]
		}
		body.Nodes, states = append(body.Nodes, node), states[len(done):]
		for port, t := range addPorts(node, exits, slices.ContainsFunc(done, (*State).ends)) {
			if t.closes == nil {
				wires[c.standIn(t.to)] = append(wires[c.standIn(t.to)], graph.Wire{From: node, Port: port})
			}
		}
	}
}

// addPorts gives a node a port for each place that it can lead to, and returns a transition for each.
// A node that can end its block gets one more.
func addPorts(node *graph.Node, exits []*transition, ends bool) []*transition {
	if len(exits) == 1 && !ends && !exits[0].catches || len(exits) == 0 {
		return exits
	}
	type way struct {
		to      *State
		catches bool
	}
	seen := map[way]bool{}
	var distinct []*transition
	for _, t := range exits {
		if key := (way{t.to, t.catches}); !seen[key] {
			seen[key], distinct = true, append(distinct, t)
			node.Ports = append(node.Ports, graph.Port{Name: t.label(), OnFailure: t.catches})
		}
	}
	node.Shape = graph.Branch
	if ends {
		node.Ports = append(node.Ports, graph.Port{Name: "end"})
	}
	return distinct
}

func (t *transition) label() string {
	switch {
	case t.catches:
		return "catch"
	case t.from.Type == Choice && t.holder == t.from.value:
		return "default"
	}
	return ""
}

func hidden(head *State, in []graph.Wire) *graph.Node {
	return &graph.Node{Name: head.Name, Kind: "cycle", Class: graph.Control, Span: head.Span, Hidden: true, In: in, Join: graph.Separately}
}

// lowerCycle returns the node by which a cycle is left. What follows a counter's test runs in one pass fewer than
// the test, so it is a repetition of its own.
func (w *Workflow) lowerCycle(body *graph.Body, c *Cycle, in []graph.Wire) *graph.Node {
	repetition := func(states, entries []*State, passes amount.Amount) *graph.Node {
		node := hidden(c.Head, in)
		node.Repeat, node.Body = &graph.Repeat{Kind: graph.Cycle, Span: c.Head.Span, Passes: passes}, &graph.Body{}
		w.lowerStates(node.Body, c, states, entries)
		return node
	}
	passes := amount.Of(c.passes)
	if c.counter == nil || c.counter == c.states[len(c.states)-1] {
		return repetition(c.states, c.entries(), passes)
	}
	cut := c.counter.rank - c.Head.rank + 1
	test := repetition(c.states[:cut], c.entries(), passes)
	body.Nodes, in = append(body.Nodes, test), []graph.Wire{{From: test}}
	var entries []*State
	for _, t := range c.counter.out {
		if t.closes == nil && c.keeps(t) {
			entries = append(entries, t.to)
		}
	}
	return repetition(c.states[cut:], entries, passes.Minus(1))
}

func (w *Workflow) lowerState(s *State) *graph.Node {
	node := &graph.Node{Name: s.Name, Kind: s.Type, Class: graph.Control, Span: s.Span, Join: graph.Separately, Billing: graph.Billing{Unbilled: s.block.express}}
	w.states[node] = s
	node.Settings = func() []graph.Setting { return w.settingsOf(s) }
	addRetries(node, s)
	if g, ok := s.growth(w.templateBytes); ok {
		w.growth[s] = g
	}
	if s.unknown {
		node.Kind, node.Callee = "placeholder", &graph.Graph{Name: s.Name}
	}
	switch s.Type {
	case Task:
		w.lowerTask(node, s)
	case Pass:
		node.Class = graph.Data
	case Map:
		l := w.listOf(s, w.lists)
		w.lists[s] = l
		node.Repeat = &graph.Repeat{Kind: graph.Over, Span: s.Span, Passes: l.passes(s), Unpacks: l.unpacks}
		node.Separate = s.distributed()
		if node.Separate {
			// AWS bills a transition for each child, and does not say whether that stands for its start and end.
			node.Overhead = amount.Between(amount.One, amount.One.Plus(startAndEnd(s.blocks[0].express)))
		}
	}
	if len(s.blocks) > 0 {
		node.Body = &graph.Body{}
	}
	for _, b := range s.blocks {
		w.lowerBlock(node.Body, b)
	}
	if s.Type == Map {
		node.Incidental, node.Routine = w.lists[s].writtenOut, !w.costly[s]
	}
	if parent := s.block.parent; parent != nil && (w.costly[s] || s.Type == Task && w.resource(s).isCostly() || len(node.Models) > 0) {
		w.costly[parent] = true
	}
	return node
}

func (w *Workflow) lowerTask(node *graph.Node, s *State) {
	r := w.resource(s)
	node.Class = graph.Action
	w.describe(node, s, r)
	if !r.startsExecution() {
		return
	}
	node.Callee, node.Separate = w.callee(s), true
	if body := node.Callee.Body; body != nil {
		node.Overhead = startAndEnd(slices.ContainsFunc(body.Nodes, func(n *graph.Node) bool { return n.Unbilled }))
	} else if r.action == "startSyncExecution" {
		node.Callee = nil // it is an Express workflow, which makes no transitions
	}
}

// startAndEnd returns the transitions that an execution is billed beside its states.
func startAndEnd(express bool) amount.Amount {
	if express {
		return amount.Zero
	}
	return amount.Exactly(platform.Builtin(string(Format)).UnitsPerRun)
}

// addRetries adds up the retriers, since each keeps a count of its own.
func addRetries(node *graph.Node, s *State) {
	for _, retrier := range entriesOf(s.get("Retry")) {
		attempts := retrier.Get("MaxAttempts")
		if number, ok := wholeNumber(attempts.Text()); ok {
			node.Retries = int(min(int64(node.Retries)+max(number, 0), math.MaxInt32))
		} else if !attempts.Exists() && !isPlaceholder(retrier) {
			node.Retries += defaultRetries
		} else {
			node.Retries = 0
			node.Charges = amount.Of(amount.Size{Name: attemptsOf + s.Name, Min: amount.N(1), Max: amount.Unbounded, Guess: 1})
			return
		}
	}
}

// target returns the name by which a Task knows the machine that it starts, and whether that is a name in a template.
func (m *Machine) target(s *State) (name string, logical bool) {
	given := arguments(s.value)
	arn := m.deployment.expand(given.Get("StateMachineArn"))
	if strings.Contains(arn+given.Get("StateMachineArn.$").Text(), ".StateMachine.Id") {
		return m.Name, false
	}
	if _, rest, ok := strings.Cut(arn, ":stateMachine:"); ok {
		name, _, _ = strings.Cut(strings.ReplaceAll(rest, "AWS::", ""), ":")
		if !strings.Contains(name, "${") {
			return name, false
		}
		arn = rest
	}
	if name, ok := between(arn, "${", "}"); ok {
		name, _, _ = strings.Cut(name, ".")
		return name, true
	}
	return "", false
}

func wholeNumber(text string) (int64, bool) {
	number, err := strconv.ParseInt(strings.TrimSpace(text), 10, 32)
	return number, err == nil
}
