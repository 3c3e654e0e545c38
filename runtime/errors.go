package runtime

import (
	"cmp"
	"errors"
	"fmt"
	"time"
)

// An Error is a step's failure, with the place where it happened. It holds no secret, unless it is unwrapped.
type Error struct {
	File    string
	Line    int
	Step    string
	Index   int64 // of the innermost pass; Unknown outside any
	Message string

	// Rereads holds the ids of the reads that came just before the failure. Their replies may be its cause and have
	// led to nothing else, so a resumed run asks again.
	Rereads []string
	// Effects holds the ids of the requests that failed, if that is what happened.
	Effects []string

	cause      error
	unkeyed    []string // those of Effects that are writes with no idempotency key
	deliberate bool     // it comes from a fail step
	notes      []note   // what a resumed run must know in order to meet this error again, kept if it is caught
}

type note struct{ key, value string }

func (e *Error) Error() string {
	place := fmt.Sprintf("%s:%d: step %s", e.File, e.Line, e.Step)
	if e.Index != Unknown {
		place += fmt.Sprintf(", item %d", e.Index)
	}
	return place + ": " + e.Message
}

func (e *Error) Unwrap() error { return e.cause }

// Fail returns err as the failure of a step. nil, and an error that already has a place, are returned as they are.
func (s *Scope) Fail(id StepID, err error) error {
	if err == nil {
		return nil
	}
	return s.place(s.Step(id), err)
}

// FailAt is Fail for what is no step, such as an output. place reads like "a.flow:9: output total".
func (s *Scope) FailAt(place string, err error) error {
	if _, placed := errors.AsType[*Error](err); placed || err == nil {
		return err
	}
	return WithRemedy(maskedError{s.run.Secrets.Mask(place + ": " + err.Error()), err}, Edit)
}

type maskedError struct {
	message string
	cause   error
}

func (e maskedError) Error() string { return e.message }

func (e maskedError) Unwrap() error { return e.cause }

func (s *Scope) place(step *Step, err error) *Error {
	if placed, ok := errors.AsType[*Error](err); ok {
		return placed
	}
	placed := &Error{File: cmp.Or(step.File, s.run.Workflow.File), Line: step.Line, Step: step.Name, Index: Unknown, cause: err, deliberate: step.Aborts}
	placed.Message = s.run.Secrets.Mask(err.Error())
	if s.lastRead != "" && !IsFatal(err) {
		placed.Rereads = []string{s.lastRead}
	}
	if s.loop != nil {
		placed.Index = s.index
	}
	if s.Traced() {
		s.run.Tracer(Trace{Kind: StepFailed, Scope: s, Step: step, Failure: placed})
	}
	return placed
}

// Catch handles a failure for a try block or for on_error continue. It returns either the failure, and the run goes
// on, or an error that ends the run: a passed max, cap or budget, an interrupt, or anything else marked Fatal.
func (s *Scope) Catch(err error) (*Error, error) {
	caught, ok := errors.AsType[*Error](err)
	if !ok || IsFatal(err) {
		return nil, err
	}
	s.blameItems()
	if s.Traced() {
		s.run.Tracer(Trace{Kind: FailureCaught, Scope: s, Failure: caught})
	}
	return s.goOnFrom(caught)
}

// goOnFrom records that the run goes on from a failure, so that a resumed run meets the same one.
func (s *Scope) goOnFrom(caught *Error) (*Error, error) {
	for _, id := range caught.Effects {
		if err := s.engine.Note(CaughtKey(id), ""); err != nil {
			return nil, err
		}
	}
	for _, note := range caught.notes {
		if err := s.engine.Note(note.key, note.value); err != nil {
			return nil, err
		}
	}
	return caught, s.engine.Observe(Event{Kind: Caught, Scope: s, Err: caught})
}

type fatalError struct{ error }

func (e fatalError) Unwrap() error { return e.error }

// Fatal marks err as one that neither try nor on_error may catch.
func Fatal(err error) error {
	if err == nil {
		return nil
	}
	return fatalError{err}
}

// IsFatal reports whether err was marked by Fatal.
func IsFatal(err error) bool {
	_, ok := errors.AsType[fatalError](err)
	return ok
}

type finalError struct{ error }

func (e finalError) Unwrap() error { return e.error }

// FinalIf marks err, if final is set, as a failure that ends the run for good: nothing catches it, and the run cannot
// be resumed.
func FinalIf(final bool, err error) error {
	if !final {
		return err
	}
	return Fatal(finalError{err})
}

// A Fault is an action's error, classified. Any other error from an action is final: it is not retried, and the
// write is taken not to have happened. The engine classifies an attempt that times out or is interrupted by itself.
type Fault struct {
	Err error
	// Transient says that another attempt may succeed: a network error, a 408 or a 5xx.
	Transient bool
	// Throttled says that the service turned the request away for now: a 429. It is waited out at no cost.
	Throttled bool
	// InDoubt says that the request may have taken effect: it was sent, and no answer came.
	InDoubt bool
	// Unauthenticated says that the service did not take the credentials: a 401.
	Unauthenticated bool
	// RetryAfter is how long the service asked to be left alone, if it said.
	RetryAfter time.Duration
	// Reply is the service's HTTP reply, or nil if there was none.
	Reply *FailedReply
}

func (f *Fault) Error() string { return f.Err.Error() }

func (f *Fault) Unwrap() error { return f.Err }

// Classify returns the Fault in err, or a final one.
func Classify(err error) *Fault {
	if fault, ok := errors.AsType[*Fault](err); ok {
		return fault
	}
	return &Fault{Err: err}
}
