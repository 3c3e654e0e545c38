package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/flowc-dev/flowc/internal/lsp"
)

const lspCommandName = "lsp"

func newLSPCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   lspCommandName,
		Short: "Serve an editor: findings, counts and costs as you type",
		Long:  "Lsp speaks the Language Server Protocol on standard input and output. An editor starts it.",
		Args:  cobra.NoArgs,
	}
	workspace := newWorkspace(cmd)
	cmd.Flags().Bool("stdio", true, "use standard input and output, as it always does; some editors pass this")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		options := lsp.Options{Rules: workspace.Rules, Platform: workspace.Platform, Version: version()}
		err := lsp.Serve(cmd.Context(), cmd.InOrStdin(), cmd.OutOrStdout(), options)
		if errors.Is(err, lsp.ErrNoShutdown) {
			return foundFaults // The protocol asks for status 1.
		}
		return err
	}
	return cmd
}
