package codegen

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/flowc-dev/flowc/analyzer/amount"
	"github.com/flowc-dev/flowc/analyzer/count"
	"github.com/flowc-dev/flowc/codegen/internal/goexpr"
	"github.com/flowc-dev/flowc/grammar/source"
	"github.com/flowc-dev/flowc/internal/flow/kind"
	"github.com/flowc-dev/flowc/internal/flow/model"
	"github.com/flowc-dev/flowc/internal/flow/types"
)

// An entry is a statement, reached by one chain of calls.
type entry struct {
	name     string // CALL.STEP
	stmt     model.Stmt
	workflow *model.Workflow
	counts   *count.Step
}

// callee returns the workflow that a statement calls, or nil.
func callee(stmt model.Stmt) *model.Workflow {
	if step, ok := stmt.(*model.Step); ok {
		return step.Callee
	}
	return nil
}

// size returns how many entries a workflow has, with those of its calls.
func (g *generator) size(w *model.Workflow) int {
	size, ok := g.sizes[w]
	if !ok && w != nil {
		for _, stmt := range w.Stmts {
			size += 1 + g.size(callee(stmt))
		}
		g.sizes[w] = size
	}
	return size
}

// entries lists w's statements, each call followed by those of its workflow.
func entries(table []entry, w *model.Workflow, prefix string) []entry {
	for _, stmt := range w.Stmts {
		name := prefix + stmt.Head().Name
		table = append(table, entry{name: name, stmt: stmt, workflow: w})
		if called := callee(stmt); called != nil {
			table = entries(table, called, name+".")
		}
	}
	return table
}

// addCounts gives each entry what the counter found for it. Two statements on one line can share a name such as if@12.
func addCounts(table []entry, counts *count.Counts) {
	type identity struct {
		name string
		span source.Span
	}
	counted := map[identity]*count.Step{}
	for _, step := range counts.Steps {
		if !step.Node.Hidden {
			counted[identity{step.Name, step.Node.Span}] = step
		}
	}
	for i, e := range table {
		table[i].counts = counted[identity{e.name, e.stmt.Head().NameSpan}]
	}
}

// steps returns a runtime.Step for each entry.
func (g *generator) steps() (steps []string) {
	turns := g.findTurns()
	for i, e := range g.table {
		fields := append(g.settingsOf(e.stmt), countsOf(e.stmt, e.counts)...)
		price, priced := g.charged.RequestPrices[e.counts]
		fields.add(priced, "RequestPrice", amountPointer(price))
		if turn, ok := turns[i]; ok {
			fields = append(fields, "Turn: "+turn.String())
		}
		callback := g.callbackOf(e)
		fields.add(callback != "", "Callback", callback)
		line := fmt.Sprintf("Line: %d", e.workflow.File.LineOf(e.stmt.Head().Span.Start))
		if e.workflow.File != g.main.Flow.File {
			line = fmt.Sprintf("File: %q, %s", g.fileName(e.workflow.File), line)
		}
		steps = append(steps, fmt.Sprintf("{Name: %q, %s, %s},", e.name, line, strings.Join(fields, ", ")))
	}
	return steps
}

func countsOf(stmt model.Stmt, step *count.Step) []string {
	var fields structFields
	fields.add(step.Price != 0, "Price", step.Price)
	fields.add(true, "Runs", bounds(step.Runs))
	if _, ok := stmt.(*model.Loop); ok {
		fields = append(fields, "Passes: "+bounds(step.Passes))
	}
	written, isStep := stmt.(*model.Step)
	writesRecords := isStep && written.Kind.Has(kind.WritesRecords)
	for loop := step.Loop; loop != nil && writesRecords && !step.Runs.Several(); loop = loop.Loop {
		if loop.PassesUncapped.Several() {
			return append(fields, "Looped: true")
		}
	}
	return fields
}

func bounds(a amount.Amount) string {
	least, _ := a.Min().Int64() // A minimum that does not fit is the greatest that does.
	if most, fits := a.Max().Int64(); fits {
		return fmt.Sprintf("runtime.Bounds{Min: %d, Max: runtime.AtMost(%d)}", least, most)
	}
	return fmt.Sprintf("runtime.Bounds{Min: %d}", least)
}

