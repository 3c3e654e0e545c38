package serve

import (
	"context"
	"errors"
	"iter"
	"time"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/local"
)

// A Remote is another engine, which keeps a server's runs and fires its schedule.
type Remote interface {
	// Start gives it a webhook's run, which is durable there once Start has returned. If it knows the request's ID already,
	// as it does whenever the request has no inputs, it carries that run on.
	Start(request local.Request, config local.Config) (Session, error)
	// OnAttempt names the local.Config.Attempted of the work that this process does for it.
	OnAttempt(attempted func(effect *runtime.Effect, charged *runtime.Usage, err error))

	// SetSchedule makes it start a run with these inputs at each of the workflow's times.
	SetSchedule(ctx context.Context, inputs []byte) error
	// DescribeSchedule returns the schedule's next time and, if it starts no runs for now, why.
	DescribeSchedule(ctx context.Context) (next time.Time, held string, err error)
	// ScheduledRuns gives the scheduled runs that have ended or stopped after a time, the latest first.
	ScheduledRuns(ctx context.Context, after time.Time) iter.Seq2[EndedRun, error]
}

// An EndedRun is a run that has ended or stopped on a Remote, at a time by that engine's clock.
type EndedRun struct {
	local.Result
	At time.Time
}

// ErrUnavailable marks a failure of Remote.Start as temporary.
var ErrUnavailable = errors.New("the engine is unavailable")
