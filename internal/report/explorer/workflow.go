package explorer

import (
	"cmp"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/flowc-dev/flowc/analyzer/amount"
	"github.com/flowc-dev/flowc/analyzer/count"
	"github.com/flowc-dev/flowc/internal/cost"
	"github.com/flowc-dev/flowc/internal/cost/change"
	"github.com/flowc-dev/flowc/internal/report/diagram"
	"github.com/flowc-dev/flowc/internal/report/words"
)

// model is what the script knows of a workflow. workflow.ts has the same type, and explains it.
type model struct {
	Operations []operation `json:"operations"`
	Runs       []run       `json:"runs"`
	SampleRuns float64     `json:"sampleRuns"`
	Polls      []poll      `json:"polls"`
}

// A poll is what a trigger pays each time that it asks for news, and how often it does in a month.
type poll struct {
	Cost  run     `json:"cost"`
	Times float64 `json:"times"`
}

// A run holds the indexes of its formulas, and whether any of its steps has a price.
type run struct {
	Total  int  `json:"total"`
	Nanos  int  `json:"nanos"`
	Priced bool `json:"priced"`
}

// A section is one workflow's part of the page.
type section struct {
	html
	*formulas
	// written is the report as the terminal has it. The formulas are those of open, which has no assumed max, so that
	// a slider can go past one. assumed holds the sizes that had one.
	written, open *cost.Report
	assumed       map[string]amount.Size
	notation      *words.Notation
}

// workflow writes a workflow's section. c is its change against the base, or nil.
func (h html) workflow(index int, r *cost.Report, c *change.Change) error {
	s := section{html: h, formulas: newFormulas(), written: r}
	s.open, s.assumed = r.Unassumed()
	s.notation = words.NotationOf(s.open)
	runs := []run{s.run(s.open.Run)}
	for _, started := range s.open.Triggers {
		runs = append(runs, s.run(started))
	}
	polls := []poll{}
	for _, part := range s.open.Polls() {
		polls = append(polls, poll{s.run(part.Run), part.Times})
	}
	s.write("<section class=\"workflow\" id=\"w%d\">\n<header><h2>%s</h2><span>%s · %s</span></header>\n", index, r.Graph.Name, r.Graph.File.Name, r.Platform.Name)
	if c != nil {
		s.facts("The change", words.ChangeFacts(c))
	}
	s.totals()
	s.write("<div class=\"columns\">\n")
	s.picture(c)
	// The form needs every size, so the tables that follow it must name their formulas first.
	services, steps := s.serviceRows(), s.stepRows()
	s.write("<aside>\n")
	s.form()
	s.ranking("Services", "calls", "", services)
	s.ranking("Costliest steps", r.Platform.Unit, " data-top", steps)
	s.facts("As written", words.Summary(r, s.notation))
	data, err := json.Marshal(model{s.Operations, runs, cost.RoundRuns, polls}, jsontext.EscapeForHTML(true))
	s.write("</aside>\n</div>\n<script type=\"application/json\">%s</script>\n</section>\n", markup(data))
	return err
}

func (s section) run(r cost.Run) run {
	return run{s.refer(r.Total), s.refer(r.Nanos()), r.Money != nil}
}

// totals writes the tiles, which the script fills in.
func (s section) totals() {
	tile := func(label string, period, attributes markup, more string) {
		s.write("<div class=\"panel\">%s %s<b><output data-view=\"typical\" %s></output> <small>typically</small></b>"+
			"<span class=\"bound\">at most <output data-view=\"most\" %[3]s></output>%s</span></div>\n", label, period, attributes, more)
	}
	const month = `<span class="period"></span>`
	r, more := s.open, ""
	if !r.Priced() {
		more = " + unpriced"
	}
	s.write("<div class=\"totals\">\n<div class=\"tiles\">\n")
	tile(r.Platform.Unit, "a run", markup(fmt.Sprintf(`data-figure="%d"`, s.refer(r.Total))), "")
	tile(r.Platform.Unit, month, `data-month="total"`, "")
	if r.Money != nil {
		tile("dollars", "a run", markup(fmt.Sprintf(`data-dollars data-figure="%d"`, s.refer(r.Nanos()))), more)
		tile("dollars", month, `data-dollars data-month="nanos"`, more)
	}
	s.write("</div>\n<p class=\"unrated\" hidden></p>\n</div>\n")
}

