package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/flowc-dev/flowc/analyzer"
	"github.com/flowc-dev/flowc/analyzer/platform"
	"github.com/flowc-dev/flowc/analyzer/rules"
)

// newWorkspace returns a workspace with flowc's rules, and gives cmd the flag that sets its platform.
func newWorkspace(cmd *cobra.Command) *analyzer.Workspace {
	workspace := &analyzer.Workspace{Rules: rules.All()}
	cmd.Flags().StringVar(&workspace.Platform, "platform", "", "treat each workflow as if it were written for the platform `NAME`")
	_ = cmd.RegisterFlagCompletionFunc("platform", func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		return platform.Names(), cobra.ShellCompDirectiveNoFileComp
	})
	return workspace
}

// newCountingWorkspace is newWorkspace for a command that counts and does not check.
func newCountingWorkspace(cmd *cobra.Command) *analyzer.Workspace {
	workspace := newWorkspace(cmd)
	workspace.Rules = nil
	return workspace
}

// A choice is a flag's value that is one of a few words.
type choice struct {
	value   string
	options []string
}

// choiceFlag gives cmd a flag that takes one of options, the first by default.
func choiceFlag(cmd *cobra.Command, name, usage string, options ...string) *choice {
	c := &choice{options[0], options}
	cmd.Flags().Var(c, name, usage)
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(options, cobra.ShellCompDirectiveNoFileComp))
	return c
}

func (c *choice) String() string { return c.value }

func (c *choice) Type() string { return strings.Join(c.options, "|") }

func (c *choice) Set(value string) error {
	if !slices.Contains(c.options, value) {
		return fmt.Errorf("it must be one of %s", strings.Join(c.options, ", "))
	}
	c.value = value
	return nil
}
