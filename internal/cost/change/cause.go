package change

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/flowc-dev/flowc/analyzer/amount"
	"github.com/flowc-dev/flowc/analyzer/count"
	"github.com/flowc-dev/flowc/analyzer/graph"
)

// A Cause is an edit that changed a workflow's cost.
type Cause struct {
	// File is "" where the edit is in no workflow's file, and Line is 0 where no one line shows it.
	File   string
	Line   int
	Reason string
}

func causeAtStep(step *count.Step, format string, args ...any) *Cause {
	return &Cause{step.Graph.File.Name, step.Line(), fmt.Sprintf(format, args...)}
}

// stepsExplained is how many of the changed steps are searched for a cause. Those of the others are mostly the same.
const stepsExplained = 32

// findCauses returns the edits that explain the change, the most telling first.
func (c *Change) findCauses(pairs []pair[*count.Step]) []Cause {
	if c.Before.Platform.Name != c.After.Platform.Name {
		return []Cause{*c.causeAtEdit("platform", fmt.Sprintf("the platform is now %s, and was %s", c.After.Platform.Name, c.Before.Platform.Name))}
	}
	// A step that is free in the platform's unit can still make more requests, or cost more money.
	steps := slices.Concat(c.Steps, c.changedSteps(pairs, activityOf), c.changedSteps(pairs, rowsOf))
	if c.ComparesMoney() {
		steps = append(steps, c.changedSteps(pairs, c.moneyOf)...)
	}
	if c.Kind == Down {
		slices.SortStableFunc(steps, func(a, b Step) int { return a.Trend - b.Trend })
	}
	e := newExplanation(c, pairs)
	for _, swap := range c.Swaps {
		if e.isFirstOf(swap.Step, "model") {
			e.add(c.causeOfSwap(swap))
		}
		e.swapped[swap.Step.Name] = true
		// Another maker's node differs in its type and settings too, which would only say the same again.
		e.told[swap.Step.Name] = e.was[swap.Step].Node.Kind != swap.Step.Node.Kind
	}
	e.add(c.changedSchedules()...)
	for _, step := range steps[:min(len(steps), stepsExplained)] {
		e.explain(step)
	}
	if len(e.causes) == 0 {
		e.add(changedPrompts(pairs)...)
	}
	if len(e.causes) == 0 && len(steps) > 0 {
		e.add(cmp.Or(e.rewiring(steps[0]), c.changedStep(steps[0])))
	}
	if len(e.causes) == 0 {
		e.add(c.causeOutsideSteps())
	}
	for _, step := range c.After.Steps {
		if e.told[step.Name] || e.swapped[step.Name] {
			c.Edited = append(c.Edited, step)
		}
	}
	return e.causes
}

// An explanation collects the causes of one change.
type explanation struct {
	*Change
	causes []Cause
	// was maps a current step to its old version, and is the reverse.
	was, is map[*count.Step]*count.Step
	// base and head search the two sides for edits, and add a cause for each one that they find.
	base, head *upstream
	// told holds the names of the steps whose edit is among the causes.
	told map[string]bool
	// swapped holds the names of the steps that call another model.
	swapped  map[string]bool
	subjects map[subject]bool
}

func newExplanation(c *Change, pairs []pair[*count.Step]) *explanation {
	e := &explanation{Change: c, was: oldVersions(pairs), is: map[*count.Step]*count.Step{}, told: map[string]bool{}, swapped: map[string]bool{}}
	e.subjects = map[subject]bool{}
	for _, p := range pairs {
		e.is[p.before] = p.after
	}
	e.base, e.head = newUpstream(c.Before.Counts, e.tellIfRemoved), newUpstream(c.After.Counts, e.tellIfEdited)
	return e
}

func (e *explanation) add(causes ...*Cause) {
	for _, cause := range causes {
		if cause != nil && !slices.Contains(e.causes, *cause) {
			e.causes = append(e.causes, *cause)
		}
	}
}

