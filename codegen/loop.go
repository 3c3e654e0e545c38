package codegen

import (
	"fmt"
	"strings"

	"github.com/flowc-dev/flowc/codegen/internal/gotype"
	"github.com/flowc-dev/flowc/internal/flow/model"
	"github.com/flowc-dev/flowc/internal/flow/types"
)

// A repetition is a loop or an each step, while its code is written.
type repetition struct {
	*model.Repetition
	*run
	name string
	// held is the type in which the items are held.
	held *types.Type
	// result is the type of an entry of results, or nil if no pass's result is needed.
	result *types.Type
	// last holds the result of the latest pass, if something reads it.
	last *variable
}

func (f *function) loop(stmt *model.Loop, in *port) {
	out := f.perItem(stmt, in, func(item *port) []*port {
		r := f.start(stmt, item)
		given := r.repeat(stmt.Repetition, showsResults(stmt.Body), func(entry *port, p *pass) {
			p.exit(f.arm(outlet{stmt, model.Body, 0}, entry, stmt.Body), false)
		})
		given = given.dependingOn(r.end())
		return []*port{item.giving(stmt, given)}
	})
	f.give(stmt, model.Done, out[0])
}

// showsResults reports whether the record of a run shows the results of a loop with this body. That is so where they are
// small and the passes are recorded anyway.
func showsResults(body model.Block) bool {
	acts := false
	for _, stmt := range body.Stmts {
		switch stmt := stmt.(type) {
		case *model.Jump:
		case *model.Step:
			if stmt.Each != nil || isListed(stmt) {
				return false
			}
			acts = acts || isJournaled(stmt)
		default:
			return false
		}
	}
	return acts
}

// repeat compiles a repetition whose passes body compiles, and returns what it gives when it is done.
func (r *run) repeat(of *model.Repetition, showResults bool, body func(entry *port, p *pass)) parts {
	l := &repetition{Repetition: of, run: r, name: r.stmt.Head().Name, held: of.Item}
	if of.Batch == 0 {
		l.held = r.heldAs(of.Item)
	}
	resultType := "struct{}"
	itemType := r.Types.Type(l.held, l.name+" item")
	if showResults || of.KeepsResults() {
		l.result = of.Result.OrNull()
		resultType = r.Types.Type(l.result, l.name+" result")
	}
	settings := []string{"Step: " + r.id, "Over: " + l.over()}
	if keep := l.keep(); keep != "" {
		settings = append(settings, "Keep: "+keep)
	}
	if showResults {
		settings = append(settings, "Encode: "+r.Types.Encoder(l.result))
	}
	if of.Form != model.While && of.Form != model.Until && (of.List == nil || !r.MayBeReshaped(of.List)) {
		settings = append(settings, "EncodeItem: "+r.Types.Encoder(l.held))
	}
	if of.Reads&model.Last != 0 {
		l.last = r.f.typed(l.name+" latest", l.result)
		r.b.anchor(l.last)
	}
	loop, instance := r.Temp(l.name+" loop"), "["+itemType+", "+resultType+"]"
	r.b.line("%s := runtime.Loop%s{%s}", loop, instance, gotype.Items(settings))
	if of.Form == model.While {
		l.while(loop)
	}
	from := l.passes(loop, itemType, resultType, l.followPasses(body))
	l.guardPasses(loop)
	return l.finished(r.result(l.name+" done", "runtime.Finished"+instance, loop+".Run(s)"), from)
}

// over returns the runtime.List of the items.
func (l *repetition) over() string {
	whole := func(e model.Expr) string { return gotype.Untyped(l.As(e, types.Int)) }
	switch l.Form {
	case model.Times:
		return "runtime.Times(" + whole(l.Count) + ")"
	case model.Range:
		return fmt.Sprintf("runtime.Range(%s, %s, %d)", whole(l.From), whole(l.To), l.By)
	case model.While, model.Until:
		return "runtime.Forever()"
	}
	if l.Batch > 0 {
		return fmt.Sprintf("runtime.Batch(%s, %d)", l.entries(l.List, l.Item.Elem), l.Batch)
	}
	return l.entries(l.List, l.Item)
}

