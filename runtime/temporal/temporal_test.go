package temporal

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.temporal.io/api/common/v1"
	"go.temporal.io/api/enums/v1"
	historypb "go.temporal.io/api/history/v1"
	"go.temporal.io/api/temporalproto"
	workflowpb "go.temporal.io/api/workflow/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"
	sdk "go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/flowc-dev/flowc/internal/test/temporaltest"
	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/cli"
	"github.com/flowc-dev/flowc/runtime/internal/history"
	"github.com/flowc-dev/flowc/runtime/internal/sample"
	"github.com/flowc-dev/flowc/runtime/local"
	"github.com/flowc-dev/flowc/runtime/serve"
)

var update = flag.Bool("update", false, "record the histories again")

const recorded = "testdata/histories"

// everything returns a workflow with each thing that adds to a history: a parallel loop with a retry and a failure
// that is caught, a log, a wait and an approval.
func everything(parallel int) *runtime.Workflow {
	const send, pause, review = 0, 1, 2
	service := &sample.Service{}
	service.Answer = func(_ context.Context, _ runtime.Attempt, text string) (runtime.Reply, error) {
		if text == "3" {
			return runtime.Reply{}, sample.ErrBroken
		}
		return runtime.Reply{}, nil
	}
	action := service.Action()
	w := sample.Workflow(func(s *runtime.Scope) ([]byte, error) {
		done, err := runtime.Loop[int64, struct{}]{Over: runtime.Times(12), Body: func(s *runtime.Scope, i int64) (struct{}, runtime.Outcome, error) {
			_, err := sample.Send(s, send, action, sample.Request{Text: strconv.FormatInt(i, 10)})
			return struct{}{}, runtime.Succeeded, err
		}}.Run(s)
		if err = errors.Join(err, s.Log(pause, "resting"), s.Wait(pause, 10*time.Millisecond)); err != nil {
			return nil, err
		}
		approved, err := s.Approve(review, "Done?", time.Hour)
		return fmt.Appendf(nil, `{"failed":%d,"approved":%t}`, done.Stats.Failed, approved), err
	},
		runtime.Step{Name: "send", Kind: "http", Each: true, Parallel: parallel, Retry: 1, Continue: true, Price: 1},
		runtime.Step{Name: "pause", Kind: "wait", Pauses: true}, runtime.Step{Name: "review", Kind: "approval", Pauses: true})
	w.Actions = []runtime.Performer{action}
	return w
}

// folderBlobStore keeps parts as files.
type folderBlobStore string

func (d folderBlobStore) put(_ context.Context, _, digest string, content []byte) error {
	return os.WriteFile(filepath.Join(string(d), digest+".part"), content, 0o644)
}

func (d folderBlobStore) get(_ context.Context, _, digest string) ([]byte, error) {
	return os.ReadFile(filepath.Join(string(d), digest+".part"))
}

func replay(w *runtime.Workflow, h *historypb.History) error {
	payloads := converterFor(must(runtime.NewCipher(temporaltest.Key)))
	replayer := must(worker.NewWorkflowReplayerWithOptions(worker.WorkflowReplayerOptions{
		DataConverter: payloads, FailureConverter: sdk.NewDefaultFailureConverter(sdk.DefaultFailureConverterOptions{DataConverter: payloads}),
	}))
	replayer.RegisterWorkflowWithOptions(must(newHost(w, folderBlobStore(recorded), sample.Env(), nil)).execute, workflow.RegisterOptions{Name: w.Name})
	return replayer.ReplayWorkflowHistory(logger{secrets: runtime.NewSecrets(sample.Env())}, h)
}

// TestRecordedHistoriesReplay fails for a change that would strand the runs which are under way. It needs no server.
func TestRecordedHistoriesReplay(t *testing.T) {
	if *update {
		record(t)
	}
	paths := must(filepath.Glob(recorded + "/*.json"))
	if len(paths) < 2 {
		t.Fatalf("%d histories are recorded, so none is of a continuation", len(paths))
	}
	for i, path := range paths {
		h := must(client.HistoryFromJSON(bytes.NewReader(must(os.ReadFile(path))), client.HistoryJSONOptions{}))
		if err := replay(everything(3), h); err != nil {
			t.Errorf("%s: %v", path, err)
		}
		if i == 0 && replay(everything(2), h) == nil {
			t.Errorf("%s replays under another workflow too", path)
		}
	}
}

