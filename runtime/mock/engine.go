package mock

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/value"
)

// A Request is what a step was given: an object of its fields.
type Request struct {
	Fields value.Value
	Quote  Quoter `json:"-"` // for [Model] only
	// Writes says that the real request would change something.
	Writes bool
}

// Action stands in for every action of a workflow under test. The engine answers for it, so it is never performed.
var Action = &runtime.Action[Request]{Name: "mock", Plan: plan}

func plan(request Request) runtime.Plan {
	if request.Writes {
		return runtime.Plan{Access: runtime.KeyedWrite}
	}
	return runtime.Plan{Access: runtime.Read}
}

// An answer is one mock of a step.
type answer struct {
	value   value.Value
	headers value.Value
	fails   bool
	status  int
	message string
	tokens  *runtime.Usage
}

// reply is what the answer comes to for a step that accepts the given statuses.
func (a answer) reply(step *runtime.Step, accept value.Value) (runtime.Reply, error) {
	body, header := value.AppendValue(nil, a.value), value.AppendValue(nil, headersOf(a.headers))
	if !a.fails || slices.ContainsFunc(accept.Entries(), value.Int(int64(a.status)).Equal) {
		return runtime.Reply{Body: body, Status: cmp.Or(a.status, 200), Header: header, Usage: a.tokens}, nil
	}
	message := cmp.Or(a.message, "the mock fails")
	if a.status == 0 {
		return runtime.Reply{}, &runtime.Fault{Err: errors.New(message)}
	}
	isRefused := a.status/100 == 4 || a.status == 503 && headersOf(a.headers).Field("retry-after").Kind() != value.KindNull
	return runtime.Reply{}, &runtime.Fault{
		Err:       fmt.Errorf("status %d: %s", a.status, message),
		Transient: a.status == 408 || a.status >= 500 || slices.Contains(step.RetryOn, a.status),
		Throttled: a.status == 429,
		InDoubt:   !isRefused,
		Reply:     &runtime.FailedReply{Status: a.status, Body: string(body), Header: string(header)},
	}
}

// engine is a runtime.Engine that touches nothing. Its clock moves only when the run waits, and the passes of a
// parallel loop run one after another, so that mocks answer in a known order.
type engine struct {
	answers map[string][]answer      // those left, by step
	calls   map[string][]value.Value // by step
	log     []string
	now     time.Time
	// unmocked is the first action that ran with no mock.
	unmocked *runtime.Step
}

// call notes what a step was given, and returns its next answer.
func (e *engine) call(step *runtime.Step, fields value.Value) (answer, bool) {
	e.calls[step.Name] = append(e.calls[step.Name], fields)
	return e.next(step.Name)
}

// next returns a step's next answer. Its last one repeats.
func (e *engine) next(step string) (answer, bool) {
	left := e.answers[step]
	if len(left) == 0 {
		return answer{}, false
	}
	if len(left) > 1 {
		e.answers[step] = left[1:]
	}
	return left[0], true
}

func (e *engine) Perform(effect *runtime.Effect) (runtime.Reply, error) {
	fields := effect.Request.(Request).Fields
	attempt := func() (runtime.Reply, error) {
		next, ok := e.call(effect.Step, fields)
		if !ok {
			e.unmocked = effect.Step
			return runtime.Reply{}, runtime.Fatal(errors.New("it has no mock"))
		}
		return next.reply(effect.Step, fields.Field("accept"))
	}
	return effect.Try(func() (runtime.Reply, error) { return charged(effect, attempt) })
}

// Approve approves, unless the step's mock is false or fails.
func (e *engine) Approve(question runtime.Question) (bool, error) {
	next, _ := e.call(question.Step, value.Object(value.Member{Key: "message", Value: value.String(question.Message)}))
	return !next.fails && !next.value.Equal(value.Bool(false)), nil
}

// remembered returns the list that a dedupe is mocked with: the keys that earlier runs have handled.
func (e *engine) remembered(step *runtime.Step) []value.Value {
	next, _ := e.next(step.Name)
	return next.value.Entries()
}

// Respond records the fields of a respond step as its one call.
func (e *engine) Respond(response runtime.Response) error {
	var fields, headers []value.Member
	if response.Status != 0 {
		fields = append(fields, value.Member{Key: "status", Value: value.Int(int64(response.Status))})
	}
	for _, name := range slices.Sorted(maps.Keys(response.Header)) {
		headers = append(headers, value.Member{Key: name, Value: value.String(response.Header[name])})
	}
	if response.Header != nil {
		fields = append(fields, value.Member{Key: "headers", Value: value.Object(headers...)})
	}
	if response.Body != nil {
		body, err := value.Parse(string(response.Body))
		if err != nil {
			return err
		}
		fields = append(fields, value.Member{Key: "body", Value: body})
	}
	e.calls[response.Step.Name] = append(e.calls[response.Step.Name], value.Object(fields...))
	return nil
}

func (e *engine) Observe(event runtime.Event) error {
	if event.Kind == runtime.Logged {
		e.log = append(e.log, event.Message)
	}
	return nil
}

func (e *engine) Sleep(d time.Duration) error {
	e.now = e.now.Add(d)
	return nil
}

func (e *engine) Wait(_ string, d time.Duration) error { return e.Sleep(d) }
func (e *engine) Now() time.Time                       { return e.now }
func (e *engine) Go(strand func(runtime.Engine))       { strand(e) }
func (e *engine) Await(done func() bool)               { done() }
func (e *engine) Note(_, _ string) error               { return nil }
func (e *engine) Noted(string) (string, bool)          { return "", false }
func (e *engine) Replaying() bool                      { return false }
