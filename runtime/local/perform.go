package local

import (
	"cmp"
	"encoding/json"
	"time"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/internal/console"
	"github.com/flowc-dev/flowc/runtime/internal/history"
	"github.com/flowc-dev/flowc/runtime/internal/journal"
)

func (e *engine) Perform(effect *runtime.Effect) (runtime.Reply, error) {
	if !effect.Step.UsesStore || effect.Access != runtime.Read {
		e.waited = 0
	}
	if e.rehearsal != nil {
		reply, err := e.rehearse(effect)
		e.noteGrant(effect, reply)
		return reply, err
	}
	reply, known, err := e.replay(effect)
	if !known {
		reply, err = e.send(effect)
	}
	delete(e.lastSkipped, effect.Step.Name)
	if attempts := e.past.Unsettled[effect.ID]; known && attempts != nil && attempts.Reply != "" {
		e.lastSkipped[effect.Step.Name] = effect.ID
	}
	e.replied = e.replied || err == nil
	e.noteGrant(effect, reply)
	return reply, err
}

func (e *engine) send(effect *runtime.Effect) (runtime.Reply, error) {
	// Fetching an expired token again does not end the replay.
	renewsToken := e.past.Expired[effect.ID] || effect.Access != runtime.Read && e.past.Void[effect.ID] > 0
	if !renewsToken || effect.ID == e.past.LastReply {
		e.past.replaying = false
	}
	if err := cmp.Or(e.interrupted(), e.checkUnsent(effect)); err != nil {
		return runtime.Reply{}, err
	}
	attempt := effect.Attempt(e.past.Rounds[effect.ID])
	attempt.StateDir, attempt.Lifetime, attempt.Warn = e.State, e.lifetime, e.warn
	attempt.RunDir = e.runDir
	earlier := e.past.Unsettled[effect.ID]
	effect.Attempted = earlier != nil
	announced := false
	reply, err := effect.Try(func() (runtime.Reply, error) {
		if !announced {
			announced = true
			e.Console.Running(effect.Scope, effect.Step)
		}
		reserved, err := e.reserve(effect)
		if err != nil {
			return runtime.Reply{}, err
		}
		room, err := e.recordSending(effect)
		if err != nil {
			e.settle(reserved, &runtime.Usage{})
			return runtime.Reply{}, err
		}
		reply, err := e.attempt(effect, attempt)
		reply.Usage = effect.Charge(reply.Usage, err)
		if e.Attempted != nil {
			e.Attempted(effect, reply.Usage, err)
		}
		unrecorded := e.recordOutcome(effect, room, reply, err)
		e.settle(reserved, reply.Usage)
		if unrecorded != nil {
			return runtime.Reply{}, unrecorded
		}
		if err != nil && e.stop.Err() != nil {
			err = e.interrupted()
		} else if err != nil && earlier != nil && earlier.InDoubt() {
			err = stillInDoubt(err)
		}
		return reply, err
	})
	if renewsToken {
		// The request succeeded once, and the rest of the journal follows from that. If this failure could be caught,
		// the run would take another course than the one that it has recorded.
		err = runtime.Fatal(err)
	}
	return reply, err
}

// stillInDoubt marks the failure of a write that was in doubt before the run was resumed. Even if the service has
// refused this attempt, the earlier one may have taken effect.
func stillInDoubt(err error) error {
	fault := *runtime.Classify(err)
	fault.Err, fault.InDoubt = err, true
	return &fault
}

// checkUnsent fails if the journal has another write under the id of one that is about to be sent. A rehearsal rules
// that out, unless the write rests on a reply that it had to withhold.
func (e *engine) checkUnsent(effect *runtime.Effect) error {
	if sending, ok := e.earlierWrites[effect.ID]; ok {
		return runtime.Fatal(e.checkSame(sending.sending, effect))
	}
	return nil
}

func (e *engine) warn(message string) {
	e.Console.Write(console.Line{Level: console.Warning, Event: "warning", Run: e.run.ID, Message: e.run.Secrets.Mask(message)})
}

