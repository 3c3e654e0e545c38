package temporal

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	sdk "go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/flowc-dev/flowc/runtime"
)

const (
	// maxInFlight keeps a run far below Temporal's limit of 2,000 pending activities. It also keeps the history below
	// 50 MB when the outstanding replies arrive after the history is full.
	maxInFlight = 200
	// A worker is taken for lost when it has been silent for heartbeatTimeout.
	heartbeatTimeout = 15 * time.Second
	// blobTransferTime is added to an activity's timeout for reading and storing large values.
	blobTransferTime = time.Minute
	// maxWorkersLost is how many workers a request that is safe to repeat may be given to.
	maxWorkersLost = 10
)

// dispatch starts the activities and the timer that the machine is blocked on, and records its notes.
func (x *execution) dispatch() {
	m := x.machine
	m.flushNotes = x.setWaiting() || m.flushNotes
	for _, r := range m.questions {
		if !x.announced[r.id] {
			x.announced[r.id], m.flushNotes = true, true
			m.announce(r.question)
		}
	}
	ready := m.unsent[:min(len(m.unsent), maxInFlight-x.inFlight)]
	m.unsent = m.unsent[len(ready):]
	batches := x.streaks.batches(ready)
	for _, requests := range batches {
		x.schedule(requests, min(maxInline, maxBatch/len(batches)))
	}
	if armed := x.startTimer(); (armed || m.flushNotes) && !m.notes.empty() {
		taken := m.takeNotes()
		workflow.SideEffect(x.ctx, func(workflow.Context) any { return x.pack(taken, maxInline) })
	}
}

// schedule starts the activity for some attempts at one step.
//
// The machine handles the step's retry modifier, because each retry must be priced and paced. Temporal retries an
// activity only when its worker is lost, and never a write that has no idempotency key or a request under a budget in dollars.
func (x *execution) schedule(requests []*request, inline int) {
	b := batch{Notes: x.machine.takeNotes()}
	for _, r := range requests {
		b.Tasks = append(b.Tasks, x.taskOf(r))
	}
	first := requests[0]
	options := activityOptions(first.delay + first.effect.Timeout() + blobTransferTime)
	options.Summary = first.effect.Step.Name
	if slices.ContainsFunc(requests, func(r *request) bool { return r.effect.Access == runtime.Write || r.effect.IsBudgeted() }) {
		options.RetryPolicy.MaximumAttempts = 1
	}
	name := first.effect.Action.ActionName()
	if first.effect.Action.UsesFiles() {
		options.TaskQueue = filesQueue(x.codec.run)
	}
	x.inFlight += len(requests)
	x.start(options, name, x.pack(b, inline), func(ended workflow.Future) {
		result, err := x.resultOf(ended)
		if failed, ok := errors.AsType[*sdk.ActivityError](err); ok && first.effect.Access == runtime.Write {
			x.queryWorker(failed.ActivityID(), options.StartToCloseTimeout, func(v writeStatus) { x.applyStatus(v, requests, b.Tasks) })
			return
		}
		x.settle(requests, x.outcomesIn(result, len(requests)))
	})
}

func activityOptions(timeout time.Duration) workflow.ActivityOptions {
	retry := &sdk.RetryPolicy{MaximumAttempts: maxWorkersLost, BackoffCoefficient: 1}
	return workflow.ActivityOptions{StartToCloseTimeout: timeout, HeartbeatTimeout: heartbeatTimeout, RetryPolicy: retry}
}

func (x *execution) start(options workflow.ActivityOptions, name string, input any, then func(workflow.Future)) {
	x.selector.AddFuture(workflow.ExecuteActivity(workflow.WithActivityOptions(x.ctx, options), name, input), then)
}

func (x *execution) taskOf(r *request) task {
	effect, secrets := r.effect, x.machine.run.Secrets
	attempt := effect.Attempt(x.machine.rounds[effect.ID])
	t := task{
		ID: effect.ID, Step: effect.StepID, Request: requestJSON(effect), Page: effect.Page, Cursor: effect.Cursor,
		Access: effect.Access, Impact: effect.Impact, Key: attempt.Key, Model: attempt.Model, KeyLife: effect.KeyLife,
		Retries: effect.Retries, Started: x.state.Started, Timeout: effect.Timeout(), Delay: r.delay, OnePage: effect.Step.OnePage(),
	}
	t.Doubted = x.machine.doubts[effect.ID]
	if effect.Step.UsesStore {
		t.KeyLife = receiptLife
	}
	check(convert(secrets.Lock, &t.Request, &t.Cursor))
	t.Summary = secrets.Mask(effect.Summary)
	return t
}

// resultOf returns the outcomes of an activity that has ended, or why it has none.
func (x *execution) resultOf(activity workflow.Future) (result blob, err error) {
	err = activity.Get(x.ctx, &result)
	if failed, ok := errors.AsType[*sdk.ApplicationError](err); ok && failed.Type() == failureType {
		err = failed.Details(&result)
	}
	return result, err
}

func (x *execution) outcomesIn(result blob, n int) []outcome {
	return must(x.codec.outcomes(context.Background(), result, n))
}

func (x *execution) settle(requests []*request, outcomes []outcome) {
	x.inFlight -= len(requests)
	for i, r := range requests {
		outcomes[i].ID, outcomes[i].Charge = r.id, chargeOf(r.effect, outcomes[i])
		x.streaks.note(r.effect.StepID, outcomes[i])
		x.count(r.effect, outcomes[i])
		x.feed(outcomes[i])
	}
}

func (x *execution) count(effect *runtime.Effect, o outcome) {
	if x.attempted == nil || workflow.IsReplaying(x.ctx) {
		return
	}
	var charged *runtime.Usage
	if o.Charge != nil {
		charged = &o.Charge.Usage
	}
	x.attempted(effect, charged, o.err())
}

// applyStatus continues after a timed-out activity, given its worker's answer. It also adds records that replace the
// timeout in what show prints.
func (x *execution) applyStatus(v writeStatus, requests []*request, tasks []task) {
	for _, t := range tasks {
		if !t.Doubted { // the activity's timeout put the write in doubt, and the worker's answer replaces that
			x.machine.record(noEffectRecord(t.ID))
		}
	}
	if v.Unstarted {
		for _, t := range tasks {
			x.machine.record(t.endRecord(unstarted()))
		}
		x.inFlight -= len(requests)
		x.machine.unsent = slices.Concat(requests, x.machine.unsent)
		return
	}
	outcomes := x.outcomesIn(v.Result, len(requests))
	for i, t := range tasks {
		x.machine.record(t.endRecord(outcomes[i]))
	}
	x.settle(requests, outcomes)
}

// requestJSON escapes no more than it must, so that secrets stay in the forms that are recognised.
func requestJSON(effect *runtime.Effect) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	check(encoder.Encode(effect.Request))
	return text.String()
}

// startTimer starts a Temporal timer for the machine's earliest timer, and reports whether there was none yet.
func (x *execution) startTimer() bool {
	if len(x.machine.timers) == 0 {
		return false
	}
	at := x.machine.timers[0].at.Add(time.Microsecond - 1).Truncate(time.Microsecond)
	if x.timersStarted[at.UnixMicro()] {
		return false
	}
	x.timersStarted[at.UnixMicro()] = true
	x.selector.AddFuture(workflow.NewTimer(x.ctx, max(at.Sub(workflow.Now(x.ctx)), time.Millisecond)), func(workflow.Future) {
		x.feed(outcome{Time: at.UnixMicro()})
	})
	return true
}
