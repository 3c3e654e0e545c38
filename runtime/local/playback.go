package local

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/internal/history"
	"github.com/flowc-dev/flowc/runtime/internal/journal"
)

// A Viewer is shown a run as it is played back. Its texts have no secret masked.
type Viewer interface {
	// Start comes first, with the secrets of the playback, and the inputs and configs of the run.
	Start(secrets *runtime.Secrets, inputs, configs string)
	Trace(trace runtime.Trace)
	// Effect has the journal's last record of an effect, which is empty if there is none, and what the step was given.
	Effect(effect *runtime.Effect, record journal.Record, reply runtime.Reply, err error)
	// Question has the answer to an approval or a receive as JSON, which is "" if there is none yet or err is set.
	Question(question runtime.Question, answer string, err error)
	// Hide is given each piece of text that the journal keeps encrypted because it is a credential.
	Hide(piece string)
}

// ErrJournalEnds ends a playback where the run had got no further.
var ErrJournalEnds = runtime.Fatal(errors.New("the run got no further"))

// Play runs the workflow again on the replies in a run's journal, as a rehearsal does, but it sends nothing and
// stores nothing. Passes and branches run one after another. An error says why the viewer has not seen what the run did.
func Play(ctx context.Context, workflow *runtime.Workflow, run *history.Run, config Config, viewer Viewer) error {
	ended := run.Status == runtime.StatusSucceeded || run.Status == runtime.StatusFailed
	switch {
	case run.Status == history.Queued:
		return errors.New("the run has not begun")
	case run.LastSource != workflow.Source && (run.LastSource != "" || !run.IsOf(workflow)):
		return errors.New("the workflow has changed since the run")
	case !ended && !workflow.Durable():
		return errors.New("the journal does not say how far the run got")
	}
	p := &player{viewer: viewer, ended: ended, passes: map[string]int{}}
	past, done, err := p.openJournal(workflow, run)
	if err != nil {
		return err
	}
	defer done()

	secrets, unset := secretsOrStandIns(workflow, config)
	secrets.Unlocked = viewer.Hide
	inputs, unsealed := secrets.Unseal(run.Inputs)
	configs, err := configsOf(workflow, run, secrets)
	if err := cmp.Or(unsealed, err); err != nil {
		return err
	}
	body, err := workflow.Bind([]byte(inputs), []byte(configs))
	if err != nil {
		return errors.New(secrets.Mask(err.Error()))
	}
	viewer.Start(secrets, inputs, configs)
	p.engine = &engine{
		past: past, rehearsal: &rehearsal{}, stop: ctx, cancelled: context.Background(),
		run: runtime.NewRun(workflow, runtime.Options{
			ID: run.ID, Started: run.Started, First: run.Limit(), Trigger: run.Trigger, Remote: run.Trigger == Webhook,
			Secrets: secrets, NamedIDs: p.named,
		}),
	}
	p.run.Tracer, p.run.Dir = p.trace, run.Dir
	_, err = p.run.Execute(p, body)
	err = p.check(err)
	if errors.Is(err, errAnotherCourse) && unset != nil {
		return fmt.Errorf("%w, perhaps because %s is not set", err, strings.Join(unset, " or "))
	}
	return err
}

// configsOf returns the configs that a run had. A journal of version 2 has only their digests, so the environment
// must give the same values again.
func configsOf(workflow *runtime.Workflow, run *history.Run, secrets *runtime.Secrets) (string, error) {
	if run.ConfigValues != "" {
		return secrets.Unseal(run.ConfigValues)
	}
	values := map[string]json.RawMessage{}
	for _, param := range workflow.Configs {
		sum, given := run.Configs[param.Name]
		if !given {
			continue
		}
		now, err := param.JSON(secrets.Setting(param.Name))
		if err != nil || digest(secrets, now) != sum {
			return "", fmt.Errorf("the config %s is not set as it was for the run", param.Name)
		}
		values[param.Name] = now
	}
	encoded, err := json.Marshal(values)
	return string(encoded), err
}

