package temporal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/workflow/v1"
	"go.temporal.io/sdk/client"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/internal/history"
	"github.com/flowc-dev/flowc/runtime/internal/journal"
	"github.com/flowc-dev/flowc/runtime/local"
	"github.com/flowc-dev/flowc/runtime/serve"
)

// prepare checks the inputs, as far as it can without the workers' configs, and describes a run that has no id yet.
func (c *connection) prepare(request local.Request) (runParams, error) {
	inputs := request.Inputs
	if inputs == nil {
		inputs = []byte("{}")
	}
	public := *c.workflow
	public.Secrets = nil
	if _, configs, unset := public.Environment(c.app.Env); unset == nil {
		if _, err := c.workflow.Bind(inputs, configs); err != nil {
			return runParams{}, local.BadInput(errors.New(c.secrets.Mask(err.Error())))
		}
	}
	header := c.header(inputs, request.First)
	header.Trigger = request.Trigger
	locked, err := secretsOf(c.workflow, c.app.Env, c.aead).Lock(string(inputs))
	if err != nil {
		return runParams{}, fmt.Errorf("the inputs cannot be kept: %w", err)
	}
	return runParams{Header: header, Inputs: locked, DryRun: request.DryRun}, nil
}

func (c *connection) header(inputs []byte, first runtime.Limit) history.Header {
	return local.Describe(c.workflow, runtime.Options{First: first, Secrets: c.secrets}, inputs, nil)
}

// start starts a new run.
func (c *connection) start(ctx context.Context, request local.Request) (*session, error) {
	g, err := c.prepare(request)
	if err == nil && !request.Fresh {
		err = c.checkNoUnfinishedRun(ctx, memoOf(g).Same)
	}
	if err != nil {
		return nil, err
	}
	g.Header.Started = time.Now().UTC().Truncate(time.Millisecond)
	g.Header.Run = cmp.Or(request.ID, history.NewID(g.Header.Started, ""))
	packed, err := c.codecFor(g.Header.Run).pack(ctx, g, maxInline)
	if err != nil {
		return nil, err
	}
	return c.launch(ctx, g.Header.Run, state{Given: packed}, memoOf(g), enums.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE)
}

func (c *connection) launch(ctx context.Context, run string, s state, memo runMemo, reuse enums.WorkflowIdReusePolicy) (*session, error) {
	started, err := c.client.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
		ID: run, TaskQueue: c.blobs.queue, WorkflowTaskTimeout: s.taskTimeout(), Memo: map[string]any{memoKey: memo},
		WorkflowIDReusePolicy:                    reuse,
		WorkflowExecutionErrorWhenAlreadyStarted: true,
	}, c.workflow.Name, s)
	if err != nil {
		return nil, fmt.Errorf("starting run %s: %w", run, err)
	}
	return &session{connection: c, run: run, execution: started.GetRunID()}, nil
}

// serve starts the run of a webhook's event. If that has been done before, it resumes the run if it has stopped.
func (c *connection) serve(ctx context.Context, request local.Request) (*session, error) {
	info, err := c.describe(ctx, request.ID)
	switch {
	case isNotFound(err) && request.Inputs != nil:
		s, err := c.start(ctx, request)
		if _, bad := errors.AsType[local.InputError](err); err != nil && !bad {
			err = fmt.Errorf("%w: %w", serve.ErrUnavailable, err)
		}
		return s, err
	case isNotFound(err) || info.GetStatus() == running || info.GetStatus() == enums.WORKFLOW_EXECUTION_STATUS_COMPLETED:
		return nil, local.ErrFinished
	case err != nil:
		return nil, fmt.Errorf("%w: %w", serve.ErrUnavailable, err)
	}
	return c.resumeExecution(ctx, info, local.Resumption{})
}

// checkNoUnfinishedRun refuses to start a run that would repeat the writes of the last one with the same inputs, if that is unfinished.
func (c *connection) checkNoUnfinishedRun(ctx context.Context, same string) error {
	if same == "" || len(c.workflow.Actions) == 0 {
		return nil
	}
	runs, err := c.list(ctx)
	at := slices.IndexFunc(runs, func(s runMemo) bool { return s.Same == same })
	if err != nil || at < 0 || runs[at].isFinished() {
		return err
	}
	info, err := c.describe(ctx, runs[at].Run)
	if err != nil {
		return err
	}
	other, _ := readMemo(info)
	if other.Cost == nil { // it has not ended by itself, so only its history knows
		m, run, err := c.mirror(ctx, info)
		if err != nil {
			return err
		}
		m.close()
		other.Writes = run.Writes
	}
	if other.isFinished() || other.Writes == 0 && (!c.workflow.Writes || info.GetStatus() != running) {
		return nil
	}
	return fmt.Errorf("run %s has the same inputs, is unfinished (%s) and has made writes or is about to\n  --resume %[1]s  carries on with it\n  %-[3]*[4]s  starts again and repeats them",
		other.Run, other.Status, len("--resume "+other.Run), "--fresh")
}

// resume follows a run that is open, or starts one that has stopped again from its record.
func (c *connection) resume(ctx context.Context, r local.Resumption) (*session, error) {
	info, err := c.findUnfinished(ctx, r)
	if err != nil {
		return nil, err
	}
	s, err := c.resumeExecution(ctx, info, r)
	if err != nil {
		return nil, fmt.Errorf("cannot resume run %s: %w", info.GetExecution().GetWorkflowId(), err)
	}
	return s, nil
}

