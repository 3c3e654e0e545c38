package cli

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	goruntime "runtime"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/internal/console"
	"github.com/flowc-dev/flowc/runtime/local"
)

// An Invocation is what the flags ask of a run.
type Invocation struct {
	// Request holds the inputs, which are nil if none were given, and the options of a new run.
	Request local.Request
	// Resumption is not nil if the run is to be resumed.
	Resumption *local.Resumption
}

type runFlags struct {
	inputs     func() ([]byte, error)
	report     string
	reply      string
	resume     optionalFlag
	request    local.Request
	resumption local.Resumption
}

func setUpRun(app *App, flags *flag.FlagSet) func(context.Context, []string) error {
	var f runFlags
	flags.StringVar(&f.report, "report", "", "write the run's details to `FILE` as JSON, also if it fails")
	flags.Func("first", "stop every repetition after `N` items", func(text string) error {
		n, err := strconv.ParseInt(text, 10, 64)
		f.request.First = runtime.AtMost(n)
		if err != nil || n < 0 {
			return errors.New("expected a whole number")
		}
		return nil
	})
	flags.BoolVar(&f.request.DryRun, "dry-run", false, "do the reads, and show the writes without sending them")
	flags.BoolVar(&f.request.Fresh, "fresh", false, "start again although a run with these inputs is unfinished")
	flags.Var(&f.resume, "resume", "carry on `[RUN]`, by default the latest that is unfinished")
	flags.Func("resend", "with --resume: send the write `ID` again, or all that are in doubt", appendTo(&f.resumption.Resend))
	flags.Func("skip", "with --resume: take the write `ID` as done, or all that are in doubt", appendTo(&f.resumption.Skip))
	flags.StringVar(&f.reply, "reply", "", "with --skip: the `JSON` that the write gives (default: null)")
	if app.RunFlags != nil {
		app.RunFlags(flags)
	}
	f.inputs = app.InputFlags(flags)
	alerts := app.AlertFlags(flags)
	checkAlerts := sync.OnceValue(alerts.Check)
	app.onRefusal = func(message string) {
		_ = checkAlerts() // A bad --on-success is itself a refusal, which --on-failure can still be told of.
		f.alert(alerts, local.Result{Report: app.Refusal("", message)})
	}
	return func(ctx context.Context, args []string) error {
		if err := checkAlerts(); err != nil {
			return err
		}
		if len(args) > 0 && args[0] == "serve" && !app.Workflow.HasWebhook() && !app.Workflow.HasSchedule() {
			return errors.New("serve needs a workflow with `trigger webhook` or `trigger schedule`")
		}
		if len(args) > 0 {
			return fmt.Errorf("there is no command %q; a command comes first, and an input needs its flag (see --help)", args[0])
		}
		invocation, err := f.invocation()
		if err != nil {
			return err
		}
		return app.run(ctx, invocation, f.report, func(result local.Result) { f.alert(alerts, result) })
	}
}

// alert posts how a single run has ended. An interrupted run counts as a failure, since no server will resume it. A
// trial is no sign that the job has been done, and whoever cancels a run knows of it.
func (f *runFlags) alert(alerts *Alerts, result local.Result) {
	report := result.Report
	isPartial := report.Status == runtime.StatusSucceeded && report.First != nil
	if !f.request.DryRun && !isPartial && report.Status != runtime.StatusCancelled {
		alerts.Post(result)
	}
}

func appendTo(list *[]string) func(string) error {
	return func(text string) error {
		*list = append(*list, strings.Split(text, ",")...)
		return nil
	}
}

func (f *runFlags) invocation() (Invocation, error) {
	switch {
	case f.resume.given && (f.request.Fresh || f.request.DryRun):
		return Invocation{}, errors.New("--resume goes with neither --fresh nor --dry-run")
	case !f.resume.given && len(f.resumption.Resend)+len(f.resumption.Skip) > 0:
		return Invocation{}, errors.New("--resend and --skip go with --resume")
	case f.reply != "" && (f.resumption.Skip == nil || !json.Valid([]byte(f.reply))):
		return Invocation{}, errors.New("--reply takes JSON, and goes with --skip")
	}
	var err error
	if f.request.Inputs, err = f.inputs(); err != nil || !f.resume.given {
		return Invocation{Request: f.request}, err
	}
	f.resumption.Run, f.resumption.Inputs, f.resumption.First = f.resume.value, f.request.Inputs, f.request.First
	f.resumption.Reply = []byte(f.reply)
	return Invocation{f.request, &f.resumption}, nil
}

