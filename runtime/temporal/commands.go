package temporal

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"slices"

	"github.com/flowc-dev/flowc/runtime/alert"
	"github.com/flowc-dev/flowc/runtime/cli"
	"github.com/flowc-dev/flowc/runtime/internal/console"
	"github.com/flowc-dev/flowc/runtime/internal/history"
	"github.com/flowc-dev/flowc/runtime/internal/show"
	"github.com/flowc-dev/flowc/runtime/local"
	"github.com/flowc-dev/flowc/runtime/value"
)

type (
	action = func(ctx context.Context, args []string) error
	setup  = func(*cli.App, *flag.FlagSet) action
)

// Engine is the extension that makes a workflow's program run on Temporal.
func Engine(app *cli.App) {
	alert.Enable(app)
	var options runOptions
	app.RunFlags, app.Start = options.declare, func(ctx context.Context, invocation cli.Invocation) (cli.Session, error) {
		return options.start(ctx, app, invocation)
	}
	app.Commands = slices.DeleteFunc(app.Commands, func(c cli.Command) bool { return c.Name == "prune" || c.Name == "abandon" || c.Name == "cancel" })
	for i := range app.Commands {
		switch command := &app.Commands[i]; command.Name {
		case "runs":
			command.Setup = setUpRuns
		case "show":
			command.Setup = mirrored(command.Setup, false)
		case "approve", "reject":
			command.Setup = mirrored(command.Setup, true)
		}
	}
	add := func(name, summary string, setup setup) {
		app.Commands = append(app.Commands, cli.Command{Name: name, Summary: summary, Setup: setup})
	}
	add("worker", "Works on the workflow's runs", setUpWorker)
	if app.Workflow.HasWebhook() || app.Workflow.HasSchedule() {
		add("serve", "Starts a run whenever one of the workflow's triggers fires, and is a worker", setUpServe)
	}
	if app.Workflow.HasSchedule() {
		add("unschedule", "Deletes the workflow's Schedule", setUpUnschedule)
	}
}

func connected(app *cli.App, act func(context.Context, *connection, []string) error) action {
	return func(ctx context.Context, args []string) error {
		c, err := connect(ctx, app)
		if err != nil {
			return err
		}
		defer c.client.Close()
		return act(ctx, c, args)
	}
}

// runOptions are the flags that a run has only on Temporal.
type runOptions struct{ detach, withWorker bool }

func (o *runOptions) declare(flags *flag.FlagSet) {
	flags.BoolVar(&o.detach, "detach", false, "start the run, print its id and do not follow it")
	flags.BoolVar(&o.withWorker, "with-worker", false, "be a worker too, until the run ends")
}

func (o *runOptions) start(ctx context.Context, app *cli.App, invocation cli.Invocation) (_ cli.Session, err error) {
	switch {
	case o.detach && o.withWorker:
		return nil, errors.New("--detach does not go with --with-worker")
	case o.detach && app.Workflow.UsesFiles():
		return nil, errors.New("--detach: this process reads and writes the run's files, so it must stay")
	}
	if o.withWorker {
		inputs := invocation.Request.Inputs
		if inputs == nil && invocation.Resumption == nil {
			inputs = []byte("{}")
		}
		state, _ := app.State() // A worker can do without one.
		if err := app.Workflow.CheckSettings(app.Env, state, inputs, invocation.Request.DryRun); err != nil {
			return nil, err
		}
	}
	c, err := connect(ctx, app)
	if err != nil {
		return nil, err
	}
	run := &ownedSession{withWorker: o.withWorker}
	if invocation.Resumption != nil {
		run.session, err = c.resume(ctx, *invocation.Resumption)
	} else {
		run.session, err = c.start(ctx, invocation.Request)
	}
	if err == nil && o.detach {
		err = cmp.Or(json.NewEncoder(app.Stdout).Encode(map[string]string{"run": run.ID()}), error(cli.Exit(cli.ExitOK)))
	}
	if err != nil {
		c.client.Close()
		return nil, err
	}
	return run, nil
}

