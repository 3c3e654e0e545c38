// Package local runs workflows in this process, with a journal from which a run that failed or was killed can resume.
//
// A resumed run starts again from its first statement. An effect whose reply is in the journal gets that reply and is
// not performed, so the run arrives where it stopped with the same values, counts and cost. Say that a run was killed
// while it paid for the second of its orders:
//
//	journal                  the resumed run
//	Done     orders          gets the same list, without a request
//	Sending  order:0/pay
//	Done     order:0/pay     gets the same reply, without a request
//	Sending  order:1/pay     finds this write in doubt
//
// A write is in doubt if it may or may not have taken effect. It is sent again if it has an idempotency key that is
// still valid. Otherwise the user must say what happened, with --skip or --resend.
package local

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/internal/history"
	"github.com/flowc-dev/flowc/runtime/internal/journal"
)

// engine is the runtime.Engine of every strand of one run. Each strand is a goroutine that holds the mutex running
// except while it is blocked, so only one runs at a time.
type engine struct {
	Config
	run           *runtime.Run
	claim         *history.Claim // nil if the run keeps no journal
	runDir        string
	span          RunSpan // nil unless the run is traced
	past          *replayState
	rehearsal     *rehearsal              // nil unless this is one
	earlierWrites map[string]earlierWrite // after an edit, the writes that were made or are in doubt

	stop     context.Context         // ends when nothing new may start
	lifetime context.Context         // ends when what is in flight must be given up too
	halt     context.CancelCauseFunc // ends stop, with a haltError

	answers broadcast         // an answer may have been left for the run
	urls    map[string]string // those that this session has read, by question

	running sync.Mutex
	changed sync.Cond // a strand has ended, or a reservation has been settled
	// cancelled ends when the strand that holds running is cancelled. Each strand puts its own back when it wakes.
	cancelled context.Context

	syncPoint   int64 // the end of the last record that later requests may depend on
	wrote       bool  // this session has sent a write
	made        bool  // and one has succeeded
	asked       bool
	replied     bool              // some effect has a reply
	doubts      map[string]bool   // the writes that this session has left in doubt
	lastSkipped map[string]string // by step, the id of its latest write if that was skipped
	writing     atomic.Int64      // how many writes are in flight
	idleStrands int
	waited      time.Duration                      // since the last request that was no read of the store
	grants      map[runtime.StepID]string          // see noteGrant
	summary     struct{ masked, concealed string } // of the latest effect
}

// whileOthersRun calls f, which may block, while other strands run.
func (e *engine) whileOthersRun(f func()) {
	defer e.CancelWith(e.cancelled)
	e.running.Unlock()
	defer e.running.Lock()
	f()
}

func (e *engine) CancelWith(ctx context.Context) { e.cancelled = ctx }

func (e *engine) Go(strand func(runtime.Engine)) {
	inherited := e.cancelled
	if e.rehearsal != nil { // what is withheld is kept for each step, so its passes must not interleave
		strand(e)
		e.CancelWith(inherited)
		return
	}
	go func() {
		e.running.Lock()
		defer e.running.Unlock()
		e.CancelWith(inherited)
		strand(e)
		e.changed.Broadcast()
	}()
}

func (e *engine) Await(done func() bool) {
	defer e.CancelWith(e.cancelled)
	for !done() {
		e.changed.Wait()
	}
}

func (e *engine) Now() time.Time { return time.Now() }

func (e *engine) Sleep(d time.Duration) error { return e.sleepUnless(d, nil) }

// sleepUnless is a Sleep that ends early when woken is closed.
func (e *engine) sleepUnless(d time.Duration, woken <-chan struct{}) error {
	cancelled := e.cancelled.Done()
	e.whileOthersRun(func() {
		select {
		case <-time.After(d):
		case <-woken:
		case <-e.stop.Done():
		case <-cancelled:
		}
	})
	return cmp.Or(e.interrupted(), e.checkCancelled())
}

