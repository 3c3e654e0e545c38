package codegen

import (
	"fmt"

	"github.com/flowc-dev/flowc/internal/flow/kind"
	"github.com/flowc-dev/flowc/internal/flow/model"
	"github.com/flowc-dev/flowc/internal/flow/types"
)

// once returns a single item that stands for all of in, and is there only if in has any.
func (f *function) once(in *port) *port {
	if in.rows == nil {
		return in
	}
	return f.summary(f.fork(in.guard, "len("+in.rows.slice()+") > 0").yes, in)
}

// summary returns a single item under g, which knows what is the same for all the items of the sides.
func (f *function) summary(g *guard, sides ...*port) *port {
	item := &port{guard: g, placeholder: g.enter().placeholder()}
	for _, side := range sides {
		item.decidedBy = item.decidedBy.with(side.decidedBy)
	}
	item.find = remembered(func(k itemKey) *value {
		if k.stmt == nil || k.part == position {
			return nil
		}
		if k == ticketKey {
			return f.gatherTickets(item, sides)
		}
		values := make([]*value, len(sides))
		for i, side := range sides {
			values[i] = side.find(k)
		}
		if v, same := agree(k, values, nil); v == nil || same && v.level <= g.scope.level {
			return v
		}
		return f.own(k, g.scope)
	})
	return item
}

func (f *function) aggregate(step *model.Step, in *port) {
	item := f.once(in)
	r := f.start(step, item)
	s := r.later()
	list := lazy(func() *value {
		all := f.listOf(in, s.b, itemKey{}, step.Result, step.Name)
		(&run{site: s, id: r.id}).traceValue(all, outputOf(step))
		return all
	})
	f.give(step, model.Out, f.listing(step, item, in).giving(step, parts{model.Whole: list}.dependingOn(r.end())))
}

// aggregateAlways compiles an aggregate that runs even without items. in is nil if none can ever come.
func (f *function) aggregateAlways(step *model.Step, in *port) {
	source := f.ports[outlet{step.Always.From, step.Always.Port, step.Always.Case}]
	if source == nil {
		return
	}
	list := lazy(func() *value { return &value{code: f.file.Zero(step.Result), t: step.Result} })
	var filling *block
	if in != nil {
		// The list is filled only where the items are, and stays empty otherwise.
		filling = in.guard.enter().placeholder()
		list = lazy(func() *value { return f.listOf(in, filling, itemKey{}, step.Result, step.Name) })
	}
	item := f.once(source)
	if in != nil {
		// Of the steps that the source's item has not passed, it can read only those that lead to the aggregate.
		before, anywhere := item, f.afterAll(item)
		item = &port{guard: before.guard, placeholder: before.placeholder, decidedBy: before.decidedBy.with(in.decidedBy)}
		item.find = func(k itemKey) *value {
			if v := before.find(k); v != nil || in.find(k) == nil {
				return v
			}
			return anywhere.find(k)
		}
		item = f.listingAlways(step, item, in, filling)
	}
	r := f.start(step, item)
	f.give(step, model.Out, item.giving(step, parts{model.Whole: list}.dependingOn(r.end())))
}

// An arrangement compiles a step that gives some of its items, or all in another order. The step works on a copy of
// them, in the slice called rows, and the result is the Go expression for that slice's new value.
type arrangement func(r *run, step *model.Step, in *port, rows string) string

// rearranged returns the items that such a step gives.
func (f *function) rearranged(step *model.Step, in *port, arrange arrangement) *port {
	copies := f.newRows(step.Name, in.level())
	copies.addAll(in)
	r := f.start(step, f.once(in))
	r.arguments(step)
	r.b.assign(copies.list, arrange(r, step, in, copies.slice()))
	skipped := r.end()
	out := copies.port(in.guard).passing(step)
	out.decidedBy = out.decidedBy.with(skipped)
	return out
}

// rearranges makes the emitter of such a step.
func rearranges(arrange arrangement) func(*function, *model.Step, *port) {
	return func(f *function, step *model.Step, in *port) {
		out := f.rearranged(step, in, arrange)
		if find := out.find; step.Kind.Has(kind.Reorders) {
			out.find = func(k itemKey) *value {
				if k.part == position {
					return nil // Sorted items do not go back to their first order when branches rejoin.
				}
				return find(k)
			}
		}
		f.give(step, model.Out, out)
	}
}

