package main

import (
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/flowc-dev/flowc/analyzer"
	"github.com/flowc-dev/flowc/analyzer/config"
	"github.com/flowc-dev/flowc/internal/cost"
)

// warnOfUnmatchedPrices warns of each price in the reports' settings files that matches no step.
func warnOfUnmatchedPrices(cmd *cobra.Command, workspace *analyzer.Workspace, reports []*cost.Report) {
	var uses []*cost.PriceUse
	byFile, reported := map[*config.Prices]*cost.PriceUse{}, map[string]bool{}
	for _, r := range reports {
		if byFile[r.Prices] == nil {
			byFile[r.Prices] = &cost.PriceUse{Prices: r.Prices}
			uses = append(uses, byFile[r.Prices])
		}
		byFile[r.Prices].Add(r.Workflow)
		reported[r.Sources[0].Name] = r.Alone
	}
	for _, use := range uses {
		unmatched := use.Unmatched()
		if len(unmatched) == 0 {
			continue
		}
		// The price may be for a workflow that shares the settings file and was not asked for.
		others, _ := findInputs([]string{filepath.Dir(unmatched[0].File)}) // What cannot be read matches nothing.
		others = slices.DeleteFunc(others, func(in input) bool { return reported[in.path] })
		for _, other := range analyzeEach(cmd, workspace, others, func(r *analyzer.Result) []*analyzer.Workflow { return r.Workflows }) {
			for _, workflow := range other.kept {
				use.Add(workflow)
			}
		}
		warnOf(cmd, use.Unmatched())
	}
}
