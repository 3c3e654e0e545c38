package serve

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/cli"
	"github.com/flowc-dev/flowc/runtime/internal/console"
	"github.com/flowc-dev/flowc/runtime/internal/disk"
	"github.com/flowc-dev/flowc/runtime/internal/history"
	"github.com/flowc-dev/flowc/runtime/local"
)

// A scheduler starts a run at each time of the workflow's schedules, unless an earlier scheduled run is still at work.
type scheduler struct {
	readInputs func() ([]byte, error)
	inputs     []byte
	timetable  Timetable
	skipMissed *bool
	// lock is the lock file. It holds a line for each schedule, and then the time up to which they have been served.
	lock *os.File
}

func newScheduler(app *cli.App, flags *flag.FlagSet) *scheduler {
	skipMissed := flags.Bool("skip-missed", false, "make no run for the times that passed while no server ran")
	return &scheduler{skipMissed: skipMissed, readInputs: app.InputFlags(flags)}
}

func (c *scheduler) prepare(s *server) (err error) {
	workflow := s.app.Workflow
	if c.timetable, err = ParseTimetable(workflow.Schedules); err != nil {
		return err
	}
	if c.inputs, err = c.readInputs(); err != nil {
		return err
	}
	// Preparing a run with no journal checks the inputs now, and not at the first time.
	if _, err = local.Start(workflow, local.Request{Inputs: c.inputs}, local.Config{Env: s.app.Env}); err != nil {
		if _, bad := errors.AsType[local.InputError](err); bad && workflow.HasWebhook() {
			return fmt.Errorf("a scheduled run takes its inputs from their defaults and from the flags of serve: %w", err)
		}
		return err
	}
	s.schedule = new(scheduleState)
	// The lock keeps a second server from running everything a second time.
	c.lock, err = s.folder().Lock("schedule", disk.NoWait)
	if errors.Is(err, disk.ErrLocked) {
		return fmt.Errorf("another process is serving this schedule from %s", s.folder())
	}
	return err
}

func (c *scheduler) run(s *server) error {
	defer c.lock.Close()
	kept := c.loadProgress(s)
	if missed := c.timetable.Next(kept); !missed.IsZero() && missed.Before(time.Now()) && !c.runMissed(s, kept) {
		return nil
	}
	for {
		// The clock may have been set back, and no time fires twice.
		if now := time.Now(); now.After(kept) {
			kept = now
		}
		if err := c.saveProgress(s, kept); err != nil {
			s.log(console.Warning, "unrecorded", "", "the schedule's progress is not recorded: "+err.Error())
		}
		at := c.timetable.Next(kept)
		if at.IsZero() {
			return errors.New("the schedule has no next time")
		}
		s.schedule.waitFor(at)
		s.log(console.Info, "scheduled", "", "The next run is at "+at.Format(timeLayout))
		// The clock is read again each minute, for it may be set, and a timer stands still while the machine sleeps.
		for time.Until(at) > 0 {
			if !s.sleep(min(time.Until(at), time.Minute)) {
				return nil
			}
		}
		c.fire(s, c.timetable.startsAnew(kept, at))
	}
}

const timeLayout = "2006-01-02 15:04 MST"

// runMissed makes one run for the times missed since kept, once no earlier run is at work. It reports false if the server
// is asked to stop first.
func (c *scheduler) runMissed(s *server, kept time.Time) bool {
	message := "no server was running at " + c.timetable.Next(kept).Format(timeLayout)
	s.log(console.Warning, "missed", "", message)
	if *c.skipMissed {
		return true
	}
	for s.queue.isBusy() {
		s.schedule.miss(message + ", and an earlier run is still at work")
		if !s.sleep(time.Second) {
			return false
		}
	}
	if s.ctx.Err() == nil {
		c.fire(s, c.timetable.startsAnew(kept, time.Now()))
	}
	return s.ctx.Err() == nil
}

func describeSchedule(s *server) (lines string) {
	for _, schedule := range s.app.Workflow.Schedules {
		lines += fmt.Sprintln(schedule.Cron, schedule.Zone)
	}
	return lines
}

