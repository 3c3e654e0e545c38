package change

import (
	"cmp"
	"math"
	"slices"

	"github.com/flowc-dev/flowc/analyzer/amount"
	"github.com/flowc-dev/flowc/analyzer/count"
	"github.com/flowc-dev/flowc/analyzer/graph"
)

// A Step is a step that costs something on one side or both, and that differs.
type Step struct {
	// Before is nil for an added step, and After for a removed one.
	Before, After *count.Step
	// Renamed and Moved say that it has another name, or stands in another loop.
	Renamed, Moved bool
	// Trend is 1 if it can cost more, -1 if less, and otherwise 0.
	Trend int

	before, after amount.Amount
}

// Costs returns the step's cost at the base and at the head. It is zero on a side that lacks the step.
func (s Step) Costs() (before, after amount.Amount) { return s.before, s.after }

func costOf(step *count.Step) amount.Amount { return step.Cost }

// workOf returns a step's requests and passes, whatever they cost.
func workOf(step *count.Step) amount.Amount {
	return step.Runs.Times(step.Operations).Plus(step.Passes)
}

// activityOf is workOf without the runs of a step that only handles data.
func activityOf(step *count.Step) amount.Amount {
	if step.Node.Class != graph.Action && !step.Node.Unbilled {
		return step.Passes
	}
	return workOf(step)
}

// rowsOf returns the length of the list that a step fetches in pages. Nothing bounds the pages of another tool's reader,
// so only this shows that it was told to fetch more.
func rowsOf(step *count.Step) amount.Amount {
	if step.Node.Requests.IsZero() || step.Runs.IsZero() {
		return amount.Zero
	}
	return step.Node.Size
}

// rowsTrend is 1 if some step can fetch more rows, and else -1 if some step fetches fewer.
func (c *Change) rowsTrend(pairs []pair[*count.Step]) int {
	if steps := c.changedSteps(pairs, rowsOf); len(steps) > 0 {
		return cmp.Or(steps[0].Trend, steps[len(steps)-1].Trend)
	}
	return 0
}

// moneyOf returns a step's dollars. The step is of one side or the other, and costs nothing on the side that lacks it.
func (c *Change) moneyOf(step *count.Step) amount.Amount {
	return c.Before.StepNanos(step).Plus(c.After.StepNanos(step))
}

// changedSteps returns the steps that differ, going by a measure of each.
func (c *Change) changedSteps(pairs []pair[*count.Step], measure func(*count.Step) amount.Amount) []Step {
	of := func(step *count.Step) amount.Amount {
		if step == nil {
			return amount.Zero
		}
		return measure(step)
	}
	was := oldVersions(pairs)
	var steps []Step
	for _, p := range pairs {
		step := Step{Before: p.before, After: p.after}
		step.before, step.after = c.comparable(of(p.before), of(p.after))
		if step.before.IsZero() && step.after.IsZero() {
			continue
		}
		if p.before != nil && p.after != nil {
			now := loopOf(p.after)
			step.Renamed = stableName(p.before) != stableName(p.after)
			step.Moved = was[now] != loopOf(p.before) || now != nil && was[now] == nil
		}
		step.Trend = c.trend(step.before, step.after)
		if step.Trend != 0 || step.Renamed || step.Moved {
			steps = append(steps, step)
		}
	}
	slices.SortStableFunc(steps, func(a, b Step) int {
		return cmp.Or(b.Trend-a.Trend, b.degree()-a.degree(), cmp.Compare(b.distance(), a.distance()))
	})
	return steps
}

// oldVersions maps each current step to its old version, which is nil for a new step.
func oldVersions(pairs []pair[*count.Step]) map[*count.Step]*count.Step {
	was := make(map[*count.Step]*count.Step, len(pairs))
	for _, p := range pairs {
		if p.after != nil {
			was[p.after] = p.before
		}
	}
	return was
}

// loopOf returns the innermost loop around a step that the user wrote as one, or nil.
func loopOf(step *count.Step) *count.Step {
	loop := step.Loop
	for loop != nil && loop.Node.Hidden {
		loop = loop.Loop
	}
	return loop
}

func (s Step) degree() int { return max(s.before.Terms().Degree(), s.after.Terms().Degree()) }

func (s Step) distance() float64 { return math.Abs(s.after.Max().Float64() - s.before.Max().Float64()) }
