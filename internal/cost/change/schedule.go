package change

import (
	"fmt"

	"github.com/flowc-dev/flowc/analyzer/graph"
	"github.com/flowc-dev/flowc/internal/cost"
)

// changedSchedules returns a cause for each schedule that was added, removed, or made to fire more or less often.
func (c *Change) changedSchedules() (causes []*Cause) {
	scheduled := func(r *cost.Report) (triggers []*graph.Trigger) {
		for _, trigger := range r.Graph.Triggers {
			if trigger.RunsPerMonth > 0 || trigger.Schedule.Value != "" {
				triggers = append(triggers, &trigger)
			}
		}
		return triggers
	}
	p := newPairing(scheduled(c.Before), scheduled(c.After))
	p.by(func(trigger *graph.Trigger) string { return trigger.Name })
	p.by(func(*graph.Trigger) string { return "any" })
	for _, p := range p.pairs(p.before) {
		switch {
		case p.after == nil:
			causes = append(causes, &Cause{File: c.File, Reason: "it no longer runs on the schedule " + scheduleText(p.before)})
		case p.before == nil:
			causes = append(causes, causeAtSetting(c.After.Graph, p.after.Schedule, 0, "it now runs on the schedule "+scheduleText(p.after)))
		case p.before.RunsPerMonth != p.after.RunsPerMonth:
			reason := fmt.Sprintf("the schedule went from %s to %s", scheduleText(p.before), scheduleText(p.after))
			causes = append(causes, causeAtSetting(c.After.Graph, p.after.Schedule, 0, reason))
		}
	}
	return causes
}

func scheduleText(trigger *graph.Trigger) string {
	if trigger.Schedule.Value == "" {
		return fmt.Sprintf("%.0f times a month", trigger.RunsPerMonth)
	}
	return trigger.Schedule.Value
}