func (e *engine) checkCancelled() error {
	if e.cancelled.Err() != nil {
		return runtime.ErrCancelled
	}
	return nil
}

func (e *engine) interrupted() error {
	if e.stop.Err() == nil {
		return nil
	}
	return cmp.Or(e.halted(), runtime.Fatal(runtime.ErrInterrupted))
}

func (e *engine) Respond(response runtime.Response) error {
	if e.Config.Respond == nil || e.rehearsal != nil {
		return nil
	}
	var err error
	if e.replied || e.wrote { // otherwise the answer rests only on the inputs, which the inbox has
		err = e.sync(e.syncPoint)
	}
	if err == nil {
		e.Config.Respond(response)
	}
	return err
}

func (e *engine) Note(key, value string) (err error) {
	if !e.isRecording() {
		return nil
	}
	e.syncPoint, err = e.record(journal.Record{Kind: journal.Note, ID: key, Body: value})
	if err == nil {
		err = e.withdrawIfCancelled(key)
	}
	return err
}

func (e *engine) Noted(key string) (string, bool) {
	value, ok := e.past.Notes[key]
	return value, ok
}

func (e *engine) Replaying() bool { return e.past.replaying || e.rehearsal != nil }

func (e *engine) Observe(event runtime.Event) error {
	if e.rehearsal != nil && event.Kind == runtime.PassEnded && e.rehearsal.unmatchedIn[event.Scope.Path()] > 0 {
		return errRehearsed // the pass has left a write out, and going on would only cost reads
	}
	if !e.Replaying() {
		e.Console.Observe(event)
		if event.Kind == runtime.PassEnded {
			return e.recordPass(event)
		}
	}
	return e.interrupted()
}

func (e *engine) recordPass(event runtime.Event) error {
	if e.claim == nil {
		return nil
	}
	record := journal.Record{
		Kind: journal.Pass, Time: time.Now().UnixMilli(), Step: e.run.IndexOf(event.Step), ID: event.Scope.Path(),
		Summary: string(event.Status),
	}
	if event.Err != nil {
		record.Body = e.conceal(event.Err.Error())
	} else {
		record.Body = e.displayText(event.Result)
	}
	return e.fatalIfDurable(e.claim.Buffer(record))
}

// displayText returns a value as it is recorded for show. It is masked, since no resumed run needs it back.
func (e *engine) displayText(encoded []byte) string {
	return e.conceal(e.run.Secrets.MaskKnown(string(encoded)))
}

// conceal encrypts a text that is only recorded for people to read. Any of them may quote what a service has sent.
func (e *engine) conceal(text string) string {
	concealed, _ := e.run.Secrets.Conceal(text) // the key has served for the inputs
	return concealed
}

// isRecording reports whether what happens now is kept. A rehearsal keeps nothing once it has withheld a write.
func (e *engine) isRecording() bool {
	return e.claim != nil && (e.rehearsal == nil || !e.rehearsal.withheld)
}

// record adds to the journal, and returns the offset of the record's end.
func (e *engine) record(record journal.Record) (int64, error) {
	if e.claim == nil {
		return 0, nil
	}
	record.Time = time.Now().UnixMilli()
	end, err := e.claim.Append(record)
	return end, e.fatalIfDurable(err)
}

// sync makes the journal durable up to an offset. Other strands run meanwhile, and share the flush.
func (e *engine) sync(offset int64) (err error) {
	if e.claim == nil {
		return nil
	}
	e.whileOthersRun(func() { err = e.claim.Sync(offset) })
	return e.fatalIfDurable(err)
}

// fatalIfDurable turns a journal error into one that ends the run. For a workflow without effects the journal is only a
// history, and the error is ignored.
func (e *engine) fatalIfDurable(err error) error {
	if err == nil || !e.run.Workflow.Durable() {
		return nil
	}
	return runtime.Fatal(err)
}