func (c *connection) findUnfinished(ctx context.Context, r local.Resumption) (*workflow.WorkflowExecutionInfo, error) {
	if r.Run != "" {
		return c.find(ctx, r.Run)
	}
	runs, err := c.list(ctx)
	if err != nil {
		return nil, err
	}
	wanted := memoOf(runParams{Header: c.header(r.Inputs, r.First)}).Same
	superseded := map[string]bool{"": true}
	for _, run := range runs {
		if !superseded[run.Same] && !run.isFinished() && (r.Inputs == nil || run.Same == wanted) {
			return c.describe(ctx, run.Run)
		}
		superseded[run.Same] = true
	}
	return nil, fmt.Errorf("there is no unfinished run to resume in the namespace %s", c.namespace)
}

func (c *connection) resumeExecution(ctx context.Context, info *workflow.WorkflowExecutionInfo, r local.Resumption) (*session, error) {
	id, execution := info.GetExecution().GetWorkflowId(), info.GetExecution().GetRunId()
	var s state
	var g runParams
	err := c.blobs.inputOf(ctx, id, execution, &s)
	if err == nil {
		err = c.codecFor(id).unpack(ctx, s.Given, &g)
	}
	err = cmp.Or(err, c.checkSameRequest(g.Header, r))
	if err != nil {
		return nil, err
	}
	if memo, _ := readMemo(info); memo.Final {
		return nil, fmt.Errorf("%w: a fail step has ended it for good", local.ErrFinished)
	}
	// A run that has succeeded since it was left is followed to its outputs.
	if info.GetStatus() == running || info.GetStatus() == enums.WORKFLOW_EXECUTION_STATUS_COMPLETED {
		return &session{connection: c, run: id, execution: execution, past: info.GetHistoryLength()}, nil
	}
	began, _, _ := strings.Cut(info.GetTaskQueue(), termsMark)
	if now, _, _ := strings.Cut(c.blobs.queue, termsMark); began != now {
		return nil, errors.New("the workflow has changed since the run began, and a run on Temporal goes on only with its own workflow: " +
			"resume it with the old program, or start again with --fresh, which repeats its writes")
	}
	m, run, err := c.mirror(ctx, info)
	if err != nil {
		return nil, err
	}
	m.close()
	if s, err = c.resumeState(ctx, id, m.result, run, r); err != nil {
		return nil, err
	}
	s.Paid = s.length() + len(s.opening())
	if now, err := c.describe(ctx, id); err != nil || now.GetExecution().GetRunId() != execution {
		return nil, cmp.Or(err, errors.New("another process has just resumed it"))
	}
	memo := memoOf(g)
	memo.Started = s.Started
	return c.launch(ctx, id, s, memo, enums.WORKFLOW_ID_REUSE_POLICY_ALLOW_DUPLICATE_FAILED_ONLY)
}

// checkSameRequest returns an error if the inputs, --first or the folder differ from those that the run began with.
func (c *connection) checkSameRequest(began history.Header, r local.Resumption) error {
	switch now := c.header(r.Inputs, r.First); {
	case r.Inputs != nil && now.Inputs != began.Inputs:
		return errors.New("the inputs have changed since the run began; give none to use the run's own")
	case now.First != nil && (began.First == nil || *now.First != *began.First):
		return errors.New("--first is not what the run began with")
	case now.Dir != began.Dir && began.Dir != "":
		return fmt.Errorf("it names files from the folder %s; resume it there", began.Dir)
	}
	return nil
}

// resumeState returns the state from which a stopped run resumes. Outcomes of effects that must be tried again are
// marked void.
func (c *connection) resumeState(ctx context.Context, id string, e *runResult, run *history.Run, r local.Resumption) (state, error) {
	if e == nil || e.State == nil {
		return state{}, errors.New("it left no record to go on from")
	}
	s, p := *e.State, c.codecFor(id)
	s.Void, s.Rounds = map[string]int{}, map[string]int{}
	maps.Copy(s.Void, e.State.Void)
	maps.Copy(s.Rounds, e.State.Rounds)
	for _, effect := range e.Rereads {
		s.Void[effect] = s.length()
	}
	skipped, resent, err := r.Answer(run)
	s.Doubts = nil
	for effect, attempts := range run.Unsettled {
		if attempts.Caught {
			continue
		}
		s.Void[effect], s.Rounds[effect] = s.length(), max(run.Rounds[effect], s.Rounds[effect])
		if attempts.InDoubt() && !slices.Contains(resent, effect) {
			s.Doubts = append(s.Doubts, effect)
		}
	}
	err = cmp.Or(err, p.renew(ctx, s.Given))
	for _, segment := range s.Record {
		err = cmp.Or(err, p.renew(ctx, segment.Outcomes))
	}
	if err != nil || skipped == nil && resent == nil {
		return s, err
	}
	body, err := c.secrets.Lock(cmp.Or(string(r.Reply), "null"))
	if err != nil {
		return s, err
	}
	var said notes
	for _, effect := range resent {
		said.Records = append(said.Records, noEffectRecord(effect))
	}
	for _, effect := range skipped {
		reply := outcome{ID: effect, Body: body}
		record := run.Unsettled[effect].Sending
		record.Kind, record.Code, record.Body = journal.Done, 0, reply.Body
		s.Skipped, said.Records = append(s.Skipped, reply), append(said.Records, record)
	}
	s.Notes, err = p.pack(ctx, said, maxInline)
	return s, err
}