// explain adds the causes of one step's change. For a step "send" whose cost rose, they may be:
//
//	it is inside a loop that it was not in before     "retry_all" now repeats "send", up to 3 times
//	it, or a step upstream, has another setting       the Batch Size of "Loop" went from 10 to 1
//	a step upstream was added or removed              the Limit node "Top ten" was removed
//	a size in its cost formula has another max        the max of "rows" went from 50 to 500
func (e *explanation) explain(step Step) {
	paired := step.Before != nil && step.After != nil
	if paired && step.Trend == 0 && step.Renamed && !e.swapped[step.After.Name] {
		e.add(causeAtStep(step.After, "%q was called %q", step.After.Name, step.Before.Name))
		return
	}
	var repetition *count.Step
	var repeated *Cause
	if paired {
		repetition, repeated = newRepetition(step, e.was)
	}
	tellRepetition := func() {
		if repeated != nil && !e.told[repetition.Name] {
			e.add(repeated)
			e.told[repetition.Name] = true
		}
	}
	// A repetition that is new in itself is best told by what it repeats. One that an edit upstream brought about is not.
	if old := e.was[repetition]; old == nil || !repeats(old) {
		tellRepetition()
	}
	edited, removed := e.head.hasEdit(step.After), e.base.hasEdit(step.Before)
	if !edited && !removed {
		tellRepetition()
	}
	if paired {
		e.add(e.changedSizes(step)...)
	}
}

func repeats(step *count.Step) bool { return step.Node.Repeat != nil || step.Node.Spread != 0 }

// bearsOnCost reports whether adding or removing a step can change a cost.
func bearsOnCost(step *count.Step) bool {
	node := step.Node
	return !step.Cost.IsZero() || node.Class == graph.Action || node.Shape != graph.Same || node.Repeat != nil || node.Callee != nil
}

func (e *explanation) tellIfRemoved(step *count.Step) bool {
	if e.is[step] != nil || !bearsOnCost(step) {
		return false
	}
	if step.Call == nil || e.is[step.Call] != nil {
		e.add(&Cause{File: e.File, Reason: titleOf(step) + " was removed"})
	}
	return true
}

func (e *explanation) tellIfEdited(step *count.Step) bool {
	var causes []*Cause
	switch old := e.was[step]; {
	case e.told[step.Name] || step.Call != nil && e.was[step.Call] == nil:
		return true
	case old != nil:
		causes = editedSettings(old, step)
	case bearsOnCost(step):
		causes = []*Cause{causeAtStep(step, "%s is new", titleOf(step))}
	}
	if len(causes) == 0 {
		return false
	}
	e.told[step.Name] = true
	if e.isFirstOf(step, "settings") {
		e.add(causes...)
	}
	return true
}

// A subject is something about the text of one node. A node that is called or used several times has several steps.
type subject struct {
	file, aspect string
	offset       int
}

// isFirstOf reports whether no other step of the same node has yet given a cause about this aspect of it.
func (e *explanation) isFirstOf(step *count.Step, aspect string) bool {
	key := subject{step.Graph.File.Name, aspect, step.Node.Span.Start}
	first := !e.subjects[key]
	e.subjects[key] = true
	return first
}

// rewiring returns the nearest step, from a changed one upstream, that takes its items from other steps than it did.
func (e *explanation) rewiring(step Step) (cause *Cause) {
	if step.Moved {
		return nil
	}
	newUpstream(e.After.Counts, func(now *count.Step) bool {
		if old := e.was[now]; cause == nil && old != nil && len(sourcesOf(now.Node)) > 0 && !slices.Equal(sourcesOf(old.Node), sourcesOf(now.Node)) {
			cause = causeAtStep(now, "%q now takes its items from %s", now.Name, strings.Join(sourcesOf(now.Node), " and "))
		}
		return false
	}).hasEdit(step.After)
	return cause
}

