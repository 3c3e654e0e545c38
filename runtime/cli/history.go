package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"strings"
	"time"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/internal/console"
	"github.com/flowc-dev/flowc/runtime/internal/history"
	"github.com/flowc-dev/flowc/runtime/internal/inbox"
	"github.com/flowc-dev/flowc/runtime/internal/show"
	"github.com/flowc-dev/flowc/runtime/local"
	"github.com/flowc-dev/flowc/runtime/shared/duration"
)

func historyCommands() []Command {
	run := []string{"RUN"}
	return []Command{
		{"runs", nil, "Lists the runs, the newest first", setUpRuns},
		{"show", run, "Shows a run, item by item, and why items failed", setUpShow},
		{"approve", run, "Answers a run's approval with yes", setUpAnswer(history.Approved)},
		{"reject", run, "Answers a run's approval with no", setUpAnswer(history.Rejected)},
		{"cancel", run, "Ends a run for good, once its writes in flight are answered", setUpCancel},
		{"abandon", run, "Gives an unfinished run up, so that others may start", setUpAbandon},
		{"prune", nil, "Removes old runs", setUpPrune},
	}
}

// find returns a run for a command that changes it.
func (a *App) find(run string) (history.Entry, error) {
	config, err := a.Config()
	if err != nil {
		return history.Entry{}, err
	}
	return local.FindToChange(a.Workflow, run, config)
}

// secrets returns what opens the journals in the state folder, which must be known.
func (a *App) secrets() *runtime.Secrets {
	state, _ := a.State()
	secrets := runtime.NewSecrets(a.Env)
	secrets.Warn = a.Console.Warn
	secrets.UseState(state)
	return secrets
}

// ListFlags adds the flags of runs, and returns what prints a list as they say.
func (a *App) ListFlags(flags *flag.FlagSet) func([]show.Summary) error {
	asJSON := flags.Bool("json", false, "print JSON")
	return func(runs []show.Summary) error {
		if *asJSON {
			return encodeJSON(a.Stdout, map[string]any{"runs": runs}, "  ")
		}
		return show.WriteList(a.Stdout, runs)
	}
}

func setUpRuns(app *App, flags *flag.FlagSet) func(context.Context, []string) error {
	printList := app.ListFlags(flags)
	limit := flags.Int("limit", 100, "of a webhook's runs that succeeded, list the newest `N` (default: 100)")
	return func(context.Context, []string) error {
		state, err := app.State()
		if err != nil {
			return err
		}
		runs, err := show.List(history.In(state, app.Workflow.Name), *limit, app.secrets())
		if err != nil {
			return err
		}
		return printList(runs)
	}
}

func setUpAnswer(answer string) func(*App, *flag.FlagSet) func(context.Context, []string) error {
	return func(app *App, flags *flag.FlagSet) func(context.Context, []string) error {
		id := flags.String("question", "", "where several wait, answer the one with this `ID`, or all")
		return func(_ context.Context, args []string) error { return app.answer(args[0], *id, answer) }
	}
}

func (a *App) answer(name, id, answer string) error {
	entry, err := a.find(name)
	if err != nil {
		return err
	}
	run, err := entry.Read(nil)
	if err != nil {
		return err
	}
	run.Reveal(a.secrets())
	pending := run.PendingApprovals()
	if len(pending) == 0 {
		return fmt.Errorf("run %s is not waiting for an approval; its status is %s", run.ID, run.Status)
	}
	var unanswered []string
	for _, question := range pending {
		about := fmt.Sprintf("step %s: %s", run.StepName(question), console.Printable(question.Summary))
		if id != question.ID && id != "all" && (id != "" || len(pending) > 1) {
			unanswered = append(unanswered, "  "+question.ID+"  "+about)
			continue
		}
		if err := run.Answer(question.ID, answer); err != nil {
			return err
		}
		fmt.Fprintln(a.Stdout, answer, about)
	}
	if len(unanswered) == len(pending) {
		return fmt.Errorf("choose with --question ID, or --question all:\n%s", strings.Join(unanswered, "\n"))
	}
	if run.Status != history.Waiting {
		fmt.Fprintln(a.Stdout, "No process is working on the run. To carry on: --resume", run.ID)
	}
	return nil
}

func setUpAbandon(app *App, _ *flag.FlagSet) func(context.Context, []string) error {
	return func(_ context.Context, args []string) error {
		entry, err := app.find(args[0])
		if err != nil {
			return err
		}
		if run, err := entry.Read(nil); err == nil && run.Status == runtime.StatusSucceeded {
			return fmt.Errorf("run %s has succeeded already", entry.ID)
		} else if err == nil && run.Finished() && run.Status != history.Abandoned {
			return fmt.Errorf("run %s has ended already; its status is %s", entry.ID, run.Status)
		}
		if err := entry.Abandon(); err != nil {
			return err
		}
		fmt.Fprintf(app.Stdout, "Run %s is abandoned. What it has written stays, and a new run may repeat it.\n", entry.ID)
		return nil
	}
}

func setUpPrune(app *App, flags *flag.FlagSet) func(context.Context, []string) error {
	var age time.Duration
	flags.Func("older-than", "remove only runs older than this `AGE`, such as 12h or 30d", func(text string) (err error) {
		age, err = duration.Parse(text)
		if err != nil || age < 0 {
			return errors.New("expected an age such as 12h or 30d")
		}
		return nil
	})
	unfinished := flags.Bool("unfinished", false, "also remove runs that could be resumed, and forget their writes")
	return func(context.Context, []string) error {
		config, err := app.Config()
		if err != nil {
			return err
		}
		folder := history.In(config.State, app.Workflow.Name)
		var unrestored error // On a full disk this fails, and the other runs must be removed all the more.
		if *unfinished {
			unrestored = local.RestoreKilled(app.Workflow, config)
		}
		removed, err := folder.Prune(time.Now().Add(-age), *unfinished)
		fmt.Fprintln(app.Stdout, "Runs removed:", removed)
		if app.Workflow.HasWebhook() { // the inbox may still hold the inputs of those runs
			events := inbox.In(folder)
			err = errors.Join(err, events.Tidy(true), events.Close())
		}
		return errors.Join(unrestored, err)
	}
}
