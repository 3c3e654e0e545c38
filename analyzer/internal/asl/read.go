package asl

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/flowc-dev/flowc/analyzer/finding"
	"github.com/flowc-dev/flowc/analyzer/internal/asl/query"
	"github.com/flowc-dev/flowc/grammar/source"
	"github.com/flowc-dev/flowc/internal/document"
)

const (
	// tracesPerState is how often, on average, a state may be passed to find where values come from.
	tracesPerState = 20
	// spareTraces is added to those, so that a machine of any usual size has enough.
	spareTraces = 50_000
	// maxSuggestions is how many findings of a machine look for the name that was meant, which takes a pass each.
	maxSuggestions = 20
)

// A reader makes one Machine of its definition.
type reader struct {
	*Machine
	first  map[string]*State // by name, in any block
	blocks []*block
}

func readMachine(d *deployment, text definition) *Machine {
	m := &Machine{Name: d.name, definition: text, deployment: d, timeout: text.root.Get("TimeoutSeconds")}
	m.Span = m.place(text.root.Get("StartAt").KeySpan())
	r := reader{Machine: m, first: map[string]*State{}}
	m.inJSONata = text.root.Get("QueryLanguage").Text() == string(jsonataLanguage)
	m.top = r.block(text.root, nil, d.express)
	for _, b := range r.blocks {
		r.connect(b)
	}
	m.expressions = map[int]query.Expr{}
	m.validate(text.root)
	for _, b := range r.blocks {
		m.findCycles(b)
	}
	m.traceWork = spareTraces + tracesPerState*len(m.States)
	for _, c := range m.Cycles {
		m.bound(c)
	}
	return m
}

func (r *reader) block(v document.Value, parent *State, express bool) *block {
	b := &block{value: v, parent: parent, named: map[string]*State{}, express: express}
	r.blocks = append(r.blocks, b)
	for name, value := range v.Get("States").Members() {
		b.open = b.open || standsForStates(name)
		if b.open && !value.Get("Type").Exists() {
			b.broken = true
			continue
		}
		s := &State{Name: name, Type: value.Get("Type").Text(), Span: r.place(value.KeySpan()), machine: r.Machine, value: value, block: b, index: len(b.states)}
		// A state in a Map or Parallel takes the machine's query language, and not its parent's.
		own := s.get("QueryLanguage").Text()
		s.jsonata = own == string(jsonataLanguage) || r.inJSONata && own != string(jsonPathLanguage)
		if first := r.first[name]; first == nil {
			r.first[name] = s
		} else {
			r.report("duplicate-name", s, s.Span, fmt.Sprintf("two states are named %q, and a name must be unique in the whole machine", name),
				finding.Advise("rename one of them"), finding.Related{Span: first.Span, Message: "this is the first"})
		}
		b.broken = b.broken || b.named[name] != nil || s.Type == ""
		b.named[name], b.states, r.States = s, append(b.states, s), append(r.States, s)
		r.inside(s)
	}
	return b
}

// inside reads the blocks of a Map or Parallel.
func (r *reader) inside(s *State) {
	switch s.Type {
	case Map:
		express := s.block.express
		if s.distributed() {
			express = s.processor().Get("ProcessorConfig").Get("ExecutionType").Text() == "EXPRESS"
		}
		s.blocks = []*block{r.block(s.processor(), s, express)}
	case Parallel:
		for _, branch := range entriesOf(s.get("Branches")) {
			s.blocks = append(s.blocks, r.block(branch, s, s.block.express))
		}
	}
}

func (r *reader) connect(b *block) {
	switch v := b.value; {
	case v.Get("StartAt").Exists():
		b.start = r.target(b, b.parent, v.Get("StartAt"))
	case isPlaceholder(v):
		b.start = r.unknownState(b, v)
	case !v.Exists():
		r.report("syntax", b.parent, b.parent.Span, fmt.Sprintf("the Map %q has no ItemProcessor", b.parent.Name),
			finding.Advise("add the states that each item goes through"))
	case v.Get("States").Exists():
		r.report("syntax", b.parent, r.place(v.Get("States").KeySpan()), "these states have no StartAt", finding.Advise("name the first of them in StartAt"))
	}
	b.broken = b.broken || b.start == nil
	for _, s := range b.states {
		r.checkEnd(s)
		for _, rule := range entriesOf(s.get("Choices")) {
			r.link(s, rule, "Next", false)
		}
		r.link(s, s.value, "Default", false)
		r.link(s, s.value, "Next", false)
		for _, catcher := range entriesOf(s.get("Catch")) {
			r.link(s, catcher, "Next", true)
		}
	}
}