// loadProgress returns the time up to which earlier servers served this schedule, or now if there were none.
func (c *scheduler) loadProgress(s *server) time.Time {
	content, _ := io.ReadAll(c.lock) // with no record, nothing is made up
	kept, err := time.Parse(time.RFC3339Nano, strings.TrimPrefix(string(content), describeSchedule(s)))
	if err != nil {
		return time.Now()
	}
	entries, _ := s.folder().Entries() // a crash may have come between a run's start and the record
	for _, entry := range entries {
		if run, err := entry.Beginning(); err == nil && run.Trigger == local.Schedule && run.Started.After(kept) {
			kept = run.Started
		}
	}
	return kept
}

func (c *scheduler) saveProgress(s *server, until time.Time) error {
	n, err := c.lock.WriteAt([]byte(describeSchedule(s)+until.UTC().Format(time.RFC3339Nano)), 0)
	return errors.Join(err, c.lock.Truncate(int64(n)), disk.SyncData(c.lock))
}

// fire starts a run. Unless startsAnew is set, it resumes instead an unfinished one whose writes a new run would repeat.
func (c *scheduler) fire(s *server, startsAnew bool) {
	if s.queue.isBusy() || s.queue.isFull() {
		s.log(console.Warning, "skipped", "", "an earlier run is still at work, so this time is skipped")
		s.schedule.miss("an earlier run was still at work at " + time.Now().UTC().Format(timeLayout))
		return
	}
	unfinished, err := c.unfinished(s, startsAnew)
	if err != nil {
		c.refuse(s, err)
		return
	}
	if unfinished != "" {
		message := "a new run would repeat this run's writes, so none starts until it has ended or you type: abandon " + unfinished
		s.log(console.Warning, "held", unfinished, message)
		s.schedule.hold(unfinished, message)
		s.stuck.update(unfinished, false, false) // so that each failure is alerted
		s.queue.add(newJob(unfinished, "Resumed by the schedule."))
		return
	}
	j := newJob("", "Started by the schedule.")
	session, err := local.Start(s.app.Workflow, local.Request{Inputs: c.inputs, Trigger: local.Schedule}, s.configFor(j))
	if err != nil {
		c.refuse(s, err)
		return
	}
	j.id, j.prepared = session.ID(), session
	s.schedule.start()
	s.queue.add(j)
}

// refuse reports that a scheduled run could not start.
func (c *scheduler) refuse(s *server, err error) {
	report := s.reportRefusal("", err)
	s.noteEnd(local.Result{Report: report}, false)
	s.alerts.Post(local.Result{Report: report})
}

// unfinished returns the oldest scheduled run that has stopped after a write which a new run would double, or "".
// A run that has not failed counts too, if another process is working on it or a sweep is about to resume it, as just
// after a release. One that cannot go on and has made no such write is let go, since the new run takes its place.
func (c *scheduler) unfinished(s *server, startsAnew bool) (id string, err error) {
	if startsAnew {
		return "", nil
	}
	entries, err := s.folder().Entries()
	stuck := s.stuck.snapshot()
	var latest time.Time // when the newest scheduled run began
	for _, entry := range entries {
		began, unreadable := entry.Beginning()
		if unreadable == nil && began.Trigger != local.Schedule || errors.Is(unreadable, history.ErrEmpty) {
			continue
		}
		if unreadable == nil && latest.IsZero() {
			latest = began.Started
		}
		if !entry.Open {
			continue
		}
		willRetry, isStuck := stuck[entry.ID]
		switch run, unreadable := entry.Read(nil); {
		case unreadable != nil: // it may have written anything
			id = entry.ID
		case run.Finished() || run.Status != history.Killed && run.Updated.Before(latest): // the schedule has gone past it
		case run.Status == history.Waiting || run.Status == history.Running && s.queue.has(run.ID): // it only waits
			if run.HasFailed && run.Additions > 0 {
				id = entry.ID
			}
		case run.Additions > 0 || run.Status == history.Running:
			id = entry.ID
		case run.Status == runtime.StatusFailed || isStuck && !willRetry:
			err = errors.Join(err, entry.Retire())
		default:
			id = entry.ID
		}
	}
	return id, err
}