func record(t *testing.T) {
	server := temporaltest.Start(t, 35)
	c := work(t, server, everything(3))
	s := must(c.start(t.Context(), local.Request{}))
	s.config = &local.Config{Idle: func(bool) {
		check(c.client.SignalWorkflow(t.Context(), s.run, "", answerSignal, outcome{ID: "2", Answer: history.Approved}))
	}}
	if result, err := s.Run(t.Context()); string(result.Outputs) != `{"failed":1,"approved":true}` {
		t.Fatalf("the run gave %s, %v", result.Outputs, err)
	}
	check(errors.Join(os.RemoveAll(recorded), os.MkdirAll(recorded, 0o755)))
	for i, h := range server.Histories(t, s.run) {
		text := string(must(temporalproto.CustomJSONMarshalOptions{}.Marshal(h)))
		text = strings.NewReplacer(must(os.Hostname()), "machine", `{"eventId"`, "\n"+`{"eventId"`).Replace(text)
		check(os.WriteFile(fmt.Sprintf("%s/%d.json", recorded, i), []byte(text+"\n"), 0o644))
	}
}

func connectTo(t *testing.T, server *temporaltest.Server, w *runtime.Workflow) *connection {
	app := cli.New(w)
	app.Env = sample.Env(strings.FieldsFunc(strings.Join(server.Env, "\n"), func(r rune) bool { return r == '=' || r == '\n' })...)
	c := must(connect(t.Context(), app))
	t.Cleanup(c.client.Close)
	return c
}

// work connects to the server, and is a worker until the test ends.
func work(t *testing.T, server *temporaltest.Server, w *runtime.Workflow) *connection {
	c := connectTo(t, server, w)
	t.Cleanup(must(c.startWorker(func(err error) { t.Error(err) })))
	return c
}

func TestOnServer(t *testing.T) {
	server := temporaltest.Start(t, 0)
	c := work(t, server, everything(1))
	t.Run("lost messages", func(t *testing.T) { testLostMessages(t, server) })
	t.Run("parts", func(t *testing.T) { testPartWorkflows(t, c) })
	t.Run("schedule times", func(t *testing.T) { testScheduleTimes(t, c) })
	t.Run("deleted history", func(t *testing.T) { testDeletedHistory(t, c) })
}

// A listed run whose history is gone is a failure, unless its memo says otherwise.
func testDeletedHistory(t *testing.T, c *connection) {
	for _, status := range []runtime.Status{runtime.StatusSucceeded, runtime.StatusFailed} {
		var memo runMemo
		memo.Status, memo.Cost = status, new(int64)
		result, err := c.resultOf(t.Context(), &workflowpb.WorkflowExecutionInfo{
			Execution: &common.WorkflowExecution{WorkflowId: "deleted"},
			Memo:      &common.Memo{Fields: map[string]*common.Payload{memoKey: must(converter.GetDefaultDataConverter().ToPayload(memo))}},
		})
		if report := result.Report; err != nil || report.Status != status || (report.Error == nil) != (status == runtime.StatusSucceeded) {
			t.Errorf("a run that has %s: %+v, %v", status, report, err)
		}
	}
}

// A part's workflow lasts as long as its run.
func testPartWorkflows(t *testing.T, c *connection) {
	start := func(id, queue, kind string, args ...any) client.WorkflowRun {
		return must(c.client.ExecuteWorkflow(t.Context(), client.StartWorkflowOptions{ID: id, TaskQueue: queue}, kind, args...))
	}
	start("open", "nobody's", "orders")
	if err := start("spare", c.blobs.queue, partWorkflowType, []byte("part"), "gone").Get(t.Context(), nil); err != nil {
		t.Errorf("the part's workflow for a run that is gone: %v", err)
	}
	start("needed", c.blobs.queue, partWorkflowType, []byte("part"), "open")
	for events := c.client.GetWorkflowHistory(t.Context(), "needed", "", true, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
		if must(events.Next()).GetEventType() == enums.EVENT_TYPE_TIMER_STARTED {
			return
		}
	}
	t.Error("the part's workflow for a run that is open has ended")
}

// countingBlobStore counts the parts that are read.
type countingBlobStore struct {
	folderBlobStore
	reads int
}

func (d *countingBlobStore) get(ctx context.Context, run, digest string) ([]byte, error) {
	d.reads++
	return d.folderBlobStore.get(ctx, run, digest)
}

