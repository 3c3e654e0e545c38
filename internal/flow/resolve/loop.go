package resolve

import (
	"cmp"

	"github.com/flowc-dev/flowc/grammar"
	"github.com/flowc-dev/flowc/internal/flow/model"
	"github.com/flowc-dev/flowc/internal/flow/types"
)

// A repetition is a loop or an each step whose pass is being typed.
type repetition struct {
	*model.Repetition
	node  *node
	outer *repetition
	// lasts are the reads of L.last, whose type is known only when the body has been typed.
	lasts []*model.LoopRef
}

// enter returns the scope of a pass.
func (s scope) enter(r *model.Repetition) *scope {
	s.repetition = &repetition{Repetition: r, node: s.node, outer: s.repetition}
	return &s
}

// finish sets the type of what a pass gives, and returns that of the finished repetition.
func (r *repetition) finish(result *types.Type) *types.Type {
	r.Result = result
	for _, last := range r.lasts {
		last.T = result.OrNull()
	}
	return types.FinishedLoop(r.Item, result)
}

func (s *scope) loopStatement(loop *model.Loop, written *grammar.Loop) {
	f, n := s.flow, s.node
	r := &model.Repetition{Owner: loop, Span: written.Form.Span, Item: types.Int, By: 1}
	loop.Repetition = r
	s.form(r, written)
	s.repetitionModifiers(r, written.Modifiers)
	if r.Parallel > 0 && r.Form >= model.While {
		s.errorf(ruleTypeMismatch, r.ParallelSpan, "a loop that tests %s cannot run in parallel: each pass depends on the last", written.Form.Text).
			advise("remove parallel")
	}

	n.out = *s.in
	n.out.pass(n)
	entry := n.out
	entry.typ, entry.live, entry.many, entry.manyOutside, entry.isProduct = r.Item, nil, false, false, false
	entry.guard = f.newGuard(s.in.guard, n, 2)
	pass := s.enter(r)
	if r.Form == model.While {
		r.Cond = pass.test(written.Expr)
	}
	pass.block(n.arms[0], &entry)
	if r.Form == model.Until {
		pass.context = inUntil
		r.Cond = pass.test(written.Expr)
	}
	n.out.typ, n.out.isProduct = pass.repetition.finish(s.passResult(loop)), false
}

// test types the condition of a while or an until.
func (s *scope) test(written grammar.Expr) model.Expr {
	if written != nil {
		s.index.setScope(written.Extent(), s)
	}
	return s.condition(written)
}

func (s *scope) form(r *model.Repetition, written *grammar.Loop) {
	for _, part := range []grammar.Expr{written.Expr, written.To} {
		if part != nil {
			r.Span = r.Span.To(part.Extent())
		}
	}
	switch written.Form.Text {
	case "times":
		r.Form, r.Count = model.Times, s.convert(s.expr(written.Expr), types.Int, "times")
	case "range":
		r.Form = model.Range
		r.From, r.To = s.convert(s.expr(written.Expr), types.Int, "range"), s.convert(s.expr(written.To), types.Int, "range")
		r.By = max(1, s.atLeast(1, "by", written.By).N)
	case "while":
		r.Form = model.While
	case "until":
		r.Form = model.Until
	default:
		r.List = s.list(s.expr(written.Expr), "over")
		r.Item = entryType(r.List.Type())
		r.Batch = s.atLeast(1, "batch", written.Batch).N
		if r.Batch > 0 {
			r.Item = types.ListOf(r.Item).Bounded(types.Bounds{Min: types.At(1), Max: types.At(r.Batch)})
		}
	}
}

// passResult returns the type of the items that end a pass.
func (s *scope) passResult(loop *model.Loop) *types.Type {
	var result *types.Type
	add := func(in *model.Inlet) {
		if len(in.Wires) > 0 {
			result = types.Unify(cmp.Or(result, in.Type), in.Type)
		}
	}
	add(&loop.Body.End)
	for _, jump := range loop.Jumps {
		add(&jump.In)
		if jump.Break && loop.Repetition.Parallel > 0 && !jump.Broken {
			s.errorf(ruleTypeMismatch, jump.Span, "break cannot stop loop %s, whose passes run in parallel", loop.Name).
				note(loop.Repetition.ParallelSpan, "it is parallel here").advise("remove parallel, or use continue")
		}
	}
	if s.node.unclosed || s.node.broken {
		return types.Invalid
	}
	return cmp.Or(result, types.Null)
}

func entryType(list *types.Type) *types.Type {
	if list.Kind == types.ListKind {
		return list.Elem
	}
	return types.Invalid
}
