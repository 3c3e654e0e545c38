package codegen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/flowc-dev/flowc/codegen/internal/gotype"
	"github.com/flowc-dev/flowc/internal/flow/kind"
	"github.com/flowc-dev/flowc/internal/flow/model"
	"github.com/flowc-dev/flowc/internal/flow/types"
)

// A preflight writes the function that checks, before a run, the settings that one workflow's steps need. Each step's
// action is shown as much of its request as constants, configs and secrets decide. A step is left out only if those,
// or the run's inputs, already show that no item can reach it.
type preflight struct {
	*function
	// callees holds the name of each called workflow's function, which is empty if it has nothing to check.
	callees map[*model.Workflow]string
	// partial holds the part of each connection that is known before the run.
	partial map[*model.Connection]*model.Connection
	// afterWrite says that a write has been passed, so a dry run may leave out what follows.
	afterWrite bool
	isEmpty    bool
}

// preflightOf returns the name of the function for a workflow, or "" if it has nothing to check.
func (g *generator) preflightOf(w *model.Workflow, callees map[*model.Workflow]string) string {
	if name, ok := callees[w]; ok {
		return name
	}
	compiled := g.compiled(w)
	if compiled == nil { // No item can reach any call of it, so the program has neither its code nor its configs.
		return ""
	}
	p := &preflight{
		function: g.newFunction(w), callees: callees,
		partial: map[*model.Connection]*model.Connection{}, isEmpty: true,
	}
	p.inputs, p.configs, p.settings = compiled.inputs, compiled.configs, compiled.settings
	b := new(block)
	p.declareKnown(b)
	conditions := conditionsOf(w)
	for step := range w.Steps {
		p.step(step, conditions[step], b)
	}
	if p.isEmpty {
		callees[w] = ""
		return ""
	}
	b.line("return nil")
	callees[w] = g.file.Names.Local("check " + w.Name)
	inputs := ""
	if w == g.main.Flow {
		inputs = ", in " + g.file.Type(p.inputs, "")
	}
	g.preflights = append(g.preflights, fmt.Sprintf("// %s checks the settings that the steps of %s need.\nfunc %[1]s(s *runtime.Preflight%[3]s%[4]s) error {\n%[5]s}\n",
		callees[w], w.Name, inputs, g.ifConfigured(", config *settings"), p.finish(b, "")))
	return callees[w]
}

// declareKnown declares the values that are known before the run.
func (p *preflight) declareKnown(b *block) {
	nowhere := startOf(b)
	decls := slices.Concat(p.workflow.Secrets, p.workflow.Configs)
	if p.workflow == p.main.Flow {
		decls = append(decls, p.workflow.Inputs...)
	}
	for _, decl := range decls {
		if p.isSetting(decl.Value) {
			p.declare(decl, nowhere, b)
		}
	}
	p.origin = nowhere.under(nowhere.guard)
}

// isKnown reports whether e can be worked out before the run, and whether that takes the run's inputs.
func (p *preflight) isKnown(e model.Expr) (known, readsInput bool) {
	known = true
	rows := map[*model.Row]bool{}
	model.Walk(e, func(e model.Expr) bool {
		switch e := e.(type) {
		case *model.DeclRef:
			known = known && p.decls[e.Decl] != nil
			readsInput = readsInput || e.Decl.Role == model.Input
		case *model.Each:
			rows[e.Row] = true
		case *model.RowRef:
			known = known && rows[e.Row]
		case *model.StepRef, *model.InputRef, *model.LoopRef, *model.CaughtRef, *model.RunRef, *model.URLRef:
			known = false
		}
		return known
	})
	return known, readsInput
}

// isSetting reports whether constants, configs and secrets alone decide e.
func (p *preflight) isSetting(e model.Expr) bool {
	known, readsInput := p.isKnown(e)
	return known && !readsInput
}

