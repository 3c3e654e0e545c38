package resolve

import (
	"slices"
	"strings"

	"github.com/flowc-dev/flowc/grammar"
	"github.com/flowc-dev/flowc/internal/flow/kind"
	"github.com/flowc-dev/flowc/internal/flow/model"
	"github.com/flowc-dev/flowc/internal/flow/types"
)

// member resolves "x.name".
func (s *scope) member(x operand, e *grammar.Member) operand {
	name := e.Name.Text
	switch {
	case name == "":
		return valued(bad(e.Span))
	case x.metadata:
		x.metadata = false
		if name != "itemCount" {
			s.unknown(e.Name, slices.Values([]string{"itemCount"}), "a loop's metadata has no %q", name).advise("write itemCount")
			return valued(bad(e.Span))
		}
		name = "total"
	case x.value != nil:
		return valued(s.field(x.value, e))
	case x.run:
		if t := s.fieldType(s.runType(), e.Name, func() string { return "run" }); t.Kind != types.InvalidKind {
			return valued(&model.RunRef{Typed: typed(t, e.Span), Name: name})
		}
		return valued(bad(e.Span))
	case x.tested != nil:
		return s.testedMember(x, e)
	case x.entry && (name == "index" || name == "total") && lacksField(x.pass.Item, name):
		s.errorf(ruleItemBinding, e.Name.Span, "the entry has no field %q; that of its loop or each is written $%[1]s", name).advise("write item.$%s", name)
		return valued(bad(e.Span))
	case x.entry && name != "$index" && name != "$total":
		return valued(s.field(s.value(x), e))
	}
	if x.pass == nil && model.RepetitionOf(x.node.stmt) == nil {
		return s.stepMember(x, e)
	}
	switch {
	case name == "payload" || name == "metadata":
		x.metadata = name == "metadata"
		return x
	case x.pass != nil:
		return s.passMember(x.pass, strings.TrimPrefix(name, "$"), e)
	}
	return valued(s.finishedMember(x, name, e))
}

// lacksField reports whether reading that field of t is an error.
func lacksField(t *types.Type, name string) bool {
	return t.Kind > types.NullKind && t.Field(name) == nil
}

func (s *scope) passMember(pass *repetition, name string, e *grammar.Member) operand {
	loop := pass.node.Name
	switch name {
	case "item":
		return operand{pass: pass, entry: true}
	case "index":
		return valued(passPart(pass, model.Index, types.Int, e.Span))
	case "total":
		return valued(passPart(pass, model.Total, types.Int.OrNull(), e.Span))
	case "last":
		return valued(s.last(pass, e))
	case "results", "items", "errors", "stats":
		if pass.Item.Field(name) == nil {
			s.errorf(ruleItemBinding, e.Span, "%s.%s can be read only when %[1]s is done", loop, name).
				advise("read it below the loop; the previous pass's result is %s.last", loop)
			return valued(bad(e.Span))
		}
	}
	parts := slices.Values([]string{"item", "index", "total", "last"})
	if pass.Item.Field(name) != nil {
		s.errorf(ruleItemBinding, e.Name.Span, "%s is the loop, and %s is a field of its entry: %[1]s.item.%[2]s", loop, name).replace("item." + name)
	} else {
		s.unknown(e.Name, parts, "loop %s has no %q", loop, name).advise("write %s.item.%s for a field of its entry", loop, name)
	}
	return valued(bad(e.Span))
}

// last reads the previous pass's result. It is any, since its type may depend on this very expression.
func (s *scope) last(pass *repetition, e *grammar.Member) model.Expr {
	if modifiers := modifiersOf(pass.node.written); modifiers.Find("parallel") != nil {
		s.errorf(ruleItemBinding, e.Span, "%s runs its passes in parallel, so none is the last before this one", pass.node.Name).
			note(modifiers.Find("parallel").Span, "it is parallel here")
		return bad(e.Span)
	}
	last := passPart(pass, model.Last, types.Any, e.Span)
	pass.lasts = append(pass.lasts, last)
	return &model.Convert{Typed: typed(types.Any, e.Span), X: last}
}

func modifiersOf(written grammar.Node) grammar.Modifiers {
	if loop, ok := written.(*grammar.Loop); ok {
		return loop.Modifiers
	}
	return written.(*grammar.Step).Modifiers
}