func (a *App) startLocal(ctx context.Context, invocation Invocation) (Session, error) {
	if chosen, _ := a.Env("GOMAXPROCS"); chosen == "" && a.isMain && a.Workflow.Sequential() {
		// net/http hands each request from goroutine to goroutine. Waking an idle processor each time would add a third
		// to the CPU time, and the request would arrive no sooner.
		goruntime.GOMAXPROCS(1)
	}
	config, err := a.Config()
	switch {
	case err != nil && (a.Workflow.Durable() || invocation.Resumption != nil):
		return nil, err
	case invocation.Resumption != nil:
		return local.Resume(ctx, a.Workflow, *invocation.Resumption, config)
	}
	return local.Start(a.Workflow, invocation.Request, config)
}

func (a *App) run(ctx context.Context, invocation Invocation, reportFile string, alert func(local.Result)) error {
	if reportFile != "" {
		if _, err := os.Stat(filepath.Dir(reportFile) + string(filepath.Separator)); err != nil {
			return fmt.Errorf("--report: %w", err)
		}
	}
	session, err := a.Start(ctx, invocation)
	if err != nil {
		return a.advise(err)
	}
	result, err := session.Run(ctx)
	a.LogResult(result)
	var unwritten error
	if err == nil {
		_, unwritten = a.Stdout.Write(append(result.Outputs, '\n'))
	}
	if reportFile != "" {
		unwritten = errors.Join(unwritten, writeReport(reportFile, result.Report))
	}
	if unwritten != nil {
		a.Console.Write(console.Line{Level: console.Error, Event: "output", Run: result.Report.Run, Message: unwritten.Error()})
	}
	outcome := result
	if err == nil && unwritten != nil {
		outcome.Report.Status, outcome.Report.Error = runtime.StatusFailed, &runtime.ErrorReport{Message: unwritten.Error()}
	}
	alert(outcome)
	switch {
	case result.Report.Status == runtime.StatusInterrupted:
		return Exit(ExitInterrupted)
	case err != nil || unwritten != nil:
		return Exit(ExitFailed)
	}
	return nil
}

func writeReport(name string, report runtime.Report) error {
	file, err := os.Create(name)
	if err != nil {
		return err
	}
	return errors.Join(encodeJSON(file, report, "  "), file.Close())
}

// LogResult says how a run ended. In text, a run that succeeded on its own says nothing.
func (a *App) LogResult(result local.Result) {
	report := result.Report
	line := console.Line{Level: console.Info, Event: string(report.Status), Run: report.Run}
	switch {
	case report.Status == runtime.StatusInterrupted:
		line.Message = "Interrupted."
	case report.Status == runtime.StatusCancelled:
		line.Message = "Cancelled."
	case report.Error != nil:
		line.Level, line.Message = console.Error, report.Error.String()
		line.Step, line.Index = report.Error.Step, report.Error.Index
	case a.Log == console.JSON || a.Console.Shared && a.Log != console.Quiet:
		line.Message = fmt.Sprintf("Succeeded in %s. Cost in %s: %d.",
			report.Ended.Sub(report.Started).Round(time.Millisecond), report.Unit, report.Cost)
		if report.Dollars != nil && len(report.Unpriced) == 0 {
			line.Message += fmt.Sprintf(" Dollars: %s.", report.Dollars)
		}
	default:
		return
	}
	a.Console.Write(line)
	nextServerResumes := a.Console.Shared && report.Status == runtime.StatusInterrupted
	if advice := howToGoOn(result); advice != "" && !nextServerResumes {
		a.Console.Write(console.Line{Level: console.Info, Event: "resumable", Run: report.Run, Message: advice})
	}
}

// howToGoOn says what to type about a run that has stopped, or returns "" if there is nothing to add to its error.
func howToGoOn(result local.Result) string {
	resume := "--resume " + result.Report.Run
	switch {
	case !result.Resumable || result.Remedy == runtime.SeeError:
		return ""
	case result.NeedsReply != "":
		return "The workflow reads the reply of the write that was skipped. Give it with " + resume + " --skip " + result.NeedsReply + " --reply JSON"
	case result.Remedy == runtime.RaiseBudget:
		return "Once the budget is raised, " + resume + " keeps what the run has done."
	case result.Remedy == runtime.RemoveCause:
		return "The workflow stopped the run. Once its reason is gone, " + resume + " repeats the last read and keeps what the run has done."
	case result.Remedy == runtime.SettleDoubt:
		return "The write may have taken effect. Look whether it did, and then give " + resume + " with --skip all if so, or --resend all if not."
	case result.Remedy == runtime.CorrectFile:
		return "The run would fail here again. If a file is at fault, mend it, and " + resume + " keeps what the run has done."
	case result.Remedy == runtime.Edit:
		return "The run would fail here again. Once the workflow or the file is mended, " + resume + " keeps what it has done. " +
			"To give it up instead: abandon " + result.Report.Run
	}
	return "To carry on from here: " + resume
}