// structFields are the fields of a struct literal, of which those with their zero value are left out.
type structFields []string

func (s *structFields) add(given bool, name string, value any) {
	if given {
		*s = append(*s, fmt.Sprintf("%s: %v", name, value))
	}
}

func (s *structFields) limit(name string, limit types.Limit) {
	s.add(limit.Set, name, fmt.Sprintf("runtime.AtMost(%d)", limit.N))
}

// pace adds the least time between two events that keeps to a rate.
func (s *structFields) pace(rate model.Rate) {
	if rate.Count > 0 {
		s.add(true, "Pace", goexpr.Duration((rate.Per-1)/time.Duration(rate.Count)+1))
	}
}

// sendsRequests reports whether the engine performs an action for a step.
func sendsRequests(step *model.Step) bool {
	return step.Kind.Access != kind.Pure && !step.Kind.Has(kind.InProcess)
}

func (g *generator) settingsOf(stmt model.Stmt) structFields {
	s := structFields{"Kind: " + strconv.Quote(kindOf(stmt))}
	switch stmt := stmt.(type) {
	case *model.Loop:
		s.repetition(stmt.Repetition, g.main.Platform.MaxPasses)
	case *model.Parallel:
		s.add(true, "Parallel", len(stmt.Branches))
	case *model.Step:
		s.add(stmt.ReadsFile(), "ReadsFile", true)
		s.traits(stmt.Kind)
		s.add(sendsRequests(stmt), "Requests", true)
		s.add(stmt.Remembers(), "Remembers", true)
		s.add(stmt.Retry > 0, "Retry", stmt.Retry)
		s.add(stmt.RetryOn != nil, "RetryOn", fmt.Sprintf("%#v", stmt.RetryOn))
		s.add(stmt.RetryOn != nil && stmt.Writes && !stmt.Idempotent, "StopsInDoubt", true)
		s.add(stmt.Timeout > 0, "Timeout", goexpr.Duration(stmt.Timeout))
		if stmt.Callee != nil {
			s.limit("Budget", stmt.Callee.Budget)
			s.dollarBudgets(stmt.Callee)
		}
		pages := stmt.MostPages()
		s.limit("Pages", pages)
		s.add(pages.Set && !stmt.Pages.Set, "DefaultPages", true)
		if stmt.Each != nil {
			s.add(true, "Each", true)
			s.repetition(stmt.Each, g.main.Platform.MaxPasses)
			break
		}
		s.limit("Max", stmt.MostEntries())
		s.limit("First", g.entriesNeeded(stmt))
		s.pace(stmt.Pace)
		s.add(stmt.ContinueOnError, "Continue", true)
	}
	return s
}

func (s *structFields) traits(k *kind.Kind) {
	s.add(k.Has(kind.WritesFile), "WritesFile", true)
	s.add(k.Has(kind.UsesStore), "UsesStore", true)
	s.add(k.Has(kind.Pauses), "Pauses", true)
	s.add(k.Has(kind.Responds), "Responds", true)
	s.add(k.Has(kind.UsesTools), "UsesTools", true)
	s.add(k.Effect == kind.FanOut, "Splits", true)
	s.add(k.Effect == kind.Abort, "Aborts", true)
}

func (s *structFields) repetition(r *model.Repetition, maxPasses int64) {
	s.limit("Max", r.Max)
	s.limit("First", r.First)
	s.limit("Cap", types.Limit{N: maxPasses, Set: maxPasses > 0})
	s.add(r.Parallel > 0, "Parallel", r.Parallel)
	s.pace(r.Pace)
	s.add(r.ContinueOnError, "Continue", true)
}

func kindOf(stmt model.Stmt) string {
	switch stmt := stmt.(type) {
	case *model.Step:
		return stmt.Kind.Name
	case *model.Loop:
		return "loop"
	}
	keyword, _, _ := strings.Cut(stmt.Head().Name, "@")
	return keyword
}
