package wdl

import (
	"cmp"
	"slices"
	"strings"

	"github.com/flowc-dev/flowc/analyzer/amount"
	"github.com/flowc-dev/flowc/analyzer/graph"
	"github.com/flowc-dev/flowc/analyzer/internal/wdl/expression"
	"github.com/flowc-dev/flowc/internal/document"
)

// maxTraced is how many expressions are followed for one loop. It ends circles of references too.
const maxTraced = 100

// A list is what is known of an array's length. The zero value is an empty list.
type list struct {
	min, max amount.Number
	// assumed says that max rests on a note, a parameter or a service, and not on the language.
	assumed bool
	// counts marks the numbers of range().
	counts bool
	// whole is the list that chunk() has cut into pieces of the length chunk.
	whole *list
	chunk int64
	// pieceOf is the loop whose item this list is, if that loop goes over chunks.
	pieceOf *action
}

var unknownList = list{max: amount.Unbounded}

func listOfLength(n int) list { return list{min: amount.N(n), max: amount.N(n)} }

func assumedList(most int64) list { return list{max: amount.N(most), assumed: true} }

// subset returns some of the list's entries.
func (l list) subset() list { return list{max: l.max, assumed: l.assumed} }

// noted applies the flowc:max note of an action, if it has one that says more than is known.
func (l list) noted(a *action) list {
	if most, ok := graph.SizeHint(a.note()); ok && l.max.Over(most) && !l.min.Over(most) {
		return list{min: l.min, max: amount.N(most), assumed: true, pieceOf: l.pieceOf}
	}
	return l
}

func (l list) amount(name string) amount.Amount {
	return amount.Of(amount.Size{Name: name, Min: l.min, Max: l.max, Assumed: l.assumed})
}

// A tracer follows the list of one Foreach back to where it is made.
type tracer struct {
	*workflow
	steps int
}

func (w *workflow) listOf(loop *action) list {
	return (&tracer{workflow: w}).value(get(loop.value, "foreach"), loop).noted(loop)
}

// value returns the list that v gives, which is written in the action at.
func (t *tracer) value(v document.Value, at *action) list {
	if v.Kind() == document.Array {
		return listOfLength(v.Len())
	}
	l := t.list(t.expression(v), at)
	if t.template.expression(v.Text()) != nil && l.max.Bounded() {
		return list{max: l.max, assumed: true}
	}
	return l
}

func (t *tracer) list(e *expression.Expr, at *action) list {
	t.steps++
	if t.steps > maxTraced {
		return unknownList
	}
	if given := t.parameter(e); given.Kind() == document.Array && given.Len() > 0 {
		return assumedList(int64(given.Len()))
	}
	root, path := e.Path()
	name, _ := root.Name()
	name = strings.ToLower(name)
	switch {
	case root.Calls("body") || root.Calls("actionbody"):
		return t.output(t.byName[name], strings.TrimSuffix("body/"+path, "/"))
	case root.Calls("outputs") || root.Calls("actionoutputs"):
		return t.output(t.byName[name], path)
	case e.Calls("variables") && t.writers[name] == nil:
		return t.value(t.initial[name], at)
	case e.Calls("items"):
		return piece(t.byName[name])
	case e.Calls("item"):
		return piece(at.enclosing(isForeach))
	case e.Kind == expression.Call:
		return t.function(e, at)
	}
	return unknownList
}

// piece returns the item of a loop as a list.
func piece(loop *action) list {
	if loop == nil || loop.node == nil || loop.node.Repeat == nil || loop.node.Repeat.Batch == 0 {
		return unknownList
	}
	return list{min: amount.N(1), max: amount.N(loop.node.Repeat.Batch), pieceOf: loop}
}

