package temporal

import (
	"context"
	"errors"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/workflow"
)

const (
	keeperType   = "flowc.part"
	runOpenType  = "flowc.open"
	firstKeeping = time.Hour
	laterKeeping = 24 * time.Hour
)

// keepers is the depot in which each part is the input of a workflow that stays open for as long as its run does.
// A closed workflow would not do, for Temporal deletes it after the namespace's retention period.
type keepers struct {
	client   client.Client
	payloads converter.DataConverter
	queue    string
}

func keeperID(run, digest string) string { return run + "/part/" + digest }

func (k keepers) put(ctx context.Context, run, digest string, content []byte) error {
	_, err := k.client.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
		ID: keeperID(run, digest), TaskQueue: k.queue, StartDelay: firstKeeping,
		WorkflowIDConflictPolicy: enums.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING,
	}, keeperType, content, run)
	return err
}

func (k keepers) get(ctx context.Context, run, digest string) (content []byte, err error) {
	err = k.inputOf(ctx, keeperID(run, digest), "", &content)
	return content, err
}

// keep is the workflow that holds a part.
func keep(ctx workflow.Context, _ []byte, run string) error {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{StartToCloseTimeout: time.Minute})
	for {
		var open bool
		if err := workflow.ExecuteActivity(ctx, runOpenType, run).Get(ctx, &open); err != nil || !open {
			return err
		}
		if err := workflow.Sleep(ctx, laterKeeping); err != nil {
			return err
		}
	}
}

// runOpen is the activity by which a keeper learns whether it is still needed.
func (k keepers) runOpen(ctx context.Context, run string) (bool, error) {
	described, err := k.client.DescribeWorkflow(ctx, run, "")
	if isNotFound(err) {
		return false, nil
	}
	return err == nil && described.Status == running, err
}

// inputOf reads the first arguments of an execution or, if that is "", of a workflow's latest one.
func (k keepers) inputOf(ctx context.Context, id, execution string, v ...any) error {
	events := k.client.GetWorkflowHistory(ctx, id, execution, false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
	if !events.HasNext() {
		return serviceerror.NewNotFound(id + " has no history")
	}
	first, err := events.Next()
	if err != nil {
		return err
	}
	return k.payloads.FromPayloads(first.GetWorkflowExecutionStartedEventAttributes().GetInput(), v...)
}

func isNotFound(err error) bool {
	_, missing := errors.AsType[*serviceerror.NotFound](err)
	return missing
}
