// Package serve adds the serve command to a compiled workflow: it runs the workflow whenever a trigger fires.
package serve

import (
	"context"
	"errors"
	"flag"
	"io"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/alert"
	"github.com/flowc-dev/flowc/runtime/cli"
	"github.com/flowc-dev/flowc/runtime/internal/console"
	"github.com/flowc-dev/flowc/runtime/internal/history"
	"github.com/flowc-dev/flowc/runtime/local"
)

// Command is the extension that adds serve.
func Command(app *cli.App) {
	alert.Enable(app)
	summary := "Runs the workflow on its schedule"
	if app.Workflow.HasWebhook() {
		summary = "Runs the workflow for each request to its webhook"
		if app.Workflow.HasSchedule() {
			summary += ", and on its schedule"
		}
	} else if !app.Workflow.HasSchedule() {
		summary = "Takes the answers that come to the URLs of the workflow's runs"
	}
	setUp := func(app *cli.App, flags *flag.FlagSet) func(context.Context, []string) error {
		return SetUp(app, flags, nil)
	}
	app.Commands = append(app.Commands, cli.Command{Name: "serve", Summary: summary, Setup: setUp})
}

// A Session is a served run that is ready to go.
type Session interface {
	cli.Session
	ID() string
}

// A server starts runs and sees them to their end.
type server struct {
	app    *cli.App
	config local.Config
	alerts *cli.Alerts
	remote Remote // nil for the local engine
	// published, if not nil, tells other processes that this server takes answers.
	published io.Closer
	// changes holds what the services have put off until all of them are prepared, so that a bad flag changes nothing.
	changes []func() error

	ctx   context.Context // ends when the server is asked to stop
	queue *queue
	stuck stuckRuns
	runs  sync.WaitGroup

	successes  chan runtime.Report // holds the success that is to be posted next
	heartbeats sync.WaitGroup
	metrics    *metrics       // nil unless there is an admin listener
	schedule   *scheduleState // nil unless the workflow has a schedule
	stopped    stoppedRuns
}

// A service works on a server until the server is asked to stop: a trigger, or the admin listener.
type service interface {
	// prepare checks the settings, and takes what only one server may hold. It adds anything else to s.changes.
	prepare(s *server) error
	run(s *server) error
}

// SetUp declares the flags of the command serve, and returns the command. A nil Remote stands for the local engine.
func SetUp(app *cli.App, flags *flag.FlagSet, remote Remote) func(context.Context, []string) error {
	maxRuns := 16
	if queuesRuns(app.Workflow, remote) {
		flags.IntVar(&maxRuns, "max-runs", maxRuns, "work on at most `N` runs at once (default: 16)")
	}
	var services []service
	if app.Workflow.HasWebhook() || app.Workflow.FirstCallback() != nil {
		services = append(services, newWebhook(app, flags))
	}
	if app.Workflow.HasSchedule() && remote == nil {
		services = append(services, newScheduler(app, flags))
	} else if app.Workflow.HasSchedule() {
		services = append(services, newRemoteSchedule(app, flags))
	}
	alerts, admin := app.AlertFlags(flags), newAdmin(flags, remote == nil)
	return func(ctx context.Context, _ []string) error {
		if maxRuns < 1 {
			return errors.New("--max-runs must be at least 1")
		}
		if app.Log == console.Auto {
			app.Console = console.New(app.Stderr, console.Quiet)
		}
		app.Console.Shared = true
		if admin.address != "" {
			services = append(services, admin)
		}
		ctx, stop := context.WithCancel(ctx)
		s := newServer(ctx, app, alerts, maxRuns)
		s.remote = remote
		defer s.close()
		defer stop()
		return s.serve(services, stop)
	}
}

// queuesRuns reports whether any run goes through a server. A Remote starts the scheduled ones itself.
func queuesRuns(w *runtime.Workflow, remote Remote) bool { return remote == nil || w.HasWebhook() }

func newServer(ctx context.Context, app *cli.App, alerts *cli.Alerts, maxRuns int) *server {
	return &server{
		app: app, alerts: alerts, ctx: ctx, queue: newQueue(maxRuns),
		stuck: stuckRuns{runs: map[string]bool{}}, successes: make(chan runtime.Report, 1),
	}
}

func (s *server) serve(services []service, stop func()) (err error) {
	hasQueue := queuesRuns(s.app.Workflow, s.remote)
	if s.config, err = s.app.Config(); err != nil && hasQueue { // Otherwise it can do without a state folder.
		return err
	}
	if err = s.app.Workflow.CheckSettings(s.app.Env, s.config.State, nil, false); err != nil {
		return err
	}
	s.config.Prepare(s.app.Workflow)
	if err = s.alerts.Check(); err != nil {
		return err
	}
	if s.remote != nil {
		s.changes = append(s.changes, s.remote.StartWorker)
	}
	for _, service := range services {
		if err := service.prepare(s); err != nil {
			return err
		}
	}
	for _, change := range s.changes {
		if err := change(); err != nil {
			return err
		}
	}
	if hasQueue {
		if err := s.sweep(0); err != nil {
			return err
		}
		s.runs.Go(s.dispatch)
		s.runs.Go(s.keepSweeping)
	}
	s.heartbeats.Go(s.sendHeartbeats)
	ended := make(chan error)
	for _, service := range services {
		go func() { ended <- service.run(s) }()
	}
	for range services {
		err = errors.Join(err, <-ended)
		stop()
	}
	return err
}

// close waits for the runs to stop.
func (s *server) close() {
	s.runs.Wait()
	close(s.successes)
	defer s.heartbeats.Wait()
	if s.published != nil {
		_ = s.published.Close() // it is only a lock
	}
	if s.config.Inbox != nil {
		s.warnIf("", s.config.Inbox.Close())
	}
}

func (s *server) secrets() *runtime.Secrets { return s.config.Secrets(s.app.Workflow) }

func (s *server) folder() history.Folder { return history.In(s.config.State, s.app.Workflow.Name) }

func (s *server) setting(name string) string {
	value, _ := s.app.Env(name)
	return value
}

// sleep reports false if the server is asked to stop meanwhile.
func (s *server) sleep(d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-s.ctx.Done():
		return false
	}
}

func (s *server) log(level, event, run, message string) {
	s.app.Console.Write(console.Line{Level: level, Event: event, Run: run, Message: message})
}

// logRun logs what every run says, unless the log is quiet.
func (s *server) logRun(event, run, message string) {
	if s.app.Log != console.Quiet {
		s.log(console.Info, event, run, message)
	}
}

func (s *server) warnIf(run string, err error) {
	if err != nil {
		s.log(console.Warning, "unrecorded", run, "the inbox is not up to date: "+err.Error())
	}
}

// serveHTTP answers requests until the server is asked to stop, and then finishes those that have begun.
func (s *server) serveHTTP(listener net.Listener, handler http.Handler) error {
	web := &http.Server{Handler: handler, ReadHeaderTimeout: readTimeout, IdleTimeout: 2 * time.Minute}
	closed := make(chan error, 1)
	context.AfterFunc(s.ctx, func() { closed <- web.Shutdown(s.app.Abort) })
	if err := web.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return <-closed
}
