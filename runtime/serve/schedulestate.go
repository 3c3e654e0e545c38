package serve

import (
	"sync"
	"time"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/local"
)

// A scheduleState is what has become of a schedule's latest times. Each problem is nil while the schedule does not have it.
type scheduleState struct {
	mutex                 sync.Mutex
	next, lastSuccess     time.Time
	held, failing, missed *problem
}

func (c *scheduleState) update(change func()) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	change()
}

func (c *scheduleState) waitFor(next time.Time) { c.update(func() { c.next = next }) }

// miss records that a time had no run. That stays a problem until a later time has one.
func (c *scheduleState) miss(message string) {
	c.update(func() { c.missed = &problem{Kind: scheduleMissed, Message: message} })
}

// hold records that a time had no new run, because of an unfinished one.
func (c *scheduleState) hold(run, message string) {
	c.update(func() { c.held = &problem{scheduleHeld, run, message} })
}

// start records that a time has its run.
func (c *scheduleState) start() { c.update(func() { c.held, c.missed = nil, nil }) }

// end records how a scheduled run of the local engine has ended, or that it could not start.
func (c *scheduleState) end(report runtime.Report) {
	if report.Status == runtime.StatusSucceeded || report.Status == runtime.StatusFailed {
		c.conclude(report, true)
	}
}

// conclude records a run's success or, for any other status, its failure. Only the latest run decides what is failing.
func (c *scheduleState) conclude(report runtime.Report, isLatest bool) {
	c.update(func() {
		var failing *problem
		if report.Status != runtime.StatusSucceeded {
			failing = &problem{scheduleFailing, report.Run, report.Error.String()}
		} else if isLatest || report.Ended.After(c.lastSuccess) {
			c.lastSuccess = report.Ended
		}
		if isLatest {
			c.failing = failing
		}
	})
}

// load finds out how the schedule fared under earlier servers, so that a restart hides no failure.
func (c *scheduleState) load(s *server) {
	entries, _ := s.folder().Entries() // The first sweep reports a folder that cannot be read.
	isLatest := true
	for _, entry := range entries {
		if began, err := entry.Beginning(); err != nil || began.Trigger != local.Schedule {
			continue
		}
		run, err := entry.Read(nil)
		if err != nil {
			continue
		}
		if run.Status == runtime.StatusSucceeded {
			c.lastSuccess = run.Updated.UTC()
			return
		}
		if isLatest && run.Status == runtime.StatusFailed && run.Report != nil {
			run.Reveal(s.secrets())
			c.end(*run.Report)
		}
		isLatest = isLatest && !run.Finished() && run.Status != runtime.StatusFailed
	}
}

// health returns the schedule's problems, without those whose run a person has since finished or given up.
func (c *scheduleState) health(lookUp func(run string) stoppedRun) *scheduleHealth {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.held != nil && lookUp(c.held.Run).finished {
		c.held = nil
	}
	if c.failing != nil {
		run := lookUp(c.failing.Run)
		if run.status == runtime.StatusSucceeded {
			c.lastSuccess = run.modified.UTC()
		}
		if run.finished && run.status != runtime.StatusFailed {
			c.failing = nil
		}
	}
	missed := c.missed
	if !c.next.IsZero() && time.Since(c.next) > scheduleGrace {
		missed = &problem{Kind: scheduleMissed, Message: "the run for " + c.next.Format(timeLayout) + " has not started"}
	}
	now := &scheduleHealth{Next: c.next, LastSuccess: c.lastSuccess, Problems: []problem{}}
	for _, p := range []*problem{c.held, c.failing, missed} {
		if p != nil {
			now.Problems = append(now.Problems, *p)
		}
	}
	return now
}