// output returns the list at a path in an action's outputs.
func (t *tracer) output(a *action, path string) list {
	if a == nil {
		return unknownList
	}
	l := unknownList
	switch {
	case a.kind == "Compose" && path == "":
		l = t.value(a.inputs, a)
	case a.kind == "ParseJson" && path == "body":
		l = t.value(get(a.inputs, "content"), a)
	case (a.kind == "Select" || a.kind == "Query") && path == "body":
		from := t.value(get(a.inputs, "from"), a)
		l = list{max: from.max, assumed: from.assumed, pieceOf: from.pieceOf}
		if a.kind == "Select" { // It drops no entry.
			l.min = from.min
		}
	case a.isCall() && path == "body/value":
		// With paging, $top is only the size of a page, and the threshold is no limit, since whole pages arrive.
		if top := t.number(a.top()); top.known && top.value > 0 && !a.pagingThreshold().Exists() {
			l = assumedList(top.value)
		}
	case path != "" && path != "body" && !a.isCall():
		return l // The note is about the action's own list, and not one deeper in its result.
	}
	if a.isLoop() || strings.Contains(path, "*") {
		return l
	}
	return l.noted(a)
}

// function returns the list that one of the language's functions gives.
func (t *tracer) function(e *expression.Expr, at *action) list {
	n := t.numberOf(e.Arg(1))
	switch e.Text {
	case "createarray":
		return listOfLength(len(e.Args))
	case "range":
		l := unknownList
		switch {
		case n.assumed:
			l = assumedList(n.value)
		case n.known:
			l = listOfLength(int(n.value))
		case e.Arg(1).Calls("length"):
			measured := t.list(e.Arg(1).Arg(0), at)
			l = list{min: measured.min, max: measured.max, assumed: measured.assumed}
		}
		l.counts = true
		return l
	case "json":
		if text, ok := e.Name(); ok {
			if parsed, _ := document.ParseJSON(text); parsed.Kind() == document.Array {
				return listOfLength(parsed.Len())
			}
		}
	case "split":
		if text, ok := e.Name(); ok && e.Arg(1).Kind == expression.String {
			return listOfLength(strings.Count(text, e.Arg(1).Text) + 1)
		}
	case "reverse", "sort":
		return t.list(e.Arg(0), at)
	case "skip", "intersection":
		return t.list(e.Arg(0), at).subset()
	case "take":
		l := t.list(e.Arg(0), at)
		switch {
		case !n.known || n.assumed && !l.max.Over(n.value):
			return l.subset()
		case n.assumed:
			return assumedList(n.value)
		case l.max.Over(n.value):
			return list{min: slices.MinFunc([]amount.Number{l.min, amount.N(n.value)}, amount.Number.Cmp), max: amount.N(n.value)}
		}
		return l
	case "chunk":
		whole := t.list(e.Arg(0), at)
		if n.value == 0 || n.assumed {
			return whole.subset()
		}
		pieces := amount.Range(whole.min, whole.max).Batches(n.value)
		return list{min: pieces.Min(), max: pieces.Max(), assumed: whole.assumed, whole: &whole, chunk: n.value}
	case "union":
		var all list
		for _, arg := range e.Args {
			l := t.list(arg, at)
			all.max, all.assumed = all.max.Add(l.max), all.assumed || l.assumed
		}
		return all
	case "if":
		return either(t.list(e.Arg(1), at), t.list(e.Arg(2), at))
	case "coalesce":
		l := t.list(e.Arg(0), at)
		for _, arg := range e.Args[min(1, len(e.Args)):] {
			l = either(l, t.list(arg, at))
		}
		return l
	}
	return unknownList
}

func either(a, b list) list {
	both := amount.Either(amount.Range(a.min, a.max), amount.Range(b.min, b.max))
	return list{min: both.Min(), max: both.Max(), assumed: (a.assumed || b.assumed) && both.Bounded()}
}

// top returns the $top of a call that lists rows.
func (a *action) top() document.Value {
	return cmp.Or(get(a.inputs, "parameters", "$top"), get(a.inputs, "queries", "$top"))
}

func (a *action) pagingThreshold() document.Value {
	return get(a.value, "runtimeConfiguration", "paginationPolicy", "minimumItemCount")
}
