package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/spf13/cobra"

	"github.com/flowc-dev/flowc/analyzer"
	"github.com/flowc-dev/flowc/analyzer/finding"
	"github.com/flowc-dev/flowc/analyzer/frontend"
	"github.com/flowc-dev/flowc/analyzer/graph"
	"github.com/flowc-dev/flowc/internal/ahead"
	"github.com/flowc-dev/flowc/internal/report"
	"github.com/flowc-dev/flowc/internal/report/terminal"
)

// analyze returns the analysis of the input.
func (in input) analyze(cmd *cobra.Command, workspace *analyzer.Workspace) (*analyzer.Result, error) {
	file, err := in.read(cmd, workspace)
	if errors.Is(err, fs.ErrNotExist) && !isMissing(in.path+".flow") {
		return nil, fmt.Errorf("%w; did you mean %s.flow?", err, in.path)
	} else if err != nil {
		return nil, err
	}
	return workspace.Analyze(file)
}

// errorsIn returns the findings that are errors.
func errorsIn(result *analyzer.Result) []finding.Finding {
	return slices.DeleteFunc(slices.Clone(result.Findings), func(f finding.Finding) bool { return f.Severity != finding.Error })
}

// refuse prints the findings that stop a command, and returns the error that the command should end with.
func refuse(cmd *cobra.Command, findings []finding.Finding) error {
	return cmp.Or(report.FindingsText(cmd.ErrOrStderr(), findings), error(foundFaults))
}

// An outcome holds the part of an input's analysis that a command needs, or the error that prevented the analysis.
type outcome[T any] struct {
	input
	kept T
	err  error
}

// analyzeEach analyses the inputs in parallel. It leaves out the files in folders that hold no workflow.
func analyzeEach[T any](cmd *cobra.Command, workspace *analyzer.Workspace, inputs []input, keep func(*analyzer.Result) T) []outcome[T] {
	return slices.DeleteFunc(analyzeFiles(cmd, workspace, inputs, keep), outcome[T].isOtherFile)
}

// isOtherFile reports whether the input was found in a folder and holds no workflow.
func (o outcome[T]) isOtherFile() bool { return errors.Is(o.err, analyzer.ErrNotWorkflow) && !o.named }

// analyzeFiles returns an outcome for every input.
func analyzeFiles[T any](cmd *cobra.Command, workspace *analyzer.Workspace, inputs []input, keep func(*analyzer.Result) T) []outcome[T] {
	outcomes := make([]outcome[T], len(inputs))
	listed := make(map[string]bool, len(inputs))
	for _, in := range inputs {
		listed[in.path] = true
	}
	// If a template and the definition that it names are both inputs, the workflow is reported once, under the
	// definition.
	repeated := func(w *analyzer.Workflow) bool { return w.Standalone && listed[w.Graph.File.Name] }
	ahead.Each(len(inputs), func(i int) {
		result, err := inputs[i].analyze(cmd, workspace)
		outcomes[i] = outcome[T]{input: inputs[i], err: err}
		if err == nil {
			result.Workflows = slices.DeleteFunc(result.Workflows, repeated)
			outcomes[i].kept = keep(result)
		}
	})
	return outcomes
}

// analyzeAll returns what keep takes from each input's analysis, in order. If a file cannot be analysed, it prints the
// error, carries on with the others, and returns couldNotRun. It names the files in folders that only look like workflows.
func analyzeAll[T any](cmd *cobra.Command, workspace *analyzer.Workspace, inputs []input, keep func(*analyzer.Result) T) ([]T, error) {
	outcomes := analyzeFiles(cmd, workspace, inputs, keep)
	for _, o := range outcomes {
		if o.isOtherFile() && errors.Is(o.err, analyzer.ErrPassedOver) {
			fmt.Fprintln(cmd.ErrOrStderr(), "flowc: passed over", terminal.Sanitize(o.err.Error()))
		}
	}
	return reportErrors(cmd, slices.DeleteFunc(outcomes, outcome[T].isOtherFile))
}

func reportErrors[T any](cmd *cobra.Command, outcomes []outcome[T]) (analysed []T, status error) {
	reported := map[string]bool{}
	for _, o := range outcomes {
		if o.err == nil {
			analysed = append(analysed, o.kept)
		} else if !reported[o.err.Error()] {
			reported[o.err.Error()], status = true, couldNotRun
			fmt.Fprintln(cmd.ErrOrStderr(), "flowc:", terminal.Sanitize(o.err.Error()))
		}
	}
	return analysed, status
}

// formatNames lists the formats for a help text.
func formatNames() string {
	return analyzer.ListFormats("and", func(d frontend.Description) string { return d.Name })
}

// foreignFormatNames is formatNames without flowc's own language.
func foreignFormatNames() string {
	return analyzer.ListFormats("and", func(d frontend.Description) string {
		if d.Format == graph.Flow {
			return ""
		}
		return d.Name
	})
}