// secretsOrStandIns returns the workflow's secrets, with a made-up value for each that is not set, and the names of
// those. Digests have a secret's name in its place, so most runs can be played back by someone who has no secret.
func secretsOrStandIns(workflow *runtime.Workflow, config Config) (secrets *runtime.Secrets, unset []string) {
	standIns := map[string]string{}
	for i, name := range workflow.Secrets {
		if text, _ := config.env()(name); text == "" {
			unset = append(unset, name)
			if !slices.Contains(workflow.OptionalSecrets, name) {
				standIns[name] = "q7Zk" + strconv.Itoa(i) + "xW3vR9pL2mT8"
			}
		}
	}
	secrets = runtime.NewSecrets(func(name string) (string, bool) {
		if standIn, ok := standIns[name]; ok {
			return standIn, true
		}
		return config.env()(name)
	}, workflow.Secrets...)
	secrets.UseState(config.State)
	return secrets, unset
}

// A player is the engine of a playback.
type player struct {
	*engine
	viewer Viewer
	ended  bool // the run has succeeded or failed
	named  bool // its ids have the names of steps
	// passes holds, for each loop of a run that has not succeeded, how many passes the journal knows of.
	passes map[string]int
	// unused counts the replies that the playback has yet to meet. It is negative if not all of them need be met.
	unused int
	// metFailure says that the playback has come to the step at which the run failed.
	metFailure bool
}

var errAnotherCourse = errors.New("the replay takes another course than the run did")

// openJournal looks through the journal once, and returns it ready to give replies.
func (p *player) openJournal(workflow *runtime.Workflow, run *history.Run) (_ *replayState, done func(), _ error) {
	reader, closeFirst, err := run.Reader()
	if err != nil {
		return nil, nil, err
	}
	defer closeFirst()
	past := &replayState{Run: new(*run), byContent: run.Edited, skipped: map[replyKey]int64{}, unread: true}
	past.Void, p.named = map[string]int64{}, run.Source != "" || run.Edited
	resumed := false
	err = reader.Scan(func(record journal.Record, offset, _ int64) {
		switch record.Kind {
		case journal.Resumed:
			resumed = true
		case journal.Sending, journal.Done, journal.Failed, journal.Pass, journal.Asked:
			p.named = p.named && (run.Edited || runtime.StepOf(record.ID) != "")
			if run.Status != runtime.StatusSucceeded {
				p.countPasses(record.ID)
			}
		}
		if record.Kind == journal.Done && run.Void[record.ID] != 0 {
			past.Void[record.ID] = offset // A resumed run would ask again, but the run's last session went by this reply.
		}
		if record.Kind == journal.Done && mustBeMet(workflow, record) {
			p.unused++
		}
	})
	if err != nil {
		return nil, nil, err
	}
	// An earlier session may have gone another way, and a local run that is at work adds to its journal meanwhile.
	if resumed || run.Status == history.Running && p.named {
		p.unused = -1
	}
	past.reader, done, err = run.Reader()
	return past, done, err
}

// mustBeMet is false for the effects with which a run commits its files, since a playback stops before that.
func mustBeMet(workflow *runtime.Workflow, record journal.Record) bool {
	return record.Step < int64(len(workflow.Steps)) && record.Step >= 0 && !workflow.Steps[record.Step].WritesFile
}

func (p *player) countPasses(id string) {
	for at, c := range id {
		if c == ':' {
			index, _, _ := strings.Cut(id[at+1:], "/")
			n, _ := strconv.Atoi(index) // an id has a number here
			p.passes[id[:at]] = max(p.passes[id[:at]], n+1)
		}
	}
}

// Noted makes a parallel loop start the passes that the run had started, although an earlier one has failed.
func (p *player) Noted(key string) (string, bool) {
	value, ok := p.engine.Noted(key)
	if loop, isCut := strings.CutPrefix(key, runtime.CutKey("")); !ok && isCut && p.passes[loop] > 0 {
		return strconv.Itoa(p.passes[loop]), true
	}
	return value, ok
}

func (p *player) Go(strand func(runtime.Engine)) { strand(p) }

func (p *player) Sleep(time.Duration) error { return nil }