// entriesOf returns the entries of a list, or the placeholder that stands for them.
func entriesOf(list document.Value) []document.Value {
	if isPlaceholder(list) {
		return []document.Value{list}
	}
	return slices.Collect(list.Children())
}

// unknownState adds a state that stands for those to which a placeholder leads.
func (r *reader) unknownState(b *block, placeholder document.Value) *State {
	name := "what is filled in"
	if text := flatten(placeholder); strings.Trim(text, "${_") != "" {
		name = text
	}
	s := &State{Name: name, Span: r.place(placeholder.Span()), machine: r.Machine, block: b, index: len(b.states), unknown: true}
	b.states, b.broken = append(b.states, s), true
	return s
}

// isIncomplete reports whether a deployment fills in some of the state's fields.
func (s *State) isIncomplete() bool { return hasPlaceholderKey(s.value) || isPlaceholder(s.value) }

func (r *reader) checkEnd(s *State) {
	if s.isIncomplete() {
		if !s.get("Next").Exists() && !s.get("End").Exists() {
			join(&transition{from: s, to: r.unknownState(s.block, s.value), holder: s.value})
		}
		return
	}
	if stateParts[s.Type]&continuing == 0 {
		return
	}
	switch next, end := s.get("Next"), s.get("End"); {
	case next.Exists() && end.IsTrue():
		r.report("syntax", s, s.Span, fmt.Sprintf("%q has both Next and End", s.Name), finding.Advise("remove one of them"))
	case !next.Exists() && (!end.Exists() || end.Text() == "false"):
		s.block.broken = true
		r.report("syntax", s, s.Span, fmt.Sprintf("%q has neither Next nor End", s.Name), finding.Advise(`name the next state, or add "End": true`))
	}
}

func (r *reader) link(from *State, holder document.Value, field string, catches bool) {
	name := holder.Get(field)
	if holder != from.value && isPlaceholder(holder) {
		name = holder
	}
	if !name.Exists() {
		from.block.broken = from.block.broken || holder != from.value
		return
	}
	if to := r.target(from.block, from, name); to != nil {
		join(&transition{from: from, to: to, holder: holder, catches: catches})
	}
}

func join(t *transition) { t.from.out, t.to.in = append(t.from.out, t), append(t.to.in, t) }

// target returns the state of b that a field of from names, or else says why there is none.
func (r *reader) target(b *block, from *State, field document.Value) *State {
	name, span := field.Text(), r.place(field.Span())
	if to := b.named[name]; to != nil {
		return to
	}
	b.broken = true
	what := field.Key()
	if from != nil {
		what += fmt.Sprintf(" of %q", from.Name)
	}
	switch other := r.first[name]; {
	case b.open || field.Kind() == document.Object || isPlaceholder(field):
		return r.unknownState(b, field)
	case other != nil:
		other.block.broken = true
		edge := cmp.Or(b.parent, other.block.parent)
		r.report("loop-escape", from, span, fmt.Sprintf("%s names %q, across the edge of the %s %q", what, name, edge.Type, edge.Name),
			finding.Advise(`lead only to states in the same "States"; end those inside %q with "End": true, and go on from its own Next`, edge.Name),
			finding.Related{Span: other.Span, Message: "this is on the other side"})
	default:
		var fix *finding.Fix
		if len(r.Findings) < maxSuggestions {
			fix = correction(name, maps.Keys(b.named), func(meant string) []finding.Edit {
				if from != nil && meant == from.Name {
					return nil // That would make a cycle.
				}
				return r.replaceText(field, meant)
			})
		}
		fix = cmp.Or(fix, finding.Advise("name one of the states beside it"))
		r.report("unknown-name", from, span, fmt.Sprintf("%s names %q, but no state has that name", what, name), fix)
	}
	return nil
}

func (r *reader) report(rule string, at *State, span source.Span, message string, fix *finding.Fix, related ...finding.Related) {
	f := finding.Finding{Rule: rule, Severity: finding.Error, File: r.file, Span: span, Workflow: r.Name, Message: message, Fix: fix, Related: related}
	if at != nil {
		f.Step = at.Name
	}
	r.Findings = append(r.Findings, f)
}

// Unreachable returns the first state of each stretch that nothing leads to.
func (m *Machine) Unreachable() (firsts []*State) {
	explained := map[*State]bool{}
	for _, inCycle := range []bool{false, true} {
		for _, s := range m.States {
			if s.reached || s.block.broken || explained[s] || len(s.in) > 0 && !inCycle {
				continue
			}
			firsts = append(firsts, s)
			for queue := []*State{s}; len(queue) > 0; queue = queue[1:] {
				for _, t := range queue[0].out {
					if !explained[t.to] {
						explained[t.to], queue = true, append(queue, t.to)
					}
				}
			}
			explained[s] = true
		}
	}
	return firsts
}
