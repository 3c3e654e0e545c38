package serve

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/cli"
	"github.com/flowc-dev/flowc/runtime/internal/console"
	"github.com/flowc-dev/flowc/runtime/internal/sample"
	"github.com/flowc-dev/flowc/runtime/local"
)

// A fakeRemote has a schedule whose runs the test ends, by a clock that is an hour behind.
type fakeRemote struct {
	Remote
	*testing.T
	mutex  sync.Mutex
	ended  []EndedRun // the latest first
	outage error
	posted []string
	// changes names what a server has had it do.
	changes []string
	server  *server
}

func (f *fakeRemote) StartWorker() error { return f.change("worker") }

func (f *fakeRemote) PrepareSchedule(_ context.Context, inputs []byte) (set func() error, err error) {
	if strings.Contains(string(inputs), "refused") {
		err = errors.New("the input is refused")
	}
	return func() error { return f.change("schedule") }, err
}

func (f *fakeRemote) change(what string) error {
	f.changes = append(f.changes, what)
	return nil
}

func (f *fakeRemote) OnAttempt(func(*runtime.Effect, *runtime.Usage, error)) {}

func (f *fakeRemote) ScheduledRuns(_ context.Context, after time.Time) iter.Seq2[EndedRun, error] {
	return func(yield func(EndedRun, error) bool) {
		f.mutex.Lock()
		defer f.mutex.Unlock()
		for _, run := range f.ended {
			if !run.At.After(after) || !yield(run, f.outage) {
				return
			}
		}
	}
}

// list shows a run that ended some time ago, and gives a server the time to see it.
func (f *fakeRemote) list(id string, status runtime.Status, ago time.Duration) {
	report := runtime.Report{Run: id, Status: status, Ended: time.Now().Add(-time.Hour - ago)}
	if status != runtime.StatusSucceeded {
		report.Error = new(runtime.ErrorReport)
	}
	f.mutex.Lock()
	f.ended = append(f.ended, EndedRun{id, report.Ended, func() (local.Result, error) { return local.Result{Report: report}, nil }})
	slices.SortFunc(f.ended, func(a, b EndedRun) int { return b.At.Compare(a.At) })
	f.mutex.Unlock()
	time.Sleep(2*lookInterval + time.Millisecond)
}

// fail ends a run. Until the next one, asking for it gives outage.
func (f *fakeRemote) fail(id string, outage error) {
	f.mutex.Lock()
	f.outage = outage
	f.mutex.Unlock()
	f.list(id, runtime.StatusFailed, 0)
}

func (f *fakeRemote) serve(env ...string) (stop func()) {
	app, flags := cli.New(newScheduleRig(f.T).workflow), new(flag.FlagSet)
	app.Env, app.Console = sample.Env(append(env, "FLOWC_ON_FAILURE", "http://alerts.test")...), console.New(io.Discard, console.Quiet)
	app.PostReport = func(_ context.Context, _ string, report runtime.Report, _ string) error {
		f.posted = append(f.posted, report.Run)
		return nil
	}
	ctx, cancel := context.WithCancel(f.Context())
	s, ended := newServer(ctx, app, app.AlertFlags(flags), 1), make(chan error)
	s.remote, f.server = f, s
	go func() {
		defer s.close()
		ended <- s.serve([]service{newRemoteSchedule(app, flags)}, cancel)
	}()
	synctest.Wait()
	return func() {
		cancel()
		if err := <-ended; err != nil {
			f.Error(err)
		}
	}
}

func (f *fakeRemote) hasPosted(want ...string) {
	f.Helper()
	if diff := cmp.Diff(want, f.posted); diff != "" {
		f.Errorf("(-want +got):\n%s", diff)
	}
}

// isFailing checks which run the health check says has failed, if any.
func (f *fakeRemote) isFailing(want string) {
	f.Helper()
	got := ""
	for _, p := range f.server.health().Schedule.Problems {
		got += p.Run
	}
	if got != want {
		f.Errorf("the failing run is %q, want %q", got, want)
	}
}

func TestEachFailureOfARemoteScheduleIsPostedOnce(t *testing.T) {
	t.Setenv("HOME", "") // With these, there is no default state folder.
	t.Setenv("LocalAppData", "")
	synctest.Test(t, func(t *testing.T) {
		f, state := &fakeRemote{T: t}, t.TempDir()
		f.fail("before any server", nil)
		stop := f.serve("FLOWC_STATE", state)
		f.fail("in an outage", ErrUnavailable)
		f.fail("after it", nil)
		stop()
		f.fail("between servers", nil)
		f.serve("FLOWC_STATE", state)()
		stop = f.serve()
		f.fail("with no state folder", nil)
		stop()
		f.hasPosted("in an outage", "after it", "between servers", "with no state folder")
	})
}