func (p *player) Perform(effect *runtime.Effect) (reply runtime.Reply, err error) {
	record, known, err := p.past.outcome(effect)
	if err != nil {
		return reply, runtime.Fatal(runtime.ReplayError(err.Error()))
	}
	if attempts := p.past.Unsettled[effect.ID]; !known && attempts != nil && attempts.Sending.Time > record.Time {
		record = attempts.Sending
	}
	switch {
	case record.Digest != "" && record.Digest != effect.Digest():
		return reply, runtime.Fatal(fmt.Errorf("%w (%s is another request)", errAnotherCourse, effect.ID))
	case known:
		reply, err = p.replyIn(effect, record)
		if _, isRecorded := errors.AsType[*runtime.Fault](err); err != nil && !isRecorded {
			return reply, runtime.Fatal(runtime.ReplayError(err.Error()))
		}
	case record.Kind == journal.Failed && !p.named: // Temporal's history does not say which failures were caught.
		err = p.recordedFailure(record)
	case record.Kind == journal.Failed && p.ended:
		err = runtime.Fatal(p.recordedFailure(record)) // Nothing caught it, or it would be known.
	default:
		err = ErrJournalEnds
	}
	if record.Kind == journal.Done && p.unused > 0 && mustBeMet(p.run.Workflow, record) {
		p.unused--
	}
	p.viewer.Effect(effect, record, reply, err)
	return reply, cmp.Or(p.interrupted(), err)
}

func (p *player) Wait(id string, _ time.Duration) error {
	if deadline, noted := p.past.Deadline(id); !p.ended && (!noted || deadline.After(p.past.Updated)) {
		return ErrJournalEnds
	}
	return nil
}

func (p *player) Approve(question runtime.Question) (bool, error) {
	asked, _ := p.past.Question(question.ID)
	if _, answered := p.Noted(history.AnswerKey(cmp.Or(asked.ID, question.ID))); !answered {
		p.viewer.Question(question, "", nil)
		return false, ErrJournalEnds
	}
	approved, err := p.engine.Approve(question)
	p.viewer.Question(question, strconv.FormatBool(approved), err)
	return approved, err
}

func (p *player) Receive(question runtime.Question) (string, error) {
	body, err := p.engine.Receive(question)
	p.viewer.Question(question, body, err)
	if body == "" && err == nil {
		return "", ErrJournalEnds
	}
	return body, err
}

func (p *player) URL(id string) string {
	noted, _ := p.Noted(urlKey(id))
	return history.Revealed(p.run.Secrets, noted)
}

func (p *player) Respond(response runtime.Response) error {
	p.viewer.Trace(runtime.Trace{Kind: runtime.StepGave, Step: response.Step, Value: response.Body})
	return nil
}

func (p *player) Observe(event runtime.Event) error {
	if event.Kind == runtime.Logged {
		p.viewer.Trace(runtime.Trace{Kind: runtime.StepGave, Scope: event.Scope, Step: event.Step, Value: []byte(event.Message)})
	}
	return p.interrupted()
}

func (p *player) trace(trace runtime.Trace) {
	if report := p.past.Report; trace.Kind == runtime.StepFailed && report != nil && report.Error != nil {
		p.metFailure = p.metFailure || trace.Step.Name == report.Error.Step
	}
	p.viewer.Trace(trace)
}

// check fails unless a playback that ended with this error has done what the run did.
func (p *player) check(ended error) error {
	if reason, ok := errors.AsType[runtime.ReplayError](ended); ok {
		return reason
	}
	if placed, ok := errors.AsType[*runtime.Error](ended); ok && errors.Is(ended, errAnotherCourse) {
		return placed.Unwrap()
	}
	same := p.unused <= 0 && !errors.Is(ended, runtime.ErrInterrupted)
	switch report := p.past.Report; {
	case !p.ended || report == nil:
		same = same && (ended == nil || errors.Is(ended, ErrJournalEnds) || errors.Is(ended, runtime.ErrCancelled))
	case report.Error == nil:
		same = same && ended == nil && slices.EqualFunc(report.Steps, p.run.Report(report.Ended, nil).Steps,
			func(a, b runtime.StepReport) bool { return a.Runs == b.Runs })
	case ended != nil: // Without one, the run failed as it committed its files.
		same = same && (p.metFailure || report.Error.Step == "")
	default:
		same = same && (report.Error.Step == "" || slices.ContainsFunc(p.run.Workflow.Steps, func(step runtime.Step) bool {
			return step.Name == report.Error.Step && step.WritesFile
		}))
	}
	switch {
	case same:
		return nil
	case ended != nil && !errors.Is(ended, ErrJournalEnds):
		return fmt.Errorf("%w (%s)", errAnotherCourse, p.run.Secrets.Mask(ended.Error()))
	}
	return errAnotherCourse
}
