package temporal

import (
	"context"
	"flag"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/cli"
	"github.com/flowc-dev/flowc/runtime/local"
	"github.com/flowc-dev/flowc/runtime/serve"
)

// setUpServe is package serve's command, with a worker beside it.
func setUpServe(app *cli.App, flags *flag.FlagSet) action {
	engine := new(remote)
	act := serve.SetUp(app, flags, engine)
	return connected(app, func(ctx context.Context, c *connection, args []string) error {
		return c.work(ctx, func(ctx context.Context, start func() error) error {
			*engine = remote{c, start}
			return act(ctx, args)
		})
	})
}

// A remote is a connection as a serve.Remote. Its methods for the Schedule are in schedule.go.
type remote struct {
	*connection
	startWork func() error
}

// An attemptHook is a local.Config's Attempted.
type attemptHook = func(effect *runtime.Effect, charged *runtime.Usage, err error)

func (r *remote) OnAttempt(attempted attemptHook) { r.attempted = attempted }

func (r *remote) StartWorker() error { return r.startWork() }

func (r *remote) Start(request local.Request, config local.Config) (serve.Session, error) {
	s, err := r.serve(r.app.Abort, request)
	if err != nil {
		return nil, err
	}
	s.config = &config
	return s, nil
}
