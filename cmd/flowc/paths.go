package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/flowc-dev/flowc/analyzer"
	"github.com/flowc-dev/flowc/analyzer/discover"
	"github.com/flowc-dev/flowc/analyzer/finding"
	"github.com/flowc-dev/flowc/analyzer/report"
	"github.com/flowc-dev/flowc/analyzer/report/terminal"
	"github.com/flowc-dev/flowc/grammar/source"
)

// standardInput is the PATH that means it, and stdinName is what messages call it.
const (
	standardInput = "-"
	stdinName     = "<stdin>"
)

// An input is one file that the PATH arguments lead to.
type input struct {
	path  string
	named bool // given itself, not found in a folder
}

// findInputs returns the files that the PATH arguments lead to, each once. No argument means the working folder.
func findInputs(paths []string) ([]input, error) {
	if len(paths) == 0 {
		paths = []string{"."}
	}
	var inputs []input
	seen := map[string]bool{}
	add := func(path string, named bool) {
		if path = filepath.Clean(path); !seen[path] {
			seen[path] = true
			inputs = append(inputs, input{path, named})
		}
	}
	for _, path := range expandPatterns(paths) {
		if info, err := os.Stat(path); path == standardInput || err != nil || !info.IsDir() {
			add(path, true)
			continue
		}
		found, err := discover.Folder(path)
		if err != nil {
			return nil, err
		}
		for _, file := range found {
			add(file, false)
		}
	}
	return inputs, nil
}

// expandPatterns puts the matches of a pattern such as *.flow in its place, which the shells of Windows do not.
func expandPatterns(paths []string) (expanded []string) {
	for _, path := range paths {
		matches := []string{path}
		if isGone(path) {
			if found, _ := filepath.Glob(path); found != nil { // with none, the path is reported as missing
				matches = found
			}
		}
		expanded = append(expanded, matches...)
	}
	return expanded
}

// read returns the input's text.
func (in input) read(cmd *cobra.Command, workspace *analyzer.Workspace) (*source.File, error) {
	if in.path != standardInput {
		return workspace.Read(in.path)
	}
	data, err := analyzer.ReadAll(cmd.InOrStdin())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", stdinName, err)
	}
	return source.Decode(stdinName, data)
}

// analyze returns the analysis of the input.
func (in input) analyze(cmd *cobra.Command, workspace *analyzer.Workspace) (*analyzer.Result, error) {
	file, err := in.read(cmd, workspace)
	if errors.Is(err, fs.ErrNotExist) && !isGone(in.path+".flow") {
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

// refuse prints the findings that keep a command from going on, and returns its error.
func refuse(cmd *cobra.Command, findings []finding.Finding) error {
	return cmp.Or(report.FindingsText(cmd.ErrOrStderr(), findings), error(foundFaults))
}

// An outcome is what was kept of an input's analysis, or why there was none.
type outcome[T any] struct {
	input
	kept T
	err  error
}

// analyzeEach analyses the inputs in parallel. It leaves out the files in folders that hold no workflow.
func analyzeEach[T any](cmd *cobra.Command, workspace *analyzer.Workspace, inputs []input, keep func(*analyzer.Result) T) []outcome[T] {
	outcomes := make([]outcome[T], len(inputs))
	listed := make(map[string]bool, len(inputs))
	for _, in := range inputs {
		listed[in.path] = true
	}
	// A state machine whose template and definition are both listed is the definition's.
	repeated := func(w *analyzer.Workflow) bool { return w.ASL != nil && w.ASL.StandsAlone && listed[w.Graph.File.Name] }
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(len(inputs), runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < len(inputs); i = int(next.Add(1)) - 1 {
				result, err := inputs[i].analyze(cmd, workspace)
				if outcomes[i] = (outcome[T]{input: inputs[i], err: err}); err == nil {
					result.Workflows = slices.DeleteFunc(result.Workflows, repeated)
					outcomes[i].kept = keep(result)
				}
			}
		})
	}
	workers.Wait()
	return slices.DeleteFunc(outcomes, func(o outcome[T]) bool { return errors.Is(o.err, analyzer.ErrNotWorkflow) && !o.named })
}

// analyzeAll returns what keep takes from each input's analysis, in order. A file that cannot be analysed is told of
// on standard error and makes the error couldNotRun; the others still count.
func analyzeAll[T any](cmd *cobra.Command, workspace *analyzer.Workspace, inputs []input, keep func(*analyzer.Result) T) ([]T, error) {
	return tellFaults(cmd, analyzeEach(cmd, workspace, inputs, keep))
}

func tellFaults[T any](cmd *cobra.Command, outcomes []outcome[T]) (analysed []T, status error) {
	told := map[string]bool{}
	for _, o := range outcomes {
		if o.err == nil {
			analysed = append(analysed, o.kept)
		} else if !told[o.err.Error()] {
			told[o.err.Error()], status = true, couldNotRun
			fmt.Fprintln(cmd.ErrOrStderr(), "flowc:", terminal.Inert(o.err.Error()))
		}
	}
	return analysed, status
}
