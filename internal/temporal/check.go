// Package temporal checks whether a workflow can run correctly on Temporal, and counts the activities and history
// events of a run. It does not import Temporal's SDK.
package temporal

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/flowc-dev/flowc/analyzer/finding"
	"github.com/flowc-dev/flowc/grammar/source"
	"github.com/flowc-dev/flowc/internal/flow/kind"
	"github.com/flowc-dev/flowc/internal/flow/model"
	"github.com/flowc-dev/flowc/runtime/shared/money"
	"github.com/flowc-dev/flowc/runtime/shared/scheme"
)

// Check returns an error for each thing in a workflow, or in one that it calls, that cannot be right on Temporal.
func Check(main *model.Workflow) []finding.Finding {
	found, writesFiles := mixedZones(main), main.HasStep(writesRecords)
	for w := range main.WithCallees {
		for _, budget := range w.DollarBudgets {
			if budget.Per != money.Run {
				found = append(found, unsupported(w, budget.Span, "",
					fmt.Sprintf("a budget per %s is counted in a state folder, and workers share none", budget.Per),
					"give each run a budget, or use the local engine"))
			}
		}
		for step := range w.Steps {
			if reason, advice := needsOneDisk(main, step, writesFiles); reason != "" {
				found = append(found, unsupported(w, step.KindSpan, step.Name, reason, advice))
			}
		}
	}
	return finding.Sort(found)
}

// mixedZones reports the schedules that are not in the zone of the first. They all become one Schedule, so that their
// runs do not overlap.
func mixedZones(w *model.Workflow) (found []finding.Finding) {
	schedules := slices.DeleteFunc(slices.Clone(w.Triggers), func(t model.Trigger) bool { return t.Kind != "schedule" })
	for _, schedule := range schedules {
		if cmp.Or(schedule.Zone, "UTC") != cmp.Or(schedules[0].Zone, "UTC") {
			found = append(found, unsupported(w, schedule.Span, "",
				"a workflow's schedules become one Schedule, which has one time zone", "give every schedule the same zone, or use the local engine"))
		}
	}
	return found
}

func writesRecords(step *model.Step) bool { return step.Kind.Has(kind.WritesRecords) }

// needsOneDisk says why a step would give different results on different workers, if it would.
func needsOneDisk(main *model.Workflow, step *model.Step, writesFiles bool) (reason, advice string) {
	switch k := step.Kind; {
	case k == nil: // It has an error already.
	case step.HasURL():
		return "serve hands the answer at a $url to its run through a state folder, and workers share none",
			"use the local engine; or use a poll in place of a receive, and answer an approval with the approve command"
	case k.Has(kind.ReadsFile) && !k.Has(kind.InProcess) && writesFiles:
		return "forward cannot upload what file.write has written, which stays with a worker until the run succeeds",
			"send the data with http, or upload the file in another workflow"
	case (step.ReadsFile() || k.Has(kind.WritesFile)) && main.IsServed():
		kind := "schedule"
		if main.HasTrigger("webhook") {
			kind = "webhook"
		}
		return fmt.Sprintf("a run's files are those of the process that starts it, and a run that a %s starts has none", kind),
			"keep the data with store, sql or http"
	case step.Remembers():
		return "the keys that a dedupe remembers are kept in a state folder, and workers share none",
			"claim each key with store { key: …, value: run.id, if_absent: true, ttl: … }, or use the local engine"
	case k.Access == kind.ByQuery && scheme.Database(model.LeadingText(step.Field("db"))) == scheme.SQLite:
		return "each worker would have a SQLite database of its own", "use PostgreSQL or MySQL"
	}
	return "", ""
}

func unsupported(w *model.Workflow, span source.Span, step, reason, advice string) finding.Finding {
	return finding.Finding{
		Rule: "temporal", Severity: finding.Error, File: w.File, Span: span, Workflow: w.Name, Step: step,
		Message: "this cannot run on Temporal: " + reason, Fix: finding.Advise("%s", advice),
	}
}
