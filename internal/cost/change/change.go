// Package change compares the costs of the workflows at two git revisions, finds the edit behind each difference, and
// checks the differences against limits (gates). It is what `flowc cost --base` runs.
//
// Suppose that a branch renames sync.flow to orders.flow, and raises the max of the input rows from 50 to 500. A loop
// over the rows makes one request for each. [Compare] then works in three stages:
//
//  1. Pair (pair.go). No old workflow has the path orders.flow, but the one in sync.flow has the same name
//     and steps, so the two are one workflow. Their steps are then paired by name.
//  2. Compare (change.go, steps.go). The request ran at most 50 times and now runs at most 500 times,
//     so the change is of the kind Up.
//  3. Explain (cause.go). The request's cost depends on the size rows, whose max differs.
//     The cause is the first edited line that mentions rows.
//
// [Gates.Check] (gate.go) then decides whether the rise fails the build.
package change

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/flowc-dev/flowc/analyzer/amount"
	"github.com/flowc-dev/flowc/analyzer/count"
	"github.com/flowc-dev/flowc/internal/cost"
)

// A Side is the workflows at one revision.
type Side struct {
	Reports []*cost.Report
	// Unreadable says, by path, why a file could not be priced.
	Unreadable map[string]string
	// Elsewhere holds the base's workflows outside the compared paths, since one may have been moved into those paths.
	Elsewhere []*cost.Report
}

// A Set is all that differs between two sides.
type Set struct {
	// Ref is what the user called the base, and Commit the merge base's full name.
	Ref, Commit string
	// Changes is sorted with the most serious first.
	Changes   []*Change
	Unchanged int
}

// A Kind classifies a change.
type Kind string

// The kinds, in the order in which reports show them.
const (
	Unbounded      Kind = "unbounded"  // its total or its money had a bound, and has none
	Unreadable     Kind = "unreadable" // the file cannot be priced now
	Up             Kind = "up"
	Added          Kind = "added"
	BaseUnreadable Kind = "base-unreadable"
	Down           Kind = "down"
	Removed        Kind = "removed"
	Reworked       Kind = "reworked" // the greatest cost is the same, or is in another unit
	Moved          Kind = "moved"    // only its file or its name differs
)

// kinds has every kind, the most serious first.
var kinds = []Kind{Unbounded, Unreadable, Up, Added, BaseUnreadable, Down, Removed, Reworked, Moved}

// A Change is the difference in one workflow between the base and the head.
type Change struct {
	Kind Kind
	// File and Name are those that it has now, or had if it is gone. A new file that cannot be read has no Name.
	File, Name string
	// Before and After are nil where there is no workflow, or where Fault says why it could not be priced.
	Before, After *cost.Report
	Fault         string
	// Steps are those whose cost differs, the greatest rise first.
	Steps []Step
	// Swaps are the steps that call another model.
	Swaps []Swap
	// Causes are the edits that made the change, the most telling first. There may be none.
	Causes []Cause
	// Edited are the steps that the causes name.
	Edited []*count.Step

	// sizes maps the old name of each renamed size to its new name.
	sizes map[string]string
	edits editCache
	// usual counts the sizes that are usually 1 as 1. With none, costs are compared as they are.
	usual *amount.Substitution
}

// Compare returns what differs between two sides.
func Compare(base, head Side) *Set {
	set := &Set{}
	reported, edits := map[string]bool{}, editCache{}
	for _, p := range pairWorkflows(base, head) {
		now := cmp.Or(p.after, p.before)
		c := &Change{File: fileOf(now), Name: now.Graph.Name, Before: p.before, After: p.after, edits: edits}
		c.usual = c.takeUsualOnes()
		switch {
		case p.after == nil && head.Unreadable[c.File] != "":
			c.Kind, c.Fault, reported[c.File] = Unreadable, head.Unreadable[c.File], true
		case p.after == nil:
			c.Kind = Removed
		case p.before == nil && base.Unreadable[c.File] != "":
			c.Kind, c.Fault = BaseUnreadable, base.Unreadable[c.File]
		case p.before == nil:
			c.Kind = Added
		default:
			c.compare()
		}
		if c.Kind == "" {
			set.Unchanged++
		} else {
			set.Changes = append(set.Changes, c)
		}
	}
	for file, fault := range head.Unreadable {
		if !reported[file] && base.Unreadable[file] != fault {
			set.Changes = append(set.Changes, &Change{Kind: Unreadable, File: file, Fault: fault})
		}
	}
	weights := map[*Change][]float64{}
	for _, c := range set.Changes {
		weights[c] = c.weigh()
	}
	slices.SortStableFunc(set.Changes, func(a, b *Change) int {
		return cmp.Or(slices.Index(kinds, a.Kind)-slices.Index(kinds, b.Kind), slices.Compare(weights[b], weights[a]), cmp.Compare(a.File, b.File))
	})
	return set
}

func fileOf(r *cost.Report) string { return r.Graph.File.Name }

// IsMoved reports whether the workflow has another file or name than it had.
func (c *Change) IsMoved() bool {
	return c.Before != nil && c.After != nil && (fileOf(c.Before) != c.File || c.Before.Graph.Name != c.Name)
}

