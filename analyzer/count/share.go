package count

import (
	"slices"

	"github.com/flowc-dev/flowc/analyzer/amount"
	"github.com/flowc-dev/flowc/analyzer/graph"
)

// A scope is one run, pass or call. Share 0 is its one starting item; each other share belongs to a split.
type scope struct {
	shares      []share
	splits      []split
	steps       []*Step
	byNode      map[*graph.Node]*Step // the first of steps, as many as a search has needed
	entered     multiplier            // how often in a run
	nest        *Nest                 // the repetitions around the scope
	debt        int                   // the terms handled beyond the usual work
	hasLast     bool                  // some share is last
	lastEntered multiplier            // how often in a run there is a last pass
}

// A share is the unknown number of items that take one port of a branch.
type share struct {
	split     int
	bound     amount.Amount
	onFailure bool
	last      bool // it has items only in the last pass of its loop
}

// A split says that the shares from first up to end add up to whole, which holds earlier shares only.
type split struct {
	first, end int
	whole      form
	pairing    *pairing // if set, it says what the shares add up to instead
}

// A form is a sum of shares, each times an amount, in the order of the shares. It is never changed once made.
type form []term

type term struct {
	share int
	times amount.Amount
}

// once is the form of a scope's starting item.
var once = form{{0, amount.One}}

func newScope(nest *Nest) *scope {
	return &scope{shares: []share{{bound: amount.One}}, nest: nest}
}

// divide returns a form for each of several shares that add up to whole.
func (s *scope) divide(whole form, onFailure []bool) []form {
	bound := s.bound(whole)
	ordinary := 0
	for _, failed := range onFailure {
		if !failed {
			ordinary++
		}
	}
	first := len(s.shares)
	parts := make([]form, len(onFailure))
	for i, failed := range onFailure {
		part := share{split: len(s.splits), bound: bound, onFailure: failed}
		if failed || ordinary > 1 {
			part.bound = bound.OrLess()
		}
		parts[i] = form{{len(s.shares), amount.One}}
		s.shares = append(s.shares, part)
	}
	s.splits = append(s.splits, split{first: first, end: len(s.shares), whole: whole})
	return parts
}

// fold returns what one item of a split's whole is worth, given what one item of each share is worth.
func (s *scope) fold(of split, worth func(share int) amount.Amount) amount.Amount {
	if of.pairing != nil {
		return of.pairing.fold(worth(of.first), worth(of.first+1), worth(of.first+2), worth(of.first+3))
	}
	var most, least amount.Amount
	seenOrdinary := false
	for i := of.first; i < of.end; i++ {
		value := worth(i)
		if i == of.first {
			most = value
		}
		most = amount.Either(most, value)
		if !s.shares[i].onFailure && (!seenOrdinary || value.Min().Cmp(least.Min()) < 0) {
			least, seenOrdinary = value, true
		}
	}
	return amount.Between(least, most)
}

// lastSplit returns the split of f's last share, which is not share 0, and where its terms start in f.
func (s *scope) lastSplit(f form) (split, int) {
	last := s.splits[s.shares[f[len(f)-1].share].split]
	start, _ := f.find(last.first)
	return last, start
}

// eliminate returns a form that covers f without the shares of its last split.
func (s *scope) eliminate(f form) form {
	last, start := s.lastSplit(f)
	return sum(f[:start], last.whole.times(s.fold(last, f.timesOf)))
}

// rejoin returns f with the whole in place of the last split's shares, wherever that loses nothing.
func (s *scope) rejoin(f form) form {
	f = s.eliminateWhile(f, func(f form) bool {
		last, start := s.lastSplit(f)
		parts := f[start:]
		return len(parts) == last.end-last.first && !slices.ContainsFunc(parts, func(t term) bool { return !t.times.Same(parts[0].times) })
	})
	if len(f) > maxTerms {
		return s.divide(f, []bool{false})[0]
	}
	return f
}

// These keep the time for one node constant, in graphs whose branches cross and never rejoin.
// Past them a bound is still sound, but may add ports that exclude each other.
const (
	maxTerms  = 64
	usualWork = 16      // terms that any bound or rejoin may handle
	maxDebt   = 1 << 16 // and that those of a scope may handle beyond that, between them
)

// eliminateWhile takes splits out of f as long as that is wanted, and the scope can afford it.
func (s *scope) eliminateWhile(f form, wanted func(form) bool) form {
	s.debt = max(min(s.debt, maxDebt)-usualWork, 0)
	for len(f) > 1 && s.debt < maxDebt && wanted(f) {
		s.debt += len(f)
		f = s.eliminate(f)
	}
	return f
}

// bound returns the least and greatest value of f.
func (s *scope) bound(f form) amount.Amount {
	f = s.eliminateWhile(f, func(form) bool { return true })
	total := amount.Zero
	for _, t := range f {
		total = total.Plus(s.shares[t.share].bound.Times(t.times))
	}
	return total
}

// gate returns f's one term, if its share is at most one item: f is then all of the term's amount, or nothing.
func (s *scope) gate(f form) (term, bool) {
	if len(f) != 1 || s.shares[f[0].share].bound.Several() {
		return term{}, false
	}
	return f[0], true
}

func (f form) find(share int) (int, bool) {
	return slices.BinarySearchFunc(f, share, func(t term, share int) int { return t.share - share })
}

func (f form) timesOf(share int) amount.Amount {
	if i, ok := f.find(share); ok {
		return f[i].times
	}
	return amount.Zero
}

func (f form) times(factor amount.Amount) form {
	if factor == amount.One {
		return f
	}
	return f.with(func(times amount.Amount) amount.Amount { return times.Times(factor) })
}

// with returns f with each term's amount changed.
func (f form) with(change func(amount.Amount) amount.Amount) form {
	var changed form
	for _, t := range f {
		if t.times = change(t.times); !t.times.IsZero() {
			changed = append(changed, t)
		}
	}
	return changed
}

func sum(forms ...form) form { return combine(forms, amount.Amount.Plus) }

// combine returns the terms of all forms, with those of the same share joined.
func combine(forms []form, join func(a, b amount.Amount) amount.Amount) form {
	switch len(forms) {
	case 0:
		return nil
	case 1:
		return forms[0]
	}
	a, b := combine(forms[:len(forms)/2], join), combine(forms[len(forms)/2:], join)
	joined := make(form, 0, len(a)+len(b))
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0].share < b[0].share:
			joined, a = append(joined, a[0]), a[1:]
		case b[0].share < a[0].share:
			joined, b = append(joined, b[0]), b[1:]
		default:
			joined, a, b = append(joined, term{a[0].share, join(a[0].times, b[0].times)}), a[1:], b[1:]
		}
	}
	return append(append(joined, a...), b...)
}