// entries returns a runtime.List of the entries of a list, which is streamed if it can be.
func (r *run) entries(list model.Expr, entry *types.Type) string {
	if stream := r.f.streams[r.stmt]; stream != nil {
		*r.reads = r.reads.with(stream.from)
		return stream.code
	}
	return "runtime.Slice(" + r.As(list, types.ListOf(entry)) + ")"
}

// heldAs returns the type in which [run.entries] gives entries of the type entry; see [projection].
func (r *run) heldAs(entry *types.Type) *types.Type {
	if stream := r.f.streams[r.stmt]; stream != nil && entry.Dynamic() {
		return stream.t.Elem
	}
	return entry
}

func (l *repetition) keep() string {
	var kept []string
	for i, part := range [...]model.Parts{model.Results, model.Items, model.Errors} {
		if l.Reads&part != 0 {
			kept = append(kept, "runtime.Keep"+[...]string{"Results", "Items", "Errors"}[i])
		}
	}
	return strings.Join(kept, " | ")
}

// enter binds the names of a pass at the top of a function that the runtime calls, and returns the pass's item.
func (l *repetition) enter(b *block, p *pass, item string) *port {
	inner := newScope(b, l.item.level()+1, p)
	entry := l.item.under(inner.root)
	entry.decidedBy = nil
	top := l.at(entry, entry.placeholder)
	bound := parts{
		model.Index: lazy(func() *value { return top.keep(l.name+" index", "s.Index()", types.Int) }),
		model.Total: lazy(func() *value {
			const total = "value.Opt[int64]{V: max(s.Total(), 0), Valid: s.Total() != runtime.Unknown}"
			return top.keep(l.name+" total", total, types.Int.OrNull())
		}),
		model.Last: lazy(func() *value { return top.keep(l.name+" last", l.last.name, l.result) }),
	}
	bound[model.Item] = bound[model.Index]
	if item != "" {
		bound[model.Item] = known(&value{code: item, t: l.held, level: inner.level})
	}
	l.f.inPass[l.Repetition] = bound
	return entry
}

func (l *repetition) while(loop string) {
	b := l.b.closure(loop+".While = func(s *runtime.Scope) (bool, error)", "false, ", "}")
	s := l.at(l.enter(b, nil, ""), b)
	b.line("return %s, nil", s.As(l.Cond, types.Bool))
}

// passes compiles the body, and returns the steps that its results come from and that a dry run may leave out.
func (l *repetition) passes(loop, itemType, resultType string, body func(entry *port, p *pass)) stepSet {
	f := l.f
	item := l.Temp(l.name)
	p := &pass{f: f, name: l.name, resultType: l.result, result: "struct{}{}"}
	resultName := "_"
	if l.result != nil {
		p.result = l.Temp(l.name + " result")
		resultName = p.result
	}
	b := l.b.closure(fmt.Sprintf("%s.Body = func(s *runtime.Scope, %s %s) (%s %s, outcome runtime.Outcome, _ error)",
		loop, item, itemType, resultName, resultType), p.result+", 0, ", "}")
	entry := l.enter(b, p, item)
	p.root = entry.guard
	if l.last != nil {
		b.assign(l.last, l.Types.Zero(l.result)) // a pass that fails leaves null
	}
	if _, ok := l.stmt.(*model.Loop); ok { // for an each, $input stays the item that reached the step
		entry = entry.knowing(nil, parts{model.Whole: f.inPass[l.Repetition][model.Item]})
	}
	body(entry, p)
	f.directive(b, l.stmt.Head().Span)
	p.settle(b)
	if l.Form == model.Until {
		l.until(f.stepSite(l.stmt, f.afterAll(entry), b.when("outcome&runtime.Break == 0")))
	}
	if deciders := l.deciders(p); len(deciders) > 0 {
		b.when(withheld(deciders)).line("outcome |= runtime.Break")
	}
	if l.last != nil {
		b.when("outcome&runtime.Succeeded != 0").assign(l.last, p.result)
	}
	b.line("return %s, outcome, nil", p.result)
	return p.from
}

