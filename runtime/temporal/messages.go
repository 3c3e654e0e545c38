package temporal

import (
	"errors"
	"time"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/internal/console"
	"github.com/flowc-dev/flowc/runtime/internal/history"
	"github.com/flowc-dev/flowc/runtime/internal/journal"
	"github.com/flowc-dev/flowc/runtime/internal/show"
)

// This file defines everything that is stored in a Temporal history, so its JSON names must not change. Secrets in its
// strings are masked, or encoded with [runtime.Secrets.Lock].

const (
	answerSignal = "answer"
	memoKey      = "flowc"
	failureType  = "flowc" // the type of an application error whose details are a blob
)

// A state is the input of an execution.
type state struct {
	Given blob `json:"given"`
	// Started and Configs are set by the run's first execution.
	Started time.Time `json:"started,omitzero"`
	Configs string    `json:"configs,omitempty"`

	Record []segment `json:"record,omitempty"`
	// Void maps each effect that a resumed run tries again to a position in the record. Its outcomes up to there are
	// ignored.
	Void map[string]int `json:"void,omitempty"`
	// Rounds holds the round of each effect whose key has changed.
	Rounds map[string]int `json:"rounds,omitempty"`
	// Doubts holds the writes that were in doubt when the run was last resumed, and that nobody answered for.
	Doubts []string `json:"doubts,omitempty"`
	// Skipped holds the replies to the writes that a person has just said took effect.
	Skipped []outcome `json:"skipped,omitempty"`

	// Paid is the position in the record at which the run was last resumed. See countPaid.
	Paid int `json:"paid,omitempty"`

	// Previous is Temporal's id of the previous execution, and Notes are the notes that it had not yet recorded.
	Previous string `json:"previous,omitempty"`
	Notes    blob   `json:"notes,omitzero"`
}

// runParams are the parameters that a run was started with.
type runParams struct {
	Header history.Header `json:"header"`
	Inputs string         `json:"inputs"`
	DryRun bool           `json:"dry_run,omitempty"`
}

// A batch is the input of an activity, whose result is an outcome for each task.
type batch struct {
	Tasks []task `json:"tasks"`
	Notes notes  `json:"notes,omitzero"`
}

// A task is one attempt at an effect.
type task struct {
	ID      string         `json:"id"`
	Step    runtime.StepID `json:"step"`
	Summary string         `json:"summary"`
	Request string         `json:"request"`
	Page    int            `json:"page,omitempty"`
	Cursor  string         `json:"cursor,omitempty"`
	OnePage bool           `json:"one_page,omitempty"`
	Model   string         `json:"model,omitempty"`

	Access  runtime.Access `json:"access"`
	Impact  runtime.Impact `json:"impact,omitempty"`
	Key     string         `json:"key,omitempty"`
	KeyLife time.Duration  `json:"key_life,omitempty"`
	// Doubted says that an earlier attempt at the write may have taken effect.
	Doubted bool          `json:"doubted,omitempty"`
	Retries int           `json:"retries,omitempty"`
	Started time.Time     `json:"started"`
	Timeout time.Duration `json:"timeout"`
	// Delay is how long after it was scheduled the attempt may begin.
	Delay time.Duration `json:"delay,omitempty"`
}

// An outcome is what a machine is fed: a reply, a failure, an answer or, with no ID, only the time.
type outcome struct {
	ID   string `json:"id,omitempty"`
	Time int64  `json:"time,omitempty"` // in microseconds since 1970

	Status  int      `json:"status,omitempty"`
	Body    string   `json:"body,omitempty"`
	Header  string   `json:"header,omitempty"`
	Next    string   `json:"next,omitempty"`
	Failure *failure `json:"failure,omitempty"`
	Answer  string   `json:"answer,omitempty"`
	Slow    bool     `json:"slow,omitempty"` // it took longer than quickAttempt

	// Tokens is what a model's reply says that it took. The execution works Charge out from it.
	Tokens *runtime.Usage `json:"tokens,omitempty"`
	Charge *charge        `json:"charge,omitempty"`
}

// err returns the outcome's failure, or nil.
func (o *outcome) err() error {
	if o.Failure == nil {
		return nil
	}
	return o.Failure.err()
}

// A failure is the stored form of a runtime.Fault.
type failure struct {
	Message    string               `json:"message"`
	Transient  bool                 `json:"transient,omitempty"`
	Throttled  bool                 `json:"throttled,omitempty"`
	InDoubt    bool                 `json:"in_doubt,omitempty"`
	RetryAfter time.Duration        `json:"retry_after,omitempty"`
	Fatal      bool                 `json:"fatal,omitempty"`
	Reply      *runtime.FailedReply `json:"reply,omitempty"`
}

func failureOf(err error, secrets *runtime.Secrets) *failure {
	fault := runtime.Classify(err)
	return &failure{secrets.Mask(err.Error()), fault.Transient, fault.Throttled, fault.InDoubt, fault.RetryAfter, runtime.IsFatal(err), fault.Reply}
}

func (f *failure) err() error {
	fault := &runtime.Fault{Err: errors.New(f.Message), Transient: f.Transient, Throttled: f.Throttled, InDoubt: f.InDoubt, RetryAfter: f.RetryAfter, Reply: f.Reply}
	if f.Fatal {
		return runtime.Fatal(fault)
	}
	return fault
}

// lost is the outcome of an activity that ended without saying what came of it. Neither retry nor try may go on from
// there, so the run stops and a person decides.
func lost() outcome {
	return outcome{Failure: &failure{Message: "the worker that had this request was lost, so it may or may not have taken effect", InDoubt: true, Fatal: true}}
}

// unstarted is the outcome of a request whose activity never reached its worker.
func unstarted() outcome {
	return outcome{Failure: &failure{Message: "the request did not reach a worker, and was not sent", Transient: true}}
}

// notes are the log lines, journal records and webhook response that a run has produced and not yet put in its history.
type notes struct {
	Lines    []console.Line    `json:"lines,omitempty"`
	Records  []journal.Record  `json:"records,omitempty"`
	Response *runtime.Response `json:"response,omitempty"`
	Configs  string            `json:"configs,omitempty"` // those of the run's first worker
	Dropped  int               `json:"dropped,omitempty"` // lines and passes beyond maxNotes
}

func (n *notes) empty() bool { return n.Lines == nil && n.Records == nil && n.Response == nil }

// A runResult is the result of a run's last execution, or the details of its failure.
type runResult struct {
	Outputs string         `json:"outputs,omitempty"`
	Report  runtime.Report `json:"report"`
	Notes   notes          `json:"notes,omitzero"`
	// State is where a run that did not succeed can be resumed from, and Rereads are the reads to make again.
	State   *state   `json:"state,omitempty"`
	Rereads []string `json:"rereads,omitempty"`
	// Remedy is what must be done before such a run is resumed.
	Remedy runtime.Remedy `json:"remedy,omitempty"`
}

// A runMemo is the Temporal memo from which the list of runs is made.
type runMemo struct {
	show.Summary
	// Same is equal for runs with the same inputs.
	Same string `json:"same,omitempty"`
}

func (m runMemo) isFinished() bool { return m.Status == runtime.StatusSucceeded || m.Final }

func memoOf(g runParams) runMemo {
	s := runMemo{Summary: show.Summary{Status: history.Running, Started: g.Header.Started, Trigger: g.Header.Trigger}}
	if g.Header.Trigger == "" && !g.DryRun {
		s.Same = g.Header.Inputs + g.Header.Dir
	}
	return s
}
