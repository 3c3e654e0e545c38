package runtime

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

const (
	earlyPasses  = 100  // each of a loop's first passes is reported as progress
	progressStep = 4096 // and after them, one in this many
)

// A Loop is a repetition: a loop statement or an each step. Its modifiers are in its Step.
type Loop[T, R any] struct {
	Step StepID
	// Over holds the items: Slice, Times, Range, Batch, a step's list, or Forever for while and until.
	Over List[T]
	// While, if set, is tested before each pass, in that pass's scope.
	While func(s *Scope) (bool, error)
	// Body runs one pass. An until loop's body adds Break to its outcome when the condition holds.
	Body func(s *Scope, item T) (R, Outcome, error)
	// Keep says what the workflow reads afterwards. Nothing else is held in memory.
	Keep Keep
	// Encode, if set, appends a result as JSON, for the record of a pass that had effects.
	Encode func(buffer []byte, result R) []byte
	// EncodeItem, if set, appends an item as JSON, for a replay.
	EncodeItem func(buffer []byte, item T) []byte
}

// An Outcome says how a pass that did not fail ended. The zero value is Skipped.
type Outcome uint8

// The outcomes. Break may be added to either of the others with |.
const (
	Skipped   Outcome = 0
	Succeeded Outcome = 1
	Break     Outcome = 2
)

// Keep is a set of the fields of Finished.
type Keep uint8

// The fields that can be kept. Stats always are.
const (
	KeepResults Keep = 1 << iota
	KeepItems
	KeepErrors
)

// A Status says how a pass ended.
type Status string

// The statuses of a pass.
const (
	StatusSucceeded Status = "succeeded"
	StatusFailed    Status = "failed"
	StatusSkipped   Status = "skipped"
)

// Finished is what a repetition gives. Its lists are in the order of the items.
type Finished[T, R any] struct {
	Results []R // the zero R for a pass that failed or was skipped, so R should be able to say null
	Items   []Pass[T, R]
	Errors  []PassError
	Stats   Stats
}

// A Pass is an entry of L.items.
type Pass[T, R any] struct {
	Index  int64
	Item   T
	Status Status
	Result R
	Error  *PassError // nil unless the pass failed
}

// A PassError is an entry of L.errors.
type PassError struct {
	Index   int64
	Step    string
	Message string
}

// Stats is L.stats.
type Stats struct{ Total, Succeeded, Failed, Skipped int64 }

// Run makes the passes. It counts them, but not a run of the step.
func (l Loop[T, R]) Run(s *Scope) (Finished[T, R], error) {
	step := s.Step(l.Step)
	r := repetition[T, R]{Loop: l, outer: s, step: step, count: &s.run.counts[s.base+l.Step]}
	r.limits = limits{first: step.First.tighter(s.run.First), max: step.Max, cap: step.Cap}
	r.first, r.safe = r.limits.first.tighter(AtMost(unlimited)).N, r.limits.safe()
	r.scope = s.child(step, step, r.limits.clip(l.Over.Len))
	if err := r.limits.check(r.scope.total, true); err != nil {
		return r.done, s.Fail(l.Step, err)
	}
	if step.Continue {
		s.badEntry = &r.badEntry
		defer func() { s.badEntry = nil }()
	}
	var err error
	switch {
	case r.first == 0:
	case step.Parallel > 1 && l.While == nil:
		err = r.inParallel()
	default:
		err = l.Over.Each(s, func(item T) bool { return r.runPass(&item) })
	}
	slices.SortFunc(r.done.Errors, func(a, b PassError) int { return cmp.Compare(a.Index, b.Index) })
	return r.done, s.Fail(l.Step, cmp.Or(r.err, err))
}

// A repetition is one entry into a Loop.
type repetition[T, R any] struct {
	Loop[T, R]
	outer, scope *Scope
	step         *Step
	count        *stepCount
	limits       limits
	first, safe  int64

	done     Finished[T, R]
	err      error
	badEntry error // why the item that is being yielded could not be read
}

// SkipBadEntry lets a list report an entry that it cannot read. s is the scope of the list's reader. If that is a loop
// with on_error continue, it returns true; the list must then yield the zero value in the entry's place, and that pass
// fails. The entry thus counts against max and first as any other does.
func (s *Scope) SkipBadEntry(fault error) bool {
	if s.badEntry == nil {
		return false
	}
	*s.badEntry = fault
	return true
}

// nextBody returns what to run for the item that has just been yielded.
func (r *repetition[T, R]) nextBody() func(*Scope, T) (R, Outcome, error) {
	if r.badEntry == nil {
		return r.Body
	}
	return r.failingBody()
}