// until ends the loop when its condition holds, or when a dry run has left out what it reads.
func (l *repetition) until(s *site) {
	outer := s.b
	s = s.later()
	wrapper := outer.last()
	s.b.when(s.keep(l.name+" ends", s.As(l.Cond, types.Bool), types.Bool).code).line("outcome |= runtime.Break")
	if len(*s.reads) > 0 {
		wrapper.onlyIf("!" + withheld(*s.reads)).line("outcome |= runtime.Break")
	}
}

// deciders returns the steps without which a dry run cannot tell when a while or until loop ends. If it leaves one
// out, that pass is the last. Any var may lead to a break.
func (l *repetition) deciders(p *pass) stepSet {
	if l.Cond == nil {
		return nil
	}
	steps := p.deciders
	for e := range model.Find[model.Expr](l.Cond) {
		switch e := e.(type) {
		case *model.DeclRef:
			steps = steps.with(l.f.assigners[e.Decl])
		case *model.LoopRef:
			if e.Repetition == l.Repetition && e.Part == model.Last {
				steps = steps.with(p.from)
			}
		}
	}
	if l.stmt.(*model.Loop).Breaks() {
		for _, assigners := range l.f.assigners {
			steps = steps.with(assigners)
		}
	}
	return steps
}

func withheld(steps stepSet) string { return "s.Withheld(" + strings.Join(steps, ", ") + ")" }

// finished returns the parts of done, a runtime.Finished, in the workflow's types.
func (l *repetition) finished(done string, from stepSet) parts {
	s, whole := l.later(), types.FinishedLoop(l.Item, l.Result)
	given := parts{
		model.Results: lazy(func() *value {
			if l.result == nil {
				return s.nothing(whole.Field("results"))
			}
			return &value{code: done + ".Results", t: whole.Field("results"), level: l.item.level()}
		}),
		model.Items: lazy(func() *value { return l.passRecords(s, done, whole.Field("items")) }),
	}.dependingOn(from)
	given[model.Errors] = lazy(func() *value {
		return s.mapped(l.name+" errors", done+".Errors", whole.Field("errors"), func(_ *site, e string) []string {
			return []string{e + ".Index", e + ".Step", e + ".Message"}
		})
	})
	given[model.Stats] = lazy(func() *value {
		stats := done + ".Stats."
		code := l.Types.Struct(types.LoopStats, "", stats+"Total", stats+"Succeeded", stats+"Failed", stats+"Skipped")
		return s.keep(l.name+" stats", code, types.LoopStats)
	})
	given[model.Whole] = lazy(func() *value {
		var fields []string
		for _, part := range [...]model.Parts{model.Results, model.Items, model.Errors, model.Stats} {
			fields = append(fields, given[part]().code)
		}
		v := s.keep(l.name+" finished", l.Types.Struct(whole, l.name+" finished", fields...), whole)
		v.from = from
		return v
	})
	return given
}

// passRecords gives L.items.
func (l *repetition) passRecords(s *site, done string, t *types.Type) *value {
	if l.result == nil {
		return s.nothing(t)
	}
	return s.mapped(l.name+" items", done+".Items", t, func(s *site, p string) []string {
		message := s.f.typed("message", types.String.OrNull())
		s.b.when(p+".Error != nil").assign(message, "value.Some("+p+".Error.Message)")
		return []string{p + ".Index", p + ".Item", "string(" + p + ".Status)", p + ".Result", message.name}
	})
}

// nothing stands for a part that the checker has found nothing to read.
func (s *site) nothing(t *types.Type) *value { return &value{code: s.Types.Zero(t), t: t} }

// mapped gives a list of objects, with the fields that each entry of a Go slice has.
func (s *site) mapped(hint, slice string, t *types.Type, fields func(s *site, entry string) []string) *value {
	list, index := s.f.typed(hint, t), s.Temp("i")
	s.b.anchor(list)
	inner := s.at(s.item, s.b.loop(index, slice))
	entry := s.Types.Struct(t.Elem, hint, fields(inner, slice+"["+index+"]")...)
	inner.b.assign(list, "append("+list.name+", "+entry+")")
	return &value{code: list.name, t: t, level: s.item.level()}
}