// sourcesOf returns the quoted names of the nodes that are wired to a node.
func sourcesOf(node *graph.Node) (names []string) {
	for _, wire := range node.In {
		if from := wire.From; from != nil && from.Name != node.Name && !strings.Contains(from.Name, "@") {
			names = append(names, strconv.Quote(from.Name))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func repetitions(step *count.Step) (steps []*count.Step) {
	for nest := step.Nest; nest != nil; nest = nest.Outer {
		steps = append(steps, nest.Step)
	}
	return steps
}

// newRepetition returns a repetition that a step was not in before, and the words for that.
func newRepetition(step Step, was map[*count.Step]*count.Step) (*count.Step, *Cause) {
	old, now := repetitions(step.Before), repetitions(step.After)
	if len(now) <= len(old) {
		return nil, nil
	}
	for _, repetition := range now {
		known := slices.ContainsFunc(old, func(o *count.Step) bool { return o == was[repetition] || o.Name == repetition.Name })
		switch {
		case known:
		case repetition == step.After:
			return repetition, causeAtStep(repetition, "%q now repeats%s", repetition.Name, repeatCountText(step.After, repetition))
		case was[repetition] != nil && step.Moved:
			return step.After, causeAtStep(step.After, "%q moved into %q", step.After.Name, repetition.Name)
		case repeats(repetition):
			return repetition, causeAtStep(repetition, "%q now repeats %q%s", repetition.Name, step.After.Name, repeatCountText(step.After, repetition))
		}
	}
	return nil, nil
}

// repeatCountText returns the words for how often a loop repeats a step, or "" if that has no bound.
func repeatCountText(step, repetition *count.Step) string {
	nest := step.Nest
	for nest.Step != repetition {
		nest = nest.Outer
	}
	if !nest.Size.Bounded() {
		return ""
	}
	return fmt.Sprintf(", up to %s times", nest.Size.Max())
}

// changedSizes returns a cause for each size of the step whose max differs, unless the edit of a setting says why.
func (e *explanation) changedSizes(step Step) (causes []*Cause) {
	old := step.before.Sizes()
	for _, size := range step.after.Sizes() {
		i := slices.IndexFunc(old, func(o amount.Size) bool { return o.Name == size.Name })
		_, owner, _ := strings.Cut(size.Name, " of ")
		if i < 0 || old[i].Max.Cmp(size.Max) == 0 || e.told[size.Name] || e.told[owner] || e.swapped[owner] {
			continue
		}
		reason := fmt.Sprintf("the max of %q went from %s to %s", size.Name, old[i].Max, size.Max)
		if !size.Max.Bounded() {
			reason = fmt.Sprintf("%q lost its max of %s", size.Name, old[i].Max)
		}
		causes = append(causes, e.causeAtEdit(strings.TrimPrefix(size.Name, "pages of "), reason))
	}
	return causes
}

// changedStep says what differs about a step, where no edit was found that explains it.
func (c *Change) changedStep(step Step) *Cause {
	before, after := step.Before, step.After
	switch {
	case after == nil:
		return &Cause{File: c.File, Reason: titleOf(before) + " was removed"}
	case before == nil:
		return causeAtStep(after, "%s is new", titleOf(after))
	case before.Node.Retries != after.Node.Retries:
		return c.causeAtEdit(after.Node.Name, fmt.Sprintf("the retries of %q went from %d to %d", after.Name, before.Node.Retries, after.Node.Retries))
	case step.Moved && loopOf(after) != nil:
		return causeAtStep(after, "%q moved into %q", after.Name, loopOf(after).Name)
	case step.Moved:
		return causeAtStep(after, "%q moved out of %q", after.Name, loopOf(before).Name)
	case before.Price != after.Price:
		return c.causeAtEdit(after.Node.Name, fmt.Sprintf("a run of %q now costs %d, and cost %d", after.Name, after.Price, before.Price))
	case step.Trend != 0 && before.Runs.Equivalent(after.Runs) && !after.Node.Requests.IsZero():
		return c.causeAtEdit(after.Node.Name, fmt.Sprintf("the requests of a run of %q went from %s to %s", after.Name, before.Operations, after.Operations))
	case workOf(before).Equivalent(workOf(after)):
		return nil // only its price differs
	case step.Trend > 0:
		return c.causeAtEdit(after.Node.Name, fmt.Sprintf("%q can run more often", after.Name))
	}
	return c.causeAtEdit(after.Node.Name, fmt.Sprintf("%q runs less often", after.Name))
}

func (c *Change) causeOutsideSteps() *Cause {
	switch {
	case c.Before.Month != nil && c.After.Month != nil && c.Before.Month.Runs != c.After.Month.Runs:
		return &Cause{Reason: fmt.Sprintf("the runs a month went from %.0f to %.0f in the usage file", c.Before.Month.Runs, c.After.Month.Runs)}
	case c.Before.Total.Typical() != c.After.Total.Typical():
		return c.causeAtEdit("typical", "its typical sizes changed")
	case c.moneyTrend() != 0 || c.typicalMoneyTrend() != 0:
		return c.causeAtEdit("", "its prices changed")
	}
	return nil
}
