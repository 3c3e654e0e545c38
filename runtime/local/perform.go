package local

import (
	"cmp"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/console"
	"github.com/flowc-dev/flowc/runtime/history"
	"github.com/flowc-dev/flowc/runtime/journal"
)

func (e *engine) Perform(effect *runtime.Effect) (runtime.Reply, error) {
	if effect.Step.Kind != "store" || effect.Access != runtime.Read {
		e.waited = 0
	}
	reply, known, err := e.replay(effect)
	if !known {
		reply, err = e.send(effect)
	}
	e.noteGrant(effect, reply)
	return reply, err
}

func (e *engine) send(effect *runtime.Effect) (runtime.Reply, error) {
	// After a token is fetched again, the run is still on old ground.
	if effect.Access == runtime.Read || e.past.drops(effect.ID) == 0 || effect.ID == e.past.LastReply {
		e.past.replaying = false
	}
	if err := e.interrupted(); err != nil {
		return runtime.Reply{}, err
	}
	attempt := effect.Attempt(e.past.round(effect.ID))
	attempt.StateDir, attempt.Lifetime, attempt.Warn = e.State, e.lifetime, e.warn
	attempt.RunDir = e.runDir
	announced := false
	return effect.Try(func() (runtime.Reply, error) {
		if !announced {
			announced = true
			e.Console.Running(effect.Scope, effect.Step)
		}
		if err := e.prepare(effect); err != nil {
			return runtime.Reply{}, err
		}
		reply, err := e.attempt(effect, attempt)
		if unrecorded := e.settle(effect, reply, err); unrecorded != nil {
			return runtime.Reply{}, unrecorded
		}
		if err != nil && e.stop.Err() != nil {
			err = e.interrupted()
		}
		return reply, err
	})
}

func (e *engine) warn(message string) {
	e.Console.Write(console.Line{Level: console.Warning, Event: "warning", Run: e.run.ID, Message: e.run.Secrets.Mask(message)})
}

// prepare records that a write is about to be sent.
//
// With no key, that record is made durable, so that not even a power cut can hide the write. With a key, only what the
// request rests on must be: the run's id and the replies to its reads. Those give the same request with the same key again.
func (e *engine) prepare(effect *runtime.Effect) error {
	if effect.Access == runtime.Read || e.claim == nil {
		return nil
	}
	if err := e.claim.Reserve(); err != nil {
		return runtime.Fatal(err)
	}
	record := e.about(effect, journal.Sending)
	record.Code = history.SendingCode(effect.Access, effect.KeyLife)
	end, err := e.record(record)
	if err != nil {
		return err
	}
	if !e.wrote || effect.Access == runtime.Write {
		e.basis = end
	}
	e.wrote = true
	return e.sync(e.basis)
}

// attempt performs the action once. When the run is asked to stop, a read is dropped and a write may finish.
func (e *engine) attempt(effect *runtime.Effect, attempt runtime.Attempt) (reply runtime.Reply, err error) {
	parent := e.stop
	if effect.Access != runtime.Read {
		parent = e.lifetime
		e.writing.Add(1)
		defer e.writing.Add(-1)
	}
	e.blocked(func() {
		reply, err = runtime.AttemptWithin(parent, effect.Timeout(), effect.Action, attempt, effect.Request)
	})
	return reply, err
}

// settle records how an attempt ended.
func (e *engine) settle(effect *runtime.Effect, reply runtime.Reply, failure error) error {
	if e.claim == nil {
		return nil
	}
	record := e.about(effect, journal.Done)
	if failure == nil {
		record.Code = int64(reply.Status)
		var errs [3]error
		record.Body, errs[0] = e.run.Secrets.Keep(string(reply.Body))
		record.Header, errs[1] = e.run.Secrets.Keep(string(reply.Header))
		record.Next, errs[2] = e.run.Secrets.Keep(reply.Next)
		if err := cmp.Or(errs[:]...); err != nil {
			return runtime.Fatal(err)
		}
	} else {
		record.Kind, record.Code = journal.Failed, history.FailureCode(runtime.Classify(failure))
		record.Body = e.run.Secrets.Mask(failure.Error())
	}
	end, err := e.record(record)
	if effect.Access != runtime.KeyedWrite || failure != nil {
		e.basis = end
	}
	return err
}

func (e *engine) about(effect *runtime.Effect, kind journal.Kind) journal.Record {
	return journal.Record{
		Kind: kind, ID: effect.ID, Step: int64(effect.StepID), Retries: int64(effect.Retries),
		Summary: e.run.Secrets.Mask(effect.Summary),
	}
}
