package model

import (
	"slices"

	"github.com/flowc-dev/flowc/internal/flow/kind"
)

// Constant returns the value of e if it is a Const of that Go type.
func Constant[T any](e Expr) (value T, ok bool) {
	if c, isConst := e.(*Const); isConst {
		value, ok = c.Value.(T)
	}
	return value, ok
}

// RepetitionOf returns the repetition of a loop or an each step, or nil.
func RepetitionOf(stmt Stmt) *Repetition {
	switch stmt := stmt.(type) {
	case *Loop:
		return stmt.Repetition
	case *Step:
		return stmt.Each
	}
	return nil
}

// Arms returns the blocks of a statement, in the order written.
func Arms(stmt Stmt) []*Block {
	switch stmt := stmt.(type) {
	case *Loop:
		return []*Block{&stmt.Body}
	case *If:
		return []*Block{&stmt.Then, &stmt.Else}
	case *Try:
		return []*Block{&stmt.Body, &stmt.Catch}
	case *Parallel:
		arms := make([]*Block, len(stmt.Branches))
		for i := range arms {
			arms[i] = &stmt.Branches[i]
		}
		return arms
	case *Switch:
		arms := make([]*Block, 0, len(stmt.Cases)+1)
		for i := range stmt.Cases {
			arms = append(arms, &stmt.Cases[i].Body)
		}
		return append(arms, &stmt.Else)
	}
	return nil
}

// All yields the statements of a block, at any depth.
func (b *Block) All(yield func(Stmt) bool) { b.walk(yield) }

func (b *Block) walk(yield func(Stmt) bool) bool {
	for _, stmt := range b.Stmts {
		if !yield(stmt) || slices.ContainsFunc(Arms(stmt), func(arm *Block) bool { return !arm.walk(yield) }) {
			return false
		}
	}
	return true
}

// PassesInput reports whether what one run of the step gives is the item that reached it.
func (s *Step) PassesInput() bool {
	return s.Kind != nil && s.Kind.PassesInput && (s.Kind.Effect != kind.Drop || s.Effect == kind.Drop)
}

// Exprs calls visit for each expression that one run of the step works out. The list of its each is not one.
func (s *Step) Exprs(visit func(Expr)) {
	for _, arg := range s.Args {
		visit(arg.Value)
	}
	for _, field := range s.Fields {
		visit(field.Value)
	}
	if s.Value != nil {
		visit(s.Value)
	}
}

// ExprsOf returns a statement's own expressions, some of which may be nil.
func ExprsOf(stmt Stmt) (all []Expr) {
	if r := RepetitionOf(stmt); r != nil {
		all = append(all, r.List, r.Count, r.From, r.To, r.Cond)
	}
	switch stmt := stmt.(type) {
	case *Step:
		stmt.Exprs(func(e Expr) { all = append(all, e) })
	case *If:
		all = append(all, stmt.Cond)
	case *Switch:
		all = append(all, stmt.Value)
		for _, arm := range stmt.Cases {
			all = append(all, arm.Values...)
		}
	}
	return all
}

// Breaks reports whether the loop has a break.
func (l *Loop) Breaks() bool {
	return slices.ContainsFunc(l.Jumps, func(jump *Jump) bool { return jump.Break })
}

// Modifiers returns those that the step takes when it has no each. Its fields may have changed its kind's effect.
func (s *Step) Modifiers() kind.Modifiers {
	return (&kind.Kind{Class: s.Kind.Class, Traits: s.Kind.Traits, Effect: s.Effect, Listing: s.Listing, PageSize: s.Kind.PageSize}).Modifiers()
}

// Unconverted returns e without the conversions around it that check nothing.
func Unconverted(e Expr) Expr {
	if convert, ok := e.(*Convert); ok && !convert.Check {
		return Unconverted(convert.X)
	}
	return e
}

// JoinedRows returns, for `$each LIST (TEXT) | join` or `$each LIST { f: TEXT } | pluck: "f" | join`, the Each whose
// body is TEXT, and otherwise nil.
func (f *Filter) JoinedRows() *Each {
	if rows, ok := Unconverted(f.X).(*Each); ok && f.Def.Escaping == kind.Joins {
		return rows
	}
	pluck, ok := Unconverted(f.X).(*Filter)
	if !ok || f.Def.Escaping != kind.Joins || pluck.Def.Typing != kind.Plucked {
		return nil
	}
	name, named := Constant[string](pluck.Args[0])
	rows, ok := Unconverted(pluck.X).(*Each)
	if !ok || !named {
		return nil
	}
	if row, ok := rows.Body.(*Object); ok {
		if at := slices.IndexFunc(row.Entries, func(entry Entry) bool { return entry.Key == name }); at >= 0 {
			return &Each{Typed: pluck.Typed, List: rows.List, Row: rows.Row, Cond: rows.Cond, Body: row.Entries[at].Value}
		}
	}
	return nil
}

// LeadingText returns what a text is known to start with.
func LeadingText(e Expr) string {
	switch e := e.(type) {
	case *Const:
		text, _ := e.Value.(string)
		return text
	case *Template:
		if len(e.Pieces) > 0 {
			return e.Pieces[0].Text
		}
	}
	return ""
}

// KeepsResults reports whether something reads what the passes give.
func (r *Repetition) KeepsResults() bool { return r.Reads&(Results|Items|Last) != 0 }

// ListRunThrough returns the list whose entries a loop, an each or a split_out takes in turn, or nil.
func ListRunThrough(stmt Stmt) Expr {
	if r := RepetitionOf(stmt); r != nil {
		return r.List
	}
	if step, ok := stmt.(*Step); ok && step.Effect == kind.FanOut {
		return step.Field("list")
	}
	return nil
}

// Steps yields the workflow's own steps, at any depth and in the order written.
func (w *Workflow) Steps(yield func(*Step) bool) {
	for _, stmt := range w.Stmts {
		if step, ok := stmt.(*Step); ok && !yield(step) {
			return
		}
	}
}

// WithCallees yields the workflow and those that it calls at any depth, each once.
func (w *Workflow) WithCallees(yield func(*Workflow) bool) {
	found, seen := []*Workflow{w}, map[*Workflow]bool{w: true}
	for i := 0; i < len(found) && yield(found[i]); i++ {
		for step := range found[i].Steps {
			if step.Callee != nil && !seen[step.Callee] {
				found, seen[step.Callee] = append(found, step.Callee), true
			}
		}
	}
}

// HasStep reports whether the workflow, or one that it calls, has a step that passes a test.
func (w *Workflow) HasStep(test func(*Step) bool) bool {
	for reached := range w.WithCallees {
		if slices.ContainsFunc(slices.Collect(reached.Steps), test) {
			return true
		}
	}
	return false
}

// WrittenEntries returns the entries that are written out in an object literal, whether or not it also has a spread.
// It returns nil for any other expression.
func WrittenEntries(e Expr) (entries []Entry) {
	switch e := Unconverted(e).(type) {
	case *Object:
		return e.Entries
	case *Merge:
		for _, part := range e.Parts {
			entries = append(entries, WrittenEntries(part)...)
		}
	}
	return entries
}