// An ownedSession is a session that closes its connection when the run ends.
type ownedSession struct {
	*session
	withWorker bool
}

// Run starts the worker only now, since it works on other runs too and a command that is refused must have no effect.
func (i *ownedSession) Run(ctx context.Context) (local.Result, error) {
	defer i.client.Close()
	if i.withWorker {
		stop, err := i.startWorker(func(err error) { i.log(console.Error, "worker", "", err.Error()) })
		if err != nil {
			return i.unknown(fmt.Errorf("run %s waits for a worker, and this one cannot start: %w", i.run, err))
		}
		defer stop()
	}
	return i.session.Run(ctx)
}

func setUpWorker(app *cli.App, _ *flag.FlagSet) action {
	return connected(app, func(ctx context.Context, c *connection, _ []string) error {
		return c.work(ctx, idle)
	})
}

// idle starts the worker, and waits until the command is told to stop.
func idle(ctx context.Context, start func() error) error {
	err := start()
	if err == nil {
		<-ctx.Done()
	}
	return err
}

// work runs a worker from when the function during calls start until it returns. If the worker fails, that function's
// context is cancelled.
func (c *connection) work(ctx context.Context, during func(ctx context.Context, start func() error) error) error {
	state, _ := c.app.State() // A worker can do without one.
	if err := c.workflow.CheckSettings(c.app.Env, state, nil, false); err != nil {
		return err
	}
	c.app.Console.Shared = true
	working, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	stopWorker := func() {}
	defer func() { stopWorker() }()
	start := func() error {
		stop, err := c.startWorker(fail)
		if err == nil {
			stopWorker = stop
			c.log(console.Info, "working", "", fmt.Sprintf("Working on the task queue %s in the namespace %s.", c.blobs.queue, c.namespace))
		}
		return err
	}
	if err := during(working, start); err != nil || ctx.Err() != nil {
		return err
	}
	return context.Cause(working)
}

func setUpRuns(app *cli.App, flags *flag.FlagSet) action {
	printList := app.ListFlags(flags)
	return connected(app, func(ctx context.Context, c *connection, _ []string) error {
		runs, err := c.list(ctx)
		if err != nil {
			return err
		}
		return printList(value.MapList(runs, func(run runMemo) show.Summary { return run.Summary }))
	})
}

// mirrored adapts a command of the local engine to work on a [mirror] of the run. Any approvals or rejections that the
// command records in the mirror are then sent to the run as signals.
func mirrored(setUpLocal setup, answers bool) setup {
	return func(app *cli.App, flags *flag.FlagSet) action {
		act := setUpLocal(app, flags)
		return connected(app, func(ctx context.Context, c *connection, args []string) error {
			info, err := c.find(ctx, args[0])
			if err != nil {
				return err
			}
			m, run, err := c.mirror(ctx, info)
			if err != nil {
				return err
			}
			defer m.close()
			pending := run.Pending()
			if answers && len(pending) > 0 && run.Status != history.Waiting {
				return fmt.Errorf("run %s has stopped; to answer it, first carry on with --resume %[1]s", m.run)
			}
			var said bytes.Buffer // held back until the answers have been sent
			out, env := app.Stdout, app.Env
			app.Stdout, app.Env = &said, m.withKey(env)
			err = cmp.Or(flags.Set("state", m.state), act(ctx, []string{run.ID}))
			app.Stdout, app.Env = out, env
			for _, question := range pending {
				if answer, _ := run.Answered(question.ID); answer != "" && err == nil {
					err = c.client.SignalWorkflow(ctx, m.run, "", answerSignal, outcome{ID: question.ID, Answer: answer})
				}
			}
			if err == nil {
				_, err = said.WriteTo(out)
			}
			return err
		})
	}
}
