package temporal

import (
	"context"
	"errors"
	"slices"
	"time"

	"go.temporal.io/api/common/v1"
	"go.temporal.io/api/enums/v1"
	historypb "go.temporal.io/api/history/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/converter"
	"google.golang.org/grpc/codes"
)

const (
	// A follower that has caught up pauses, so as not to cost the server a call an event. The pause is a small share
	// of the time for which it has followed, so that it sees the end of a short run at once.
	pauseShare     = 25
	maxPause       = 500 * time.Millisecond
	pageSize       = 1000
	longPoll       = 65 * time.Second
	sideEffectData = "data" // the key of a side effect's value in its marker
)

// events calls visit with each event of an execution. With wait, it goes on until the execution closes, and outlasts
// a server that is away for a while.
func (c *connection) events(ctx context.Context, run, execution string, wait bool, visit func(*historypb.HistoryEvent) error) error {
	request := &workflowservice.GetWorkflowExecutionHistoryRequest{
		Namespace: c.namespace, Execution: &common.WorkflowExecution{WorkflowId: run, RunId: execution},
		MaximumPageSize: pageSize, WaitNewEvent: wait,
	}
	for began := time.Now(); ; {
		events, next, err := c.page(ctx, request)
		if err != nil && wait && ctx.Err() == nil && passes(err) {
			time.Sleep(time.Second)
			continue
		}
		for _, event := range events {
			if err == nil {
				err = visit(event)
			}
		}
		if request.NextPageToken = next; err != nil || len(next) == 0 {
			return err
		}
		if wait && len(events) < pageSize/2 {
			time.Sleep(min(time.Since(began)/pauseShare, maxPause))
		}
	}
}

func (c *connection) page(ctx context.Context, request *workflowservice.GetWorkflowExecutionHistoryRequest) ([]*historypb.HistoryEvent, []byte, error) {
	ctx, cancel := context.WithTimeout(ctx, longPoll)
	defer cancel()
	response, err := c.client.WorkflowService().GetWorkflowExecutionHistory(ctx, request)
	events := response.GetHistory().GetEvents()
	for _, blob := range response.GetRawHistory() { // as some servers are set to send it
		var batch historypb.History
		if err := batch.Unmarshal(blob.GetData()); err != nil {
			return nil, nil, err
		}
		events = append(events, batch.GetEvents()...)
	}
	return events, response.GetNextPageToken(), err
}

// passes reports whether a call that failed may succeed later.
func passes(err error) bool {
	code := serviceerror.ToStatus(err).Code()
	return errors.Is(err, context.DeadlineExceeded) || code == codes.Unavailable || code == codes.DeadlineExceeded || code == codes.ResourceExhausted
}

// A reader reads one run's events.
type reader struct {
	post
	payloads converter.DataConverter
}

// A message is what one event of a history says about its run. Most say nothing.
type message struct {
	state  *state
	tasks  []task
	notes  notes
	ending *ending
}

func (r reader) message(ctx context.Context, event *historypb.HistoryEvent) (m message, err error) {
	var closing *common.Payloads
	switch event.GetEventType() {
	case enums.EVENT_TYPE_WORKFLOW_EXECUTION_STARTED:
		m.state = new(state)
		if err = r.payloads.FromPayloads(event.GetWorkflowExecutionStartedEventAttributes().GetInput(), m.state); err == nil {
			err = r.open(ctx, m.state.Notes, &m.notes)
		}
	case enums.EVENT_TYPE_ACTIVITY_TASK_SCHEDULED:
		var b batch // an inquiry reads as an empty one
		err = r.decode(ctx, event.GetActivityTaskScheduledEventAttributes().GetInput(), &b)
		m.tasks, m.notes = b.Tasks, b.Notes
	case enums.EVENT_TYPE_MARKER_RECORDED:
		err = r.decode(ctx, event.GetMarkerRecordedEventAttributes().GetDetails()[sideEffectData], &m.notes)
	case enums.EVENT_TYPE_WORKFLOW_EXECUTION_COMPLETED:
		closing = event.GetWorkflowExecutionCompletedEventAttributes().GetResult()
	case enums.EVENT_TYPE_WORKFLOW_EXECUTION_FAILED:
		closing = event.GetWorkflowExecutionFailedEventAttributes().GetFailure().GetApplicationFailureInfo().GetDetails()
	case enums.EVENT_TYPE_WORKFLOW_EXECUTION_CANCELED:
		closing = event.GetWorkflowExecutionCanceledEventAttributes().GetDetails()
	}
	if closing != nil {
		m.ending = new(ending)
		err = r.decode(ctx, closing, m.ending)
		m.notes = m.ending.Notes
	}
	return m, err
}

// decode reads the parcel in a payload.
func (r reader) decode(ctx context.Context, payloads *common.Payloads, v any) error {
	var packed parcel
	if err := r.payloads.FromPayloads(payloads, &packed); err != nil {
		return err
	}
	return r.open(ctx, packed, v)
}

// outcomes reads the result of an activity that had n tasks. If it has none, they are lost.
func (p post) outcomes(ctx context.Context, result parcel, n int) (outcomes []outcome, err error) {
	if err = p.open(ctx, result, &outcomes); len(outcomes) != n {
		outcomes = slices.Repeat([]outcome{lost()}, n)
	}
	return outcomes, err
}
