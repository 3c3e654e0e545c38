package serve

import (
	"errors"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/internal/console"
	"github.com/flowc-dev/flowc/runtime/internal/history"
	"github.com/flowc-dev/flowc/runtime/internal/journal"
	"github.com/flowc-dev/flowc/runtime/local"
)

// configFor returns the local.Config of a job's run.
func (s *server) configFor(j *job) local.Config {
	config := s.config
	config.TraceParent = j.traceParent
	config.Respond = func(response runtime.Response) { s.answer(j, response) }
	config.Yield = func(waiting bool) { s.setWorking(j, !waiting) }
	config.Park = func(parked bool) {
		if parked {
			j.parked++
			s.queue.parked.Add(1)
		} else {
			j.parked--
			s.queue.parked.Add(-1)
		}
	}
	config.Idle = func(idle bool) {
		if idle {
			s.answer(j, accepted(j.id))
			s.queue.moveToWaiting(j)
		}
		s.setWorking(j, !idle)
	}
	return config
}

// work takes a job's run as far as it can go, and sees to it that a failure is reported.
func (s *server) work(j *job) {
	session, err := j.prepared, error(nil)
	if session == nil {
		session, err = s.resume(j.id, s.configFor(j))
	}
	if errors.Is(err, local.ErrFinished) || errors.Is(err, history.ErrBusy) || errors.Is(err, runtime.ErrInterrupted) {
		s.queue.forget(j)
		j.settle(accepted(j.id))
		return
	}
	var result local.Result
	if err != nil {
		result.Report = s.reportRefusal(j.id, err)
	} else {
		s.logRun("started", j.id, j.startMessage)
		result, err = session.Run(s.ctx)
		s.app.LogResult(result)
	}
	report := result.Report
	s.noteEnd(result, j.isEvent)
	shouldAlert := s.stuck.update(j.id, report.Status == runtime.StatusFailed && !report.Final, isTemporary(err)) || report.Final
	s.queue.forget(j) // before the answer, so that a sender who tries again finds the run stopped
	switch {
	case report.Status == runtime.StatusSucceeded, report.Final:
		s.answer(j, ended(report))
	case report.Status == runtime.StatusFailed && !isTemporary(err), report.Status == runtime.StatusCancelled:
		j.settle(ended(report))
	default: // A server will take the run up again, so its sender must not start another.
		j.settle(accepted(j.id))
	}
	if shouldAlert {
		s.setWorking(j, false)
		s.alerts.Post(result)
	}
}

// noteEnd tells the metrics, the schedule's health and the heartbeat how a run has ended or stopped.
func (s *server) noteEnd(result local.Result, isEvent bool) {
	s.metrics.countRun(result)
	if !isEvent && s.schedule != nil {
		s.schedule.end(result.Report)
	}
	if result.Report.Status == runtime.StatusSucceeded {
		s.noteSuccess(result.Report, isEvent)
	}
}

// isTemporary reports whether a run failed for a reason that is not its own, such as a full disk.
func isTemporary(err error) bool {
	return errors.Is(err, journal.ErrUnwritable) || errors.Is(err, ErrUnavailable)
}

// reportRefusal logs a run that could not start or resume, and returns a report of that.
func (s *server) reportRefusal(run string, err error) runtime.Report {
	message := s.secrets().Mask(err.Error())
	s.log(console.Error, "refused", run, message)
	return s.app.Refusal(run, message)
}