// recordSending records that a write is about to be sent.
//
// Without an idempotency key the record is flushed to disk, so that not even a power cut can hide the write. With a
// key, it is enough to flush what the request depends on: the run's id and the replies to its reads. From those, a
// resumed run makes the same request with the same key.
func (e *engine) recordSending(effect *runtime.Effect) (journal.Room, error) {
	if effect.Access == runtime.Read || !e.isRecording() {
		return 0, nil
	}
	// Whatever may fail on a full disk comes before the record, after which the write would be in doubt.
	room, err := e.claim.Reserve()
	if err != nil {
		return 0, runtime.Fatal(err)
	}
	record := e.effectRecord(effect, journal.Sending)
	record.Code = history.SendingCode(effect.Plan)
	end, err := e.record(record)
	if err != nil {
		return 0, err
	}
	if !e.made || effect.Access == runtime.Write {
		e.syncPoint = end
	}
	e.wrote = true
	return room, e.sync(e.syncPoint)
}

// attempt performs the action once. When the run is asked to stop, a read is dropped and a write may finish.
func (e *engine) attempt(effect *runtime.Effect, attempt runtime.Attempt) (reply runtime.Reply, err error) {
	parent := e.stop
	if effect.Access != runtime.Read {
		parent = e.lifetime
		e.writing.Add(1)
		defer e.writing.Add(-1)
	}
	if e.span != nil {
		var end func(runtime.Reply, error)
		parent, end = e.span.StartAttempt(parent, effect, &attempt)
		defer func() { end(reply, err) }()
	}
	e.whileOthersRun(func() {
		reply, err = runtime.AttemptWithin(parent, effect.Timeout(), effect.Action, attempt, effect.Request)
	})
	return reply, err
}

// recordOutcome records how an attempt ended, in the room that was set aside for it if it was a write.
func (e *engine) recordOutcome(effect *runtime.Effect, room journal.Room, reply runtime.Reply, failure error) (err error) {
	if !e.isRecording() {
		return nil
	}
	record := e.effectRecord(effect, journal.Done)
	// If the disk has no room for the record, this one still says what became of the write.
	brief := journal.Record{Kind: journal.Failed, Time: time.Now().UnixMilli(), ID: effect.ID, Step: record.Step, Code: journal.ReplyLost}
	if failure == nil {
		delete(e.doubts, effect.ID)
		e.made = e.made || effect.Changes()
		record.Code, record.Usage = int64(reply.Status), history.EncodeUsage(reply.Usage)
		var errs [3]error
		record.Body, errs[0] = e.run.Secrets.Keep(string(reply.Body))
		record.Header, errs[1] = e.run.Secrets.Keep(string(reply.Header))
		record.Next, errs[2] = e.run.Secrets.Keep(reply.Next)
		if err := cmp.Or(errs[:]...); err != nil {
			return runtime.Fatal(err)
		}
	} else {
		record.Kind, record.Code = journal.Failed, history.FailureCode(runtime.Classify(failure))
		record.Body, brief.Code = e.conceal(e.run.Secrets.Mask(failure.Error())), record.Code
		// A replay gives the body too, but not once the workflow has been edited, which is what a failure leads to.
		record.Next = e.conceal(e.run.Secrets.Mask(effect.Detail))
		if reply := runtime.Classify(failure).Reply; reply != nil {
			encoded, _ := json.Marshal(reply) // texts and numbers always encode
			record.Header = e.conceal(string(encoded))
		}
		if record.Code == journal.Unsure && effect.Changes() {
			e.doubts[effect.ID] = true
		}
	}
	if failure == nil && (effect.Access == runtime.KeyedWrite || !effect.Changes()) {
		brief.Code = journal.Unsure // asking again gives the reply, and repeats nothing
	}
	var end int64
	if effect.Access == runtime.Read {
		end, err = e.record(record)
	} else {
		record.Time = brief.Time
		end, err = e.claim.AppendIn(room, record, brief)
	}
	if effect.Access != runtime.KeyedWrite || failure != nil {
		e.syncPoint = end
	}
	return e.fatalIfDurable(err)
}

func (e *engine) effectRecord(effect *runtime.Effect, kind journal.Kind) journal.Record {
	// A write has two records, and the passes of a loop often share a summary.
	if masked := e.run.Secrets.Mask(effect.Summary); masked != e.summary.masked {
		e.summary.masked, e.summary.concealed = masked, e.conceal(masked)
	}
	return journal.Record{
		Kind: kind, ID: effect.ID, Step: int64(effect.StepID), Retries: int64(effect.Retries),
		Summary: e.summary.concealed, Impact: int64(effect.Impact), Digest: effect.Digest(),
	}
}
