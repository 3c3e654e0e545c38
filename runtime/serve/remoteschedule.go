package serve

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/cli"
	"github.com/flowc-dev/flowc/runtime/internal/console"
	"github.com/flowc-dev/flowc/runtime/internal/disk"
	"github.com/flowc-dev/flowc/runtime/local"
)

const (
	// lookInterval is how often a server asks a Remote about its schedule.
	lookInterval = 5 * time.Second
	// maxLookBack is how many of the latest runs a server knows by name, and reads in search of the last success.
	maxLookBack = 100
)

// A remoteSchedule sets a Remote's schedule, and reports how its runs end, whichever process has worked on them.
type remoteSchedule struct {
	*server
	readInputs func() ([]byte, error)
	// reported is kept in the state folder, so that a server reports the runs that have ended while none was running.
	reported reportedRuns
	loaded   bool      // the schedule's state covers the runs that earlier servers have reported
	latest   time.Time // the end of the latest run that it covers
}

func newRemoteSchedule(app *cli.App, flags *flag.FlagSet) *remoteSchedule {
	return &remoteSchedule{readInputs: app.InputFlags(flags)}
}

func (c *remoteSchedule) prepare(s *server) error {
	c.server, s.schedule = s, new(scheduleState)
	inputs, err := c.readInputs()
	if err != nil {
		return err
	}
	set, err := s.remote.PrepareSchedule(s.ctx, inputs)
	s.changes = append(s.changes, c.load, set)
	return err
}

func (c *remoteSchedule) path() string { return filepath.Join(string(c.folder()), "reported") }

// load reads the record. With none, the runs that end from now on are reported.
func (c *remoteSchedule) load() error {
	var content []byte
	if c.config.State != "" {
		content, _ = os.ReadFile(c.path())
	}
	if c.reported.parse(string(content)) != nil {
		c.reported = reportedRuns{upTo: time.Now()}
		c.save()
	}
	return nil
}

func (c *remoteSchedule) save() {
	if c.config.State == "" {
		return
	}
	err := disk.MakeDir(string(c.folder()))
	if err == nil {
		err = disk.Replace(c.path(), []byte(c.reported.String()))
	}
	if err != nil {
		c.log(console.Warning, "unrecorded", "", "the schedule's progress is not recorded: "+err.Error())
	}
}

func (c *remoteSchedule) run(*server) error {
	for wasBlind := false; ; {
		err := c.look()
		if err == nil && c.metrics != nil {
			err = c.describe()
		}
		if err != nil && !wasBlind && c.ctx.Err() == nil {
			c.log(console.Warning, "unreadable", "", "the schedule cannot be seen for now, so its alerts are late: "+err.Error())
		}
		wasBlind = err != nil
		if !c.sleep(lookInterval) {
			return nil
		}
	}
}

// look reports the runs that have not been reported. The first time, it also reads the others back to a success,
// so that a restart hides no failure from the health check.
func (c *remoteSchedule) look() error {
	fresh, known, err := c.list()
	if err != nil {
		return err
	}
	for _, run := range fresh {
		if err := c.report(run); err != nil {
			return err
		}
	}
	for i := 0; !c.loaded && i < len(known); i++ {
		result, err := c.read(known[i])
		if err != nil {
			return err
		}
		c.loaded = result.Report.Status == runtime.StatusSucceeded
	}
	c.loaded = true
	return nil
}

// list returns the runs that are to be reported, the oldest first, and the others, the latest first.
func (c *remoteSchedule) list() (fresh, known []EndedRun, _ error) {
	// A record that names no run may have its time from this machine's clock, which may be ahead of the engine's.
	after, isBare := c.reported.upTo, len(c.reported.runs) == 0 && !c.reported.upTo.IsZero()
	if isBare {
		after = time.Time{}
	}
	for run, err := range c.remote.ScheduledRuns(c.ctx, after) {
		if err != nil {
			return nil, nil, err
		}
		if c.reported.has(run) {
			known = append(known, run)
		} else {
			fresh = append(fresh, run)
		}
		if len(known) > maxLookBack {
			break
		}
	}
	if isBare {
		c.reported = reportedRuns{}
		for _, run := range known {
			c.reported.add(run)
		}
		c.save()
	}
	slices.SortFunc(fresh, byEnd)
	return slices.CompactFunc(fresh, func(a, b EndedRun) bool { return byEnd(a, b) == 0 }), known, nil // Pages may overlap.
}

// report tells of a run, and records that before it comes to the next.
func (c *remoteSchedule) report(run EndedRun) error {
	result, err := c.read(run)
	if err != nil {
		return err
	}
	c.app.LogResult(result)
	c.metrics.countRun(result)
	if result.Report.Status == runtime.StatusSucceeded {
		c.noteSuccess(result.Report, false)
	} else {
		c.alerts.Post(result)
	}
	c.reported.add(run)
	c.save()
	return nil
}

// read returns how a run has ended, and tells the health check. An interrupted run has failed, since no server will resume it.
func (c *remoteSchedule) read(run EndedRun) (local.Result, error) {
	result, err := run.Read()
	if err != nil {
		return result, err
	}
	isLatest := !run.At.Before(c.latest)
	if isLatest {
		c.latest = run.At
	}
	c.schedule.conclude(result.Report, isLatest)
	return result, nil
}

func (c *remoteSchedule) describe() error {
	next, held, err := c.remote.DescribeSchedule(c.ctx)
	if err != nil {
		return err
	}
	c.schedule.waitFor(next)
	if held != "" {
		c.schedule.hold("", held)
	} else {
		c.schedule.start()
	}
	return nil
}
