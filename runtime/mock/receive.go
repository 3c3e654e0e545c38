package mock

import (
	"errors"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/value"
)

func (e *engine) URL(id string) string { return runtime.StandInURL(id) }

// Receive gives the step's mock as the body that was posted. A mock that fails stands for the timeout.
func (e *engine) Receive(question runtime.Question) (string, error) {
	next, ok := e.call(question.Step, value.Object(value.Member{Key: "url", Value: value.String(e.URL(question.ID))}))
	switch {
	case !ok:
		e.unmocked = question.Step
		return "", runtime.Fatal(errors.New("it has no mock"))
	case next.fails:
		e.now = e.now.Add(question.Timeout)
		return "", runtime.ErrTimedOut
	}
	return string(value.AppendValue(nil, next.value)), nil
}
