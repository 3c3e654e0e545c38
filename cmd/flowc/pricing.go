package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/flowc-dev/flowc/analyzer"
	"github.com/flowc-dev/flowc/analyzer/finding"
	"github.com/flowc-dev/flowc/internal/cost"
	"github.com/flowc-dev/flowc/internal/cost/change"
	"github.com/flowc-dev/flowc/internal/report"
	"github.com/flowc-dev/flowc/internal/report/costs"
	"github.com/flowc-dev/flowc/internal/report/terminal"
	"github.com/flowc-dev/flowc/internal/report/words"
	"github.com/flowc-dev/flowc/internal/temporal"
	"github.com/flowc-dev/flowc/internal/usage"
)

// A pricing prices workflows. It holds the flags that cost and comment share.
type pricing struct {
	cmd                   *cobra.Command
	workspace             *analyzer.Workspace
	workflow, base, usage string
	gates                 change.Gates
	engine                *choice
	// listsAll asks for the reports on the workflows that are the same at the base, too.
	listsAll bool
}

func newPricing(cmd *cobra.Command) *pricing {
	p := &pricing{cmd: cmd, workspace: newWorkspace(cmd)}
	flags := cmd.Flags()
	flags.StringVar(&p.workflow, "workflow", "", "report only on the workflow `NAME`")
	flags.StringVar(&p.base, "base", "", "report the change since HEAD parted from the git revision `REF`")
	flags.Var(&p.gates.Budget, "budget", "fail if a run can cost more than this, in its platform's unit or as '$N'")
	flags.Var(&p.gates.MaxIncrease, "max-increase", "with --base, fail if a run's cost rises by more than N or '$N', or a run's or a month's by N%")
	flags.Var(&p.gates.MonthlyBudget, "monthly-budget", "fail if the active workflows together typically cost more than '$N' a month")
	flags.BoolVar(&p.gates.AllowUnbounded, "allow-unbounded", false, "with --base, do not fail because a workflow has lost its bound")
	p.engine = choiceFlag(cmd, "engine", "with temporal, count activities and history events too", "local", "temporal")
	usageFlag(cmd, &p.usage)
	return p
}

// pricedFile is the reports on a file's workflows, and the errors in it.
type pricedFile struct {
	reports []*cost.Report
	errors  []finding.Finding
	// partial says that the errors may have left steps out of the reports.
	partial bool
	// unreadable is the file's first syntax error. Such a file gets no reports, because the part that could not be
	// parsed would seem to cost nothing.
	unreadable string
	// untouched is how many workflows it has, if nothing that they rest on differs at the base.
	untouched int
}

// price returns a function that prices the named workflow of a file, or all of them if name is "".
func price(book *usage.Book, name string) func(*analyzer.Result) pricedFile {
	return func(result *analyzer.Result) (file pricedFile) {
		book.IgnoreIfPartial(result)
		file.errors, file.partial = errorsIn(result), result.Partial
		if i := slices.IndexFunc(file.errors, func(f finding.Finding) bool { return f.Rule == "syntax" }); i >= 0 {
			f := file.errors[i]
			file.unreadable = fmt.Sprintf("%s:%d: %s", f.File.Name, f.File.LineOf(f.Span.Start), f.Message)
			return file
		}
		for _, workflow := range result.Workflows {
			if name == "" || name == workflow.Graph.Name {
				file.reports = append(file.reports, cost.New(result, workflow, book.Rates(workflow.Graph)))
			}
		}
		return file
	}
}

// run prices the workflows at the paths, shows the document, and tells of errors and failed gates.
func (p *pricing) run(paths []string, show func(*costs.Document) error) error {
	switch {
	case p.gates.Budget.IsPercentage():
		return errors.New("--budget takes a number, and no percentage")
	case p.gates.MonthlyBudget.IsSet() && !p.gates.MonthlyBudget.IsDollars():
		return errors.New("--monthly-budget takes dollars, such as '$200'; the quotes keep the shell from reading $2 as a variable")
	case p.gates.MaxIncrease.IsSet() && p.base == "":
		return errors.New("--max-increase needs --base, to have something to compare with")
	case p.base == "" && p.cmd.Flags().Changed("base"):
		return errors.New("--base is empty; it needs a git revision")
	}
	inputs, err := findInputs(paths)
	if err != nil {
		return err
	}
	book, document := assume(p.workspace, p.usage), &costs.Document{}
	var outcomes []outcome[pricedFile]
	if p.base == "" {
		outcomes = analyzeEach(p.cmd, p.workspace, inputs, price(book, p.workflow))
	} else if outcomes, document.Changes, err = p.compare(paths, inputs, book); err != nil {
		return err
	}
	document.Unreadable = slices.Sorted(maps.Keys(sideOf(outcomes).Unreadable))
	files, status := reportErrors(p.cmd, outcomes)
	var faults []finding.Finding
	for _, file := range files {
		document.Reports, faults = append(document.Reports, file.reports...), append(faults, file.errors...)
	}
	if len(document.Reports)+len(faults) == 0 && status == nil && (document.Changes == nil || len(document.Changes.Changes)+document.Changes.Unchanged == 0) {
		if p.workflow != "" {
			return fmt.Errorf("there is no workflow %q here", p.workflow)
		}
		fmt.Fprintln(p.cmd.ErrOrStderr(), "No workflows were found.")
	}
	for _, r := range document.Reports {
		if p.engine.value == "temporal" && r.Flow != nil {
			r.Temporal = new(temporal.LoadOf(r.Flow, r.Counts))
		}
	}
	warnOf(p.cmd, book.Unmatched())
	if warning := cost.StaleWarning(document.Reports, time.Now()); warning != "" {
		fmt.Fprintln(p.cmd.ErrOrStderr(), "flowc: warning:", warning)
	}
	warnOfUnmatchedPrices(p.cmd, p.workspace, document.Reports)
	document.Failures = p.gates.Check(document.Reports, document.Changes)
	stderr := p.cmd.ErrOrStderr()
	p.checkMonthlyBudget(document)
	err = errors.Join(report.FindingsText(stderr, finding.Sort(faults)), show(document), costs.Failures(stderr, document.Failures))
	if len(faults)+len(document.Failures) > 0 {
		status = cmp.Or(status, error(foundFaults))
	}
	return cmp.Or(err, status)
}

// checkMonthlyBudget adds that gate's failure to the document. A pass is told too, since it may leave much out.
func (p *pricing) checkMonthlyBudget(d *costs.Document) {
	if !p.gates.MonthlyBudget.IsSet() {
		return
	}
	estate := cost.Summarize(d.Reports, d.Unreadable)
	if failures := p.gates.CheckEstate(estate); len(failures) > 0 {
		d.Failures = append(d.Failures, failures...)
		return
	}
	d.MonthlyBudget = words.MonthlyBudget(estate, p.gates.MonthlyBudget.String())
	fmt.Fprintln(p.cmd.ErrOrStderr(), "flowc:", terminal.Sanitize(d.MonthlyBudget))
}