func (r *run) limit(step *model.Step, in *port, rows string) string {
	count := r.keep(step.Name+" count", r.As(step.Field("count"), types.Int), types.Int).code
	r.b.when(count+" < 0").line("%s", r.fail(`errors.New("the count is negative")`))
	r.noteCut(in, count)
	return fmt.Sprintf("%s[:min(%s, int64(len(%[1]s)))]", rows, count)
}

func (r *run) sort(step *model.Step, in *port, rows string) string {
	t, compare := keyType(step), "cmp.Compare"
	keys := r.keyList(step, in, t, (*site).key)
	if t == types.Any {
		keys, compare = "value.ReadAlike("+keys+")", "value.Compare"
	}
	return fmt.Sprintf("list.Sort(%s, %s, %s, %s)", rows, keys, compare, r.optional(step, "descending", types.Bool, "false"))
}

func (f *function) dedupe(step *model.Step, in *port) {
	if step.Remembers() {
		f.rememberingDedupe(step, in)
	} else {
		rearranges((*run).dropRepeats)(f, step, in)
	}
}

func (r *run) dropRepeats(step *model.Step, in *port, rows string) string {
	t, set := keyType(step), "ValueSet"
	if t != types.Any {
		set = "KeySet[" + r.Types.Type(t, "") + "]"
	}
	keys, adding := r.f.variable(step.Name+" keys", "*list."+set), r.b
	r.b.assign(keys, fmt.Sprintf("list.New%s(len(%s))", set, rows))
	if t == types.Any {
		adding = r.b.while(keys.name + ".NeedsKeys()")
	}
	s := r.at(in, in.eachIn(adding))
	s.b.line("%s.Add(%s)", keys.name, s.key(model.Unconverted(step.Field("by")), t))
	return fmt.Sprintf("list.Dedupe(%s, %s.IsNew())", rows, keys.name)
}

// key gives e as a t that is only to be compared.
func (s *site) key(e model.Expr, t *types.Type) string {
	if t == types.Any {
		return s.Key(e)
	}
	return s.As(e, t)
}

// keyType returns the type of a step's "by" if Go can compare that by itself, and otherwise any.
func keyType(step *model.Step) *types.Type {
	if t := model.Unconverted(step.Field("by")).Type(); !t.Optional && (t.Numeric() || t.Kind == types.StringKind) {
		return t
	}
	return types.Any
}

// keyList returns the slice of each item's "by", as the t that compile makes of it.
func (r *run) keyList(step *model.Step, in *port, t *types.Type, compile func(*site, model.Expr, *types.Type) string) string {
	by := model.Unconverted(step.Field("by"))
	list := r.f.typed(step.Name+" keys", types.ListOf(t))
	r.b.anchor(list)
	in.reserve(r.b, list)
	s := r.at(in, in.eachIn(r.b))
	s.b.assign(list, "append("+list.name+", "+compile(s, by, t)+")")
	return list.name
}

func (f *function) wait(step *model.Step, in *port) {
	r := f.start(step, f.once(in))
	r.arguments(step)
	r.b.check(fmt.Sprintf("s.Wait(%s, %s)", r.id, r.As(step.Field("for"), types.Duration)))
	r.end()
	f.give(step, model.Out, in.passing(step))
}

// decides makes the emitter of a step that keeps all its items waiting, and then sends them all by one of two ports.
// The function decide returns the Go bool that picks the first port, and what else can be read of the step.
func decides(decide func(*run, *model.Step) (first string, given parts)) func(*function, *model.Step, *port) {
	return func(f *function, step *model.Step, in *port) {
		r := f.start(step, f.once(in))
		r.arguments(step)
		first, given := decide(r, step)
		skipped := r.end()
		in = in.knowing(step, given.dependingOn(skipped))
		outs := f.divide(step, in, skipped, first)
		f.giveByPort(step, in.passing(step), outs...)
	}
}

func (r *run) approve(step *model.Step) (approved string, _ parts) {
	message, timeout := r.message(step), r.optional(step, "timeout", types.Duration, "0")
	if step.HasURL() {
		return r.result(step.Name+" approved", "bool", fmt.Sprintf("s.ApproveAtURL(%s, %s, %s, %s)", r.id, r.itemNumber(step), message, timeout)), nil
	}
	return r.result(step.Name+" approved", "bool", fmt.Sprintf("s.Approve(%s, %s, %s)", r.id, message, timeout)), nil
}
