package serve

import (
	"context"
	"flag"
	"io"
	"iter"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/cli"
	"github.com/flowc-dev/flowc/runtime/internal/sample"
	"github.com/flowc-dev/flowc/runtime/local"
)

// A fakeRemote has a schedule whose runs the test ends, by a clock that is an hour behind.
type fakeRemote struct {
	Remote
	mutex  sync.Mutex
	ended  []EndedRun
	outage error
	posted []string
}

func (f *fakeRemote) SetSchedule(context.Context, []byte) error { return nil }

func (f *fakeRemote) ScheduledRuns(_ context.Context, after time.Time) iter.Seq2[EndedRun, error] {
	return func(yield func(EndedRun, error) bool) {
		f.mutex.Lock()
		defer f.mutex.Unlock()
		for _, run := range slices.Backward(f.ended) {
			if !run.At.After(after) || !yield(run, f.outage) {
				return
			}
		}
	}
}

// fail ends a run, and gives a server the time to see it. Until the next one, asking for it gives outage.
func (f *fakeRemote) fail(run string, outage error) {
	report := runtime.Report{Run: run, Status: runtime.StatusFailed, Error: &runtime.ErrorReport{}}
	f.mutex.Lock()
	f.ended, f.outage = append(f.ended, EndedRun{local.Result{Report: report}, time.Now().Add(-time.Hour)}), outage
	f.mutex.Unlock()
	time.Sleep(3 * lookInterval)
}

func (f *fakeRemote) serve(t *testing.T, env ...string) (stop func()) {
	workflow := newScheduleRig(t).workflow
	app := cli.New(workflow)
	app.Stderr, app.Env = io.Discard, sample.Env(append(env, "FLOWC_ON_FAILURE", "http://alerts.test")...)
	app.PostReport = func(_ context.Context, _ string, report runtime.Report, _ string) error {
		f.posted = append(f.posted, report.Run)
		return nil
	}
	app.Commands = []cli.Command{{Name: "serve", Setup: func(app *cli.App, flags *flag.FlagSet) func(context.Context, []string) error {
		return SetUp(app, flags, f)
	}}}
	ctx, cancel := context.WithCancel(t.Context())
	status := make(chan int)
	go func() { status <- app.Run(ctx, []string{"serve"}) }()
	synctest.Wait()
	return func() {
		cancel()
		if got := <-status; got != 0 {
			t.Errorf("exit status %d", got)
		}
	}
}

func TestEachFailureOfARemoteScheduleIsPostedOnce(t *testing.T) {
	t.Setenv("HOME", "") // With these, there is no default state folder.
	t.Setenv("LocalAppData", "")
	synctest.Test(t, func(t *testing.T) {
		f, state := new(fakeRemote), t.TempDir()
		f.fail("before any server", nil)
		stop := f.serve(t, "FLOWC_STATE", state)
		f.fail("in an outage", ErrUnavailable)
		f.fail("after it", nil)
		stop()
		f.fail("between servers", nil)
		f.serve(t, "FLOWC_STATE", state)()
		stop = f.serve(t)
		f.fail("with no state folder", nil)
		stop()
		if diff := cmp.Diff([]string{"in an outage", "after it", "between servers", "with no state folder"}, f.posted); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	})
}
