package codegen

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/flowc-dev/flowc/internal/flow/kind"
	"github.com/flowc-dev/flowc/internal/flow/model"
	"github.com/flowc-dev/flowc/internal/flow/types"
)

// Below a dedupe with "remember", each item carries a ticket, by which the generated code tells package remember what
// becomes of it. That decides whether the item's key is remembered. A workflow with no such step gets none of this code.

// ticketOwner stands for whichever statement gave an item its ticket.
var ticketOwner = &model.Step{Header: model.Header{Name: "ticket"}}

// ticketKey names an item's ticket. listTicket, of an aggregate, names the ticket that has its entries as members.
var ticketKey = itemKey{stmt: ticketOwner}

const listTicket = position | model.Results

// ticket returns the code of the ticket that p's item carries, or "" if it carries none.
func (f *function) ticket(p *port) string {
	if f.remembering == nil {
		return ""
	}
	v := p.find(ticketKey)
	if v == nil {
		return ""
	}
	return v.narrowed(types.Int).code
}

func (p *port) withTicket(code string, level int) *port {
	return p.knowing(ticketOwner, parts{model.Whole: known(&value{code: code, t: types.Int, level: level})})
}

// rememberingDedupe compiles a dedupe that asks which keys other runs have had.
func (f *function) rememberingDedupe(step *model.Step, in *port) {
	var decision string
	out := f.rearranged(step, in, func(r *run, step *model.Step, in *port, rows string) string {
		keys, spelled, above := r.keyList(step, in, types.Any, (*site).key), "", "nil"
		if r.HidesTime(model.Unconverted(step.Field("by"))) {
			spelled = ", " + r.keyList(step, in, types.Any, (*site).As) + "..."
		}
		if f.ticket(in) != "" {
			above = f.ticketList(in, r.b)
		}
		decision = r.result(step.Name+" decision", "remember.Decision",
			fmt.Sprintf("remember.Claim(s, %s, %s, %s, %s%s)", r.id, keys, above, r.As(step.Field("remember"), types.Duration), spelled))
		return fmt.Sprintf("remember.Kept(%s, %s)", rows, decision)
	})
	f.give(step, model.Out, out.withTicket(fmt.Sprintf("(%s.First + int64(%s))", decision, out.rows.index), in.level()+1))
}

func (f *function) ticketList(p *port, b *block) string {
	return f.listOf(p, b, ticketKey, types.ListOf(types.Int), "tickets").code
}

// gatherTickets returns the ticket of an item that stands for all those of the sides, or nil if they have none.
func (f *function) gatherTickets(item *port, sides []*port) *value {
	var lists []string
	for _, side := range sides {
		if f.ticket(side) != "" {
			lists = append(lists, f.ticketList(side, item.placeholder))
		}
	}
	if lists == nil {
		return nil
	}
	gathered := f.typed("ticket", types.Int)
	item.placeholder.assign(gathered, "remember.Gather(s, "+strings.Join(lists, ", ")+")")
	return &value{code: gathered.name, t: types.Int, level: item.level()}
}

// listing returns the item of an aggregate, which has gathered the items of in, knowing which ticket each entry has.
func (f *function) listing(step *model.Step, item, in *port) *port {
	if in.rows == nil || f.ticket(item) == "" {
		return item
	}
	return item.knowing(step, parts{listTicket: known(item.find(ticketKey))})
}

// listingAlways is listing for an aggregate with always. Its item comes from above the items that filling gathers, and
// so does not have their tickets yet.
func (f *function) listingAlways(step *model.Step, item, in *port, filling *block) *port {
	if f.ticket(in) == "" {
		return item
	}
	gathered, both := f.typed("ticket", types.Int), f.typed("ticket", types.Int)
	filling.assign(gathered, "remember.Gather(s, "+f.ticketList(in, filling)+")")
	item.guard.enter().assign(both, fmt.Sprintf("remember.Gather(s, []int64{%s, %s})", cmp.Or(f.ticket(item), "0"), gathered.name))
	list := &value{code: gathered.name, t: types.Int, level: item.level()}
	return item.under(item.guard).withTicket(both.name, item.level()).knowing(step, parts{listTicket: known(list)})
}

// visit begins a run through a list, and returns the list's ticket if it is that of an aggregate, or else "".
func (r *run) visit(list model.Expr) string {
	aggregate := model.AggregateOf(list)
	if r.f.remembering == nil || aggregate == nil {
		return ""
	}
	found := r.item.find(itemKey{aggregate, listTicket})
	if found == nil {
		return ""
	}
	ticket := found.narrowed(types.Int).code
	r.b.line("remember.Visit(s, %s)", ticket)
	return ticket
}

