package temporal

import (
	"context"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/store"
)

const (
	storeType = "flowc.store"
	never     = 100 * 365 * 24 * time.Hour
)

// stored is the value of a key.
type stored parcel

// sharedStore returns the store step for workers that share nothing but Temporal. A key's value and writer are the
// input of a workflow whose start is put off for ever, so it needs no worker and outlasts the retention period. A write
// replaces that workflow in one step.
func sharedStore(k keepers) runtime.Performer {
	perform := func(ctx context.Context, attempt runtime.Attempt, request store.Request) (runtime.Reply, error) {
		id := "flowc/" + attempt.Workflow + "/store/" + digestOf([]byte(request.Key))
		current := func() (store.Entry, error) { return readStored(ctx, k, id, attempt.Secrets) }
		if request.Value == nil {
			entry, err := current()
			return runtime.Reply{Body: entry.Value}, err
		}
		if err := request.Check(current); err != nil {
			return runtime.Reply{}, err
		}
		locked, err := attempt.Secrets.Lock(string(request.Value))
		if err != nil {
			return runtime.Reply{}, runtime.Fatal(err)
		}
		packed, err := packWhole(locked)
		if err != nil {
			return runtime.Reply{}, err
		}
		written, err := k.client.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
			ID: id, TaskQueue: storeType, StartDelay: never, WorkflowIDConflictPolicy: enums.WORKFLOW_ID_CONFLICT_POLICY_TERMINATE_EXISTING,
		}, storeType, stored(packed), request.Writer())
		if err == nil && string(request.Value) == "null" { // what is closed goes with the retention period
			_ = k.client.TerminateWorkflow(ctx, id, written.GetRunID(), "the key was removed")
		}
		return runtime.Reply{Body: request.Value}, transient(err)
	}
	return &runtime.Action[store.Request]{Name: store.Action.Name, Plan: store.Action.Plan, Perform: perform}
}

func readStored(ctx context.Context, k keepers, id string, secrets *runtime.Secrets) (entry store.Entry, err error) {
	var packed parcel
	if err := k.inputOf(ctx, id, "", &packed, &entry.Writer); isNotFound(err) {
		return store.Entry{Value: []byte("null")}, nil
	} else if err != nil {
		return entry, transient(err)
	}
	var sealed string
	if err := (post{}).open(ctx, packed, &sealed); err != nil {
		return entry, err
	}
	value, err := secrets.Unseal(sealed)
	entry.Value = []byte(value)
	return entry, err
}

func transient(err error) error {
	if err == nil {
		return nil
	}
	return &runtime.Fault{Err: err, Transient: true}
}
