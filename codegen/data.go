package codegen

import (
	"fmt"
	"strconv"

	"github.com/flowc-dev/flowc/codegen/internal/goexpr"
	"github.com/flowc-dev/flowc/codegen/internal/gotype"
	"github.com/flowc-dev/flowc/internal/flow/model"
	"github.com/flowc-dev/flowc/internal/flow/types"
)

// A currentRow is what $item and $itemIndex stand for.
type currentRow struct{ item, index *value }

func (r *run) set(step *model.Step) *value { return r.evaluate(step.Name, step.Value, step.Result) }

func (r *run) validate(step *model.Step) {
	holds := r.keep(step.Name+" holds", r.As(step.Field("test"), types.Bool), types.Bool)
	s := r.at(r.item, r.b.when(negate(holds.code)))
	defer s.Show(goexpr.InMessage)()
	s.b.line("%s", s.fail("errors.New("+s.optional(step, "message", types.String, `"the test does not hold"`)+")"))
}

func (r *run) log(step *model.Step) { r.b.check(fmt.Sprintf("s.Log(%s, %s)", r.id, r.message(step))) }

// assignVars works out every value before it assigns any.
func (r *run) assignVars(step *model.Step) {
	values := make([]string, len(step.Args))
	for i, assignment := range step.Args {
		values[i] = r.NextValue(assignment.To, assignment.Value, r.f.vars[assignment.To].tail.name)
		if len(step.Args) > 1 {
			values[i] = r.keep("next "+assignment.To.Name, values[i], assignment.To.Type).code
		}
	}
	for i, assignment := range step.Args {
		r.b.assign(r.f.vars[assignment.To].value, values[i])
	}
	r.traceVars(step)
}

func (r *run) respond(step *model.Step) {
	defer r.Show(goexpr.InData)()
	var fields []string
	if status := step.Field("status"); status != nil {
		fields = append(fields, "Status: int("+r.keep("status", r.As(status, types.Int), types.Int).code+")")
	}
	if headers := step.Field("headers"); headers != nil {
		given, header := r.keep("headers", r.Value(headers), types.Any).code, r.Temp("header")
		r.b.line("%s := map[string]string{}", header)
		index := r.Temp("i")
		r.b.loop(index, given+".Members()").line("%s[%s.Members()[%s].Key] = %[2]s.Members()[%[3]s].Value.Text()", header, given, index)
		r.encodeLocation(headers, header)
		fields = append(fields, "Header: "+header)
	}
	if body := step.Field("body"); body != nil {
		fields = append(fields, "Body: value.AppendValue(nil, "+r.requestBody(step)+")")
	}
	r.b.check(fmt.Sprintf("s.Respond(%s, runtime.Response{%s})", r.id, gotype.Items(fields)))
}

// json returns the JSON of e, as a []byte.
func (s *site) json(e model.Expr) string {
	e = model.Unconverted(e)
	return s.Types.Append("nil", s.Expr(e), e.Type())
}

// overRows returns the site that runs for each entry of a step's list, with $item bound to it.
func (r *run) overRows(step *model.Step) (*site, *value) {
	t := types.ListOf(step.Row.Type)
	list, index := r.keep(step.Name+" source", r.As(step.Field("list"), t), t), r.Temp("i")
	entry := &value{code: list.code + "[" + index + "]", t: t.Elem}
	r.f.currentRows[step.Row] = currentRow{entry, &value{code: "int64(" + index + ")", t: types.Int}}
	return r.at(r.item, r.b.loop(index, list.code)), entry
}

func (r *run) combine(step *model.Step) *value {
	pick := step.Field("pick")
	t := types.ListOf(pick.Type().Elem)
	picked := r.f.typed(step.Name, t)
	r.b.anchor(picked)
	s, _ := r.overRows(step)
	s.b.assign(picked, "append("+picked.name+", "+s.As(pick, t)+"...)")
	return r.enforced(step, &value{code: picked.name, t: t, level: r.item.level()})
}

func (r *run) filterList(step *model.Step) *value {
	t := types.ListOf(step.Row.Type)
	kept := r.f.typed(step.Name, t)
	r.b.anchor(kept)
	s, entry := r.overRows(step)
	holds := s.keep(step.Name+" holds", s.As(step.Field("keep"), types.Bool), types.Bool)
	s.b.when(holds.code).assign(kept, "append("+kept.name+", "+entry.code+")")
	return r.enforced(step, &value{code: kept.name, t: t, level: r.item.level()})
}

