package runtime

import (
	"slices"
	"time"

	"github.com/flowc-dev/flowc/runtime/shared/money"
)

// A Workflow is everything about a workflow that is known before it runs.
type Workflow struct {
	Name string
	File string
	// Source is a digest that changes when the workflow is edited.
	Source string
	// Fingerprint changes with Source, and with the platform's prices. Temporal's task queues and journals of
	// version 2 know a workflow by it.
	Fingerprint string
	// FlowcVersion is the version of the flowc that compiled the workflow.
	FlowcVersion string
	// GoCode holds a digest of the code of each Go action, by the action's name.
	GoCode map[string]string

	Unit   string // what the platform counts cost in
	Cost   Bounds // the predicted cost of one run
	Budget Limit

	// Dollars is the predicted dollars of one run. It is nil unless some step calls a model or may have a price.
	Dollars       *DollarPrediction
	DollarBudgets []money.Budget
	Prices        Prices

	// Writes says that a run may change something other than its files.
	Writes bool
	// Updates says that a run may read a file and also write it.
	Updates bool

	// Files holds the paths of the files that the workflow reads, where they are constant.
	Files []string

	// Literals holds the strings that the workflow may compare its data with.
	Literals []string

	// Webhooks and Schedules are the triggers that a server fires. Any workflow can also be run by hand.
	Webhooks  []Webhook
	Schedules []Schedule
	// ReadsRequest says that the workflow reads run.request, which a server must then store with each event.
	ReadsRequest bool

	Inputs  []Param
	Configs []Param
	Secrets []string // environment variables, called workflows' included
	// OptionalSecrets are those of Secrets that need not be set.
	OptionalSecrets []string

	// Steps holds every counted statement, indexed by StepID. A call is followed at once by the steps of the
	// workflow that it calls, named CALL.STEP.
	Steps []Step
	// Actions holds every action that a step may perform, so that a remote engine can register them.
	Actions []Performer

	// Bind checks the inputs and configs, each a JSON object in which defaults are not yet filled in, and returns
	// the workflow ready to run on them. It has no effects; an error means bad input.
	Bind func(inputs, configs []byte) (Body, error)
	// Preflight shows each step to its action's Needs. It is nil if none has settings. See [Workflow.CheckSettings].
	Preflight func(s *Preflight, inputs, configs []byte) error
}

// A Body runs a workflow's statements and returns its outputs as one JSON object.
type Body func(s *Scope) ([]byte, error)

// Durable reports whether a run does anything that a resumed run must not do again.
func (w *Workflow) Durable() bool {
	return len(w.Actions) > 0 || slices.ContainsFunc(w.Steps, func(step Step) bool { return step.Pauses || step.Remembers })
}

// Sequential reports whether a run makes its requests one at a time, and has no other work that a second processor
// could share, such as decoding a file or whatever a Go action does.
func (w *Workflow) Sequential() bool {
	return len(w.Actions) > 0 && len(w.GoCode) == 0 && !slices.ContainsFunc(w.Steps, func(step Step) bool { return step.Parallel > 1 || step.ReadsFile })
}

// UsesFiles reports whether any step names a local file.
func (w *Workflow) UsesFiles() bool {
	return slices.ContainsFunc(w.Steps, func(step Step) bool { return step.ReadsFile || step.WritesFile })
}

// A Param is an input or a config.
type Param struct {
	Name     string
	Alias    string // what the workflow calls an input that is named by a string
	Type     string // as written, such as "[Customer] max 50". "bool" and "bool?" make a switch of the flag.
	Text     bool   // a string or a time: a flag or a variable gives it bare, not as JSON
	Optional bool   // it has a default or may be null
	Default  string // as written, for help
	// DefaultJSON is the default's value, if it is constant.
	DefaultJSON string
	// Entry describes the entries of a list that a query or a form may give by repeating its name.
	Entry *Param
}

// A StepID is an index into Workflow.Steps. In the scope of a call it counts from the called workflow's first step.
type StepID int

// A Step describes one counted statement: a step, a loop, or an if or switch block.
type Step struct {
	Name string
	Kind string // as written, such as "http" or "split_out"; "loop" for a loop
	File string // empty means the workflow's file
	Line int

	// These say what the step's kind does, so that the runtime need not know kinds by name.
	ReadsFile, WritesFile bool
	UsesStore             bool
	Requests              bool // it performs an action
	Remembers             bool // it is a dedupe whose keys outlive the run
	Pauses                bool // it waits for a time or for a person
	Responds              bool // it answers the request that started the run
	Splits                bool // it turns a list into items
	Aborts                bool // it fails the run on purpose
	UsesTools             bool // it is a model that may call the steps named NAME.TOOL

	Price  int64  // the cost of a run, and of each retry
	Runs   Bounds // predicted
	Passes Bounds // predicted, for a loop
	// RequestPrice is the user's price for each of the step's requests, or nil.
	RequestPrice *money.Amount
	// DollarBudgets are those of the workflow that a call runs.
	DollarBudgets []money.Budget
	// Looped marks a file.write in a loop of several passes. It writes a list, even if a break lets it run only once.
	Looped bool
	// Turn is set for a step at whose key or file runs take turns.
	Turn *Turn
	// Callback is set for a step that is answered at a URL.
	Callback *Callback

	Each     bool // the step has an each modifier, which Max, First, Parallel and Continue then belong to
	Max      Limit
	First    Limit
	Cap      Limit         // the platform's limit on passes
	Budget   Limit         // of the workflow that a call runs, for each call
	Parallel int           // how many passes or branches may run at once
	Pace     time.Duration // the least time between two passes or, for an action, two requests
	Retry    int
	Timeout  time.Duration // for one attempt; zero means DefaultTimeout
	Continue bool          // on_error continue

	// RetryOn holds the statuses that count as temporary failures besides the usual ones. StopsInDoubt is set for such
	// a step if it is a write that a repeat would double: it is not retried once it may have taken effect.
	RetryOn      []int
	StopsInDoubt bool

	// Pages is the most pages that one list may have, or the most chunks that one batch may be sent in.
	// DefaultPages says that the step has no pages modifier, and that the limit follows from its max.
	Pages        Limit
	DefaultPages bool
}

// OnePage reports whether the step's author says that its list is a single page.
func (s *Step) OnePage() bool { return s.Pages == AtMost(1) && !s.DefaultPages }

// DefaultTimeout is how long one attempt at an action may take, unless its step says otherwise.
const DefaultTimeout = time.Minute

// Bounds is a predicted interval.
type Bounds struct {
	Min int64
	Max Limit
}

// A Limit is a number that may be absent. The zero value is no limit.
type Limit struct {
	N   int64
	Set bool
}

// AtMost returns the limit n.
func AtMost(n int64) Limit { return Limit{n, true} }

// passedBy reports whether n is more than the limit allows.
func (l Limit) passedBy(n int64) bool { return l.Set && n > l.N }

// tighter returns the smaller of two limits.
func (l Limit) tighter(other Limit) Limit {
	if !l.Set || other.Set && other.N < l.N {
		return other
	}
	return l
}
