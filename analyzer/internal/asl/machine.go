// Package asl reads AWS Step Functions state machines, written in Amazon States Language, and lowers them to the graph.
//
// library.go finds a machine's definition, read.go reads its states, validate.go holds them to the table in schema.go,
// cycles.go nests their cycles, and lower.go builds the graph.
//
// One item moves through a machine, so only a Map, a cycle or a retry repeats a state. To bound those,
// trace.go follows a value back to where it comes from: items.go uses that for the length of a Map's list, and passes.go
// for a counter that ends a cycle. The rules are in rule_*.go.
package asl

import (
	"cmp"
	"slices"

	"github.com/flowc-dev/flowc/analyzer/finding"
	"github.com/flowc-dev/flowc/analyzer/internal/asl/query"
	"github.com/flowc-dev/flowc/grammar/source"
	"github.com/flowc-dev/flowc/internal/document"
)

// The types of state.
const (
	Task     = "Task"
	Pass     = "Pass"
	Wait     = "Wait"
	Choice   = "Choice"
	Map      = "Map"
	Parallel = "Parallel"
)

// A Machine is one state machine.
type Machine struct {
	Name string
	definition
	// Span is the start of the definition in its file.
	Span source.Span
	// States are all of them, those in a Map or Parallel too, in the order written.
	States []*State
	// Cycles are those that a run can reach.
	Cycles []*Cycle
	// Findings are the mistakes for which AWS refuses a definition.
	Findings []finding.Finding

	// refusals are the further mistakes that validate.go finds, and expressions the paths and expressions that it parses,
	// by their offset in the definition.
	refusals    []finding.Finding
	expressions map[int]query.Expr

	deployment *deployment
	top        *block
	inJSONata  bool // the machine as a whole
	timeout    document.Value
	traceWork  int // how many more transitions may be followed to find where values come from
}

// A block is the states of a machine, of a Map's iteration or of one branch of a Parallel. No transition may leave it.
type block struct {
	value  document.Value
	parent *State
	start  *State
	states []*State
	named  map[string]*State
	order  []*State // those that start leads to, each after those that lead to it, returns aside
	// express marks states that run in an Express execution.
	express bool
	// broken says that a transition is missing, so that what nothing leads to may be meant to run.
	broken bool
	// open says that a deployment adds states, so that a name which is not there is no mistake.
	open bool
}

// A State is one state.
type State struct {
	Name, Type string
	// Span is the name's.
	Span source.Span
	// Cycle is the innermost one in the state's own block that holds it.
	Cycle *Cycle

	machine *Machine
	value   document.Value
	block   *block
	blocks  []*block // a Map's one, or a Parallel's
	in, out []*transition
	index   int // in the block's states
	rank    int // in the block's order
	reached bool
	jsonata bool
	// unknown marks a state that stands for whatever a deployment fills in.
	unknown bool
}

// A transition is a Next or a Default.
type transition struct {
	from, to *State
	// holder is the object that it is written in: the state, a rule of a Choice or a catcher.
	holder  document.Value
	catches bool
	closes  *Cycle
}

func (s *State) get(field string) document.Value { return s.value.Get(field) }

// has reports whether the state sets a field, to a value or by a path.
func (s *State) has(field string) bool { return s.get(field).Exists() || s.get(field+"Path").Exists() }

func (s *State) language() language {
	if s.jsonata {
		return jsonataLanguage
	}
	return jsonPathLanguage
}

func (s *State) comment() string { return s.get("Comment").Text() }

// ends reports whether the state can be the last of its block with no failure.
func (s *State) ends() bool { return s.Type != Choice && !s.get("Next").Exists() }

func (s *State) processor() document.Value { return cmp.Or(s.get("ItemProcessor"), s.get("Iterator")) }

// distributed reports whether the state is a Map whose iterations are executions of their own.
func (s *State) distributed() bool {
	return s.Type == Map && s.processor().Get("ProcessorConfig").Get("Mode").Text() == "DISTRIBUTED"
}

// arguments returns what a Task, or a Map's reader, is called with.
func arguments(v document.Value) document.Value {
	return cmp.Or(v.Get("Arguments"), v.Get("Parameters"))
}

// holds reports whether test is true of s, or of a state in it.
func (s *State) holds(test func(*State) bool) bool {
	for _, inner := range s.blocks {
		if slices.ContainsFunc(inner.order, func(state *State) bool { return state.holds(test) }) {
			return true
		}
	}
	return test(s)
}
