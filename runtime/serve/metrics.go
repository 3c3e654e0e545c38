package serve

import (
	"slices"
	"sync"
	"time"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/local"
)

// The ways in which a server's work on a run can end.
var endings = []runtime.Status{runtime.StatusSucceeded, runtime.StatusFailed, runtime.StatusCancelled, runtime.StatusInterrupted}

// metrics counts what a server's runs do. Every label comes from the workflow's source, so all series exist from the
// start and no input can add one.
type metrics struct {
	workflow *runtime.Workflow

	mutex        sync.Mutex
	runs         map[runtime.Status]int64
	steps        []stepMetrics // by runtime.StepID
	passedDoubts int64
	duration     histogram
	costShare    histogram
	dollarShare  histogram
}

type stepMetrics struct{ requests, failures, dollars, unpriced float64 }

func newMetrics(workflow *runtime.Workflow) *metrics {
	shares := []float64{0.1, 0.25, 0.5, 0.75, 0.9, 1}
	return &metrics{
		workflow: workflow, runs: map[runtime.Status]int64{}, steps: make([]stepMetrics, len(workflow.Steps)),
		duration:  newHistogram([]float64{0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 30, 60, 300, 900, 3600, 6 * 3600, 24 * 3600}),
		costShare: newHistogram(shares), dollarShare: newHistogram(shares),
	}
}

// countAttempt is a local.Config's Attempted.
func (m *metrics) countAttempt(effect *runtime.Effect, charged *runtime.Usage, err error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	step := &m.steps[effect.StepID]
	step.requests++
	if err != nil {
		step.failures++
	}
	if charged != nil {
		step.dollars += charged.Dollars.Float()
		step.unpriced += float64(charged.Unpriced)
	}
}

// countRun counts a run that has ended or stopped. A nil m counts nothing.
func (m *metrics) countRun(result local.Result) {
	if m == nil {
		return
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	report := &result.Report
	m.runs[report.Status]++
	if !result.Resumable {
		m.passedDoubts += int64(result.WritesInDoubt)
	}
	if report.Status == runtime.StatusInterrupted || report.Ended.IsZero() { // It will go on, or it never began.
		return
	}
	m.duration.observe(max(report.Ended.Sub(report.Started), 0).Seconds())
	if bound := costBound(m.workflow); bound > 0 {
		m.costShare.observe(float64(report.Cost) / bound)
	}
	if bound := dollarBound(m.workflow); bound > 0 && report.Dollars != nil && len(report.Unpriced) == 0 {
		m.dollarShare.observe(report.Dollars.Float() / bound)
	}
}

// costBound returns the most that a run can cost, or 0 if there is no bound.
func costBound(w *runtime.Workflow) float64 {
	if !w.Cost.Max.Set {
		return 0
	}
	return float64(w.Cost.Max.N)
}

// dollarBound is costBound for dollars.
func dollarBound(w *runtime.Workflow) float64 {
	if w.Dollars == nil || w.Dollars.Max == nil {
		return 0
	}
	return w.Dollars.Max.Float()
}

func (m *metrics) write(out *exposition, seesDoubts bool) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	out.family("flowc_runs_total", "counter", "Runs that have ended or stopped, by status. A resumed run counts again.")
	for _, status := range endings {
		out.sample(float64(m.runs[status]), "status", string(status))
	}
	out.histogram("flowc_run_duration_seconds", "Time from a run's start to its end, with its time in the queue and its waits.", m.duration)
	if costBound(m.workflow) > 0 {
		out.histogram("flowc_run_cost_ratio", "Each run's cost as a share of its bound.", m.costShare)
	}
	if dollarBound(m.workflow) > 0 {
		out.histogram("flowc_run_dollars_ratio", "Each run's dollars as a share of their bound.", m.dollarShare)
	}
	byStep := func(name, help string, of func(stepMetrics) float64) {
		out.family(name, "counter", help)
		for id, step := range m.workflow.Steps {
			if step.Requests {
				out.sample(of(m.steps[id]), "step", step.Name)
			}
		}
	}
	byStep("flowc_requests_total", "Attempts at requests, with retries and pages.", func(s stepMetrics) float64 { return s.requests })
	byStep("flowc_request_failures_total", "Attempts that failed, whether or not the run went on.", func(s stepMetrics) float64 { return s.failures })
	if m.workflow.Dollars != nil {
		byStep("flowc_dollars_total", "Dollars charged for requests.", func(s stepMetrics) float64 { return s.dollars })
		byStep("flowc_unpriced_requests_total", "Attempts whose price is not known.", func(s stepMetrics) float64 { return s.unpriced })
	}
	if seesDoubts {
		out.single("flowc_writes_left_in_doubt_total", "counter", "Writes still in doubt when their run ended for good.", float64(m.passedDoubts))
	}
}

// exposeMetrics returns the body of /metrics.
func (s *server) exposeMetrics() string {
	w := s.app.Workflow
	out := &exposition{workflow: w.Name}
	out.family("flowc_build_info", "gauge", "The workflow's digest and flowc's version.")
	out.sample(1, "digest", w.Source, "version", w.FlowcVersion)
	hasJournals := s.remote == nil // Without them, a count of stuck runs or of doubts would always be 0.
	s.metrics.write(out, hasJournals)

	now := s.health()
	out.single("flowc_runs_queued", "gauge", "Runs that wait for their turn.", float64(now.Queued))
	out.single("flowc_runs_in_progress", "gauge", "Runs under way, with those that wait for an answer or a time.", float64(now.Running))
	if hasJournals {
		out.single("flowc_runs_stuck", "gauge", "Unfinished runs that have failed or cannot be resumed.", float64(now.Stuck))
		out.single("flowc_writes_in_doubt", "gauge", "Writes of stuck runs that may or may not have taken effect.", float64(now.WritesInDoubt))
	}
	if schedule := now.Schedule; schedule != nil {
		out.family("flowc_schedule_problem", "gauge", "1 while the schedule has this problem.")
		for _, kind := range []string{scheduleFailing, scheduleHeld, scheduleMissed} {
			has := 0.0
			if slices.ContainsFunc(schedule.Problems, func(p problem) bool { return p.Kind == kind }) {
				has = 1
			}
			out.sample(has, "problem", kind)
		}
		out.single("flowc_schedule_next_run_timestamp_seconds", "gauge", "The next scheduled time.", unixSeconds(schedule.Next))
		out.single("flowc_schedule_last_success_timestamp_seconds", "gauge", "When a scheduled run last succeeded, or 0.", unixSeconds(schedule.LastSuccess))
	}
	return out.String()
}

func unixSeconds(t time.Time) float64 { return float64(max(t.Unix(), 0)) }
