package wdl

import (
	"fmt"
	"strings"
	"time"

	"github.com/flowc-dev/flowc/analyzer/graph"
	"github.com/flowc-dev/flowc/internal/document"
	"github.com/flowc-dev/flowc/internal/schedule"
)

const day = 24 * time.Hour

var frequencies = map[string]time.Duration{"second": time.Second, "minute": time.Minute, "hour": time.Hour, "day": day, "week": 7 * day}

// triggerOf returns a trigger's facts. The recurrence of any but a schedule says how often it polls, and not how
// often it starts a run.
func (w *workflow) triggerOf(a *action) graph.Trigger {
	trigger := graph.Trigger{Name: a.name, PollsPerMonth: w.pollsAMonth(a), Poller: a.node}
	if recurrence := get(a.value, "recurrence"); !a.isCall() && recurrence.Exists() {
		trigger.RunsPerMonth, trigger.Schedule = w.timesAMonth(recurrence), w.scheduleSetting("recurrence", recurrence)
	}
	return trigger
}

// pollsAMonth returns how often a trigger asks its service for news, or 0.
func (w *workflow) pollsAMonth(trigger *action) float64 {
	if !trigger.isCall() {
		return 0
	}
	return w.timesAMonth(get(trigger.value, "recurrence"))
}

// timesAMonth returns how often a recurrence fires in an average month, or 0 if that is not known.
func (w *workflow) timesAMonth(recurrence document.Value) float64 {
	frequency, interval := strings.ToLower(w.text(get(recurrence, "frequency"))), float64(w.number(get(recurrence, "interval")).value)
	entries := map[string]float64{}
	times := w.resolved(get(recurrence, "schedule"))
	for key, values := range times.Members() {
		count, known := w.countEntries(values)
		if !known {
			return 0
		}
		entries[strings.ToLower(key)] = float64(count)
	}
	if interval == 0 || times.Kind() == document.String {
		return 0
	}
	hours, minutes := max(entries["hours"], 1), max(entries["minutes"], 1)
	switch frequency {
	case "month":
		return max(entries["monthdays"]+entries["monthlyoccurrences"], 1) * hours * minutes / interval
	case "week":
		return schedule.Every(interval*frequencies[frequency].Seconds()) * max(entries["weekdays"], 1) * hours * minutes
	case "day":
		return schedule.Every(interval*day.Seconds()) * hours * minutes
	case "hour":
		return schedule.Every(interval*time.Hour.Seconds()) * minutes
	case "minute", "second":
		return schedule.Every(interval * frequencies[frequency].Seconds())
	}
	return 0
}

// countEntries counts the hours, minutes or days of a schedule. They are an array, one value, or a text with commas.
func (w *workflow) countEntries(v document.Value) (count int, known bool) {
	v = w.resolved(v)
	if v.Text() == "" {
		return v.Len(), true
	}
	text := w.text(v)
	return strings.Count(text, ",") + 1, !strings.Contains(text, unknownText)
}

// scheduleSetting words a recurrence, as "every 2 days (hours 8 20)".
func (w *workflow) scheduleSetting(name string, recurrence document.Value) graph.Setting {
	if !recurrence.Exists() {
		return graph.Setting{Name: name}
	}
	unit := strings.ToLower(w.text(get(recurrence, "frequency")))
	words := "every " + unit
	if interval := w.text(get(recurrence, "interval")); interval != "1" {
		words = fmt.Sprintf("every %s %ss", interval, unit)
	}
	for key, values := range w.resolved(get(recurrence, "schedule")).Members() {
		for value := range w.resolved(values).All() {
			key += strings.TrimSuffix(" "+value.Text(), " ")
		}
		words += " (" + key + ")"
	}
	return graph.Setting{Name: name, Value: words, Span: recurrence.Span()}
}
