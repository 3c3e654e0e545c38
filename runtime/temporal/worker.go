package temporal

import (
	"crypto/cipher"
	"crypto/rand"
	"fmt"
	"os"
	"strings"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/file"
	"github.com/flowc-dev/flowc/runtime/internal/console"
)

// activityPollers is enough for the passes of a parallel loop to start together.
const activityPollers = 16

// A host is what the executions and activities in one process share.
type host struct {
	workflow *runtime.Workflow
	parts    blobStore
	env      func(string) (string, bool)
	aead     cipher.AEAD
	configs  string // locked
	stateDir string
	runDir   string
	console  *console.Console
	// attempted, if not nil, is told of each attempt whose outcome an execution takes in, unless it is replaying.
	attempted attemptHook

	machines machineCache
	writes   *writeTracker
}

// newHost reads the workflow's secrets and configs, which a worker must have.
func newHost(w *runtime.Workflow, parts blobStore, env func(string) (string, bool), aead cipher.AEAD) (*host, error) {
	secrets, configs, err := w.Environment(env)
	if err != nil {
		return nil, err
	}
	secrets.UseCipher(aead)
	locked, err := secrets.Lock(string(configs))
	if err != nil {
		return nil, fmt.Errorf("the configs cannot be kept: %w", err)
	}
	return &host{workflow: w, parts: parts, env: env, aead: aead, configs: locked, writes: newWriteTracker(), machines: machineCache{entries: map[string]*cachedMachine{}}}, nil
}

// queueOf returns the task queue of a workflow. It changes with the workflow's meaning and with the key, so that a run
// only ever reaches the workers that can replay it.
func queueOf(w *runtime.Workflow, key string) string {
	return "flowc/" + w.Name + "/" + digestOf(fmt.Append(nil, w.Fingerprint, w.Budget, strings.TrimSpace(key)))[:12] + dollarTerms(w)
}

// filesQueue returns the task queue on which the process that started a run reads and writes its files.
func filesQueue(run string) string { return "flowc/files/" + run }

// startWorker works on the workflow's runs, until the returned function has let the attempts in flight end.
func (c *connection) startWorker(failed func(error)) (stop func(), err error) {
	h, err := newHost(c.workflow, c.blobs, c.app.Env, c.aead)
	if err != nil {
		return nil, err
	}
	h.console, h.attempted = c.app.Console, c.attempted
	h.stateDir, _ = c.app.State() // only a connector that rotates a token needs one, and says so
	options := h.workerOptions()
	options.OnFatalError = failed
	w := worker.New(c.client, c.blobs.queue, options)
	w.RegisterWorkflowWithOptions(h.execute, workflow.RegisterOptions{Name: c.workflow.Name})
	w.RegisterWorkflowWithOptions(holdPart, workflow.RegisterOptions{Name: partWorkflowType})
	w.RegisterActivityWithOptions(c.blobs.runOpen, activity.RegisterOptions{Name: runOpenType})
	w.RegisterActivityWithOptions(c.findWorker, activity.RegisterOptions{Name: findWorkerType})
	for _, action := range c.workflow.Actions {
		switch action.ActionName() {
		case "store":
			action = c.sharedStore()
		case "sql":
			action = unpaged{action}
		}
		h.register(w, action)
	}
	return c.startWithStatusWorker(h, w, options.Identity)
}

// serveFiles reads and writes a run's files in this process. Its downloads wait in dir.
func (c *connection) serveFiles(run, dir string) (stop func(), err error) {
	h := &host{workflow: c.workflow, parts: c.blobs, env: c.app.Env, aead: c.aead, writes: newWriteTracker(), console: c.app.Console, runDir: dir}
	h.stateDir, _ = c.app.State()
	options := h.workerOptions()
	options.DisableWorkflowWorker, options.MaxConcurrentActivityTaskPollers = true, 1
	w := worker.New(c.client, filesQueue(run), options)
	h.register(w, file.Fetch)
	h.register(w, file.Deliver)
	for _, action := range c.workflow.Actions {
		if action.UsesFiles() {
			h.register(w, action)
		}
	}
	return c.startWithStatusWorker(h, w, options.Identity)
}

// startWithStatusWorker starts a worker, and a second one that answers status queries about the first one's activities.
func (c *connection) startWithStatusWorker(h *host, w worker.Worker, identity string) (stop func(), err error) {
	own := worker.New(c.client, workerQueue(identity), worker.Options{
		Identity: identity, DisableWorkflowWorker: true, MaxHeartbeatThrottleInterval: heartbeatInterval,
	})
	own.RegisterActivityWithOptions(h.writeStatus, activity.RegisterOptions{Name: writeStatusType})
	if err := own.Start(); err != nil {
		return nil, err
	}
	if err := w.Start(); err != nil {
		own.Stop()
		return nil, err
	}
	return func() {
		w.Stop()
		own.Stop()
	}, nil
}

func (h *host) register(w worker.Worker, action runtime.Performer) {
	w.RegisterActivityWithOptions(h.perform(action), activity.RegisterOptions{Name: action.ActionName()})
}

func (h *host) workerOptions() worker.Options {
	longest := runtime.DefaultTimeout
	for _, step := range h.workflow.Steps {
		longest = max(longest, step.Timeout)
	}
	machine, _ := os.Hostname() // only for people to read
	return worker.Options{
		// A worker that is started again must not answer for the one before it.
		Identity:                         fmt.Sprintf("%d@%s@%s", os.Getpid(), machine, rand.Text()),
		MaxConcurrentActivityTaskPollers: activityPollers,
		MaxHeartbeatThrottleInterval:     heartbeatInterval,
		WorkerStopTimeout:                longest + maxActivityDelay + time.Second,
		// Between two effects a machine may compute, or read its record, for as long as a workflow task may take.
		DeadlockDetectionTimeout:    maxTaskTimeout,
		DisableRegistrationAliasing: true,
	}
}
