package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/flowc-dev/flowc/internal/manual"
)

// TestReference holds the page of commands to their help, and the index of rules to the rules.
func TestReference(t *testing.T) {
	parts := map[string]string{"commands": "| Command | Does |\n|---|---|\n", "rules": ruleIndex()}
	for _, cmd := range newRootCommand().Commands() {
		parts["commands"] += fmt.Sprintf("| [`%s`](#%[1]s) | %s. |\n", cmd.Name(), cmd.Short)
		parts[cmd.Name()] = commandReference(cmd)
	}
	manual.Hold(t, *update, parts, "../../docs/commands.md", "../../docs/rules.md")
}

func commandReference(cmd *cobra.Command) string {
	text := fmt.Sprintf("```text\nflowc %s\n```\n\n%s\n", cmd.Use, cmp.Or(cmd.Long, cmd.Short+"."))
	if cmd.HasAvailableFlags() {
		text += "\n| Flag | Does |\n|---|---|\n"
	}
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		written, does := manual.Flag(flag)
		text += fmt.Sprintf("| `%s` | %s |\n", strings.ReplaceAll(written, "|", `\|`), does)
	})
	return text
}

func ruleIndex() string {
	text, summaries := "| Rule | In short |\n|---|---|\n", ruleSummaries()
	for _, name := range slices.Sorted(maps.Keys(summaries)) {
		text += fmt.Sprintf("| [%s](rules/%[1]s.md) | %s |\n", name, summaries[name])
	}
	return text
}