// compare fills in the change between two reports. It leaves Kind empty if there is none.
func (c *Change) compare() {
	before, after := c.Before, c.After
	pairs := pairSteps(before.Steps, after.Steps)
	c.sizes = map[string]string{}
	maps.Copy(c.sizes, renamedSizes(before.Requests, after.Requests, pairs))
	maps.Copy(c.sizes, renamedSizes(before.Total, after.Total, pairs))
	c.Steps = c.changedSteps(pairs, costOf)
	c.Swaps = swapsIn(pairs)
	// Whatever a gate can fail is a rise, even if another figure falls.
	trends := []int{
		c.trend(before.Total, after.Total), c.moneyTrend(), c.monthTrend(Total), c.monthMoneyTrend(),
	}
	if !slices.ContainsFunc(trends, func(trend int) bool { return trend != 0 }) {
		trends = []int{cmp.Or(c.runsTrend(), c.trend(before.Requests, after.Requests), c.typicalMoneyTrend(), c.rowsTrend(pairs))}
	}
	switch {
	case c.LostTotalBound() || c.lostMoneyBound():
		c.Kind = Unbounded
	case before.Platform.Unit != after.Platform.Unit:
		c.Kind = Reworked
	case slices.Max(trends) > 0:
		c.Kind = Up
	case slices.Min(trends) < 0:
		c.Kind = Down
	case len(c.Steps)+len(c.Swaps)+len(c.changedSchedules()) > 0 || !sameEstimates(before, after):
		c.Kind = Reworked
	case c.IsMoved():
		c.Kind = Moved
		return
	default:
		return
	}
	c.Causes = c.findCauses(pairs)
}

// LostTotalBound reports whether the cost in the platform's unit had a bound, and has none.
func (c *Change) LostTotalBound() bool {
	_, after := c.Compared(Total)
	return c.Before != nil && c.Before.Total.Bounded() && !after.Bounded()
}

// lostMoneyBound is LostTotalBound for dollars. If the base had no prices, its dollars count as bounded only if all its
// steps were bounded.
func (c *Change) lostMoneyBound() bool {
	unbounded := func(step *count.Step) bool { return !workOf(step).Bounded() }
	_, after := c.Compared(Nanos)
	return c.Before.Nanos().Bounded() && !after.Bounded() && (c.Before.Money != nil || !slices.ContainsFunc(c.Before.Steps, unbounded))
}

// moneyTrend is the trend of a run's dollars. After a swap of model it goes by the typical dollars, because each
// model's bound rests on its own context window: a cheaper model with a larger window would look like a rise.
func (c *Change) moneyTrend() int {
	switch {
	case !c.ComparesMoney():
		return 0
	case len(c.Swaps) > 0:
		return cmp.Compare(c.After.Nanos().Typical(), c.Before.Nanos().Typical())
	}
	return c.trend(c.Before.Nanos(), c.After.Nanos())
}

func (c *Change) monthMoneyTrend() int {
	before, after := c.Months(Nanos)
	switch {
	case before == nil || after == nil || !c.ComparesMoney():
		return 0
	case len(c.Swaps) > 0:
		return cmp.Compare(after.Typical, before.Typical)
	}
	return c.monthTrend(Nanos)
}

// noticeable is the share by which the typical dollars must move to be a change by themselves. A prompt's every
// rewording moves them a little.
const noticeable = 0.05

func (c *Change) typicalMoneyTrend() int {
	before, after := c.Before.Nanos().Typical(), c.After.Nanos().Typical()
	if !c.ComparesMoney() || math.Abs(after-before) <= noticeable*before {
		return 0
	}
	return cmp.Compare(after, before)
}

// runsTrend is the trend of the runs in a month, by the usage file or else by the schedules.
func (c *Change) runsTrend() int {
	if c.Before.Month == nil || c.After.Month == nil {
		return 0
	}
	return cmp.Or(cmp.Compare(c.After.Month.Runs, c.Before.Month.Runs), cmp.Compare(c.After.Month.Scheduled, c.Before.Month.Scheduled))
}

func sameEstimates(before, after *cost.Report) bool {
	return before.Total.Min().Cmp(after.Total.Min()) == 0 && before.Total.Typical() == after.Total.Typical() &&
		before.Total.Assumed() == after.Total.Assumed() && (before.Month == nil) == (after.Month == nil)
}

// weigh returns how far the change moves a month's dollars, a run's dollars and a run's cost in the unit, to sort by.
// It goes by the greatest figures, unless one has no bound or rests on a model's context window.
func (c *Change) weigh() []float64 {
	models := c.Before != nil && callsModels(c.Before.Steps) || c.After != nil && callsModels(c.After.Steps)
	distance := func(most, typical float64, inDollars bool) float64 {
		if math.IsInf(most, 0) || math.IsNaN(most) || inDollars && models {
			return math.Abs(typical)
		}
		return math.Abs(most)
	}
	run := func(of Measure, inDollars bool) float64 {
		before, after := c.Compared(of)
		return distance(after.Max().Float64()-before.Max().Float64(), after.Typical()-before.Typical(), inDollars)
	}
	before, after := c.Months(Nanos)
	before, after = cmp.Or(before, &Month{}), cmp.Or(after, &Month{})
	return []float64{distance(after.Most-before.Most, after.Typical-before.Typical, true), run(Nanos, true), run(Total, false)}
}
