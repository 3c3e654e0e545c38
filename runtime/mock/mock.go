// Package mock runs the test blocks of compiled workflows, with no network, no files and no waiting.
package mock

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/value"
)

// A Suite is a workflow whose every action is [Action], and its tests.
type Suite struct {
	File     string
	Workflow *runtime.Workflow
	Tests    []Test
}

// A Test is one test block.
type Test struct {
	Name string
	Line int
	// MayFail says that an expectation looks at whether the run failed. Otherwise a failed run fails the test.
	MayFail bool
	// Arrange gives the inputs and the mocks.
	Arrange func(*T) error
	Expects []Expect
}

// An Expect is one thing that must hold when the run has ended.
type Expect struct {
	Line int
	Text string
	// Check returns an [Unmet] if it does not hold.
	Check func(*T) error
}

// Unmet is the values behind an expectation that does not hold, each under its text in the test.
type Unmet []value.Member

func (u Unmet) Error() string {
	lines := value.MapList(u, func(operand value.Member) string { return operand.Key + " is " + operand.Value.String() })
	return strings.Join(lines, "\n")
}

// T is the run of one test. Its fields are those of "run", which are set when the run has ended.
type T struct {
	ID      string
	Started time.Time
	Trigger string
	Request runtime.Request
	Failed  bool
	Error   value.Opt[string]
	Cost    float64
	Outputs value.Value

	inputs   []value.Member
	settings map[string]string
	engine   *engine
	report   runtime.Report
}

// Input gives an input its value.
func (t *T) Input(name string, v value.Value) {
	t.inputs = append(t.inputs, value.Member{Key: name, Value: v})
}

// Setting gives a config or a secret its value.
func (t *T) Setting(name string, v value.Value) { t.settings[name] = v.Text() }

// Answer adds a mock that gives v.
func (t *T) Answer(step string, v value.Value) { t.add(step, answer{value: v}) }

// Refuse adds a mock that fails. status is 0 and message empty where the test gives none.
func (t *T) Refuse(step string, status int, message string) {
	t.add(step, answer{fails: true, status: status, message: message})
}

// WithBody gives a body to the step's latest mock, which is a failure.
func (t *T) WithBody(step string, body value.Value) { t.latest(step).value = body }

// WithHeaders gives headers to the step's latest mock.
func (t *T) WithHeaders(step string, headers value.Value) { t.latest(step).headers = headers }

func (t *T) latest(step string) *answer {
	answers := t.engine.answers[step]
	return &answers[len(answers)-1]
}

// Receive makes the run one that a request started. A field that given lacks is that of an empty POST to /.
func (t *T) Receive(given value.Value) {
	text := func(field, otherwise string) string {
		if given.Field(field).Kind() == value.KindNull {
			return otherwise
		}
		return given.Field(field).Text()
	}
	t.Trigger = "webhook"
	t.Request = runtime.Request{
		Method: text("method", "POST"), Path: text("path", "/"), Headers: headersOf(given.Field("headers")), Body: given.Field("body"),
		Params: value.Object(given.Field("params").Members()...), Query: value.Object(given.Field("query").Members()...),
	}
	t.inputs = append(t.inputs, t.Request.Member())
}

// headersOf returns a test's headers as a workflow would be given them.
func headersOf(object value.Value) value.Value {
	header := map[string][]string{}
	for _, member := range object.Members() {
		header[member.Key] = []string{member.Value.Text()}
	}
	return runtime.HeadersWithoutCredentials(header)
}

func (t *T) add(step string, a answer) { t.engine.answers[step] = append(t.engine.answers[step], a) }

// Runs returns STEP.$runs.
func (t *T) Runs(step string) int64 {
	if i := slices.IndexFunc(t.report.Steps, func(s runtime.StepReport) bool { return s.Name == step }); i >= 0 {
		return t.report.Steps[i].Runs
	}
	return 0
}

// Calls returns STEP.$calls: the step's fields, for each attempt.
func (t *T) Calls(step string) []value.Value { return t.engine.calls[step] }

// A Result is how a test went.
type Result struct {
	// Faults say, each with its place, why the test failed. A test that passed has none.
	Faults []string
	// Log holds the messages of the run's log steps.
	Log []string
}

// Run runs one test of the suite.
func (s Suite) Run(test Test) Result {
	started := time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC)
	t := &T{
		ID: "test", Started: started, Trigger: "manual", settings: map[string]string{},
		engine: &engine{answers: map[string][]answer{}, calls: map[string][]value.Value{}},
	}
	err := test.Arrange(t)
	if err == nil {
		err = t.execute(s.Workflow)
	}
	if err != nil {
		return Result{Faults: []string{fmt.Sprintf("%s:%d: the run cannot start: %v", s.File, test.Line, err)}}
	}
	return Result{s.judge(test, t), t.engine.log}
}

// execute runs the workflow. An error means that it did not start.
func (t *T) execute(workflow *runtime.Workflow) error {
	secrets, configs, err := workflow.Environment(func(name string) (string, bool) {
		text, ok := t.settings[name]
		if !ok && slices.Contains(workflow.Secrets, name) && !slices.Contains(workflow.OptionalSecrets, name) {
			return "test-secret-" + name, true
		}
		return text, ok
	})
	if err != nil {
		return fmt.Errorf("%w\na test gives a config its value with: input NAME = …", err)
	}
	body, err := workflow.Bind(value.AppendValue(nil, value.Object(t.inputs...)), configs)
	if err != nil {
		return err
	}
	t.engine.now = t.Started
	run := runtime.NewRun(workflow, runtime.Options{ID: t.ID, Started: t.Started, Trigger: t.Trigger, Secrets: secrets})
	run.Remembered = t.engine.remembered
	outputs, err := run.Execute(t.engine, body)
	t.report = run.Report(t.engine.now, err)
	t.Cost, t.Failed = float64(t.report.Cost), t.report.Error != nil
	if t.Failed {
		t.Error = value.Some(t.report.Error.Message)
		return nil
	}
	t.Outputs, err = value.Parse(string(outputs))
	return err
}

func (s Suite) judge(test Test, t *T) (faults []string) {
	if step := t.engine.unmocked; step != nil {
		return []string{fmt.Sprintf("%s:%d: step %s (%s) ran with no mock\nadd one to the test: mock %[3]s = …",
			s.path(step.File), step.Line, step.Name, step.Kind)}
	}
	if t.Failed && !test.MayFail {
		return []string{s.failure(t)}
	}
	for _, expect := range test.Expects {
		err := expect.Check(t)
		if err == nil {
			continue
		}
		verdict := "cannot be worked out"
		if _, unmet := errors.AsType[Unmet](err); unmet {
			verdict = "does not hold"
		}
		faults = append(faults, strings.TrimSpace(fmt.Sprintf("%s:%d: %s %s\n%v", s.File, expect.Line, expect.Text, verdict, err)))
	}
	if faults != nil && t.Failed {
		faults = append(faults, s.failure(t))
	}
	return faults
}

func (s Suite) failure(t *T) string {
	failure := *t.report.Error
	failure.File = s.path(failure.File)
	return "the run failed: " + failure.String()
}

// path returns where a file of the workflow is, as seen from where the tests were asked for.
func (s Suite) path(file string) string {
	if strings.HasPrefix(file, "std/") && filepath.Ext(file) == "" {
		return file // A built-in library is in no folder.
	}
	return filepath.Join(filepath.Dir(s.File), cmp.Or(file, s.Workflow.File))
}