// enforced gives v the type of the step's result, which is checked if the step declares it.
func (s *site) enforced(step *model.Step, v *value) *value {
	convert := s.Types.Coerce
	if step.Declared {
		convert = s.Types.Convert
	}
	if code := convert(s.Place(), v.code, v.t, step.Result); code != v.code {
		return s.keep(step.Name+" checked", code, step.Result)
	}
	return v
}

func (f *function) splitOut(step *model.Step, in *port) {
	entries := f.newRows(step.Name, in.level())
	item := in.each()
	r := f.start(step, item)
	r.arguments(step)
	list := step.Field("list")
	entryType := list.Type().Elem
	goType := r.Types.Type(entryType, step.Name)
	limited := r.result(step.Name+" limited", "runtime.List["+goType+"]", fmt.Sprintf("runtime.Limited(s, %s, %s)", r.id, r.entries(list, entryType)))
	collected := r.keepOr(step.Name+" entries", limited+".Collect(s)", types.ListOf(entryType), r.b.fail("err"))
	if t := types.ListOf(step.Result); step.Declared || !types.Identical(t, collected.t) {
		collected = r.keep(step.Name+" checked", r.Types.Convert(r.Place(), collected.code, collected.t, t), t)
	}
	gathered := r.visit(list)
	skipped := r.end()
	entry, index := f.eachEntry(step, item, collected)
	if gathered != "" {
		entry = f.entering(entry, gathered, "int64("+index+")", 1)
	}
	entry.decidedBy = entry.decidedBy.with(skipped)
	number := &value{code: "int64(len(" + entries.list.name + "))", t: types.Int, level: entry.level()}
	entries.add(entry.knowing(step, parts{entryNumber: known(number)}))
	f.give(step, model.Out, entries.port(in.guard))
}

// eachEntry returns, one at a time, the items that stmt gives by turning a list into items, and the entry's index.
func (f *function) eachEntry(stmt model.Stmt, item *port, list *value) (_ *port, index string) {
	index = f.names.Local("i")
	inner := newScope(item.guard.enter().loop(index, list.code), item.level()+1, item.guard.scope.pass)
	entry := &value{code: list.code + "[" + index + "]", t: list.t.Elem, level: inner.level, from: list.from}
	return item.under(inner.root).giving(stmt, parts{model.Whole: known(entry)}), index
}

func (r *run) call(step *model.Step) *value {
	callee := r.f.compile(step.Callee)
	given := map[*model.Decl]model.Expr{}
	for _, arg := range step.Args {
		given[arg.To] = arg.Value
	}
	fields := make([]string, len(step.Callee.Inputs))
	for i, input := range step.Callee.Inputs {
		if t := callee.inputs.Fields[i].Type; given[input] != nil {
			fields[i] = r.As(given[input], t)
		} else {
			fields[i] = r.Types.Zero(t)
		}
	}
	inputs := r.Types.Struct(callee.inputs, "", fields...)
	v := r.keepOr(step.Name, r.invocation(step, callee, inputs), step.Callee.Result, r.fail("err"))
	if step.Declared {
		v = r.keep(step.Name+" checked", r.Types.Coerce(r.Place(), v.code, v.t, step.Result), step.Result)
	}
	for _, steps := range callee.outputsFrom {
		for _, id := range steps {
			v.from = v.from.with(stepSet{r.id + "+1+" + id})
		}
	}
	return v
}

// invocation returns the Go call of a called workflow. In a test, a mock of the step may answer in its place.
func (r *run) invocation(step *model.Step, callee *function, inputs string) string {
	scope, result := "s.Call("+r.id+")", step.Callee.Result
	if !r.f.mocked {
		return callee.invoke(scope, inputs)
	}
	inputs = r.keep(step.Name+" inputs", inputs, callee.inputs).code
	return fmt.Sprintf("mock.Call(s, %s, %s, %s, func() (%s, error) { return %s })",
		r.id, r.Types.ToValue(inputs, callee.inputs), r.Types.Decoder(result), r.Types.Type(result, step.Name), callee.invoke(scope, inputs))
}

// constantText returns a field that is written as a plain string.
func constantText(step *model.Step, field string) (string, bool) {
	return model.Constant[string](model.Unconverted(step.Field(field)))
}

// literal returns a field that must be written out, quoted, or the quoted fallback.
func literal(step *model.Step, field, otherwise string) string {
	if text, ok := constantText(step, field); ok {
		return strconv.Quote(text)
	}
	return strconv.Quote(otherwise)
}
