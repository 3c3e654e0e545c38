package temporal

import (
	"cmp"
	"context"
	"crypto/cipher"
	"fmt"
	"os"
	"slices"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/workflow/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/converter"
	sdk "go.temporal.io/sdk/temporal"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/cli"
	"github.com/flowc-dev/flowc/runtime/internal/console"
	"github.com/flowc-dev/flowc/runtime/internal/history"
)

const (
	// maxListed is how many of a workflow's latest executions are looked through.
	maxListed = 1000
	running   = enums.WORKFLOW_EXECUTION_STATUS_RUNNING
)

// A connection is a workflow's program, connected to a namespace.
type connection struct {
	app       *cli.App
	workflow  *runtime.Workflow
	secrets   *runtime.Secrets // those that this process happens to have
	aead      cipher.AEAD
	payloads  converter.DataConverter
	client    client.Client
	namespace string
	blobs     workflowBlobStore
	// attempted is set if a server counts the attempts of this process's worker.
	attempted attemptHook
}

// connect finds the server as Temporal's own tools do: by the TEMPORAL_ variables and the profile in temporal.toml.
func connect(ctx context.Context, app *cli.App) (*connection, error) {
	options, err := envconfig.LoadClientOptions(envconfig.LoadClientOptionsRequest{EnvLookup: environment(app.Env)})
	if err != nil {
		return nil, fmt.Errorf("reading the settings for Temporal: %w", err)
	}
	address := cmp.Or(options.HostPort, client.DefaultHostPort)
	key, err := keyFor(address, app.Env)
	if err != nil {
		return nil, err
	}
	c := &connection{app: app, workflow: app.Workflow, namespace: cmp.Or(options.Namespace, client.DefaultNamespace)}
	if c.aead, err = runtime.NewCipher(key); err != nil {
		return nil, err
	}
	c.secrets, c.payloads = secretsOf(app.Workflow, app.Env, c.aead), converterFor(c.aead)
	options.Logger, options.DataConverter = logger{app.Console, c.secrets}, c.payloads
	options.FailureConverter = sdk.NewDefaultFailureConverter(sdk.DefaultFailureConverterOptions{DataConverter: c.payloads})
	if c.client, err = client.DialContext(ctx, options); err != nil {
		return nil, fmt.Errorf("cannot reach Temporal at %s (TEMPORAL_ADDRESS): %w", address, err)
	}
	c.blobs = workflowBlobStore{c.client, c.payloads, queueOf(c.workflow, key)}
	return c, nil
}

type environment func(string) (string, bool)

func (e environment) Environ() []string                    { return os.Environ() }
func (e environment) LookupEnv(name string) (string, bool) { return e(name) }

// logger passes the SDK's warnings and errors on.
type logger struct {
	console *console.Console
	secrets *runtime.Secrets
}

func (l logger) Debug(string, ...any)                {}
func (l logger) Info(string, ...any)                 {}
func (l logger) Warn(message string, fields ...any)  { l.write(console.Warning, message, fields) }
func (l logger) Error(message string, fields ...any) { l.write(console.Error, message, fields) }

func (l logger) write(level, message string, fields []any) {
	line := console.Line{Level: level, Event: "temporal"}
	for field := range slices.Chunk(fields, 2) {
		switch value := fmt.Sprint(field[len(field)-1]); field[0] {
		case "WorkflowID":
			line.Run = value
		case "Error":
			message += ": " + value
		}
	}
	line.Message = l.secrets.Mask("Temporal: " + message)
	l.console.Write(line)
}

func (c *connection) codecFor(run string) blobCodec { return blobCodec{c.blobs, run} }

func (c *connection) reader(run string) reader { return reader{c.codecFor(run), c.payloads} }

func (c *connection) log(level, event, run, message string) {
	c.app.Console.Write(console.Line{Level: level, Event: event, Run: run, Message: message})
}

// list returns the workflow's runs, the newest first. Temporal's list may be a second or so behind.
func (c *connection) list(ctx context.Context) ([]runMemo, error) {
	request := &workflowservice.ListWorkflowExecutionsRequest{
		Query: fmt.Sprintf("WorkflowType = %q AND ExecutionStatus != 'ContinuedAsNew'", c.workflow.Name), PageSize: maxListed,
	}
	page, err := c.client.ListWorkflow(ctx, request)
	if err != nil {
		return nil, fmt.Errorf("listing the runs: %w", err)
	}
	latestFirst := slices.SortedFunc(slices.Values(page.GetExecutions()), func(a, b *workflow.WorkflowExecutionInfo) int {
		return b.GetStartTime().AsTime().Compare(a.GetStartTime().AsTime())
	})
	runs, seen := []runMemo{}, map[string]bool{}
	for _, info := range latestFirst {
		if run, ours := readMemo(info); ours && !seen[run.Run] {
			runs, seen[run.Run] = append(runs, run), true
		}
	}
	slices.SortStableFunc(runs, func(a, b runMemo) int { return b.Started.Compare(a.Started) })
	return runs, nil
}

// readMemo reads an execution's memo, and reports whether it has one.
func readMemo(info *workflow.WorkflowExecutionInfo) (s runMemo, ours bool) {
	memo := info.GetMemo().GetFields()[memoKey]
	if memo == nil || converter.GetDefaultDataConverter().FromPayload(memo, &s) != nil {
		return s, false
	}
	s.Run, s.Trigger, s.Updated = info.GetExecution().GetWorkflowId(), cmp.Or(s.Trigger, "manual"), info.GetStartTime().AsTime()
	if s.Started.IsZero() {
		s.Started = s.Updated
	}
	if info.GetStatus() != running {
		s.Updated = info.GetCloseTime().AsTime()
		if s.Cost == nil {
			s.Status = history.Killed
		}
	}
	return s, true
}

// find returns the latest execution of a run. name is the run's id, a prefix or suffix of it, or "last".
func (c *connection) find(ctx context.Context, name string) (*workflow.WorkflowExecutionInfo, error) {
	info, err := c.describe(ctx, name)
	if !isNotFound(err) {
		return info, err
	}
	runs, err := c.list(ctx)
	if err != nil {
		return nil, err
	}
	run, err := history.Choose(name, runs, func(s runMemo) string { return s.Run }, "of "+c.workflow.Name+" in the namespace "+c.namespace)
	if err != nil {
		return nil, err
	}
	return c.describe(ctx, run.Run)
}

func (c *connection) describe(ctx context.Context, run string) (*workflow.WorkflowExecutionInfo, error) {
	described, err := c.client.DescribeWorkflow(ctx, run, "")
	if err != nil {
		return nil, err
	}
	info := described.RawResponse.GetWorkflowExecutionInfo()
	if info.GetType().GetName() != c.workflow.Name {
		return nil, fmt.Errorf("%s is a run of %s, not of %s", run, info.GetType().GetName(), c.workflow.Name)
	}
	return info, nil
}
