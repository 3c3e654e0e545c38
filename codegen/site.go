package codegen

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/flowc-dev/flowc/codegen/internal/goexpr"
	"github.com/flowc-dev/flowc/codegen/internal/gotype"
	"github.com/flowc-dev/flowc/grammar/source"
	"github.com/flowc-dev/flowc/internal/flow/model"
	"github.com/flowc-dev/flowc/internal/flow/types"
)

// A site is a place where expressions are worked out for one item.
type site struct {
	*goexpr.Compiler
	f    *function
	item *port
	b    *block
	// blame gives a Go error the place of the statement or declaration.
	blame func(err string) string
	// reads collects the steps, of those that a dry run may leave out, that the expressions depend on.
	reads *stepSet
}

func (f *function) site(item *port, b *block, hint string, blame func(err string) string) *site {
	s := &site{f: f, blame: blame, reads: new(item.decidedBy), Compiler: &goexpr.Compiler{Hint: hint}}
	return s.at(item, b)
}

// stepSite returns a site whose failures are those of stmt.
func (f *function) stepSite(stmt model.Stmt, item *port, b *block) *site {
	return f.site(item, b, stmt.Head().Name, func(err string) string { return "s.Fail(" + f.id(stmt) + ", " + err + ")" })
}

// declSite returns a site whose failures are those of a declaration, such as "output total".
func (f *function) declSite(file *source.File, what, name string, at source.Span, item *port, b *block) *site {
	place := strconv.Quote(f.place(file, what, name, at))
	return f.site(item, b, name, func(err string) string { return "s.FailAt(" + place + ", " + err + ")" })
}

// place says, as an error does, where a declaration or a step is. A nil file is the workflow's.
func (f *function) place(file *source.File, what, name string, at source.Span) string {
	file = cmp.Or(file, f.workflow.File)
	return fmt.Sprintf("%s:%d: %s %s", f.fileName(file), file.LineOf(at.Start), what, name)
}

// at returns the same site with its code going to another block.
func (s *site) at(item *port, b *block) *site {
	next := *s
	next.item, next.b = item, b
	next.Compiler = &goexpr.Compiler{
		Types:    s.f.file,
		Emit:     func(line string) { b.line("%s", line) },
		Temp:     s.f.names.Local,
		Fail:     next.fail,
		Ref:      next.ref,
		PathPart: next.pathPart,
		Hint:     s.Hint,
	}
	if s.f.workflow != nil { // A test's own expressions are worked out apart from the run, and read no secret.
		next.Secrecy = s.f.secrecy
	}
	return &next
}

// later returns the site for code that is put here only if something needs it.
func (s *site) later() *site { return s.at(s.item, s.b.placeholder()) }

// fail returns the statement that leaves with an error which has no place yet.
func (s *site) fail(err string) string { return s.b.fail(s.blame(err)) }

// keep puts code in a variable, since it may read a var that changes later.
func (s *site) keep(hint, code string, t *types.Type) *value {
	v := s.f.typed(hint, t)
	s.b.assign(v, code)
	return &value{code: v.name, t: t, level: s.item.level()}
}

// keepOr is keep for a call that also gives an error, on which onErr runs.
func (s *site) keepOr(hint, call string, t *types.Type, onErr string) *value {
	v := s.f.typed(hint, t)
	s.b.assignOr(v, call, onErr)
	return &value{code: v.name, t: t, level: s.item.level()}
}

// result returns the name of what a call of the runtime gives besides its error, which has its place already.
func (s *site) result(hint, goType, call string) string {
	v := s.f.variable(hint, goType)
	s.b.assignOr(v, call, s.b.fail("err"))
	return v.name
}

// evaluate keeps the value of e, and enforces the type t on it.
func (s *site) evaluate(hint string, e model.Expr, t *types.Type) *value {
	s.Types.Type(t, s.Hint)
	return s.keep(hint, s.Types.Convert(s.Place(), s.Expr(e), e.Type(), t), t)
}

