package local

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/history"
	"github.com/flowc-dev/flowc/runtime/journal"
)

// A Resumption asks to carry on a run.
type Resumption struct {
	// Run names it. Empty means the latest that is unfinished, and has Inputs if they are given.
	Run string
	// Inputs, if not nil, must be those that the run began with.
	Inputs []byte
	// First, if set, must be what the run began with.
	First runtime.Limit
	// Resend and Skip answer for the writes that are in doubt. Each holds their ids, or "all" for the rest.
	Resend, Skip []string
	// Reply is the JSON that a skipped write gives; nil means null.
	Reply []byte
}

// Resume prepares to carry on a run that failed or was stopped. An error means that nothing has been done.
func Resume(workflow *runtime.Workflow, resumption Resumption, config Config) (*Session, error) {
	secrets, configs, err := workflow.Environment(config.env())
	if err != nil {
		return nil, err
	}
	secrets.UseState(config.State)
	entry, err := resumption.find(history.In(config.State, workflow.Name), secrets)
	if err != nil {
		return nil, err
	}
	wasOpen := entry.Open
	if err := entry.Reopen(); err != nil {
		return nil, err
	}
	claim, run, err := entry.Claim()
	if err != nil {
		return nil, err
	}
	session, err := resumption.restore(workflow, run, secrets, configs, config)
	if err == nil {
		err = session.engine.takeUp(claim, run, resumption)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot resume run %s: %w", run.ID, err), claim.Release(wasOpen))
	}
	return session, nil
}

// find returns the run to resume. Of the unfinished ones, it prefers the latest with the same inputs.
func (r Resumption) find(folder history.Folder, secrets *runtime.Secrets) (history.Entry, error) {
	if r.Run != "" {
		return folder.Find(r.Run)
	}
	entries, err := folder.Entries()
	if err != nil {
		return history.Entry{}, err
	}
	var others []history.Entry
	wanted := digest(secrets, r.Inputs)
	superseded := map[string]bool{} // inputs with which a later run succeeded
	for _, entry := range entries {
		header, err := entry.Header()
		if err != nil || !entry.Open && superseded[header.Inputs] {
			continue
		}
		switch run, err := entry.Read(nil); {
		case err != nil:
			return entry, err
		case run.Finished():
			superseded[header.Inputs] = true
		case r.Inputs == nil || header.Inputs == wanted:
			return entry, nil
		default:
			others = append(others, entry)
		}
	}
	if len(others) == 0 {
		return history.Entry{}, fmt.Errorf("there is no unfinished run to resume in %s", folder)
	}
	return others[0], nil
}

// restore returns a session like the one that the run began with, or says what has changed.
func (r Resumption) restore(w *runtime.Workflow, run *history.Run, secrets *runtime.Secrets, configs []byte, config Config) (*Session, error) {
	options := runtime.Options{ID: run.ID, Started: run.Started, Remote: run.Trigger == Webhook, Secrets: secrets}
	if run.First != nil {
		options.First = runtime.AtMost(*run.First)
	}
	inputs, err := secrets.Unseal(run.Inputs)
	switch {
	case err != nil:
		return nil, err
	case run.Status == runtime.StatusSucceeded:
		return nil, errors.New("it has succeeded already")
	case run.Status == history.Abandoned:
		return nil, errors.New("it was abandoned for a fresh run")
	case !run.IsOf(w):
		return nil, errors.New("the workflow has changed since the run began")
	case r.First.Set && r.First != options.First:
		return nil, errors.New("--first is not what the run began with")
	case r.Inputs != nil && digest(secrets, r.Inputs) != run.Header.Inputs:
		return nil, fmt.Errorf("the input %s has changed since the run began; give no inputs to use the run's own",
			changed(digests(secrets, []byte(inputs)), digests(secrets, r.Inputs)))
	}
	session, err := newSession(w, options, []byte(inputs), configs, config)
	if err != nil {
		return nil, err
	}
	switch now := Describe(session.engine.run, nil, configs); {
	case !maps.Equal(now.Configs, run.Configs):
		return nil, fmt.Errorf("the config %s has changed since the run began", changed(run.Configs, now.Configs))
	case now.Dir != run.Dir:
		return nil, fmt.Errorf("it names files from the folder %s; resume it there", run.Dir)
	}
	session.served = run.Trigger != ""
	return session, nil
}

// digests returns the digest of each field of a JSON object.
func digests(secrets *runtime.Secrets, object []byte) map[string]string {
	var fields map[string]json.RawMessage
	_ = json.Unmarshal(object, &fields) // what is no object has no fields
	sums := map[string]string{}
	for name, value := range fields {
		sums[name] = digest(secrets, value)
	}
	return sums
}

// changed returns the names under which two maps differ.
func changed(before, now map[string]string) string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(now))
	names = slices.DeleteFunc(names, func(name string) bool { return before[name] == now[name] })
	slices.Sort(names)
	return strings.Join(slices.Compact(names), ", ")
}

// takeUp gives the engine a run's journal and its past.
func (e *engine) takeUp(claim *history.Claim, run *history.Run, resumption Resumption) error {
	skipped, err := resumption.Answer(run)
	if err != nil {
		return err
	}
	e.claim, e.past = claim, &past{Run: run, ahead: map[string]int64{}, dropped: map[string]int{}}
	if run.LastReply != "" {
		if e.past.reader, err = journal.NewReader(claim.File); err != nil {
			return err
		}
		e.past.unread, e.past.replaying = true, true
	}
	reply, err := e.run.Secrets.Keep(cmp.Or(string(resumption.Reply), "null"))
	if err != nil {
		return err
	}
	for _, id := range skipped {
		run.Notes[skippedKey(id)] = reply
		if err := e.Note(skippedKey(id), reply); err != nil {
			return err
		}
	}
	e.basis, err = e.record(journal.Record{Kind: journal.Resumed})
	return err
}

// Answer returns the writes to skip. It fails unless every write that is in doubt has an answer.
func (r Resumption) Answer(run *history.Run) (skipped []string, err error) {
	for _, id := range slices.Concat(r.Resend, r.Skip) {
		if trial := run.Unsettled[id]; id != "all" && (trial == nil || !trial.Unsure()) {
			return nil, fmt.Errorf("it has no write %s that is in doubt", id)
		}
		if slices.Contains(r.Resend, id) && slices.Contains(r.Skip, id) {
			return nil, fmt.Errorf("--resend and --skip both name %s", id)
		}
	}
	var open []string
	for _, id := range slices.Sorted(maps.Keys(run.Unsettled)) {
		trial := run.Unsettled[id]
		_, caught := run.Notes[runtime.CaughtKey(id)]
		_, answered := run.Notes[skippedKey(id)]
		switch {
		case caught:
		case slices.Contains(r.Skip, id): // also to give one that was skipped a better reply
			skipped = append(skipped, id)
		case answered || !trial.InDoubt(time.Now()) || slices.Contains(r.Resend, id):
		case slices.Contains(r.Skip, "all"):
			skipped = append(skipped, id)
		case !slices.Contains(r.Resend, "all"):
			open = append(open, fmt.Sprintf("  %s  step %s, at %s: %s", id, run.StepName(trial.Sending),
				time.UnixMilli(trial.Sending.Time).Format(time.DateTime), trial.Sending.Summary))
		}
	}
	if open == nil {
		return skipped, nil
	}
	return nil, fmt.Errorf("these writes were sent and not answered, and no idempotency key makes it safe to send them again:\n%s\n"+
		"Look whether each took effect. Then add --skip ID if it did, or --resend ID if it did not (an ID may be all)",
		strings.Join(open, "\n"))
}
