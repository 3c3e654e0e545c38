package codegen

import (
	"fmt"
	"slices"

	"github.com/flowc-dev/flowc/internal/flow/kind"
	"github.com/flowc-dev/flowc/internal/flow/model"
	"github.com/flowc-dev/flowc/internal/flow/types"
)

// twoSided compiles merge and compare, and the pipeline that a merge may begin. Its lists are held as list.Items.
func (f *function) twoSided(step *model.Step, pipeline []model.Stmt) {
	sides := f.sides(step.In)
	live := slices.DeleteFunc(slices.Clone(sides), func(p *port) bool { return p == nil })
	if len(live) == 0 {
		return
	}
	lists := make([]*value, len(sides))
	on, _ := constantText(step, "on")
	var from stepSet
	for i, side := range sides {
		lists[i] = f.itemsOf(side, sideType(step, i), on, step.Name+" "+[...]string{"a", "b"}[i])
		from = from.with(lists[i].from)
	}
	outer := enclosingAll(live)
	item := f.summary(f.fork(outer, fmt.Sprintf("%s.Len+%s.Len > 0", lists[0].code, lists[1].code)).yes, live...)
	r := f.start(step, item)
	*r.reads = r.reads.with(from)
	results := emitters[step.Kind.Name].sides(r, step, lists[0], lists[1])
	item.decidedBy = item.decidedBy.with(r.end())
	if step.Effect == kind.Join {
		f.give(step, model.Out, f.eachItem(step, item, results[0]))
		f.finishPipeline(pipeline, outer)
		return
	}
	outs := make([]*port, len(results))
	for i, result := range results {
		entries := f.newRows(step.Name, item.level())
		entries.add(f.eachItem(step, item, result))
		outs[i] = entries.port(outer)
	}
	f.giveByPort(step, outs[0], outs...)
}

// itemsVariable returns a new local for a list.Items of t.
func (f *function) itemsVariable(hint string, t *types.Type) *variable {
	return f.variable(hint, "list.Items["+f.file.Type(t, hint)+"]")
}

// itemsOf returns p's items, if it has any, each as a t. They stay where they are. on is the field to match.
func (f *function) itemsOf(p *port, t *types.Type, on, hint string) *value {
	items := f.itemsVariable(hint, t)
	if p == nil {
		return &value{code: "(" + items.goType + "{})", t: types.ListOf(t)}
	}
	length, index := "1", "_"
	if p.rows != nil {
		length, index = "len("+p.rows.slice()+")", p.rows.index
	}
	item, b := p.input(), p.guard.enter()
	b.line("%s.Len = %s", items.name, length)
	at := b.closure(fmt.Sprintf("%s.At = func(%s int) %s", items.name, index, f.file.Type(t, hint)), "", "}")
	at.line("return %s", f.as(at, item, t))
	if h := f.handles[item.code]; h.code != "" && h.source.record != "" && f.spellsKey(item.t.Field(on)) {
		b.line("%s.Record = func(%s int) value.Record { return %s }", items.name, index, fmt.Sprintf(h.source.record, h.code))
		if !f.file.HasDecimal(item.t) {
			b.line("%s.Verbatim = true", items.name)
		}
	}
	return &value{items.name, types.ListOf(t), p.level(), item.from.with(p.decidedBy)}
}

// spellsKey reports whether the field to match, which may be missing, can be read from an item's text.
func (f *function) spellsKey(field *types.Type) bool {
	return field == nil || !f.file.HasDecimal(field) && field.Kind != types.ListKind && !f.file.HidesTime(field)
}

// eachItem returns the items that step gives for the item at hand, one at a time. Only one that is read is made.
func (f *function) eachItem(step *model.Step, item *port, items *value) *port {
	index, b := f.names.Local("i"), item.guard.enter()
	above := b.placeholder()
	inner := newScope(b.loop(index, items.code+".Len"), item.level()+1, item.guard.scope.pass)
	inner.above = above
	item = item.under(inner.root)
	return item.giving(step, parts{model.Whole: lazy(func() *value {
		source := &handleSource{goType: "uint32", read: items.code + ".At(int(%s))", level: inner.level - 1}
		given := &value{code: items.code + ".At(" + index + ")", t: items.t.Elem, level: inner.level}
		f.handles[given.code] = handle{source: source, code: "uint32(" + index + ")"}
		return given
	})})
}

