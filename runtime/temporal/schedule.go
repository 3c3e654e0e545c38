package temporal

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"iter"
	"slices"
	"time"

	"go.temporal.io/api/enums/v1"
	workflowpb "go.temporal.io/api/workflow/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	sdk "go.temporal.io/sdk/temporal"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/cli"
	"github.com/flowc-dev/flowc/runtime/internal/console"
	"github.com/flowc-dev/flowc/runtime/local"
	"github.com/flowc-dev/flowc/runtime/serve"
)

// scheduleTries allows for a busy server, which must ask one of its own workflows about a Schedule that exists.
const scheduleTries = 6

func scheduleID(w *runtime.Workflow) string { return "flowc-" + w.Name }

func (r *remote) PrepareSchedule(ctx context.Context, inputs []byte) (set func() error, _ error) {
	g, err := r.prepare(local.Request{Inputs: inputs, Trigger: local.Schedule})
	if err != nil {
		return nil, err
	}
	packed, err := packWhole(g)
	if err != nil {
		return nil, fmt.Errorf("the inputs of a Schedule: %w", err)
	}
	spec, err := specOf(r.workflow.Schedules, time.Now())
	if err != nil {
		return nil, err
	}
	holdsBack := slices.ContainsFunc(r.workflow.Schedules, func(s runtime.Schedule) bool { return !s.StartsAnew })
	options := client.ScheduleOptions{
		ID: scheduleID(r.workflow), Overlap: enums.SCHEDULE_OVERLAP_POLICY_SKIP,
		Spec: spec, PauseOnFailure: r.workflow.Writes && holdsBack, // or the next run would repeat the writes
		Action: &client.ScheduleWorkflowAction{
			ID: r.workflow.Name, Workflow: r.workflow.Name, Args: []any{state{Given: packed}}, TaskQueue: r.blobs.queue,
			WorkflowTaskTimeout: firstTaskTimeout, Memo: map[string]any{memoKey: memoOf(g)},
		},
	}
	return func() error { return r.setSchedule(ctx, options) }, nil
}

func (c *connection) setSchedule(ctx context.Context, options client.ScheduleOptions) error {
	err := c.schedule(ctx, options)
	for try := 1; try < scheduleTries && isRetryable(err) && ctx.Err() == nil; try++ {
		time.Sleep(time.Second)
		err = c.schedule(ctx, options)
	}
	if err != nil {
		return fmt.Errorf("setting the Schedule: %w", err)
	}
	c.log(console.Info, "scheduled", "", "The Schedule "+options.ID+" is set. It stays until `unschedule`.")
	return nil
}

// schedule makes the workflow's Schedule, or brings it up to date. One that is paused stays so.
func (c *connection) schedule(ctx context.Context, options client.ScheduleOptions) error {
	if _, err := c.client.ScheduleClient().Create(ctx, options); !errors.Is(err, sdk.ErrScheduleAlreadyRunning) {
		return err
	}
	return c.client.ScheduleClient().GetHandle(ctx, options.ID).Update(ctx, client.ScheduleUpdateOptions{
		DoUpdate: func(old client.ScheduleUpdateInput) (*client.ScheduleUpdate, error) {
			schedule := old.Description.Schedule
			schedule.Spec, schedule.Action = &options.Spec, options.Action
			schedule.Policy.PauseOnFailure = options.PauseOnFailure
			return &client.ScheduleUpdate{Schedule: &schedule}, nil
		},
	})
}

func (r *remote) DescribeSchedule(ctx context.Context) (next time.Time, held string, err error) {
	described, err := r.client.ScheduleClient().GetHandle(ctx, scheduleID(r.workflow)).Describe(ctx)
	if err != nil {
		return next, "", err
	}
	if times := described.Info.NextActionTimes; len(times) > 0 {
		next = times[0].UTC()
	}
	if state := described.Schedule.State; state.Paused {
		held = "the Schedule is paused in Temporal: " + state.Note
	}
	return next, held, nil
}

// ScheduledRuns knows them by their ids, which a Schedule makes of the workflow's name and the time. Unlike the Schedule's
// own list of its runs, that also finds one which has been resumed.
func (r *remote) ScheduledRuns(ctx context.Context, after time.Time) iter.Seq2[serve.EndedRun, error] {
	query := fmt.Sprintf("WorkflowType = %q AND WorkflowId STARTS_WITH %q AND ExecutionStatus NOT IN ('Running', 'ContinuedAsNew')",
		r.workflow.Name, r.workflow.Name+"-")
	if !after.IsZero() {
		query += fmt.Sprintf(" AND CloseTime > %q", after.UTC().Format(time.RFC3339Nano))
	}
	return func(yield func(serve.EndedRun, error) bool) {
		for request := (&workflowservice.ListWorkflowExecutionsRequest{Query: query}); ; {
			page, err := r.client.ListWorkflow(ctx, request) // The latest to close come first.
			if err != nil {
				yield(serve.EndedRun{}, fmt.Errorf("listing the runs: %w", err))
				return
			}
			for _, info := range page.GetExecutions() {
				read := func() (local.Result, error) { return r.resultOf(ctx, info) }
				if !yield(serve.EndedRun{ID: info.GetExecution().GetWorkflowId(), At: info.GetCloseTime().AsTime(), Read: read}, nil) {
					return
				}
			}
			request.NextPageToken = page.GetNextPageToken()
			if len(request.NextPageToken) == 0 {
				return
			}
		}
	}
}

// resultOf reads how a closed execution has ended. If that can never be read, as with another key, it is a failure.
func (c *connection) resultOf(ctx context.Context, info *workflowpb.WorkflowExecutionInfo) (result local.Result, _ error) {
	execution := info.GetExecution()
	s := &session{connection: c, run: execution.GetWorkflowId()}
	events, _, err := c.page(ctx, &workflowservice.GetWorkflowExecutionHistoryRequest{
		Namespace: c.namespace, Execution: execution, HistoryEventFilterType: enums.HISTORY_EVENT_FILTER_TYPE_CLOSE_EVENT,
	})
	if isNotFound(err) { // The list lags behind a deletion.
		result, _ = s.unknown(fmt.Errorf("the history of run %s has been deleted", s.run))
		if memo, _ := readMemo(info); memo.Status == runtime.StatusSucceeded {
			result.Report.Status, result.Report.Error = memo.Status, nil
			result.Report.Started, result.Report.Ended = memo.Started, memo.Updated
		}
		return result, nil
	}
	if err != nil || len(events) == 0 {
		return result, cmp.Or(err, fmt.Errorf("run %s has no last event yet", s.run))
	}
	switch last, err := c.reader(s.run).message(ctx, events[0]); {
	case isRetryable(err) || ctx.Err() != nil:
		return result, cmp.Or(err, ctx.Err())
	case err != nil:
		result, _ = s.unknown(fmt.Errorf("the end of run %s cannot be read: %w", s.run, err))
	default:
		s.result = last.ending
		result, _ = s.conclude() // The error is in the report.
	}
	return result, nil
}

func setUpUnschedule(app *cli.App, _ *flag.FlagSet) action {
	return connected(app, func(ctx context.Context, c *connection, _ []string) error {
		return c.client.ScheduleClient().GetHandle(ctx, scheduleID(c.workflow)).Delete(ctx)
	})
}
