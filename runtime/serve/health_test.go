package serve

import (
	"context"
	"encoding/json"
	"flag"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/cli"
	"github.com/flowc-dev/flowc/runtime/internal/console"
	"github.com/flowc-dev/flowc/runtime/internal/sample"
)

// An unservedAdmin accepts no connections, since waiting for one would stop a synctest bubble's clock.
type unservedAdmin struct{ *admin }

func (a unservedAdmin) run(s *server) error {
	<-s.ctx.Done()
	return a.listener.Close()
}

// A scheduleRig serves an hourly schedule in a synctest bubble.
type scheduleRig struct {
	*rig
	admin http.Handler
	posts chan runtime.Report
}

func newScheduleRig(t *testing.T) *scheduleRig {
	r := &scheduleRig{rig: newRig(t), posts: make(chan runtime.Report, 100)}
	r.workflow.Webhooks, r.workflow.Schedules = nil, []runtime.Schedule{{Cron: "0 * * * *"}}
	r.env = append(r.env, "FLOWC_ON_SUCCESS", "http://heartbeat.test")
	return r
}

func (r *scheduleRig) start() {
	app, a := cli.New(r.workflow), &admin{address: "127.0.0.1:0"}
	app.Env, app.Console = sample.Env(r.env...), console.New(io.Discard, console.Quiet)
	app.PostReport = func(_ context.Context, _ string, report runtime.Report, _ string) error {
		r.posts <- report
		return nil
	}
	flags := flag.NewFlagSet("", flag.PanicOnError)
	services := []service{newScheduler(app, flags), unservedAdmin{a}}
	_ = flags.Parse([]string{"--ids", `["a","b"]`})
	ctx, cancel := context.WithCancel(context.Background())
	s, done := newServer(ctx, app, app.AlertFlags(flags), 1), make(chan struct{})
	go func() {
		defer close(done)
		defer s.close()
		if err := s.serve(services, cancel); err != nil {
			r.Error(err)
		}
	}()
	synctest.Wait()
	r.admin, r.stop = a.handler(), func() int {
		cancel()
		<-done
		return 0
	}
	stop := r.stop
	r.Cleanup(func() { stop() })
}

// expect checks the kinds of the schedule's problems, in /healthz and in /metrics.
func (r *scheduleRig) expect(want string) health {
	r.Helper()
	get := func(path string) *httptest.ResponseRecorder {
		reply := httptest.NewRecorder()
		r.admin.ServeHTTP(reply, httptest.NewRequest(http.MethodGet, "http://localhost"+path, nil))
		return reply
	}
	reply, metrics := get("/healthz"), get("/metrics").Body.String()
	var now health
	if err := json.Unmarshal(reply.Body.Bytes(), &now); err != nil {
		r.Fatal(err)
	}
	var kinds []string
	for _, p := range now.Schedule.Problems {
		kinds = append(kinds, p.Kind)
	}
	if got := strings.Join(kinds, " "); got != want || (reply.Code == http.StatusOK) != (want == "") {
		r.Errorf("at %s: got %d %s, want the problems %q", time.Now().UTC(), reply.Code, reply.Body, want)
	}
	for _, kind := range []string{scheduleHeld, scheduleFailing, scheduleMissed} {
		if strings.Contains(metrics, `problem="`+kind+`"} 1`) != strings.Contains(want, kind) {
			r.Errorf("want the problems %q in:\n%s", want, metrics)
		}
	}
	return now
}

func TestHealthTellsOfAScheduleThatFailsOrIsHeld(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newScheduleRig(t)
		r.start()
		time.Sleep(61 * time.Minute)
		firstSuccess := r.expect("").Schedule.LastSuccess
		r.FailOn("pay b", sample.ErrUnanswered)
		time.Sleep(time.Hour)
		r.expect("failing")
		r.stop()
		r.start()
		if now := r.expect("failing"); now.WritesInDoubt != 1 || firstSuccess.Hour() != 1 || !now.Schedule.LastSuccess.Equal(firstSuccess) {
			t.Errorf("after a restart: %+v, %+v", now, now.Schedule)
		}
		time.Sleep(time.Hour)
		held := r.expect("held failing").Schedule.Problems[0].Run

		command := cli.New(r.workflow)
		command.Env, command.Stdout = sample.Env(r.env...), io.Discard
		command.Run(t.Context(), []string{"abandon", held})
		r.expect("")
		if len(r.posts) != 1 {
			t.Errorf("%d heartbeats for one success", len(r.posts))
		}
	})
}

func TestHealthTellsOfAMissedTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newScheduleRig(t)
		r.workflow.Steps[sample.Get].Timeout = 2 * time.Hour
		r.Answer = func(_ context.Context, _ runtime.Attempt, text string) (runtime.Reply, error) {
			if text == "get a" && time.Now().UTC().Hour() == 1 {
				time.Sleep(90 * time.Minute)
			}
			return runtime.Reply{}, nil
		}
		r.start()
		for _, want := range []string{"", "missed", ""} {
			time.Sleep(61 * time.Minute)
			r.expect(want)
		}
	})
}

func TestHeartbeatsAreSpacedOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		app, posts := cli.New(r.workflow), 0
		app.Env = sample.Env("FLOWC_ON_SUCCESS", "http://heartbeat.test")
		app.PostReport = func(context.Context, string, runtime.Report, string) error {
			posts++
			return nil
		}
		ctx, stop := context.WithCancel(t.Context())
		s := newServer(ctx, app, app.AlertFlags(new(flag.FlagSet)), 1)
		if err := s.alerts.Check(); err != nil {
			t.Fatal(err)
		}
		s.heartbeats.Go(s.sendHeartbeats)
		for range 200 {
			s.noteSuccess(runtime.Report{Status: runtime.StatusSucceeded}, true)
			time.Sleep(heartbeatInterval / 140)
		}
		stop()
		s.close()
		if posts != 3 {
			t.Errorf("%d heartbeats, want one at once, one after the interval and one at the stop", posts)
		}
	})
}
