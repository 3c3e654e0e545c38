// Command flowc checks, prices and compiles workflows.
package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/flowc-dev/flowc/analyzer"
)

// An exitStatus ends the program with no further message, since the command has said what it found.
type exitStatus int

// The statuses besides 0.
const (
	foundFaults exitStatus = 1 // an error in a workflow, a failed gate or a failed run
	couldNotRun exitStatus = 2 // a bad flag, an unreadable file, bad input
)

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// commands has a constructor for each command.
var commands = []func() *cobra.Command{
	newBuildCommand, newCheckCommand, newCommentCommand, newCostCommand, newExplainCommand, newFmtCommand, newGenCommand,
	newGraphCommand, newImportCommand, newInitCommand, newLSPCommand, newRunCommand, newTestCommand, newUsageCommand, newVersionCommand,
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "flowc",
		Short: "Know what a workflow costs before it runs",
		Long: "flowc works out how often each step of a workflow can run and what that costs, flags loop mistakes,\n" +
			"and compiles .flow files to programs that keep to that bound. It checks " + foreignFormatNames() + " files too.",
		Example:       "  flowc init\n  flowc check\n  flowc cost\n  flowc run hello.flow",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("flowc {{.Version}}\n")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see '%s --help'", err, cmd.CommandPath())
	})
	for _, newCommand := range commands {
		root.AddCommand(newCommand())
	}
	return root
}

// execute runs the command that the arguments name.
func execute(args []string) error {
	root := newRootCommand()
	root.InitDefaultCompletionCmd(args...)
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		// Cobra would print its help and succeed, for a shell to load.
		completion.Args = cobra.ArbitraryArgs
		completion.RunE = func(*cobra.Command, []string) error {
			return errors.New("completion takes a shell: bash, zsh, fish or powershell")
		}
	}
	cmd, err := root.ExecuteC()
	if err != nil && cmd == root && len(args) == 1 && analyzer.MayHoldWorkflow(args[0]) {
		return fmt.Errorf("a command comes first, as in 'flowc check %s'; 'flowc --help' lists them", args[0])
	}
	return err
}

func main() {
	tuneHeap(len(os.Args) > 1 && os.Args[1] == lspCommandName)
	err := execute(os.Args[1:])
	if status, ok := errors.AsType[exitStatus](err); ok {
		os.Exit(int(status))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "flowc:", err)
		os.Exit(int(couldNotRun))
	}
}
