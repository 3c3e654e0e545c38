package model

import (
	"slices"

	"github.com/flowc-dev/flowc/internal/flow/kind"
)

// Below a dedupe with "remember", it matters which entries of an aggregate's list reach a write. This file holds what
// the generator, which follows them, and the rule that refuses what cannot be followed must agree on.

// AggregateOf returns the aggregate whose list e is, named directly and unchanged, or nil. A loop, an each or a
// split_out over such a list knows which item each entry was.
func AggregateOf(e Expr) *Step {
	if ref, ok := Unconverted(e).(*StepRef); ok && ref.Part == Whole {
		if step, ok := ref.Stmt.(*Step); ok && step.Effect == kind.Gather {
			return step
		}
	}
	return nil
}

// Sliced returns the list of which e takes some entries by their position, as "list | take: 5" and "list[0]" do, or nil.
func Sliced(e Origin) Expr {
	switch e := e.(type) {
	case *Filter:
		if e.Def.Sizing == kind.AtMostArg || e.Def.Sizing == kind.AllButArg || e.Def.Typing == kind.AnEntry && e.Def.Operand&kind.Text != 0 {
			return e.X
		}
	case *Element:
		if _, isFixed := Unconverted(e.Key).(*Const); isFixed {
			return e.X
		}
	}
	return nil
}

// EntrySources is [Provenance.Sources], without those of a value that only counts a list's entries.
func (p *Provenance) EntrySources(of Origin) []Origin {
	switch of := of.(type) {
	case *Filter:
		if of.Def.Sizing == kind.LengthOf {
			return nil
		}
	case *LoopRef:
		if of.Part&(Item|Last|Results|Items) == 0 {
			return nil
		}
	}
	return p.Sources(of)
}

// Remembers reports whether a statement is, contains or calls a dedupe with "remember".
func Remembers(stmt Stmt) bool { return HasStep(stmt, (*Step).Remembers) }

// Writes reports whether a statement is, contains or calls a step that writes.
func Writes(stmt Stmt) bool { return HasStep(stmt, func(step *Step) bool { return step.Writes }) }

// HasStep reports whether a statement is, contains or calls a step that passes a test. An agent calls its tools.
func HasStep(stmt Stmt, test func(*Step) bool) bool {
	entered := map[*Workflow]bool{} // In a program with an error, calls may go in a circle.
	var has func(Stmt) bool
	has = func(stmt Stmt) bool {
		step, isStep := stmt.(*Step)
		switch {
		case !isStep:
			return slices.ContainsFunc(Arms(stmt), func(arm *Block) bool { return slices.ContainsFunc(arm.Stmts, has) })
		case test(step):
			return true
		case step.Agent != nil:
			return slices.ContainsFunc(step.Agent.Tools, func(tool *Tool) bool { return has(tool.Step) })
		case step.Callee == nil || entered[step.Callee]:
			return false
		}
		entered[step.Callee] = true
		return slices.ContainsFunc(step.Callee.Body.Stmts, has)
	}
	return has(stmt)
}
