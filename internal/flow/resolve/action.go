package resolve

import (
	"errors"
	"path/filepath"
	"slices"

	"github.com/flowc-dev/flowc/analyzer/finding"
	"github.com/flowc-dev/flowc/grammar"
	"github.com/flowc-dev/flowc/grammar/source"
	"github.com/flowc-dev/flowc/internal/flow/gofunc"
	"github.com/flowc-dev/flowc/internal/flow/kind"
	"github.com/flowc-dev/flowc/internal/flow/model"
	"github.com/flowc-dev/flowc/internal/flow/types"
)

// An action is a reusable step. It is checked once where it is declared, and resolved again in each step that uses it,
// where the type of $input is known.
type action struct {
	Symbol
	unit    *unit
	written grammar.Stmt
	model   *model.Action
	params  []*binding
	// hasError is set when the declaration has an error, which its uses need not repeat.
	hasError bool
	resolved bool
}

func (u *unit) declareAction(name grammar.Name, params []*grammar.TypedName, written grammar.Stmt) *action {
	span := written.Extent()
	a := &action{
		Symbol: Symbol{Kind: ActionSymbol, Name: name.Text, File: u.file, Span: span, NameSpan: name.Span, Params: params}, unit: u, written: written,
		model: &model.Action{Name: name.Text, File: u.file, Span: span, NameSpan: name.Span, Result: types.Invalid},
	}
	u.program.Actions = append(u.program.Actions, a.model)
	// It may have the name of a kind of step, which it then hides. A new kind therefore breaks no file.
	declare(u, u.actions, a)
	return a
}

func (a *action) resolve() {
	if a.resolved {
		return
	}
	a.resolved = true
	s := a.unit.scope()
	before := len(a.unit.program.Findings)
	a.declareParams(s)
	switch written := a.written.(type) {
	case *grammar.Action:
		a.check(s, written)
	case *grammar.GoAction:
		a.model.Kind, a.model.Result = kind.Go, s.typ(written.Result)
		if written.Pure {
			a.model.Kind = kind.PureGo
		}
		a.findFunc(s, written)
	}
	a.Type, a.hasError = a.model.Result, len(a.unit.program.Findings) > before
}

func (a *action) declareParams(s *scope) {
	seen := keySet{}
	for _, param := range a.Params {
		b := s.newDecl(model.Param, param.Name, param.Span, s.typ(param.Type))
		_, b.decl.Optional = param.Type.(*grammar.OptionalType)
		b.defaultValue = param.Default
		s.parameterDefault(b)
		s.index.define(&b.Symbol)
		if seen.add(&s.reporter, param.Name) {
			a.params, a.model.Params = append(a.params, b), append(a.model.Params, b.decl)
		}
	}
}

// parameterDefault types a parameter's default, which can read the settings of the action's file.
func (s scope) parameterDefault(param *binding) {
	if param.defaultValue == nil {
		return
	}
	param.needs = &needs{}
	s.context, s.above, s.needs = inSetting, len(s.file.Text), param.needs
	s.index.setScope(param.defaultValue.Extent(), &s)
	param.decl.Value = s.convert(s.expr(param.defaultValue), param.decl.Type, param.Name)
}

// check resolves the action as a step that any item may reach.
func (a *action) check(s *scope, written *grammar.Action) {
	name := written.Kind
	k := kind.Lookup(name.Text)
	switch {
	case k == nil && find(a.unit, nil, name, actionsOf) != nil, k != nil && (k.Body == kind.Arguments || k.Body == kind.Assignments || k.Has(kind.UsesTools)):
		s.errorf(ruleTypeMismatch, name.Span, "an action cannot be made of %s", name.Text).advise("write a workflow, and call it")
		return
	case k == nil:
		s.unknown(name, namesOf(kind.All(), func(k *kind.Kind) string { return k.Name }), "there is no kind of step called %q", name.Text)
		return
	}
	a.model.Kind = k
	step := &model.Step{Kind: k, KindSpan: name.Span}
	s.context, s.params, s.in = inAction, a.params, &wireState{typ: types.Any}
	s.node = &node{stmt: step, head: &step.Header}
	s.index.setScope(written.Span, s)
	s.operation(step, &written.Operation, nil)
	s.modifiers(step, written.Modifiers)
	a.model.Result = step.Result
}

func (a *action) findFunc(s *scope, written *grammar.GoAction) {
	fn, err := gofunc.Find(filepath.Dir(a.File.Name), written.Package.Value, written.Func.Text, a.model)
	a.model.Go = fn
	for _, file := range fn.Files {
		a.unit.loader.dependOn(file)
	}
	if missing, ok := errors.AsType[*gofunc.NoFuncError](err); ok {
		s.unknown(written.Func, slices.Values(missing.Others), "%v", err)
	} else if mismatch, ok := errors.AsType[*gofunc.SignatureError](err); ok {
		s.errorf(ruleTypeMismatch, written.Func.Span, "%v", mismatch)
	} else if err != nil {
		s.errorf(ruleUnknownName, written.Package.Span, "%v", err)
	}
}

