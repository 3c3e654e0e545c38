package show

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/internal/history"
	"github.com/flowc-dev/flowc/runtime/local"
	"github.com/flowc-dev/flowc/runtime/value"
)

// WriteTest writes a test block that gives the workflow what a run was given. Unless realData is set, the data in
// it are stand-ins.
func WriteTest(ctx context.Context, w io.Writer, workflow *runtime.Workflow, entry history.Entry, config local.Config, realData bool) error {
	run, err := entry.Read(nil)
	if err != nil {
		return err
	}
	if run.Report == nil || run.Status != runtime.StatusSucceeded && run.Status != runtime.StatusFailed {
		return fmt.Errorf("run %s is %s, and only a run that has succeeded or failed can be made a test", run.ID, run.Status)
	}
	r := &recorder{presenter: presenter{run: run}, script: script{workflow: workflow, run: run, mocks: map[*runtime.Step][]mock{}}}
	if err := local.Play(ctx, workflow, run, config, r); err != nil {
		return fmt.Errorf("run %s cannot be made a test, since it cannot be replayed: %w", run.ID, err)
	}
	test := r.finish()
	var notes []string
	baseline, tried := test.try(ctx)
	if tried == nil {
		return fmt.Errorf("run %s cannot be made a test, since its inputs do not fit the workflow once its secrets are masked", run.ID)
	}
	if baseline.course != r.course || baseline.succeeded != (run.Status == runtime.StatusSucceeded) {
		notes = append(notes, "Mocks cannot give all that this run met, so the test takes another path than the run did.")
	}
	if !realData {
		var needed, kept []string
		test, needed, kept = test.disguised(func(other script) bool {
			outcome, _ := other.try(ctx)
			return outcome == baseline
		})
		if needed != nil {
			notes = append(notes, "The stand-ins take the test down another path than the run's. Edit these, or use --real-data: "+strings.Join(needed, ", "))
		}
		if kept != nil {
			notes = append(notes, "Real numbers or dates remain, since no stand-in was found that keeps to the run's path. Check these before you commit: "+strings.Join(kept, ", "))
		}
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	_, err = io.WriteString(w, test.source(notes, tried))
	return err
}

// A script is all that a run took in from outside.
type script struct {
	workflow        *runtime.Workflow
	run             *history.Run
	inputs, configs value.Value
	mocks           map[*runtime.Step][]mock
}

// A mock is what a step got once.
type mock struct {
	// value is what the step gave. If it failed, value is the reply's body or, with no status, the message.
	value, headers value.Value
	fails          bool
	status         int
	attempts       int // how many of a test's attempts it takes to get past this mock
	usage          *runtime.Usage

	entries []value.Value // those of a list, while it is recorded
}

// A course is a checksum of the steps that a run began and that failed, in order.
type course struct {
	sum int64
	// failed says that it has come to the run's own failure. It ends there, since a test starts no further passes,
	// while the run may have had some under way.
	failed bool
}

func (c *course) follow(t runtime.Trace, run *history.Run) {
	if c.failed || t.Kind != runtime.StepBegun && t.Kind != runtime.PassBegun && t.Kind != runtime.StepFailed {
		return
	}
	const prime = 1099511628211
	c.sum = c.sum*prime + t.Scope.Run().IndexOf(t.Step)<<4 + int64(t.Kind) + 1
	if end := run.Report.Error; end != nil && t.Kind == runtime.StepFailed {
		c.failed = t.Step.Name == end.Step && (end.Index == nil || *end.Index == t.Failure.Index)
	}
}
