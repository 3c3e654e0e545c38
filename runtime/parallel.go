package runtime

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
)

// ErrPassLeft is what an engine gives in a rehearsal to end one parallel pass early. Unlike a failure, it lets the
// later passes start. The loop ends with it once they are done.
var ErrPassLeft = Fatal(errors.New("the rest of the pass is not rehearsed"))

// CutKey returns the key of the note which says that a parallel loop or block was cut short by a failure.
func CutKey(label string) string { return "cut " + label }

// inParallel makes up to Parallel passes at once. After a failure it starts no more, and lets those that have
// started finish, so that no write is left in doubt.
//
// How many have started by then is a matter of timing. If the failure is caught, that number is noted, and a resumed
// run starts exactly as many.
func (r *repetition[T, R]) inParallel() error {
	engine := r.outer.engine
	cutKey := CutKey(r.outer.Path() + r.scope.label)
	noted, _ := engine.Noted(cutKey)
	cut, _ := strconv.ParseInt(noted, 10, 64)

	order := order{outer: r.outer}
	var active int
	var left error
	var failures []passFailure
	allEnded := func() bool { return active == 0 }
	goesOn := func() bool {
		if r.done.Stats.Total < cut {
			return true
		}
		if cut > 0 { // if no pass fails, it was the list that did
			engine.Await(allEnded)
		}
		return len(failures) == 0 && r.done.Stats.Total < r.first
	}
	hasRoom := func() bool { return active < r.step.Parallel }
	err := r.Over.Each(r.outer, func(item T) bool {
		engine.Await(hasRoom)
		if !goesOn() {
			return false
		}
		s := new(*r.scope)
		s.index = r.done.Stats.Total
		if r.err = r.begin(s, &item); r.err != nil {
			return false
		}
		active++
		body := r.nextBody()
		s.slot = order.join()
		engine.Go(func(strand Engine) {
			s.engine = strand
			result, outcome, err := body(s, item)
			err = r.end(s, result, outcome, err)
			err = cmp.Or(s.slot.end(), err)
			if errors.Is(err, ErrPassLeft) {
				left = err
			} else if err != nil {
				failures = append(failures, passFailure{s.index, s.place(r.step, err)})
			}
			active--
		})
		return goesOn()
	})
	engine.Await(allEnded)

	err = cmp.Or(r.err, err)
	if err != nil {
		failures = append(failures, passFailure{r.done.Stats.Total, r.outer.place(r.step, err)})
	}
	r.err = nil
	if len(failures) == 0 {
		return left
	}
	return firstFailure(failures, note{cutKey, strconv.FormatInt(r.done.Stats.Total, 10)})
}

type passFailure struct {
	index int64
	err   *Error
}

func byIndex(a, b passFailure) int { return cmp.Compare(a.index, b.index) }

func (f passFailure) cancelled() bool { return errors.Is(f.err, ErrCancelled) }

// firstFailure returns the failure that stands for those of a loop's passes: the earliest, unless the branch that holds
// the loop has been cancelled and so must not go on.
func firstFailure(failures []passFailure, cut note) error {
	slices.SortFunc(failures, byIndex)
	return combine(failures[max(slices.IndexFunc(failures, passFailure.cancelled), 0)].err, failures, cut)
}

// combine returns the earliest of the failures that ends the run. If there is none, it returns chosen, with all that a
// resumed run must know in order to meet each of them again.
func combine(chosen *Error, failures []passFailure, cut note) error {
	for _, failure := range failures {
		if IsFatal(failure.err) && !failure.cancelled() {
			return failure.err
		}
		if failure.err != chosen {
			chosen.notes = append(chosen.notes, failure.err.notes...)
			chosen.Effects = append(chosen.Effects, failure.err.Effects...)
			chosen.unkeyed = append(chosen.unkeyed, failure.err.unkeyed...)
			chosen.Rereads = append(chosen.Rereads, failure.err.Rereads...)
		}
	}
	chosen.notes = append(chosen.notes, cut)
	return chosen
}
