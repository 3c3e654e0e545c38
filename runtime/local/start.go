package local

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/history"
)

// The triggers of runs that are served.
const (
	Webhook  = "webhook"
	Schedule = "schedule"
)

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
	// Delivery names the event that a webhook was told of, if its sender does.
	Delivery string
}

// An InputError says that the inputs do not fit the workflow.
type InputError struct{ error }

// BadInput returns err as an InputError.
func BadInput(err error) error { return InputError{err} }

// Start prepares a new run. An error means that nothing has been done.
func Start(workflow *runtime.Workflow, request Request, config Config) (*Session, error) {
	secrets, configs, err := workflow.Environment(config.env())
	if err != nil {
		return nil, err
	}
	secrets.UseState(config.State)
	if request.Inputs == nil {
		request.Inputs = []byte("{}")
	}
	started := time.Now().UTC().Truncate(time.Millisecond)
	session, err := newSession(workflow, runtime.Options{
		ID: history.NewID(started), Started: started, Secrets: secrets,
		First: request.First, DryRun: request.DryRun, Remote: request.Trigger == Webhook,
	}, request.Inputs, configs, config)
	if err != nil {
		return nil, BadInput(err)
	}
	if session.served = request.Trigger != ""; config.State == "" || request.DryRun {
		return session, nil
	}
	// A workflow with no effects keeps a journal only as history, and runs as well without.
	if err := session.createJournal(request, configs); err != nil && (workflow.Durable() || session.served) {
		return nil, err
	}
	return session, nil
}

func (s *Session) createJournal(request Request, configs []byte) error {
	e := s.engine
	folder := history.In(e.State, e.run.Workflow.Name)
	header := Describe(e.run, request.Inputs, configs)
	if header.Trigger, header.Delivery = request.Trigger, request.Delivery; !s.served {
		if e.run.Workflow.Writes { // of two runs that start at once, the second must see the first
			lock, err := folder.Lock("start", nil)
			if err != nil {
				return fmt.Errorf("cannot start a journal: %w", err)
			}
			defer lock.Close()
		}
		if err := makeWay(folder, e.run.Workflow, header, request.Fresh); err != nil {
			return err
		}
	}
	inputs, err := e.run.Secrets.Keep(string(request.Inputs))
	if err != nil {
		return err
	}
	claim, err := folder.Create(header, inputs)
	if err != nil {
		return fmt.Errorf("cannot start a journal: %w", err)
	}
	if s.served {
		if err := claim.Sync(1); err != nil { // a flush takes in everything that is written
			return errors.Join(err, claim.Release(false))
		}
	}
	e.claim = claim
	return nil
}

// Describe returns the header of a run with these inputs and configs.
func Describe(run *runtime.Run, inputs, configs []byte) history.Header {
	w := run.Workflow
	header := history.Header{
		Run: run.ID, Workflow: w.Name, Fingerprint: w.Fingerprint, Started: run.Started,
		Inputs: digest(run.Secrets, inputs), Configs: digests(run.Secrets, configs),
	}
	if run.First.Set {
		header.First = &run.First.N
	}
	for _, step := range w.Steps {
		header.Steps = append(header.Steps, step.Name)
	}
	if slices.ContainsFunc(w.Steps, namesFiles) {
		header.Dir, _ = os.Getwd()
	}
	return header
}

func namesFiles(step runtime.Step) bool {
	return strings.HasPrefix(step.Kind, "file.") || step.Kind == "download" || step.Kind == "forward"
}

// digest identifies a JSON value, however it is spaced and whatever the order of its keys.
func digest(secrets *runtime.Secrets, data []byte) string {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var value any
	if decoder.Decode(&value) == nil {
		data, _ = json.Marshal(value) // what was decoded encodes
	}
	sum := sha256.Sum256([]byte(secrets.Seal(string(data))))
	return hex.EncodeToString(sum[:16])
}

// makeWay refuses to start a run that would repeat the writes of an unfinished one, or with fresh, abandons that one.
func makeWay(folder history.Folder, w *runtime.Workflow, header history.Header, fresh bool) error {
	entries, err := folder.Entries()
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if !entry.Open {
			continue
		}
		// A journal with no beginning was never made durable, so its run sent no write.
		other, err := entry.Header()
		if err != nil || other.Inputs != header.Inputs || other.Dir != header.Dir || !maps.Equal(other.Configs, header.Configs) {
			continue
		}
		if err := stepAside(entry, w, fresh); err != nil {
			return err
		}
	}
	return nil
}

func stepAside(entry history.Entry, w *runtime.Workflow, fresh bool) error {
	run, err := entry.Read(nil)
	switch {
	case err != nil && fresh:
		return entry.Retire()
	case err != nil:
		return fmt.Errorf("%w; --fresh starts again, and repeats any writes that it made", err)
	case run.Status == history.Running || run.Status == history.Waiting:
		if run.Writes == 0 && !w.Writes || fresh {
			return nil
		}
		return unfinishedError{fmt.Errorf("run %s has the same inputs and is still %s, with %s made; --fresh starts another beside it",
			run.ID, run.Status, writes(run)), run.ID}
	case fresh:
		return entry.Abandon()
	case run.Finished() || run.Writes == 0 && len(run.Questions) == 0 && run.Trigger == "":
		return run.Retire()
	case run.Writes == 0:
		return nil
	}
	resume := fmt.Sprintf("--resume %s  carries on where it stopped", run.ID)
	if !run.IsOf(w) {
		resume += ", but only with the workflow as it was then"
	}
	return unfinishedError{fmt.Errorf("run %s has the same inputs and is unfinished (%s), with %s made\n  %s\n  %-*s  starts again and repeats them",
		run.ID, run.Status, writes(run), resume, len("--resume "+run.ID), "--fresh"), run.ID}
}

func writes(run *history.Run) string {
	if run.Writes == 1 {
		return "1 write"
	}
	return fmt.Sprintf("%d writes", run.Writes)
}
