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
)

const (
	// lookInterval is how often a server asks a Remote about its schedule.
	lookInterval = 5 * time.Second
	// maxLookBack is how many runs a server that starts reads in search of the last success.
	maxLookBack = 100
)

// A remoteSchedule sets a Remote's schedule, and reports how its runs end, whichever process has worked on them.
type remoteSchedule struct {
	*server
	readInputs func() ([]byte, error)
	// reported is the time up to which runs have been reported. It is kept in the state folder, so that a server reports
	// those that have ended while none was running.
	reported time.Time
	looked   bool // reported is the end of a run, and the schedule's state is loaded
}

func newRemoteSchedule(app *cli.App, flags *flag.FlagSet) *remoteSchedule {
	return &remoteSchedule{readInputs: app.InputFlags(flags), reported: time.Now()}
}

func (c *remoteSchedule) prepare(s *server) error {
	c.server, s.schedule = s, new(scheduleState)
	inputs, err := c.readInputs()
	if err != nil {
		return err
	}
	if s.config.State != "" {
		content, _ := os.ReadFile(c.path()) // With no record, the runs that end from now on are reported.
		if kept, err := time.Parse(time.RFC3339Nano, string(content)); err == nil {
			c.reported = kept
		}
	}
	return s.remote.SetSchedule(s.ctx, inputs)
}

func (c *remoteSchedule) path() string { return filepath.Join(string(c.folder()), "reported") }

func (c *remoteSchedule) run(*server) error {
	for wasBlind := false; ; {
		err := c.reportRuns()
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

// reportRuns reports the runs that have ended since it last did. The first time, it also reads those before them, so
// that a restart hides no failure from the health check.
func (c *remoteSchedule) reportRuns() error {
	var after time.Time
	if c.looked {
		after = c.reported
	}
	var ended []EndedRun
	for run, err := range c.remote.ScheduledRuns(c.ctx, after) {
		if err != nil {
			return err
		}
		ended = append(ended, run)
		if !run.At.After(c.reported) && (run.Report.Status == runtime.StatusSucceeded || len(ended) >= maxLookBack) {
			break
		}
	}
	for _, run := range slices.Backward(ended) {
		if run.At.After(c.reported) {
			c.report(run)
		} else {
			c.schedule.end(run.Report)
		}
		after = run.At
	}
	// From here on only the engine's clock counts, since this machine's may be ahead of it.
	if !c.looked || len(ended) > 0 {
		c.looked, c.reported = true, after
		c.save()
	}
	return nil
}

// report counts an interrupted run as a failure, since no server will resume it.
func (c *remoteSchedule) report(run EndedRun) {
	c.app.LogResult(run.Result)
	c.noteEnd(run.Result, false)
	if run.Report.Status != runtime.StatusSucceeded {
		c.alerts.Post(run.Result)
	}
}

func (c *remoteSchedule) save() {
	if c.config.State == "" {
		return
	}
	err := disk.MakeDir(string(c.folder()))
	if err == nil {
		err = disk.Replace(c.path(), []byte(c.reported.UTC().Format(time.RFC3339Nano)))
	}
	if err != nil {
		c.log(console.Warning, "unrecorded", "", "the schedule's progress is not recorded: "+err.Error())
	}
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