// finishedMember reads a loop or an each step that is done.
func (s *scope) finishedMember(x operand, name string, e *grammar.Member) model.Expr {
	r, finished := model.RepetitionOf(x.node.stmt), x.node.out.typ
	if name == "total" {
		stats := s.finishedMember(x, "stats", e)
		if x.reach.All {
			pluck := []model.Expr{constant("total", e.Name.Span)}
			return &model.Filter{Typed: typed(types.ListOf(types.Int), e.Span), Def: kind.LookupFilter("pluck"), X: stats, Args: pluck}
		}
		return &model.Field{Typed: typed(reached(types.Int, x.reach), e.Span), X: stats, Name: name}
	}
	if i := finished.FieldIndex(name); i >= 0 {
		part := model.Results << i
		r.Reads |= part
		return &model.LoopRef{Typed: typed(reached(finished.Fields[i].Type, x.reach), e.Span), Repetition: r, Part: part, Reach: x.reach}
	}
	switch loop := x.node.Name; {
	case r.Result.Kind == types.InvalidKind:
	case name == "$status" || name == "$headers" || name == "$error" || name == "$usage" || name == "$messages":
		s.errorf(ruleItemBinding, e.Span, "%s repeats, so it has no single %s", loop, name).advise("read %s.errors, or put the step in a loop and read it there", loop)
	case name == "item" || name == "index" || name == "last":
		s.errorf(ruleItemBinding, e.Span, "%s.%s can be read only in a pass, and %[1]s is done here", loop, name).
			advise("read %s.results or %[1]s.items", loop)
	case r.Result.Field(name) != nil:
		s.errorf(ruleListAsItem, e.Span, "%s gives a result for each pass, and %s is a field of each; use each or split_out on %[1]s.results", loop, name).
			advise("write %s.results | pluck: %q for all of them", loop, name)
	default:
		s.unknown(e.Name, slices.Values([]string{"results", "items", "errors", "stats", "total"}), "%s is a finished repetition, which has no %q", loop, name).
			advise("read %s.results, which holds what each pass gave", loop)
	}
	return bad(e.Span)
}

func (s *scope) stepMember(x operand, e *grammar.Member) operand {
	step, t := x.node.stmt.(*model.Step), x.node.out.typ
	var part model.Parts
	switch name := e.Name.Text; {
	case name == "payload" && t.Kind == types.AnyKind && !x.reach.All:
		return valued(orElse(s.field(s.value(x), e), t, s.value(x)))
	case name == "payload" && t.Field(name) == nil:
		return x
	case name == "$status":
		part, t = model.Status, types.Int
	case name == "$headers":
		part, t = model.Headers, types.Any
	case name == "$error":
		part, t = model.Error, types.Failure.OrNull()
	case name == "$usage":
		part, t = model.Usage, types.Usage
	case name == "$messages":
		part, t = model.Messages, types.AnyList
	case name == "$reply":
		part, t = model.Reply, types.Any
	case slices.Contains(step.Kind.Ports, name) && t.Field(name) == nil:
		s.errorf(ruleTypeMismatch, e.Span, "%s.%s is a port, which only a wire can read", step.Name, name).
			advise("add a step from %s.%s, such as an aggregate, and read that step", step.Name, name)
		return valued(bad(e.Span))
	default:
		if callee := x.node.callee; callee != nil && callee.outputs[name] != nil {
			s.index.refer(e.Name.Span, callee.outputs[name])
		}
		return valued(s.field(s.value(x), e))
	}
	switch {
	case part == model.Error && !step.ContinueOnError:
		s.errorf(ruleItemBinding, e.Span, "%s never has a $error: when it fails, the run stops", step.Name).advise("add on_error continue to %s", step.Name)
	case part == model.Reply && !step.Kind.Has(kind.Polls), part&(model.Status|model.Headers) != 0 && !step.Kind.HasReply,
		part == model.Usage && !step.Kind.Has(kind.AsksModel), part == model.Messages && step.Agent == nil:
		s.errorf(ruleItemBinding, e.Span, "%s is %s step, which has no %s", step.Name, indefinite(step.Kind.Name), e.Name.Text)
	default:
		step.Reads |= part
		if step.ContinueOnError {
			t = t.OrNull()
		}
		return valued(&model.StepRef{Typed: typed(reached(t, x.reach), e.Span), Stmt: step, Part: part, Reach: x.reach})
	}
	return valued(bad(e.Span))
}