func (p *preflight) step(step *model.Step, conditions []condition, b *block) {
	p.afterWrite = p.afterWrite || step.Writes
	if step.Callee != nil {
		if name := p.preflightOf(step.Callee, p.callees); name != "" {
			p.reaching(step, conditions, b).b.check(name + "(s" + p.ifConfigured(", config") + ")")
		}
		p.afterWrite = p.afterWrite || model.Writes(step)
		return
	}
	fields := slices.DeleteFunc(slices.Clone(step.Fields), func(field model.StepField) bool { return !bearsOnSettings(field) })
	if len(fields)+len(step.Kind.Env) == 0 {
		return
	}
	s := p.reaching(step, conditions, b)
	for _, arg := range step.Args {
		if p.isSetting(arg.Value) {
			p.decls[arg.To] = s.keep(step.Name+" "+arg.To.Name, s.As(arg.Value, arg.To.Type), arg.To.Type)
			p.arguments[arg.To] = arg.Value
			defer delete(p.decls, arg.To)
		}
	}
	var request []string
	for _, field := range fields {
		code := "runtime.Later"
		if known := p.knownPart(field); known != nil && (step.Via == nil || p.isSetting(step.Via.Base)) {
			code = s.Text(known, field.Def.Place)
		}
		request = append(request, fieldName(field.Name)+": "+code)
	}
	if step.Via != nil {
		request = append(request, "Via: "+p.connection(p.knownConnection(step.Via)))
	}
	pkg, place := packageName(step.Kind), p.place(nil, "step", step.Name, step.Span)
	s.b.line("%s.%s.Check(s, %s, %[1]s.Request{%[4]s})", pkg, step.Kind.Func, strconv.Quote(place), gotype.Items(request))
	if name := step.Field("model"); step.Kind.Has(kind.AsksModel) && !p.priceOptional[step] && p.isSetting(name) && (step.Via == nil || p.isSetting(step.Via.Base)) {
		var named structFields
		if step.Via != nil {
			named.add(true, "Via", p.connection(p.knownConnection(step.Via)))
		}
		if name != nil {
			named.add(true, "Model", s.Text(name, kind.Plain))
		}
		s.b.line("%s.%s.CheckPrice(s, %s, %[1]s.Request{%[4]s})", pkg, step.Kind.Func, strconv.Quote(place), gotype.Items(named))
	}
}

// bearsOnSettings reports whether a field says where a step's requests go, or takes the place of a setting.
func bearsOnSettings(field model.StepField) bool {
	return field.Def != nil && (field.Def.Place == kind.InURL || field.Def.Place == kind.InDatabase || field.Def.ReplacesEnv)
}

// knownPart returns a field if it is a setting, or the start of an address if that holds the whole host, or else nil.
func (p *preflight) knownPart(field model.StepField) model.Expr {
	if p.isSetting(field.Value) {
		return field.Value
	}
	template, ok := field.Value.(*model.Template)
	if !ok || field.Name != "url" {
		return nil
	}
	for i, piece := range template.Pieces {
		if !p.isSetting(piece.Value) {
			break
		}
		if strings.ContainsAny(strings.Replace(piece.Text, "//", "", 1), "/?") {
			return &model.Template{Typed: template.Typed, Pieces: template.Pieces[:i+1]}
		}
	}
	return nil
}

func (p *preflight) knownConnection(c *model.Connection) *model.Connection {
	if p.partial[c] == nil {
		known := &model.Connection{Name: c.Name, Span: c.Span, File: c.File}
		if p.isSetting(c.Base) {
			known.Base = c.Base
		}
		if p.isSetting(c.Auth) {
			known.AuthKind, known.Auth = c.AuthKind, c.Auth
		}
		p.partial[c] = known
	}
	return p.partial[c]
}

// reaching returns the site of the code that runs unless the step is known not to.
func (p *preflight) reaching(step *model.Step, conditions []condition, b *block) *site {
	p.isEmpty = false
	if p.afterWrite {
		b = b.when("!s.DryRun()")
	}
	s := p.declSite(nil, "step", step.Name, step.Span, p.origin, b)
	for _, c := range conditions {
		known, readsInput := p.isKnown(c.test)
		if !known {
			continue
		}
		holds, at := p.typed("reached", types.Bool), s
		if readsInput {
			s.b.assign(holds, "true")
			at = s.at(s.item, s.b.when("s.KnowsInputs"))
		}
		at.b.assign(holds, at.As(c.expr(), types.Bool))
		s = s.at(s.item, s.b.when(holds.name))
	}
	return s
}
