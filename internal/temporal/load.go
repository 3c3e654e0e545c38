package temporal

import (
	"cmp"
	"slices"

	"github.com/flowc-dev/flowc/analyzer/amount"
	"github.com/flowc-dev/flowc/analyzer/count"
	"github.com/flowc-dev/flowc/analyzer/graph"
	"github.com/flowc-dev/flowc/internal/flow/kind"
	"github.com/flowc-dev/flowc/internal/flow/lower"
	"github.com/flowc-dev/flowc/internal/flow/model"
)

// How many events each thing adds to a history. Whatever wakes a workflow is followed by a workflow task, although
// several things may share one task.
const (
	taskEvents     = 3                  // scheduled, started, completed
	runEvents      = 3 + taskEvents     // started, the memo, completed
	activityEvents = 3                  // scheduled, started, ended
	timerEvents    = 3 + taskEvents     // the log so far, started, fired
	approvalEvents = 4 + 1 + taskEvents // the question and the answer, each with the memo; the signal
	timeoutEvents  = timerEvents - 1    // of an approval
)

// A Load is what one run asks of Temporal, if no service throttles it and no worker is lost. Each time that the run
// continues as new adds a few events.
type Load struct {
	Activities, Events amount.Amount
}

// LoadOf returns the load of a workflow that has been counted.
func LoadOf(main *model.Workflow, counts *count.Counts) Load {
	all := slices.Collect(main.WithCallees)
	m := meter{stmtOf: lower.Statements(all...), writesFiles: main.HasStep(writesRecords)}
	events := amount.Exactly(runEvents)
	if slices.ContainsFunc(all, func(w *model.Workflow) bool { return len(w.Configs) > 0 }) {
		events = events.Plus(amount.One)
	}
	var delivery amount.Amount // of all the files that the run wrote
	if main.HasStep(func(step *model.Step) bool { return step.Kind.Has(kind.WritesFile) }) {
		delivery = upTo(1)
	}
	if main.HasStep((*model.Step).Appends) {
		delivery = upTo(2)
	}
	return Load{
		Activities: counts.Measure(func(step *count.Step) (perRun, perPass amount.Amount) { return m.activities(step), amount.Zero }).Plus(delivery),
		Events:     amount.Sum(counts.Measure(m.events), eventsOf(delivery), events),
	}
}

type meter struct {
	stmtOf      func(*graph.Graph, *graph.Node) model.Stmt
	writesFiles bool
}

func (m meter) activities(counted *count.Step) amount.Amount {
	step, _ := m.stmtOf(counted.Graph, counted.Node).(*model.Step)
	requests := counted.Charges
	if counted.Node.SharesRetries { // Each page is an activity, and an empty batch is one too.
		requests = counted.Operations
		if requests.Min().IsZero() {
			requests = amount.Either(amount.One, requests)
		}
	}
	if m.inParallel(counted) { // quick attempts share activities
		requests = requests.OrLess()
	}
	switch {
	case step == nil || counted.Node.Class != graph.Action || writesRecords(step):
		return amount.Zero
	case step.Kind.Has(kind.ReadsRecords) && m.writesFiles: // it may read what the run wrote
		return upTo(1)
	}
	return requests
}

// inParallel reports whether several runs of a step can be under way at once.
func (m meter) inParallel(counted *count.Step) bool {
	if counted == nil {
		return false
	}
	repetition := model.RepetitionOf(m.stmtOf(counted.Graph, counted.Node))
	return repetition != nil && repetition.Parallel > 1 || m.inParallel(cmp.Or(counted.Loop, counted.Call))
}

func (m meter) events(counted *count.Step) (perRun, perPass amount.Amount) {
	stmt := m.stmtOf(counted.Graph, counted.Node)
	if stmt == nil {
		return amount.Zero, amount.Zero
	}
	repetition := model.RepetitionOf(stmt)
	paced := repetition != nil && repetition.Pace.Count > 0
	if paced {
		perPass = upTo(timerEvents)
	}
	step, ok := stmt.(*model.Step)
	if !ok {
		return amount.Zero, perPass
	}
	activities := m.activities(counted)
	timers := upTo(step.Retry) // a long backoff is one
	if step.Agent != nil {
		timers = timers.Times(amount.Exactly(step.Agent.Turns))
	}
	if paced || step.Pace.Count > 0 || step.Via != nil && step.Via.Pace.Count > 0 {
		timers = timers.Plus(activities.OrLess())
	}
	var own amount.Amount
	switch k := step.Kind; {
	case k.Has(kind.Polls):
		timers = timers.Plus(activities.OrLess())
	case k.Has(kind.Responds):
		own = upTo(1)
	case k.Has(kind.Answered):
		own = amount.Range(amount.N(1), amount.N(approvalEvents+timeoutEvents))
	case k.Has(kind.Pauses):
		timers = timers.Plus(upTo(1))
	}
	return amount.Sum(eventsOf(activities), timers.Times(amount.Exactly(timerEvents)), own), perPass
}

func eventsOf(activities amount.Amount) amount.Amount {
	return activities.Times(amount.Range(amount.N(activityEvents), amount.N(activityEvents+taskEvents)))
}

func upTo(n int) amount.Amount { return amount.Exactly(n).OrLess() }
