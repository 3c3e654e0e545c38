package asl

import (
	"fmt"
	"slices"
	"strings"

	"github.com/flowc-dev/flowc/analyzer/finding"
	"github.com/flowc-dev/flowc/analyzer/internal/asl/query"
	"github.com/flowc-dev/flowc/internal/document"
)

// endless returns the finding for a cycle that can go round without end, and false for a cycle that looks meant.
func (c *Cycle) endless() (f finding.Finding, found bool) {
	if c.passes.Max.Bounded() || c.Head.block.broken {
		return f, false
	}
	exits, hasTask := c.exits(), c.has((*State).isTask)
	leavesOnlyByFailure := !slices.ContainsFunc(exits, func(t *transition) bool { return !t.catches })
	switch catcher := c.blindCatch(); {
	case catcher != nil:
		f.Message = fmt.Sprintf("a Catch of %q leads back to it with no counter, so a lasting failure repeats it until the execution fails", catcher.from.Name)
		f.Fix = finding.Advise("use Retry with MaxAttempts, or count the attempts and leave at a limit")
	case c.has((*State).waits):
	case leavesOnlyByFailure && !hasTask, len(exits) == 0 && !slices.ContainsFunc(c.states, (*State).ends):
		f.Message = fmt.Sprintf("the cycle through %q has no way out and no Wait, so it goes round until the execution fails", c.Head.Name)
		f.Fix = finding.Advise("put a Choice in the cycle that leads out of it")
	case !hasTask && !c.has((*State).computes):
		f.Message = fmt.Sprintf("the cycle through %q has no Task and no Wait, and computes nothing, so its test gives the same answer in every pass", c.Head.Name)
		f.Fix = finding.Advise("fetch or count in the cycle the value that its Choice tests")
	}
	return f, f.Message != ""
}

// blindCatch returns a Catch from which the cycle comes back to the same state with no Choice on the way.
// A Catch of named errors that waits first is a way to poll, and one with a Task on the way may repair the cause.
func (c *Cycle) blindCatch() *transition {
	const longestWay = 16
	for _, s := range c.states {
		for _, t := range s.out {
			if !t.catches || !c.keeps(t) {
				continue
			}
			next, waits, mends, closes := t.to, false, false, t.closes == c
			for range longestWay {
				if next == s || next.Type == Choice || len(next.out) == 0 || next.out[0].catches || next.waitsForToken() {
					break
				}
				waits, mends, closes = waits || next.Type == Wait, mends || next.holds((*State).isTask), closes || next.out[0].closes == c
				next = next.out[0].to
			}
			if next == s && closes && (t.catchesAll() || !waits && !mends && !s.waits()) {
				return t
			}
		}
	}
	return nil
}

func (t *transition) catchesAll() bool {
	errors := t.holder.Get("ErrorEquals").Source()
	return strings.Contains(errors, "States.ALL") || strings.Contains(errors, "States.TaskFailed")
}

func (s *State) isTask() bool { return s.Type == Task }

func (s *State) waitsForToken() bool {
	return s.Type == Task && strings.Contains(s.get("Resource").Source(), ".waitForTaskToken")
}

func (s *State) waits() bool { return s.Type == Wait || s.waitsForToken() }

// computes reports whether the state can make data that differs from pass to pass.
func (s *State) computes() bool {
	if s.get("InputPath").Kind() == document.String || s.get("OutputPath").Kind() == document.String || strings.Contains(s.value.Source(), "$$.State") {
		return true
	}
	for v := range s.value.All() {
		if e, ok := s.expression(v); strings.HasSuffix(v.Key(), ".$") || ok && s.jsonata && (v.Key() != "Condition" || !onlyCompares(e)) {
			return true
		}
	}
	return false
}

// onlyCompares reports whether an expression calls nothing, and so gives the same answer for the same data.
func onlyCompares(e query.Expr) bool {
	return e.Kind != query.Other && e.Kind != query.Call && !slices.ContainsFunc(e.Args, func(part query.Expr) bool { return !onlyCompares(part) })
}

// mayOrder reports whether an expression may ask which of two values is the greater.
func mayOrder(e query.Expr) bool {
	return e.Kind == query.Other || slices.ContainsFunc([]string{"<", "<=", ">", ">="}, e.Is) || slices.ContainsFunc(e.Args, mayOrder)
}

// testsNumber reports whether a Choice of the cycle compares a number or a time, as one on a count kept elsewhere does.
func (c *Cycle) testsNumber() bool {
	return slices.ContainsFunc(c.states, func(s *State) bool {
		if s.Type != Choice {
			return false
		}
		for v := range s.get("Choices").All() {
			key := v.Key()
			e, _ := s.expression(v)
			if strings.HasPrefix(key, "NumericLess") || strings.HasPrefix(key, "NumericGreater") || strings.HasPrefix(key, "Timestamp") ||
				key == "Condition" && mayOrder(e) {
				return true
			}
		}
		return false
	})
}

// EndlessWaits returns the polling cycles and the waits for a task token that a run can reach, and that nothing limits.
func (m *Machine) EndlessWaits() (waits []finding.Finding) {
	if m.timeout.Exists() {
		return nil
	}
	for _, c := range m.Cycles {
		pauses := slices.ContainsFunc(c.states, func(s *State) bool { return s.Type == Wait && s.Cycle == c })
		if _, endless := c.endless(); pauses && !endless && !c.passes.Max.Bounded() && !c.Head.block.express && !c.testsNumber() {
			waits = append(waits, finding.Finding{
				Step: c.Head.Name, File: m.file, Span: c.Head.Span,
				Message: fmt.Sprintf("the polling cycle through %q has no counter, and the machine no TimeoutSeconds", c.Head.Name),
				Fix:     finding.Advise("give the machine TimeoutSeconds, or count the passes and leave at a limit"),
			})
		}
	}
	for _, s := range m.States {
		if s.reached && s.waitsForToken() && !s.has("TimeoutSeconds") && !s.has("HeartbeatSeconds") {
			waits = append(waits, finding.Finding{
				Step: s.Name, File: m.file, Span: s.Span, Fix: finding.Advise("give the Task TimeoutSeconds or HeartbeatSeconds"),
				Message: fmt.Sprintf("%q waits for its task token with no timeout, for up to a year", s.Name),
			})
		}
	}
	return waits
}
