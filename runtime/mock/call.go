package mock

import (
	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/value"
)

// Call makes a call step. It runs the called workflow, unless the test has a mock of the step to give its outputs.
func Call[T any](s *runtime.Scope, id runtime.StepID, inputs value.Value, decode value.DecodeFunc[T], run func() (T, error)) (T, error) {
	step := s.Step(id)
	next, isMocked := s.Engine().(*engine).call(step, inputs)
	if !isMocked {
		return run()
	}
	reply, err := next.reply(step, value.Null())
	if err != nil {
		var none T
		return none, err
	}
	return value.Decode(string(reply.Body), decode)
}