// failingBody returns what to run in place of an item that could not be read, or for a batch that lacks one.
func (r *repetition[T, R]) failingBody() func(*Scope, T) (R, Outcome, error) {
	fault := r.badEntry
	r.badEntry = nil
	if batch, ok := errors.AsType[shortBatch](fault); !ok || batch.good == 0 {
		return func(*Scope, T) (R, Outcome, error) { return *new(R), Skipped, fault }
	}
	return func(s *Scope, item T) (R, Outcome, error) {
		result, outcome, err := r.Body(s, item)
		if err == nil {
			return result, outcome, fmt.Errorf("%w (the rest of the batch was processed)", fault)
		}
		failure := s.place(r.step, err)
		failure.Message += s.run.Secrets.Mask(fmt.Sprintf(" (the batch also had bad rows: %v)", fault))
		return result, outcome, failure
	}
}

// runPass makes one pass, and reports whether another may follow. The item comes as a pointer, since copying
// a wide one from call to call takes as long as a simple pass.
func (r *repetition[T, R]) runPass(item *T) bool {
	s := r.scope
	s.index, s.hadEffect, s.lastRead = r.done.Stats.Total, false, ""
	s.restartLabels()
	if r.While != nil {
		holds, err := r.While(s)
		r.err = err
		if err != nil || !holds {
			return false
		}
	}
	if r.err = r.begin(s, item); r.err != nil {
		return false
	}
	body := r.nextBody()
	result, outcome, err := body(s, *item)
	r.err = r.end(s, result, outcome, err)
	return r.err == nil && outcome&Break == 0 && r.done.Stats.Total < r.first
}

// begin admits a pass, counts it and makes room for what it gives.
func (r *repetition[T, R]) begin(s *Scope, item *T) error {
	if s.index >= r.safe {
		return r.limits.check(s.index+1, false)
	}
	if s.run.First.Set && r.step.Passes.Max.passedBy(r.count.passes+1) {
		return errFirstExceedsBound
	}
	if s.index%progressStep == 0 || r.count.passes < earlyPasses {
		if err := s.engine.Observe(Event{Kind: Progressed, Scope: s, Step: r.step}); err != nil {
			return err
		}
	}
	if r.step.Pace > 0 {
		if err := r.pace(s); err != nil {
			return err
		}
	}
	r.count.passes++
	r.done.Stats.Total++
	if s.Traced() {
		r.traceBegin(s, *item)
	}
	if r.Keep&KeepResults != 0 {
		r.done.Results = append(r.done.Results, *new(R))
	}
	if r.Keep&KeepItems != 0 {
		r.done.Items = append(r.done.Items, Pass[T, R]{Index: s.index, Item: *item})
	}
	return nil
}

// pace spaces out the passes, unless the step's requests are paced instead.
func (r *repetition[T, R]) pace(s *Scope) error {
	if r.count.hasEffects || s.engine.Replaying() {
		return nil
	}
	err := s.pace(pacing{lane{step: r.step, name: "passes"}, r.step.Pace})
	if errors.Is(err, ErrCancelled) { // This pause has no id, so a resumed run could not stop at the same one.
		return nil
	}
	return err
}

// end records how a pass ended, and returns the error that stops the repetition, if any.
func (r *repetition[T, R]) end(s *Scope, result R, outcome Outcome, err error) error {
	s.leaveTurns()
	if err != nil {
		return r.fail(s, s.place(r.step, err))
	}
	status := StatusSucceeded
	if outcome&Succeeded != 0 {
		r.done.Stats.Succeeded++
	} else {
		status, result = StatusSkipped, *new(R)
		r.done.Stats.Skipped++
	}
	if r.Keep&KeepResults != 0 {
		r.done.Results[s.index] = result
	}
	if r.Keep&KeepItems != 0 {
		r.done.Items[s.index].Status, r.done.Items[s.index].Result = status, result
	}
	if s.Traced() {
		r.traceEnd(s, status, result)
	}
	if !s.hadEffect {
		if r.step.Each && r.count.passes <= earlyPasses {
			return s.engine.Observe(Event{Kind: Computed, Scope: s, Step: r.step})
		}
		return nil
	}
	event := Event{Kind: PassEnded, Scope: s, Step: r.step, Status: status}
	if r.Encode != nil && status == StatusSucceeded {
		event.Result = r.Encode(nil, result)
	}
	return s.engine.Observe(event)
}

func (r *repetition[T, R]) fail(s *Scope, failure *Error) error {
	r.done.Stats.Failed++
	if s.Traced() {
		s.run.Tracer(Trace{Kind: PassOver, Scope: s, Step: r.step, Status: StatusFailed, Failure: failure})
	}
	observed := s.engine.Observe(Event{Kind: PassEnded, Scope: s, Step: r.step, Status: StatusFailed, Err: failure})
	if !r.step.Continue {
		return failure
	}
	if _, err := s.Catch(failure); err != nil {
		return err
	}
	entry := PassError{Index: s.index, Step: failure.Step, Message: failure.Message}
	if r.Keep&KeepErrors != 0 {
		r.done.Errors = append(r.done.Errors, entry)
	}
	if r.Keep&KeepItems != 0 {
		r.done.Items[s.index].Status, r.done.Items[s.index].Error = StatusFailed, &entry
	}
	return observed
}
