package codegen

import (
	"cmp"
	"slices"
	"sync"

	"github.com/flowc-dev/flowc/internal/flow/model"
	"github.com/flowc-dev/flowc/internal/flow/types"
)

// A port is the items on a wire, as the generated code holds them. A nil port is one that no item can reach.
//
// At most one item is plain variables, there whenever guard holds. Several are a slice of rows.
type port struct {
	guard *guard
	rows  *rows
	// placeholder is a place, under guard, just after the items came to be.
	placeholder *block
	// find gives what an item knows from its way here, or nil. Asking is what makes the code keep it.
	find func(itemKey) *value
	// decidedBy lists the steps that chose this way and that a dry run may leave out.
	decidedBy stepSet
}

// An itemKey names something that an item can carry. The zero key is the item itself, $input.
type itemKey struct {
	stmt model.Stmt
	part model.Parts
}

// The parts that only the generator knows.
const (
	position model.Parts = 1 << 31           // of the item among those that reached the statement
	caught   model.Parts = 1 << 30           // the failure that a try caught
	serial               = position | caught // the number that tells the item's $url from those of the others

	entryNumber model.Parts = 1 << 29 // of the item among those that a split_out gave
)

// A value is a Go expression that has no effects, and so can be repeated.
type value struct {
	code  string
	t     *types.Type
	level int     // of the scope that defines it, and so how many Go loops it varies with
	from  stepSet // the steps that it came from and that a dry run may leave out
}

// A stepSet holds the names of the Go constants of some steps, sorted.
type stepSet []string

func (s stepSet) with(more stepSet) stepSet {
	if len(more) == 0 {
		return s
	}
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(s, more))))
}

// parts are the things that can be read of a statement, such as its item, $status or results. Each is a function that
// emits the code for that part when it is first called.
type parts map[model.Parts]func() *value

func lazy(compute func() *value) func() *value { return sync.OnceValue(compute) }

func known(v *value) func() *value { return func() *value { return v } }

func null() *value { return &value{code: "value.Null()", t: types.Null} }

// startOf returns the item at the top of a function whose body is b. It knows nothing yet.
func startOf(b *block) *port {
	return &port{guard: newScope(b, 0, nil).root, find: func(itemKey) *value { return nil }}
}

func (p *port) level() int { return p.guard.scope.level }

// input returns the item itself.
func (p *port) input() *value { return cmp.Or(p.find(itemKey{}), null()) }

// under returns p's items where g holds too.
func (p *port) under(g *guard) *port {
	next := *p
	next.guard, next.placeholder = g, g.enter().placeholder()
	return &next
}

// knowing returns p with more that its items carry.
func (p *port) knowing(stmt model.Stmt, more parts) *port {
	next := *p
	next.find = func(k itemKey) *value {
		if part := more[k.part]; part != nil && k.stmt == stmt {
			return part()
		}
		return p.find(k)
	}
	return &next
}

// giving returns the items after stmt has given these parts for each of p's.
func (p *port) giving(stmt model.Stmt, given parts) *port {
	next := p.under(p.guard)
	find := p.knowing(stmt, given).find
	next.find = func(k itemKey) *value { return find(itemKey{cmp.Or(k.stmt, stmt), k.part}) }
	return next
}

// passing returns the items after stmt has passed p's on as they are.
func (p *port) passing(stmt model.Stmt) *port {
	return p.giving(stmt, parts{model.Whole: lazy(p.input)})
}

// remembered returns find with each answer worked out once.
func remembered(find func(itemKey) *value) func(itemKey) *value {
	answers := map[itemKey]*value{}
	return func(k itemKey) *value {
		v, ok := answers[k]
		if !ok {
			v = find(k)
			answers[k] = v
		}
		return v
	}
}

// hint returns words for the variable or field that holds what k names.
func (k itemKey) hint() string {
	if k.stmt == nil {
		return "item"
	}
	return k.stmt.Head().Name + " " + map[model.Parts]string{
		model.Status: "status", model.Headers: "headers", model.Error: "error", model.Reply: "reply", model.Usage: "usage",
		caught: "failure", position: "position", serial: "number", entryNumber: "index", model.Messages: "messages",
		model.Results: "results", model.Items: "items", model.Errors: "errors", model.Stats: "stats",
	}[k.part]
}

// An ownKey identifies what own has worked out already.
type ownKey struct {
	itemKey
	reader *itemScope
}

// own gives what a statement gave last, or null if it has not run, for a reader that no wire leads to it.
func (f *function) own(k itemKey, reader *itemScope) *value {
	p := f.given[k.stmt]
	if p == nil || k.part == position {
		return nil
	}
	if v, ok := f.owned[ownKey{k, reader}]; ok {
		return v
	}
	v := p.find(k)
	if v != nil && (p.rows != nil || p.guard != reader.root) {
		v = f.orNull(k, v, p.eachIn(p.placeholder), reader.level)
	}
	f.owned[ownKey{k, reader}] = v
	return v
}

// orNull returns a variable, for code at the given level, that is null until b has put v in it.
func (f *function) orNull(k itemKey, v *value, b *block, level int) *value {
	kept := f.typed(k.hint()+" or null", v.t.OrNull())
	f.assign(b, kept, v, v.t.OrNull())
	return &value{kept.name, v.t.OrNull(), level, v.from}
}

// afterAll returns the item that entered a scope as it is at the end, where any step can be read with no wire.
func (f *function) afterAll(entry *port) *port {
	end := *entry
	end.find = func(k itemKey) *value {
		if v := entry.find(k); v != nil {
			return v
		}
		return f.own(k, entry.guard.scope)
	}
	return &end
}

// all gives the list of everything that a statement gave, as a list of type t.
func (f *function) all(k itemKey, t *types.Type) *value {
	p := f.given[k.stmt]
	if p == nil {
		return nil
	}
	return f.listOf(p, p.placeholder, k, t, k.hint()+" list")
}

// listOf adds to b the code that lists what each of p's items has for k.
func (f *function) listOf(p *port, b *block, k itemKey, t *types.Type, hint string) *value {
	v := cmp.Or(p.find(k), null())
	list := f.typed(hint, t)
	p.reserve(b, list)
	b = p.eachIn(b)
	b.assign(list, "append("+list.name+", "+f.as(b, v, t.Elem)+")")
	return &value{list.name, t, p.level(), v.from.with(p.decidedBy)}
}