func TestARemoteRunThatIsListedLateIsPostedOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, state := &fakeRemote{T: t}, t.TempDir()
		stop := f.serve("FLOWC_STATE", state)
		f.list("success", runtime.StatusSucceeded, 0)
		latest := f.ended[0].At
		f.list("late", runtime.StatusFailed, time.Minute)
		f.isFailing("")
		f.list("failure", runtime.StatusFailed, 0)
		f.list("at the same time", runtime.StatusFailed, time.Since(latest)-time.Hour)
		f.list("late success", runtime.StatusSucceeded, time.Hour)
		f.isFailing("failure")
		if got := f.server.health().Schedule.LastSuccess; !got.Equal(latest) {
			t.Errorf("the last success is at %s, want %s", got, latest)
		}
		stop()
		f.list("between servers", runtime.StatusFailed, time.Hour)
		f.serve("FLOWC_STATE", state)()
		f.isFailing("failure")
		f.hasPosted("late", "failure", "at the same time", "between servers")
	})
}

func TestTheRecordOfRemoteRunsStaysSmall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, state := &fakeRemote{T: t}, t.TempDir()
		var want []string
		for i := range maxLookBack + 10 {
			f.fail(fmt.Sprint("old ", i), nil)
		}
		f.serve("FLOWC_STATE", state)()
		for i := range maxLookBack + 10 {
			want = append(want, fmt.Sprint("new ", i))
			f.fail(want[i], nil)
		}
		f.serve("FLOWC_STATE", state)()
		f.serve("FLOWC_STATE", state)()
		f.hasPosted(want...)
		content, err := os.ReadFile(filepath.Join(string(f.server.folder()), "reported"))
		if kept := strings.Count(string(content), "\n"); err != nil || kept != maxLookBack {
			t.Errorf("the record has %d runs: %v", kept, err)
		}
	})
}

func TestARecordWithOnlyATimeCoversTheRemoteRunsUpToIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, state := &fakeRemote{T: t}, t.TempDir()
		f.serve("FLOWC_STATE", state)()
		f.fail("covered", nil)
		if err := os.WriteFile(filepath.Join(string(f.server.folder()), "reported"), []byte(f.ended[0].At.Format(time.RFC3339Nano)), 0o600); err != nil {
			t.Fatal(err)
		}
		f.fail("later", nil)
		f.serve("FLOWC_STATE", state)()
		f.hasPosted("later")
	})
}

func TestAServerThatNeverSawItsRemoteLeavesTheFailuresToTheNext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, state := &fakeRemote{T: t}, t.TempDir()
		f.fail("before any server", ErrUnavailable)
		f.serve("FLOWC_STATE", state)()
		time.Sleep(2 * time.Hour)
		f.fail("between servers", nil)
		f.serve("FLOWC_STATE", state)()
		f.hasPosted("between servers")
	})
}

// Temporal's cancellation interrupts a run, and no server resumes it.
func TestAnInterruptedRemoteRunIsFailing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, state := &fakeRemote{T: t}, t.TempDir()
		stop := f.serve("FLOWC_STATE", state)
		f.list("cancelled", runtime.StatusInterrupted, 0)
		f.isFailing("cancelled")
		stop()
		stop = f.serve("FLOWC_STATE", state)
		f.isFailing("cancelled")
		f.list("success", runtime.StatusSucceeded, 0)
		f.isFailing("")
		stop()
		f.hasPosted("cancelled")
	})
}

func TestABadFlagChangesNothingOnARemote(t *testing.T) {
	for _, bad := range [][]string{{"--admin-listen", "127.0.0.1"}, {"--listen", "127.0.0.1"}, {"--on-failure", "nowhere"}, {"--max-runs", "0"}, {"--ids", `["refused"]`}} {
		f, r := &fakeRemote{T: t}, newScheduleRig(t)
		r.workflow.Webhooks = []runtime.Webhook{{}}
		app, log := cli.New(r.workflow), new(strings.Builder)
		app.Stderr, app.Env = log, sample.Env("FLOWC_STATE", t.TempDir())
		app.PostReport = func(context.Context, string, runtime.Report, string) error { return nil }
		app.Commands = []cli.Command{{Name: "serve", Setup: func(app *cli.App, flags *flag.FlagSet) func(context.Context, []string) error {
			return SetUp(app, flags, f)
		}}}
		status := app.Run(t.Context(), append([]string{"serve", "--listen", "127.0.0.1:0"}, bad...))
		if status != 2 || f.changes != nil || !strings.Contains(log.String(), bad[0]) && !strings.Contains(log.String(), "is refused") {
			t.Errorf("%q: exit status %d after %q: %s", bad, status, f.changes, log)
		}
	}
}