// entering returns an entry of such a list, or a batch of them, with its own ticket.
func (f *function) entering(entry *port, list, index string, batch int64) *port {
	ticket := f.typed("ticket", types.Int)
	entry.guard.enter().assign(ticket, fmt.Sprintf("remember.Entry(s, %s, %s, %d)", list, index, batch))
	return entry.under(entry.guard).withTicket(ticket.name, entry.level())
}

// noteTicket tells the runtime which item the statement has begun for.
func (r *run) noteTicket() {
	if ticket := r.f.ticket(r.item); ticket != "" {
		step, isStep := r.stmt.(*model.Step)
		isWrite := isStep && model.Writes(step)
		r.b.line("remember.At(s, %s, %t)", ticket, isWrite)
		if isWrite && r.f.remembering.sendsList(step) {
			r.b.line("remember.SendAll(s, %s)", ticket)
		}
	}
}

// noteCut tells the runtime which of its items a limit drops.
func (r *run) noteCut(in *port, count string) {
	if ticket := r.f.ticket(in); ticket != "" {
		index := "0"
		if in.rows != nil {
			index = "int64(" + in.rows.index + ")"
		}
		in.eachIn(r.b).when(index+" >= "+count).line("remember.Cut(s, %s)", ticket)
	}
}

// following compiles a statement for one item, with what the runtime must be told before and after. It returns the
// ports that compile does.
func (f *function) following(stmt model.Stmt, item *port, compile func(*port) []*port) []*port {
	if f.remembering == nil {
		return compile(item)
	}
	_, isTry := stmt.(*model.Try) // The items of a try come out with their own tickets.
	hides := !isTry && !isChoice(stmt) && model.Remembers(stmt)
	claims := f.variable("claims", "int")
	if hides {
		item.guard.enter().assign(claims, "remember.Claims(s)")
	}
	outs := compile(item)
	ticket := f.ticket(item)
	if ticket != "" && f.remembering.lastWriters[stmt] {
		item.guard.enter().check(fmt.Sprintf("remember.Finish(s, %s, %s)", f.id(stmt), ticket))
	}
	if hides {
		since := f.typed("ticket", types.Int)
		item.guard.enter().assign(since, fmt.Sprintf("remember.Since(s, %s, %s)", claims.name, cmp.Or(ticket, "0")))
		outs[0] = outs[0].under(outs[0].guard).withTicket(since.name, item.level())
	}
	return outs
}

// expectTickets tells the runtime which items are to go through a statement, if that is the last to write for them.
func (f *function) expectTickets(stmt model.Stmt, in *port) {
	if f.remembering != nil && f.remembering.lastWriters[stmt] {
		if ticket := f.ticket(in); ticket != "" {
			in.eachIn(in.guard.enter()).line("remember.Expect(s, %s)", ticket)
		}
	}
}

// interruptible comes before code in b whose failure may be caught. Its result adds the code for that case.
func (f *function) interruptible(b *block) (onFailure func(*block)) {
	if f.remembering == nil {
		return func(*block) {}
	}
	claims := f.variable("claims", "int")
	b.assign(claims, "remember.Claims(s)")
	return func(b *block) { b.line("remember.Interrupt(s, %s)", claims.name) }
}

// followPasses returns what compiles the body of a repetition. If that runs through the list of an aggregate, each pass
// has the ticket of its own entries, so that a failure or a first concerns only those.
func (l *repetition) followPasses(body func(*port, *pass)) func(*port, *pass) {
	list := l.visit(l.List)
	if list == "" {
		return body
	}
	return func(entry *port, p *pass) {
		entry = l.f.entering(entry, list, "s.Index()", max(l.Batch, 1))
		ticket := l.f.ticket(entry)
		entry.guard.enter().line("remember.At(s, %s, false)", ticket)
		body(entry, p)
		if l.f.remembering.lastWriters[l.stmt] {
			entry.guard.enter().check(fmt.Sprintf("remember.Finish(s, %s, %s)", l.id, ticket))
		}
	}
}

// guardPasses makes a pass that fails release the keys that it has taken and not handled.
func (l *repetition) guardPasses(loop string) {
	if l.ContinueOnError && l.f.remembering != nil && model.Remembers(l.stmt) {
		l.b.line("%s.Body = remember.Interruptible(%[1]s.Body)", loop)
	}
}

func isChoice(stmt model.Stmt) bool {
	switch stmt := stmt.(type) {
	case *model.If, *model.Switch:
		return true
	case *model.Step:
		return stmt.Effect == kind.Route
	}
	return false
}
