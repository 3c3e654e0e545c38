package serve

import (
	"errors"
	"io/fs"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/internal/console"
	"github.com/flowc-dev/flowc/runtime/internal/history"
	"github.com/flowc-dev/flowc/runtime/local"
)

// sweepInterval is how often a server looks for runs that nobody works on. Looking once at the start is not
// enough: in a rolling upgrade, the old server stops its runs some time after the new one has started.
const sweepInterval = 2 * time.Second

// stuckRuns are the served runs that have failed or cannot be resumed, and whether each is worth trying again unasked.
type stuckRuns struct {
	mutex sync.Mutex
	runs  map[string]bool
}

// update records how a run has stopped, and reports whether to send an alert. A temporary failure is retried at each
// sweep, and alerts only the first time.
func (s *stuckRuns) update(run string, failed, temporary bool) (shouldAlert bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	retried := s.runs[run]
	delete(s.runs, run)
	if failed {
		s.runs[run] = temporary
	}
	return failed && (!retried || !temporary)
}

func (s *stuckRuns) snapshot() map[string]bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return maps.Clone(s.runs)
}

// keepSweeping sweeps, and keeps the inbox small, until the server stops.
func (s *server) keepSweeping() {
	for s.sleep(sweepInterval) {
		err := s.sweep(sweepInterval)
		if s.config.Inbox != nil {
			err = errors.Join(err, s.config.Inbox.Tidy(false))
		}
		if err != nil {
			s.log(console.Warning, "unreadable", "", err.Error())
		}
	}
}

// sweep queues, the oldest first, the served runs that were stopped or killed and the events that have had no run.
// An event younger than minAge is left to the server that has accepted it. A run that failed is left to a redelivery,
// its schedule or a person.
func (s *server) sweep(minAge time.Duration) error {
	stuck := s.stuck.snapshot()
	mayQueue := func(run string) bool {
		retry, isStuck := stuck[run]
		return !s.queue.has(run) && (!isStuck || retry)
	}
	gone := maps.Clone(stuck) // ends as the stuck runs that have neither an open journal nor an event
	entries, err := s.folder().Entries()
	if err != nil {
		return err
	}
	handled := map[string]bool{} // the runs whose journals decide, so that their events must not be queued too
	for _, entry := range slices.Backward(entries) {
		if entry.Open {
			delete(gone, entry.ID)
			handled[entry.ID] = !mayQueue(entry.ID) || s.queueIfResumable(entry, stuck[entry.ID])
		}
	}
	if s.config.Inbox != nil {
		events, err := s.config.Inbox.Queued()
		if err != nil {
			return err
		}
		for _, event := range events {
			delete(gone, event.Run)
			if !handled[event.Run] && mayQueue(event.Run) && time.Since(event.Accepted) >= minAge {
				s.queue.add(jobFor(event))
			}
		}
	}
	for run := range gone { // a person has finished or abandoned it
		s.stuck.update(run, false, false)
	}
	return nil
}

// queueIfResumable queues an open run if it is a served one that can go on. It reports false if it leaves the run to the inbox.
func (s *server) queueIfResumable(entry history.Entry, retry bool) bool {
	if entry.Busy() {
		return true
	}
	run, err := entry.Beginning()
	if err != nil { // if its event is still queued, it gets a new journal
		if !errors.Is(err, history.ErrEmpty) && !errors.Is(err, fs.ErrNotExist) && !entry.Busy() && !s.isQueued(entry.ID) {
			s.reportStuck(entry.ID, err)
		}
		return false
	}
	if run.Trigger == "" {
		return true
	}
	size := int64(len(run.Inputs))
	switch run, err = entry.Read(nil); {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		s.reportStuck(entry.ID, err)
	case run.Status == runtime.StatusFailed && !retry && !run.Finished():
		s.stuck.update(entry.ID, true, false)
	case run.Status != history.Running && run.Status != history.Waiting: // Those two mean that a live process has the run.
		j := newJob(entry.ID, "Resumed.")
		j.size, j.isEvent = size, run.Trigger == local.Webhook
		s.queue.add(j)
	}
	return true
}

func (s *server) isQueued(run string) bool {
	if s.config.Inbox == nil {
		return false
	}
	_, isQueued, _ := s.config.Inbox.Inputs(run) // an inbox that cannot be read is reported by the sweep
	return isQueued
}

func (s *server) reportStuck(run string, err error) {
	s.stuck.update(run, true, false)
	report := s.reportRefusal(run, err)
	s.runs.Go(func() { s.alerts.Post(local.Result{Report: report}) })
}

// resume returns the session of a run that is queued or has stopped. A run on Temporal (s.remote) is handed over
// to it, and its event leaves the inbox here, since Temporal now keeps the inputs.
func (s *server) resume(run string, config local.Config) (Session, error) {
	if s.remote == nil {
		return local.Resume(s.ctx, s.app.Workflow, local.Resumption{Run: run}, config)
	}
	if err := config.Inbox.Share(run); err != nil {
		return nil, err
	}
	request := local.Request{ID: run, Trigger: local.Webhook}
	sealed, isQueued, err := config.Inbox.Inputs(run)
	if err == nil && isQueued {
		var inputs string
		inputs, err = s.secrets().Unseal(sealed)
		request.Inputs = []byte(inputs)
	}
	if err != nil {
		return nil, err
	}
	session, err := s.remote.Start(request, config)
	if err == nil || errors.Is(err, local.ErrFinished) {
		s.warnIf(run, config.Inbox.Dequeue(run))
	}
	return session, err
}
