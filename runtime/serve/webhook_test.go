package serve

import (
	"context"
	"errors"
	"flag"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/cli"
	"github.com/flowc-dev/flowc/runtime/internal/console"
	"github.com/flowc-dev/flowc/runtime/internal/inbox"
	"github.com/flowc-dev/flowc/runtime/internal/sample"
	"github.com/flowc-dev/flowc/runtime/local"
)

// An adjustedWebhook lets a test change the inbox before it is used.
type adjustedWebhook struct {
	*webhook
	adjust   func(*inbox.Inbox)
	prepared chan struct{}
}

func (h adjustedWebhook) prepare(s *server) error {
	defer close(h.prepared)
	err := h.webhook.prepare(s)
	h.adjust(s.config.Inbox)
	return err
}

// listenWith starts a server that works on one run at a time.
func (r *rig) listenWith(adjust func(*inbox.Inbox)) {
	app, flags := cli.New(r.workflow), new(flag.FlagSet)
	app.Env, app.Console = sample.Env(r.env...), console.New(io.Discard, console.Quiet)
	h := adjustedWebhook{newWebhook(app, flags), adjust, make(chan struct{})}
	h.address = "127.0.0.1:0"
	ctx, cancel := context.WithCancel(context.Background())
	s, done := newServer(ctx, app, app.AlertFlags(flags), 1), make(chan struct{})
	go func() {
		defer close(done)
		defer s.close()
		if err := s.serve([]service{h}, cancel); err != nil {
			r.Error(err)
		}
	}()
	<-h.prepared
	stop := func() int {
		cancel()
		<-done
		return 0
	}
	r.url, r.stop = "http://"+h.listener.Addr().String(), stop
	r.Cleanup(func() { stop() })
}

func TestARequestThatIsAnswered503NeverRuns(t *testing.T) {
	for name, step := range map[string]runtime.Step{
		"its run waits for the flush": {},
		"its run begins at once":      {Responds: true},
		"its run needs a file":        {Responds: true, Remembers: true},
	} {
		t.Run(name, func(t *testing.T) {
			r, disk := newRig(t), new(sample.Disk)
			r.workflow.Steps = append(r.workflow.Steps, step)
			r.listenWith(func(in *inbox.Inbox) { in.Medium = disk.Medium })
			disk.BadFlushes.Store(1)
			r.post("503", `{"ids":["refused"]}`)
			r.stop()
			if sent, _ := r.Take(); slices.Contains(sent, "pay refused") {
				t.Error("its run has sent a write")
			}

			r.listen("--max-runs", "1")
			r.post("20", `{"ids":["a"]}`)
			r.await("Succeeded")
			r.stop()
			r.sent("get a", "pay a")
		})
	}
}

func TestARetryDoesNotGetTheAnswerOfAWithdrawnRun(t *testing.T) {
	r, disk := newRig(t), new(sample.Disk)
	s := newServer(t.Context(), cli.New(r.workflow), nil, 1)
	r.workflow.Steps = append(r.workflow.Steps, runtime.Step{Responds: true})
	s.config = local.Config{State: t.TempDir(), Env: sample.Env()}
	in := inbox.In(s.folder())
	in.Medium, s.config.Inbox = disk.Medium, in
	defer s.close()
	withdrawn, _, err := in.Add("id", "", "{}")
	disk.BadFlushes.Store(1)
	if err != nil || in.Flush(withdrawn) == nil {
		t.Fatal("the event was not withdrawn: ", err)
	}
	retry, _, unadded := in.Add("id", "", "{}")
	s.answer(jobFor(withdrawn), accepted(withdrawn.Run))
	s.answer(jobFor(retry), accepted(retry.Run))
	sealed, err := in.Answer("id")
	if kept, _ := s.openAnswer(sealed); err != nil || unadded != nil || !strings.Contains(string(kept.Body), retry.Run) {
		t.Errorf("run %s has the answer %s: %v, %v", retry.Run, kept.Body, unadded, err)
	}
}