// ref spells references. It is goexpr's Ref.
func (s *site) ref(e model.Expr) (string, *types.Type) {
	v, isRef := s.resolve(e)
	switch {
	case !isRef:
		return "", nil
	case v == nil: // what it names is never on the way here
		return s.Types.Zero(e.Type()), e.Type()
	}
	*s.reads = s.reads.with(v.from)
	v = v.narrowed(e.Type())
	return v.code, v.t
}

func (s *site) resolve(e model.Expr) (v *value, isRef bool) {
	switch e := e.(type) {
	case *model.DeclRef:
		return s.f.decls[e.Decl], true
	case *model.InputRef:
		return s.item.input(), true
	case *model.StepRef:
		return s.reach(itemKey{e.Stmt, e.Part}, e.Reach, e.T), true
	case *model.LoopRef:
		if e.Part&model.Finished == 0 {
			return s.f.inPass[e.Repetition][e.Part](), true
		}
		return s.reach(itemKey{e.Repetition.Owner, e.Part}, e.Reach, e.T), true
	case *model.CaughtRef:
		return s.item.find(itemKey{e.Try, caught}), true
	case *model.RowRef:
		row, bound := s.f.currentRows[e.Row]
		if e.Index {
			return row.index, bound
		}
		return row.item, bound
	case *model.RunRef:
		return s.f.runRef(e), true
	case *model.URLRef:
		return s.url(e.Step), true
	case *model.TestRef:
		return testRef(e), true
	}
	return nil, false
}

func (s *site) reach(k itemKey, how model.Reach, t *types.Type) *value {
	if how.All {
		return s.f.all(k, t.Required())
	}
	return s.item.find(k)
}

// narrowed drops the "?" of a value that the checker has shown to be a t.
func (v *value) narrowed(t *types.Type) *value {
	if !v.t.Optional || t.Nullable() {
		return v
	}
	present := *v
	present.code, present.t = gotype.Present(v.code, v.t)
	return &present
}

// pathPart says how far a value at the start of a file's path is trusted.
func (s *site) pathPart(e model.Expr, text string) string {
	switch ref, ok := model.Unconverted(e).(*model.DeclRef); {
	case ok && ref.Decl.Role == model.Param:
		return s.pathPart(s.f.arguments[ref.Decl], text)
	case ok && (ref.Decl.Role == model.Config || ref.Decl.Role == model.Secret):
		return "file.Setting(" + text + ")"
	case ok && ref.Decl.Role == model.Input && s.f.workflow == s.f.main.Flow:
		return "file.Input(s, " + text + ")"
	}
	return "file.Data(" + text + ")"
}

// A run is the site of one run of a statement.
type run struct {
	*site
	stmt    model.Stmt
	id      string
	wrapper *statement
}

// open starts the code of a statement for one item. It does not count the run.
func (f *function) open(stmt model.Stmt, item *port) *run {
	outer := item.guard.enter()
	f.directive(outer, stmt.Head().Span)
	b := outer.placeholder()
	r := &run{site: f.stepSite(stmt, item, b), stmt: stmt, id: f.id(stmt), wrapper: outer.last()}
	r.traceEntry()
	return r
}

// begin starts the code of a statement for one item, and counts the run.
func (f *function) begin(stmt model.Stmt, item *port) *run {
	r := f.open(stmt, item)
	r.count()
	return r
}

func (r *run) count() {
	r.b.check("s.Begin(" + r.id + ")")
	r.noteTicket()
}

// end closes the run. A dry run leaves it out if it depends on a write, and its variables then stay zero. The result
// holds the statement itself if that can happen.
func (r *run) end() stepSet {
	if len(*r.reads) == 0 {
		return nil
	}
	r.wrapper.onlyIf(fmt.Sprintf("!s.Skips(%s, %s)", r.id, strings.Join(*r.reads, ", ")))
	return stepSet{r.id}
}

// dependingOn returns the parts, each marked as coming from the steps.
func (given parts) dependingOn(steps stepSet) parts {
	if len(steps) == 0 {
		return given
	}
	marked := parts{}
	for name, part := range given {
		marked[name] = lazy(func() *value {
			v := *part()
			v.from = v.from.with(steps)
			return &v
		})
	}
	return marked
}