// sideType returns the type in which a merge or a compare holds the items of one wire. Objects keep their own,
// which says how their fields compare.
func sideType(step *model.Step, side int) *types.Type {
	if _, matches := constantText(step, "on"); !matches {
		return step.Type
	}
	if t := step.In.Wires[side].Type; t.Kind == types.ObjectKind {
		return t
	}
	return types.Any
}

// side spells a list.Side. dynamic gives the function that makes an item a value.Value.
func (r *run) side(items *value, on string, dynamic func(*types.Type) string) string {
	t := items.t.Elem
	if t.Dynamic() {
		return "list.Values(" + items.code + ")"
	}
	key := "nil"
	if field := t.Field(on); field != nil {
		item := r.Temp("item")
		var read string
		if t.Optional {
			read = fmt.Sprintf("%s.Field(%q)", r.Types.ToKey(item, t), on)
		} else {
			read = r.Types.ToKey(item+"."+r.Types.FieldName(t, on), field)
		}
		key = fmt.Sprintf("func(%s %s) value.Value { return %s }", item, r.Types.Type(t, ""), read)
	}
	return fmt.Sprintf("list.Records(%s, %s, %s)", items.code, dynamic(t), key)
}

// keepItems puts a list.Items, whose type is the list t, in a variable.
func (r *run) keepItems(hint string, t *types.Type, code string) *value {
	items := r.f.itemsVariable(hint, t.Elem)
	r.b.assign(items, code)
	return &value{code: items.name, t: t}
}

func (r *run) merge(step *model.Step, a, b *value) []*value {
	on, matches := constantText(step, "on")
	if !matches {
		return []*value{r.keepItems(step.Name, a.t, "list.Concat("+a.code+", "+b.code+")")}
	}
	call := fmt.Sprintf("list.Merge(%s, %s, %q, %s)", r.side(a, on, r.Types.ValueFunc), r.side(b, on, r.Types.ValueFunc), on, literal(step, "keep", "inner"))
	merged := r.f.itemsVariable(step.Name, types.Any)
	r.b.assignOr(merged, call, r.fail("err"))
	return []*value{{code: merged.name, t: types.AnyList}}
}

func (r *run) compare(step *model.Step, a, b *value) []*value {
	on, _ := constantText(step, "on")
	call := fmt.Sprintf("list.Compare(%s, %s, %q)", r.side(a, on, r.Types.KeyFunc), r.side(b, on, r.Types.KeyFunc), on)
	comparison := r.f.variable(step.Name, "list.Comparison")
	r.b.assignOr(comparison, call, r.fail("err"))
	picked := func(from *value, port string) *value {
		return r.keepItems(step.Name+" "+port, from.t, fmt.Sprintf("%s.Pick(%s.%s)", from.code, comparison.name, fieldName(port)))
	}
	pair := types.ObjectOf(types.Field{Name: "a", Type: a.t.Elem}, types.Field{Name: "b", Type: b.t.Elem})
	first, second := r.Temp("a"), r.Temp("b")
	different := r.keepItems(step.Name+" different", types.ListOf(pair), fmt.Sprintf("list.Join(%s, %s, %s.Different, func(%s %s, %s %s) %s { return %s })",
		a.code, b.code, comparison.name, first, r.Types.Type(a.t.Elem, ""), second, r.Types.Type(b.t.Elem, ""),
		r.Types.Type(pair, step.Name+" pair"), r.Types.Struct(pair, "", first, second)))
	return []*value{picked(a, "only_a"), picked(b, "only_b"), picked(a, "same"), different}
}
