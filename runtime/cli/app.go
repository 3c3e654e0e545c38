// Package cli is the command line of a compiled workflow.
package cli

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/internal/console"
	"github.com/flowc-dev/flowc/runtime/internal/history"
	"github.com/flowc-dev/flowc/runtime/internal/memory"
	"github.com/flowc-dev/flowc/runtime/local"
)

// The exit statuses.
const (
	ExitOK          = 0
	ExitFailed      = 1   // the run failed
	ExitRefused     = 2   // nothing ran: a bad flag, bad input, or a run that cannot be resumed
	ExitInterrupted = 130 // the run was asked to stop
)

// An App is the program around a workflow. An extension may add commands or replace them, and replace Start.
type App struct {
	Workflow *runtime.Workflow
	Name     string // of the program, for help
	Stdin    io.Reader
	Stdout   io.Writer
	Stderr   io.Writer
	Env      func(name string) (string, bool)
	// Abort ends at the second interrupt, when writes in flight are given up.
	Abort context.Context

	// Commands are what the program does besides running the workflow.
	Commands []Command
	// RunFlags, if not nil, adds to the flags of a run.
	RunFlags func(*flag.FlagSet)
	// Start prepares the run that the flags ask for. An error means that nothing ran.
	Start func(ctx context.Context, invocation Invocation) (Session, error)
	// PostReport sends an alert, with any advice on what to type. It is nil in a program that is built without package alert.
	PostReport func(ctx context.Context, url string, report runtime.Report, advice string) error
	// Tracer, if not nil, traces the runs.
	Tracer local.Tracer
	// AtExit holds what is to be done once the command has ended.
	AtExit []func()

	// Console is the log. It is set once the flags are parsed.
	Console *console.Console
	// Log is its format.
	Log   console.Format
	state string
	// isMain says that the process does nothing else, so its settings may be changed.
	isMain bool
	// onRefusal, if not nil, is given the reason why the command did nothing.
	onRefusal func(message string)
}

// A Command is a word that may come first on the command line.
type Command struct {
	Name    string
	Args    []string // the names of its arguments
	Summary string
	// Setup declares the command's flags, and returns what to do once they are parsed.
	Setup func(app *App, flags *flag.FlagSet) func(ctx context.Context, args []string) error
}

// A Session is a run that is ready to go.
type Session interface {
	Run(ctx context.Context) (local.Result, error)
}

// An Exit is an error that has been reported already, and only sets the exit status.
type Exit int

func (e Exit) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

// New returns the program for a workflow, on this process's streams and environment.
func New(workflow *runtime.Workflow, extensions ...func(*App)) *App {
	app := &App{
		Workflow: workflow, Name: workflow.Name, Env: os.LookupEnv, Abort: context.Background(),
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Commands: historyCommands(),
	}
	app.Start = app.startLocal
	for _, extend := range extensions {
		extend(app)
	}
	return app
}

// Main runs the program and exits.
func Main(workflow *runtime.Workflow, extensions ...func(*App)) {
	memory.HeedLimit()
	app := New(workflow, extensions...)
	ctx, stop := context.WithCancel(context.Background())
	abort, giveUp := context.WithCancel(context.Background())
	app.Abort, app.isMain = abort, true
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		<-signals
		stop()
		// One Ctrl-C may arrive twice: from the terminal, and passed on by a parent.
		for first := time.Now(); time.Since(first) < 250*time.Millisecond; {
			<-signals
		}
		giveUp()
		time.Sleep(time.Second)
		os.Exit(ExitInterrupted)
	}()
	os.Exit(app.Run(ctx, os.Args[1:]))
}

// Run carries out a command line, without the program's name, and returns the exit status.
func (a *App) Run(ctx context.Context, args []string) int {
	command := Command{Summary: "Runs the workflow, and prints its outputs as JSON", Setup: setUpRun}
	if at := slices.IndexFunc(a.Commands, func(c Command) bool { return len(args) > 0 && c.Name == args[0] }); at >= 0 {
		command, args = a.Commands[at], args[1:]
	}
	flags := a.flagSet()
	act := command.Setup(a, flags)
	var wantsVersion bool
	if flags.Lookup("version") == nil { // An input of this name keeps its flag.
		flags.BoolVar(&wantsVersion, "version", false, "print the workflow's digest and flowc's version")
	}
	args, err := parse(flags, joinValues(flags, args))
	a.Console = console.New(a.Stderr, a.Log)
	for _, finish := range a.AtExit {
		defer finish()
	}
	switch {
	case errors.Is(err, flag.ErrHelp):
		a.help(command, flags)
		return ExitOK
	case err == nil && wantsVersion:
		fmt.Fprintf(a.Stdout, "%s %s (flowc %s)\n", a.Workflow.Name, a.Workflow.Source, cmp.Or(a.Workflow.FlowcVersion, "unknown"))
		return ExitOK
	case err == nil && command.Name != "" && len(args) != len(command.Args):
		err = fmt.Errorf("usage: %s", a.usage(command))
	case err == nil:
		err = act(ctx, args)
	}
	if status, reported := errors.AsType[Exit](err); reported || err == nil {
		return int(status)
	}
	message := runtime.NewSecrets(a.Env, a.Workflow.Secrets...).Mask(err.Error())
	a.Console.Write(console.Line{Level: console.Error, Event: "refused", Message: message})
	if a.onRefusal != nil {
		a.onRefusal(message)
	}
	return ExitRefused
}

func (a *App) flagSet() *flag.FlagSet {
	flags := flag.NewFlagSet(a.Name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	a.Log = console.Auto
	flags.Var(&a.Log, "log", "write the log in this `FORMAT`: auto, text, json, bar or quiet")
	flags.StringVar(&a.state, "state", "", "keep the journal and the store in `DIR` (default: $FLOWC_STATE, or a folder of this user's)")
	return flags
}

// parse reads flags wherever they stand, and returns the other arguments and the first error. It reads on after an
// error, since a later flag may say where to report it.
func parse(flags *flag.FlagSet, args []string) (rest []string, first error) {
	for len(args) > 0 {
		err := flags.Parse(args)
		left := flags.Args()
		if err != nil {
			first = cmp.Or(first, doubleDash(err))
			args = left[max(len(left)+1-len(args), 0):] // A malformed flag is still among those that are left.
			continue
		}
		if len(left) == 0 {
			break
		}
		rest, args = append(rest, left[0]), left[1:]
	}
	return rest, first
}

// doubleDash rewords an error of package flag to spell flags as the help does.
func doubleDash(err error) error {
	if errors.Is(err, flag.ErrHelp) {
		return err
	}
	message := strings.NewReplacer("flag provided but not defined: -", "there is no flag --",
		"flag needs an argument: -", "a value must follow --", " for flag -", " for --", " for -", " for --").Replace(err.Error())
	return fmt.Errorf("%s (see --help)", message)
}

// State returns the state folder.
func (a *App) State() (string, error) { return history.State(a.state, a.Workflow, a.Env) }

// Config returns the local.Config of a run.
func (a *App) Config() (local.Config, error) {
	state, err := a.State()
	return local.Config{State: state, Env: a.Env, Console: a.Console, Abort: a.Abort, Tracer: a.Tracer}, err
}