func (s section) picture(c *change.Change) {
	drawing, legend := diagram.New(s.open), ""
	if c != nil && drawing.Mark(marksOf(c)) {
		legend = "The steps outlined in purple changed."
	}
	picture, err := drawing.Inline(s.refer)
	if err != nil {
		s.write("<p class=\"panel\">No picture: %s.</p>\n", err)
		return
	}
	s.write("<figure class=\"panel\"><figcaption><small>%s</small>"+
		`<button name="out" aria-label="Zoom out">−</button><button name="in" aria-label="Zoom in">+</button>`+
		`<button name="fit">Fit</button><button name="full">100%%</button></figcaption>`+
		"\n<div class=\"picture\" tabindex=\"0\">%s</div></figure>\n", legend, markup(picture))
}

// marksOf returns a word for each step that changed, by its name. A change in a called workflow marks the call.
func marksOf(c *change.Change) map[string]string {
	marks := map[string]string{}
	for _, step := range c.Steps {
		switch {
		case step.After == nil:
		case step.Before == nil && step.After.Call == nil:
			marks[step.After.Name] = "new"
		default:
			before, after := step.Costs()
			if step.After.Call != nil || step.Trend == 0 || !before.Bounded() || !after.Bounded() {
				marks[step.After.Own().Name] = [...]string{"down", "changed", "up"}[step.Trend+1]
			} else {
				marks[step.After.Name] = "was ≤ " + before.Max().String()
			}
		}
	}
	for _, step := range c.Edited {
		marks[step.Own().Name] = cmp.Or(marks[step.Own().Name], "edited")
	}
	return marks
}

// A row is a service or a step, with the indexes of its formulas.
type row struct {
	name, detail string
	total, nanos int
	priced       bool
}

func (s section) serviceRows() (rows []row) {
	for _, service := range s.open.ServiceCosts() {
		rows = append(rows, row{service.Name, "", s.refer(service.Requests), s.refer(service.Nanos), !service.Nanos.IsZero()})
	}
	return rows
}

// stepRows returns every step that costs anything, since the sliders decide which are the costliest.
func (s section) stepRows() (rows []row) {
	for _, step := range s.open.Steps {
		if nanos := s.open.StepNanos(step); !step.Cost.IsZero() || !nanos.IsZero() {
			rows = append(rows, row{step.Name, detailOf(step), s.refer(step.Cost), s.refer(nanos), !nanos.IsZero()})
		}
	}
	return rows
}

func detailOf(step *count.Step) string {
	if len(step.Models) > 0 && step.Models[0].Model != "" {
		return step.Models[0].Model
	}
	return fmt.Sprint("line ", step.Line())
}

// ranking writes a table whose rows the script fills in and orders.
func (s section) ranking(title, unit string, attributes markup, rows []row) {
	if len(rows) == 0 {
		return
	}
	s.write("<div class=\"panel\">\n<h3>%s <span>a run, <span class=\"in-typical\">typically</span><span class=\"in-most\">at most</span></span></h3>\n"+
		"<table><thead><tr><td><th class=\"number\">%s", title, unit)
	if s.open.Money != nil {
		s.write("<th class=\"number\">dollars")
	}
	s.write("\n<tbody class=\"ranked\"%s>\n", attributes)
	for i, r := range rows {
		s.write("<tr data-order=\"%d\" data-total=\"%d\" data-nanos=\"%d\"><td><span>%s</span> <small>%s</small><td class=\"number\" data-figure=\"%[2]d\">",
			i, r.total, r.nanos, r.name, r.detail)
		if r.priced {
			s.write("<td class=\"number\" data-dollars data-figure=\"%d\">", r.nanos)
		} else if s.open.Money != nil {
			s.write("<td class=\"number\"><small>no price</small>")
		}
		s.write("\n")
	}
	s.write("</table>\n</div>\n")
}
