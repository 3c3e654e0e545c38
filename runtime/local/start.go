package local

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/internal/history"
)

// The triggers of runs that are served.
const (
	Webhook  = "webhook"
	Schedule = "schedule"
)

// startLock is held while a run begins or is taken up again.
const startLock = "start"

// A Request asks for a new run.
type Request struct {
	// Inputs is a JSON object; nil means an empty one.
	Inputs []byte
	First  runtime.Limit
	DryRun bool
	// Fresh abandons the unfinished runs that have the same inputs. Without it, one that made writes is an error.
	Fresh bool
	// Trigger is Webhook or Schedule for a run that is served. It is durable when Start returns, and it is a run of
	// its own whatever is unfinished.
	Trigger string
	// ID, if set, is the id that an inbox has given the run.
	ID string
}

// An InputError says that the inputs do not fit the workflow.
type InputError struct{ error }

// BadInput returns err as an InputError.
func BadInput(err error) error { return InputError{err} }

// Start prepares a new run. An error means that nothing has been done.
func Start(workflow *runtime.Workflow, request Request, config Config) (*Session, error) {
	secrets, configs, err := config.environment(workflow)
	if err != nil {
		return nil, err
	}
	if request.Inputs == nil {
		request.Inputs = []byte("{}")
	}
	started := time.Now().UTC().Truncate(time.Millisecond)
	session, err := newSession(workflow, runtime.Options{
		ID: history.NewID(started, ""), Started: started, Secrets: secrets, NamedIDs: workflow.Source != "",
		First: request.First, DryRun: request.DryRun, Trigger: request.Trigger, Remote: request.Trigger == Webhook,
	}, request.Inputs, configs, config)
	if err != nil {
		return nil, BadInput(err)
	}
	session.served = request.Trigger != ""
	if config.State == "" || request.DryRun {
		return session, nil
	}
	// A workflow with no effects keeps a journal only as history, and runs as well without.
	if err := session.createJournal(request, configs); err != nil && (workflow.Durable() || session.served) {
		return nil, err
	}
	return session, nil
}

func (s *Session) createJournal(request Request, configs []byte) error {
	e, w := s.engine, s.engine.run.Workflow
	folder := history.In(e.State, w.Name)
	if w.Writes { // of two runs that start at once, the second must see the first
		lock, err := folder.Lock(startLock, nil)
		if err != nil {
			return fmt.Errorf("cannot start a journal: %w", err)
		}
		defer lock.Close()
	}
	entries, err := folder.Entries()
	if err == nil && !s.served && slices.ContainsFunc(entries, func(entry history.Entry) bool { return entry.Open }) {
		err = newJob(w, e.run.Secrets, request.Inputs, configs).checkUnfinished(entries, request.Fresh)
	}
	if err != nil {
		return err
	}
	if len(entries) > 0 {
		e.run.ID = history.NewID(e.run.Started, entries[0].ID)
	}
	header := Describe(w, e.run.Options, request.Inputs, configs)
	sealedInputs, unsealed := e.run.Secrets.Keep(string(request.Inputs))
	sealedConfigs, err := e.run.Secrets.Keep(string(configs))
	err = cmp.Or(unsealed, err)
	if err != nil {
		return err
	}
	claim, err := folder.Create(header, sealedInputs, sealedConfigs)
	if err != nil {
		return err
	}
	if s.served {
		if err := claim.SyncAll(); err != nil {
			return errors.Join(err, claim.Release(false))
		}
	}
	e.claim = claim
	return nil
}

// Describe returns the header of a run with these options, inputs and configs.
func Describe(w *runtime.Workflow, run runtime.Options, inputs, configs []byte) history.Header {
	header := history.Header{
		Run: run.ID, Workflow: w.Name, Fingerprint: w.Fingerprint, Source: w.Source, GoCode: w.GoCode, Started: run.Started,
		Inputs: digest(run.Secrets, inputs), Configs: map[string]string{}, Dir: workingFolder(w), Trigger: run.Trigger,
	}
	for name, value := range fieldsOf(configs) {
		header.Configs[name] = digestOf(run.Secrets, value)
	}
	if run.First.Set {
		header.First = &run.First.N
	}
	for _, step := range w.Steps {
		header.Steps = append(header.Steps, step.Name)
	}
	for _, param := range slices.Concat(w.Inputs, w.Configs) {
		header.Params = append(header.Params, param.Name)
	}
	return header
}

// workingFolder returns the folder from which the workflow names files, or "" if it names none.
func workingFolder(w *runtime.Workflow) (dir string) {
	if w.UsesFiles() {
		dir, _ = os.Getwd()
	}
	return dir
}

// digest identifies a JSON value, however it is spaced and whatever the order of its keys.
func digest(secrets *runtime.Secrets, data []byte) string { return digestOf(secrets, decode(data)) }

func digestOf(secrets *runtime.Secrets, decoded any) string {
	data, _ := json.Marshal(decoded) // what was decoded encodes
	sum := sha256.Sum256([]byte(secrets.Seal(string(data))))
	return hex.EncodeToString(sum[:16])
}
