package main

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/flowc-dev/flowc/analyzer"
	"github.com/flowc-dev/flowc/analyzer/finding"
	"github.com/flowc-dev/flowc/internal/cost"
	"github.com/flowc-dev/flowc/internal/cost/change"
	"github.com/flowc-dev/flowc/internal/discover"
	"github.com/flowc-dev/flowc/internal/git"
	"github.com/flowc-dev/flowc/internal/report"
	"github.com/flowc-dev/flowc/internal/usage"
)

// compare prices the inputs in the work tree and at the base. It returns the work tree's outcomes and the changes.
func (p *pricing) compare(paths []string, inputs []input, book *usage.Book) ([]outcome[pricedFile], *change.Set, error) {
	if slices.Contains(paths, standardInput) {
		return nil, nil, errors.New("--base compares files, so it cannot take standard input")
	}
	if len(paths) == 0 {
		paths = []string{"."}
	}
	tree, err := git.MergeBase(nearestFolder(paths[0]), p.base)
	if err != nil {
		return nil, nil, err
	}
	defer tree.Close()
	workspace := &analyzer.Workspace{Files: tree, Platform: p.workspace.Platform}
	baseBook := assume(workspace, p.usage)
	baseBook.Fallback = book
	priceBase := func(files []input) change.Side {
		return sideOf(analyzeEach(p.cmd, workspace, files, price(baseBook, p.workflow)))
	}

	inputs = slices.DeleteFunc(inputs, func(in input) bool { return in.named && isMissing(in.path) && len(tree.Under(in.path)) > 0 })
	isUntouched, priceHead := untouched(tree, workspace, p.workspace, p.usage), price(book, p.workflow)
	outcomes := analyzeEach(p.cmd, p.workspace, inputs, func(result *analyzer.Result) pricedFile {
		file := priceHead(result)
		if isUntouched(result) {
			file.errors = nil // the base has them too
			file.untouched = len(file.reports)
			if !p.listsAll && !p.gates.Budget.IsSet() && !p.gates.MonthlyBudget.IsSet() {
				file.reports = nil // so that memory holds only what changed
			}
		}
		return file
	})
	p.dropOldErrors(tree, book, outcomes)
	unchanged, isUnchanged := 0, map[string]bool{}
	for _, o := range outcomes {
		unchanged, isUnchanged[o.path] = unchanged+o.kept.untouched, o.kept.untouched > 0
	}
	former, elsewhere := baseInputs(tree, paths, inputs)
	base := priceBase(slices.DeleteFunc(former, func(in input) bool { return isUnchanged[in.path] }))
	// A template gives the machines of its definitions too.
	base.Reports = slices.DeleteFunc(base.Reports, func(r *cost.Report) bool { return isUnchanged[r.Graph.File.Name] })
	base.Elsewhere = priceBase(elsewhere).Reports
	set := change.Compare(base, sideOf(outcomes))
	set.Ref, set.Commit, set.Unchanged = p.base, tree.Commit, set.Unchanged+unchanged
	return outcomes, set, nil
}

// baseInputs returns the files to price at the base: today's inputs, and the files deleted from the paths. elsewhere
// lists the files deleted from the rest of the repository, which may have been moved into the paths.
func baseInputs(tree *git.Tree, paths []string, inputs []input) (former, elsewhere []input) {
	known := map[string]bool{}
	add := func(path string) { known[path], former = true, append(former, input{path: path}) }
	for _, in := range inputs {
		add(in.path)
	}
	for _, path := range paths {
		for _, gone := range deletedUnder(tree, path, known) {
			add(gone)
		}
	}
	for _, gone := range deletedUnder(tree, tree.Root, known) {
		if !slices.ContainsFunc(paths, func(path string) bool { return tree.Holds(path, gone) }) {
			elsewhere = append(elsewhere, input{path: gone})
		}
	}
	return former, elsewhere
}

// deletedUnder returns the files at or below a path that may have held workflows at the base, and are no longer there.
func deletedUnder(tree *git.Tree, path string, known map[string]bool) []string {
	skipped := func(file string) bool {
		below, _ := filepath.Rel(path, file) // it starts with path
		return slices.ContainsFunc(strings.Split(filepath.ToSlash(below), "/"), discover.Skipped)
	}
	return slices.DeleteFunc(tree.Under(path), func(file string) bool {
		return known[file] || !analyzer.MayHoldWorkflow(file) || skipped(file) || !isMissing(file)
	})
}

// nearestFolder returns path if it is a folder, or else the nearest one above it that exists.
func nearestFolder(path string) string {
	for {
		if info, err := os.Stat(path); err == nil && info.IsDir() || filepath.Dir(path) == path {
			return path
		}
		path = filepath.Dir(path)
	}
}

func sideOf(outcomes []outcome[pricedFile]) change.Side {
	side := change.Side{Unreadable: map[string]string{}}
	for _, o := range outcomes {
		switch {
		case errors.Is(o.err, fs.ErrNotExist) || o.kept.untouched > 0:
			continue
		case o.err != nil:
			side.Unreadable[o.path] = o.err.Error()
		case o.kept.unreadable != "":
			side.Unreadable[o.path] = o.kept.unreadable
		}
		side.Reports = append(side.Reports, o.kept.reports...)
	}
	return side
}

// dropOldErrors drops the errors that a file already had at the base, so that a change fails only for errors that it
// adds. A file that was only partly analysed keeps them all, since its figures cannot be trusted.
func (p *pricing) dropOldErrors(base analyzer.Files, book *usage.Book, outcomes []outcome[pricedFile]) {
	var faulty []input
	for _, o := range outcomes {
		if len(o.kept.errors) > 0 && !o.kept.partial {
			faulty = append(faulty, o.input)
		}
	}
	checker := &analyzer.Workspace{Files: base, Rules: p.workspace.Rules, Platform: p.workspace.Platform}
	assumeForeign(checker, p.usage).Fallback = book
	old := map[string][]finding.Finding{}
	for _, o := range analyzeEach(p.cmd, checker, faulty, errorsIn) {
		old[o.path] = o.kept
	}
	for i, o := range outcomes {
		if known := old[o.path]; len(known) > 0 {
			outcomes[i].kept.errors = report.BaselineOf(known).New(o.kept.errors)
		}
	}
}
