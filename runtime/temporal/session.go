package temporal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"go.temporal.io/api/enums/v1"
	historypb "go.temporal.io/api/history/v1"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/internal/console"
	"github.com/flowc-dev/flowc/runtime/internal/history"
	"github.com/flowc-dev/flowc/runtime/local"
)

// noWorkerWarningDelay is how long a session waits before it checks whether the run has a worker.
const noWorkerWarningDelay = 3 * time.Second

// A session follows a run that has been started.
type session struct {
	*connection
	run       string
	execution string // the next to follow
	past      int64  // how many of its events came before the session
	// config is set for a run that is served, which goes on when the session is asked to stop.
	config *local.Config

	result *runResult
	idle   bool
}

func (s *session) ID() string { return s.run }

// Run relays the run's log until it ends. When ctx ends, the run is asked to stop, unless it waits for a person.
func (s *session) Run(ctx context.Context) (local.Result, error) {
	defer s.app.Console.Clear()
	if s.workflow.UsesFiles() {
		downloads := s.downloads()
		defer func() {
			if s.result != nil && s.result.State == nil {
				_ = os.RemoveAll(downloads) // what is left costs only room
			}
		}()
		stop, err := s.serveFiles(s.run, downloads)
		if err != nil {
			return s.unknown(err)
		}
		defer stop()
	}
	following, leave := context.WithCancel(s.app.Abort)
	defer leave()
	defer context.AfterFunc(ctx, func() { s.interrupt(following, leave) })()
	defer time.AfterFunc(noWorkerWarningDelay, func() { s.lookForWorker(following) }).Stop()

	for s.execution != "" {
		execution := s.execution
		s.execution = ""
		err := s.events(following, s.run, execution, true, func(event *historypb.HistoryEvent) error { return s.handleEvent(following, event) })
		if following.Err() != nil {
			return s.unknown(runtime.ErrInterrupted)
		}
		s.past = 0
		if err != nil {
			return s.unknown(fmt.Errorf("cannot follow run %s, which may go on: %w", s.run, err))
		}
	}
	return s.conclude()
}

// conclude returns the result of a run whose last event has been read.
func (s *session) conclude() (local.Result, error) {
	if s.result == nil {
		return s.unknown(fmt.Errorf("run %s was ended from outside", s.run))
	}
	outputs, err := s.secrets.Unseal(s.result.Outputs)
	if err != nil {
		return s.unknown(fmt.Errorf("run %s has succeeded, and --resume %[1]s gives its outputs, but %w", s.run, err))
	}
	result := local.Result{Outputs: []byte(outputs), Report: s.result.Report, Remedy: s.result.Remedy}
	// A run on Temporal cannot be resumed after an edit, so only a broken file can be mended.
	isStuck := result.Remedy == runtime.Edit && !s.workflow.UsesFiles()
	result.Resumable = s.result.State != nil && s.workflow.Durable() && !isStuck
	if result.Remedy == runtime.Edit {
		result.Remedy = runtime.CorrectFile
	}
	if failure := result.Report.Error; failure != nil {
		return result, errors.New(failure.String())
	}
	return result, nil
}

// downloads returns the folder in which the run's downloads wait for it to succeed.
func (s *session) downloads() string {
	state, _ := s.app.State()
	return filepath.Join(cmp.Or(state, os.TempDir()), "downloads", s.run)
}

// unknown is the result of a run whose end was not seen.
func (s *session) unknown(cause error) (local.Result, error) {
	report := runtime.Report{Workflow: s.workflow.Name, Run: s.run, Status: runtime.StatusFailed, Error: &runtime.ErrorReport{Message: cause.Error()}}
	left := errors.Is(cause, runtime.ErrInterrupted)
	if left {
		report.Status = runtime.StatusInterrupted
	}
	return local.Result{Report: report, Resumable: left && s.config == nil}, cause
}

func (s *session) interrupt(ctx context.Context, leave func()) {
	if s.config != nil {
		leave()
		return
	}
	if info, err := s.describe(ctx, s.run); err == nil {
		if run, _ := readMemo(info); run.Status == history.Waiting {
			s.log(console.Info, "left", s.run, "The run still waits for its approval, and goes on when it has one.")
			leave()
			return
		}
	}
	s.log(console.Info, "stopping", s.run, "Stopping when the requests in flight are answered. Interrupt again to leave at once.")
	if err := s.client.CancelWorkflow(ctx, s.run, ""); err != nil && !isNotFound(err) {
		s.log(console.Error, "stopping", s.run, "the run could not be asked to stop, and goes on: "+err.Error())
		leave()
	}
}

func (s *session) lookForWorker(ctx context.Context) {
	queue, err := s.client.DescribeTaskQueue(ctx, s.blobs.queue, enums.TASK_QUEUE_TYPE_WORKFLOW)
	if err == nil && len(queue.GetPollers()) == 0 {
		s.log(console.Warning, "no_worker", s.run, fmt.Sprintf(
			"the run waits, for no worker is on the task queue %s; start one with the command `worker`, and the same $%s", s.blobs.queue, runtime.KeyVariable))
	}
}

func (s *session) handleEvent(ctx context.Context, event *historypb.HistoryEvent) error {
	if continued := event.GetWorkflowExecutionContinuedAsNewEventAttributes(); continued != nil {
		s.execution = continued.GetNewExecutionRunId()
	}
	if failed := event.GetWorkflowTaskFailedEventAttributes().GetFailure(); failed.GetApplicationFailureInfo() != nil {
		s.log(console.Warning, "stalled", s.run, "a worker could not go on with the run, and Temporal will try again: "+failed.GetMessage())
	}
	m, err := s.reader(s.run).message(ctx, event)
	s.result = m.ending
	if m.tasks != nil {
		s.setIdle(false)
	}
	if m.notes.Response != nil && s.config != nil {
		response, err := convertResponse(s.secrets.Unseal, *m.notes.Response)
		if err != nil {
			return err
		}
		s.config.Respond(response)
	}
	for _, line := range m.notes.Lines {
		if line.Event == waitEvent || line.Event == approvalEvent {
			s.setIdle(true)
		}
		if line.Event != console.StepEvent || event.GetEventId() > s.past {
			s.app.Console.Relay(line)
		}
	}
	if m.notes.Dropped > 0 {
		s.log(console.Warning, "dropped", s.run, fmt.Sprintf("%d lines and passes were not kept", m.notes.Dropped))
	}
	return err
}

func (s *session) setIdle(idle bool) {
	if s.config != nil && idle != s.idle {
		s.idle = idle
		s.config.Idle(idle)
	}
}
