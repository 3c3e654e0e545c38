package cost

import (
	"maps"
	"slices"

	"github.com/flowc-dev/flowc/analyzer"
	"github.com/flowc-dev/flowc/analyzer/config"
	"github.com/flowc-dev/flowc/runtime/shared/glob"
)

// A PriceUse records which of the prices in one settings file match a step of the workflows that it is shown.
type PriceUse struct {
	Prices *config.Prices
	// seen holds the workflows' own names, by the group of prices that they would be under.
	seen map[string]map[string]bool
}

// Add records the platform of a workflow, and the kinds, hosts, services and models of its steps.
func (u *PriceUse) Add(workflow *analyzer.Workflow) {
	if u.seen == nil {
		u.seen = map[string]map[string]bool{"runs": {}, "units": {}, "kinds": {}, "hosts": {}, "services": {}, "models": {}}
	}
	u.seen["runs"][workflow.Platform.Name], u.seen["units"][workflow.Platform.Unit] = true, true
	for _, step := range workflow.Counts.Steps {
		u.seen["kinds"][step.Node.Kind] = true
		if step.Node.Host != "" {
			u.seen["hosts"][step.Node.Host] = true
		}
		if step.Node.Service != "" {
			u.seen["services"][step.Node.Service] = true
		}
		for _, call := range step.Models {
			u.seen["models"][call.Model] = true
		}
	}
}

// Unmatched returns a warning for each price that matches nothing so far.
func (u *PriceUse) Unmatched() []*config.Error {
	return u.Prices.Unmatched(func(key config.PriceKey) bool {
		seen := u.seen[key.Group]
		if seen[key.Name] || key.Group != "kinds" && key.Group != "hosts" && key.Group != "services" {
			return seen[key.Name]
		}
		return slices.ContainsFunc(slices.Collect(maps.Keys(seen)), func(name string) bool { return glob.Matches(key.Name, name) })
	})
}