// expand makes a step of an action and its arguments.
func (s *scope) expand(step *model.Step, a *action, written *grammar.Step) {
	step.Action = a.model
	params := make([]*binding, len(a.params))
	for i, param := range a.params {
		own, decl := *param, *param.decl
		own.decl, params[i] = &decl, &own
	}
	step.Args = s.arguments(written.Fields, params, &a.Symbol, written.Kind.Span)
	for _, param := range params {
		param.decl.Value = nil // A default that this step takes is among its arguments.
	}
	var returns *types.Type
	if written.Returns != nil {
		returns = s.typ(written.Returns)
	}
	declared, ok := a.written.(*grammar.Action)
	if !ok {
		if returns != nil {
			s.errorf(ruleTypeMismatch, written.Returns.Extent(), "%s declares what it returns", a.Name).advise("remove the returns")
		}
		step.Result, step.Declared, step.Writes = a.model.Result, true, a.model.Kind != kind.PureGo
		return
	}
	var findings []finding.Finding
	inner := scope{reporter: reporter{file: a.File, findings: &findings}, unit: a.unit, context: inAction, node: s.node, in: s.in, params: params, needs: &needs{}}
	inner.operation(step, &declared.Operation, returns)
	inner.modifiers(step, declared.Modifiers)
	s.needAll(inner.needs, step.KindSpan)
	if step.Max.Set {
		step.MaxSpan = step.KindSpan
	}
	if step.First.Set {
		step.FirstSpan = step.KindSpan
	}
	if step.Retry > 0 {
		step.RetrySpan = step.KindSpan
	}
	if len(findings) > 0 && !a.hasError {
		first := findings[0]
		s.errorf(first.Rule, step.KindSpan, "in action %s: %s", a.Name, first.Message).noteIn(a.File, first.Span, "the action says this")
	}
}

// arguments matches fields to the parameters of an action or the inputs of a workflow, in the order of those.
func (s *scope) arguments(fields *grammar.Object, params []*binding, owner *Symbol, at source.Span) []model.Assignment {
	given := make([]model.Assignment, len(params))
	allKnown := s.eachField(fields, func(field *grammar.Field) bool {
		for i, param := range params {
			if param.Name == field.Key.Text {
				s.index.refer(field.Key.Span, param.symbol())
				given[i] = s.argument(param, field)
				return true
			}
		}
		s.unknown(field.Key, namesOf(params, func(b *binding) string { return b.Name }), "%s takes no %q", owner.Name, field.Key.Text)
		return false
	})
	args := given[:0]
	for i, param := range params {
		switch decl := param.decl; {
		case given[i].To != nil:
			args = append(args, given[i])
		case decl.Value != nil && decl.Role == model.Param:
			args = append(args, model.Assignment{To: decl, Value: s.takeDefault(param, at), LeftOut: true})
		case decl.Value != nil:
		case decl.Optional || decl.Type.Optional || decl.Type.Kind == types.InvalidKind:
			args = append(args, model.Assignment{To: decl, Value: s.convert(constant(nil, at), decl.Type, decl.Name), LeftOut: true})
		case allKnown:
			s.errorf(ruleTypeMismatch, at, "%s needs %s", owner.Name, decl.Name).
				noteIn(owner.File, decl.NameSpan, "it is declared here").advise("add %s: …", decl.Name)
		}
	}
	return args
}

// argument types the value that a step passes. Null takes a parameter's default, unless the parameter may be null.
func (s *scope) argument(param *binding, field *grammar.Field) model.Assignment {
	to, value := param.decl, s.expr(field.Value)
	switch t := value.Type(); {
	case param.defaultValue == nil || to.Optional || to.Type.Optional || !t.Nullable() || isBad(value):
	case t.Kind == types.NullKind:
		value = s.takeDefault(param, field.Span)
	default:
		value = orElse(s.convert(value, to.Type.OrNull(), to.Name), to.Type, s.takeDefault(param, field.Span))
	}
	return model.Assignment{To: to, Value: s.convert(value, to.Type, to.Name)}
}

// takeDefault returns a parameter's default for a step, whose workflow then needs the settings that the default reads.
func (s *scope) takeDefault(param *binding, at source.Span) model.Expr {
	s.needAll(param.needs, at)
	return param.decl.Value
}

func (s *scope) assignment(to *model.Decl, value grammar.Expr) model.Assignment {
	return model.Assignment{To: to, Value: s.convert(s.expr(value), to.Type, to.Name)}
}
