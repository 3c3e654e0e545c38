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
	// OnAttempt names the local.Config.Attempted of the work that this process does for it. It comes before StartWorker.
	OnAttempt(attempted func(effect *runtime.Effect, charged *runtime.Usage, err error))
	// StartWorker begins that work, which lasts until the command returns.
	StartWorker() error

	// PrepareSchedule checks the inputs, and changes nothing. After set, a run starts with them at each of the workflow's times.
	PrepareSchedule(ctx context.Context, inputs []byte) (set func() error, err error)
	// DescribeSchedule returns the schedule's next time and, if it starts no runs for now, why.
	DescribeSchedule(ctx context.Context) (next time.Time, held string, err error)
	// ScheduledRuns gives the scheduled runs that have ended or stopped after a time, the latest first. A run may be
	// missing for a while, though later ones are there.
	ScheduledRuns(ctx context.Context, after time.Time) iter.Seq2[EndedRun, error]
}

// An EndedRun is a run that has ended or stopped on a Remote, at a time by that engine's clock. One that is resumed ends again.
type EndedRun struct {
	ID   string
	At   time.Time
	Read func() (local.Result, error)
}

// ErrUnavailable marks a failure of Remote.Start as temporary.
var ErrUnavailable = errors.New("the engine is unavailable")