func TestARequestThatCannotBeTakenBackIsNotAnswered503(t *testing.T) {
	r, disk := newRig(t), new(sample.Disk)
	r.listenWith(func(in *inbox.Inbox) { in.Medium = disk.Medium })
	disk.BadFlushes.Store(1000)
	r.post(`500 {"error":"the request could be neither recorded nor taken back`, `{"ids":["a"]}`)
	r.post("503", `{"ids":["a"]}`)
}

// A startingRemote takes every run.
type startingRemote struct {
	Remote
	onStart func()
}

func (r startingRemote) Start(local.Request, local.Config) (Session, error) {
	r.onStart()
	return nil, nil
}

func TestAnEventThatAnotherServerHandsToARemoteIsNotWithdrawn(t *testing.T) {
	r, disk := newRig(t), new(sample.Disk)
	s := newServer(t.Context(), cli.New(r.workflow), nil, 1)
	s.config = local.Config{State: t.TempDir(), Env: sample.Env()}
	accepting := inbox.In(s.folder())
	accepting.Medium, s.config.Inbox = disk.Medium, inbox.In(s.folder())
	defer accepting.Close()
	defer s.close()
	event, _, unadded := accepting.Add("", "", "{}")
	disk.BadFlushes.Store(1)
	var unflushed error
	s.remote = startingRemote{onStart: func() { unflushed = accepting.Flush(event) }}
	if _, err := s.resume(event.Run, s.config); err != nil || unadded != nil {
		t.Fatal(err, unadded)
	}
	if !errors.Is(unflushed, inbox.ErrInDoubt) {
		t.Errorf("the run has started, and its sender is told: %v", unflushed)
	}
}

func TestARunChangesNoFileBeforeItsEventIsFlushed(t *testing.T) {
	r, disk, path := newRig(t), new(sample.Disk), filepath.Join(t.TempDir(), "written")
	write := func(*runtime.Scope) ([]byte, error) { return nil, os.WriteFile(path, nil, 0o600) }
	r.workflow = sample.Workflow(write, runtime.Step{Responds: true}, runtime.Step{WritesFile: true})
	r.workflow.Webhooks = []runtime.Webhook{{}}
	r.listenWith(func(in *inbox.Inbox) { in.Medium = disk.Medium })
	disk.BadFlushes.Store(1)
	r.post("503", "")
	r.stop()
	if _, err := os.Stat(path); err == nil {
		t.Error("the run has written its file")
	}
}

func TestARunThatTheServerWillTryAgainIsNotAnsweredAsFailed(t *testing.T) {
	r, disk := newRig(t), new(sample.Disk)
	r.workflow.Steps = append(r.workflow.Steps, runtime.Step{Responds: true})
	r.Answer = func(context.Context, runtime.Attempt, string) (runtime.Reply, error) {
		disk.BadWrites.Store(1)
		return runtime.Reply{}, nil
	}
	r.listenWith(func(in *inbox.Inbox) { in.Medium = disk.Medium })
	r.post("202", `{"ids":["a"]}`)
}

func TestTheQueueIsLimitedInBytes(t *testing.T) {
	r, held := newRig(t), make(chan struct{})
	r.Answer = func(ctx context.Context, _ runtime.Attempt, _ string) (runtime.Reply, error) {
		close(held)
		<-ctx.Done()
		return runtime.Reply{}, ctx.Err()
	}
	r.listenWith(func(in *inbox.Inbox) { in.MaxWaiting = 1 << 20 })
	r.post("202", `{"ids":["a"]}`)
	<-held
	large := `{"ids":["` + strings.Repeat("x", 600<<10) + `"]}`
	r.post("202", large)
	header := r.post(`429 {"error":"the queue is full: the events that wait for a run may have 1 MiB of inputs"`, large)
	if header.Get("Retry-After") == "" {
		t.Error("the refusal has no Retry-After")
	}
	r.post("202", `{"ids":["small"]}`)
}
