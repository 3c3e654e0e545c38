package temporal

import (
	"fmt"

	"github.com/flowc-dev/flowc/runtime"
)

// A machine reserves and settles each attempt in workflow code, so the history makes a reservation durable before its
// activity starts. A resumed run is different: some outcomes in its record are void, and its budget may have changed.
// So it starts from the sum of all the charges in its record, and does not pay again for the outcomes that it replays.

// A charge is what one attempt cost.
type charge struct {
	Step string `json:"step"`
	runtime.Usage
}

// chargeOf returns what an attempt with this outcome is charged, or nil.
func chargeOf(effect *runtime.Effect, o outcome) *charge {
	if used := effect.Charge(o.Tokens, o.err()); used != nil {
		return &charge{effect.Step.Name, *used}
	}
	return nil
}

// attempt blocks until one attempt at an effect has its outcome, and pays for it.
func (s *coroutine) attempt(effect *runtime.Effect) (o outcome, err error) {
	var reservation *runtime.Reservation
	if s.paid[effect.ID] > 0 {
		s.paid[effect.ID]--
	} else if effect.IsCharged() {
		if reservation, err = effect.Reserve(); err != nil {
			return o, err
		}
	}
	r := &request{id: effect.ID, effect: effect, delay: s.Now().Sub(s.now)}
	s.unsent = append(s.unsent, r)
	o = s.await(r)
	if reservation != nil {
		if o.Charge == nil { // The record is from a release that kept no charges.
			o.Charge = chargeOf(effect, o)
		}
		reservation.Settle(o.Charge.Usage)
		s.wake()
	}
	// Temporal does not repeat a budgeted request whose worker is lost, since each attempt must be reserved. It is
	// repeated from here, as a throttled one is, without using up the step's retries.
	if effect.IsBudgeted() && effect.Access != runtime.Write && effect.KeyLife == 0 && o.Failure != nil && *o.Failure == *lost().Failure {
		o.Failure = &failure{Message: "the worker that had this request was lost", Throttled: true, InDoubt: effect.Access != runtime.Read}
	}
	return o, nil
}

// countPaid tells a new machine what its run had spent when it was last resumed.
func (m *machine) countPaid(p blobCodec, s *state) {
	if s.Paid == 0 || m.run.Workflow.Dollars == nil {
		return
	}
	var spending runtime.Spending
	position := 0
	count := func(outcomes []outcome) {
		for _, o := range outcomes[:min(len(outcomes), s.Paid-position)] {
			position++
			if o.Charge != nil {
				spending.AddRecorded(o.ID, o.Charge.Step, o.Charge.Usage)
			}
			if o.ID != "" && position > s.Void[o.ID] {
				m.paid[o.ID]++
			}
		}
	}
	for _, segment := range s.Record {
		count(m.outcomesOf(p, segment))
	}
	count(s.opening())
	m.run.StartFrom(spending)
}

// dollarTerms returns the end of the name of a workflow's task queue, which is empty unless it has a budget in dollars.
// Workers with other budgets or prices would replay an open run differently, but may resume one that has stopped.
func dollarTerms(w *runtime.Workflow) string {
	terms, budgeted := fmt.Append(nil, w.DollarBudgets, w.Prices), len(w.DollarBudgets) > 0
	for _, step := range w.Steps {
		terms, budgeted = fmt.Append(terms, step.DollarBudgets), budgeted || len(step.DollarBudgets) > 0
		if step.RequestPrice != nil {
			terms = fmt.Append(terms, *step.RequestPrice)
		}
	}
	if !budgeted {
		return ""
	}
	return termsMark + digestOf(terms)[:8]
}

// termsMark starts the dollarTerms in the name of a task queue.
const termsMark = "$"