// Three workers take turns at a run's executions. Each reads a segment at most once, and the pace holds throughout.
func TestContinuingIsLinear(t *testing.T) {
	const items, perExecution, workers, pace = 30_000, 600, 3, 100 * time.Millisecond
	w := sample.Each(new(sample.Service).Action(), runtime.Step{Parallel: 8, Pace: pace}, runtime.Write, items)
	parts := &countingBlobStore{folderBlobStore: folderBlobStore(t.TempDir())}
	var hosts []*host
	for range workers {
		hosts = append(hosts, must(newHost(w, parts, sample.Env(), nil)))
	}
	p, s, now := blobCodec{parts, "run"}, &state{}, time.Unix(1, 0)
	sent, last := map[string]bool{}, time.Time{}
	for execution := 0; ; execution++ {
		h := hosts[execution%workers]
		m := must(h.restore(p, s, runParams{}))
		outcomes := []outcome{{Time: now.UnixMicro()}}
		for m.feed(outcomes[0]); len(outcomes) < perExecution && !m.ended; m.dropDone() {
			r := m.unsent[0]
			now = r.coroutine.pausedUntil
			if sent[r.id] || now.Sub(last) < pace && len(sent) > 1 {
				t.Fatalf("request %s is a repeat, or comes %s after the one before", r.id, now.Sub(last))
			}
			sent[r.id], last = true, now
			outcomes = append(outcomes, outcome{ID: r.id, Time: now.UnixMicro(), Body: "null"})
			m.feed(outcomes[len(outcomes)-1])
		}
		if m.ended {
			if len(sent) != items || m.err != nil || parts.reads == 0 || parts.reads > (workers-1)*execution {
				t.Errorf("%d requests, %d parts read for %d segments, error %v", len(sent), parts.reads, execution, m.err)
			}
			return
		}
		check(s.extend(t.Context(), p, outcomes))
		h.machines.put(p.run, s, m)
	}
}

// The server's own account of a Schedule's times, over a year, is held to the local engine's.
func testScheduleTimes(t *testing.T, c *connection) {
	from := time.Now()
	until := from.AddDate(1, 0, 0)
	for i, trigger := range [][]runtime.Schedule{
		{{Cron: "30 2 * * *", Zone: "Europe/Berlin"}}, {{Cron: "0,30 1 * * *", Zone: "America/New_York"}},
		{{Cron: "15 2 * * 7", Zone: "Australia/Lord_Howe"}}, {{Cron: "30 */2 * 3,10 sun", Zone: "Europe/Berlin"}},
		{{Cron: "0 9 1,15 * mon-fri"}}, {{Cron: "0 9 */10 * ?"}}, {{Cron: "@weekly", Zone: "Asia/Tokyo"}},
		{{Cron: "30 2 * * sun", Zone: "Europe/Berlin"}, {Cron: "0,30 2 1,28,31 * *", Zone: "Europe/Berlin"}},
	} {
		c.workflow = &runtime.Workflow{Name: fmt.Sprint("timed", i), Schedules: trigger, Bind: c.workflow.Bind}
		set := must((&remote{connection: c}).PrepareSchedule(t.Context(), nil))
		if err := set(); err != nil {
			t.Fatalf("%v: %v", trigger, err)
		}
		var want, got []time.Time
		next := must(serve.ParseTimetable(trigger)).Next
		for at := next(from); at.Before(until); at = next(at) {
			want = append(want, at)
		}
		for _, at := range must(c.client.WorkflowService().ListScheduleMatchingTimes(t.Context(), &workflowservice.ListScheduleMatchingTimesRequest{
			Namespace: c.namespace, ScheduleId: scheduleID(c.workflow), StartTime: timestamppb.New(from), EndTime: timestamppb.New(until),
		})).GetStartTime() {
			got = append(got, at.AsTime().Truncate(time.Minute))
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%v (-local +temporal):\n%s", trigger, diff)
		}
	}
}

func TestOnlyAServerOnThisMachineNeedsNoKey(t *testing.T) {
	env := sample.Env("XDG_STATE_HOME", t.TempDir())
	if first, second := must(keyFor("localhost:7233", env)), must(keyFor("[::1]:7233", env)); len(first) < 26 || first != second {
		t.Errorf("two processes on this machine have the keys %q and %q", first, second)
	}
	if _, err := keyFor("temporal.example.com:7233", env); err == nil || !strings.Contains(err.Error(), "set FLOWC_STATE_KEY") {
		t.Errorf("another machine, with no key: %v", err)
	}
	if key := must(keyFor("temporal.example.com:7233", sample.Env("FLOWC_STATE_KEY", "given"))); key != "given" {
		t.Errorf("the key is %q", key)
	}
}
