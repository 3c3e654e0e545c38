package explorer

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/flowc-dev/flowc/analyzer/amount"
	"github.com/flowc-dev/flowc/internal/cost"
)

// sizesShown is how many sizes the form lists before it folds the rest away.
const sizesShown = 6

// form writes the fields for the sizes and for the runs of a month.
func (s section) form() {
	var typical, most markup = " checked", ""
	if s.written.Total.Bounded() && !s.written.Nanos().Guessed() || s.written.Graph.Compiled && s.written.Total.Bounded() {
		typical, most = most, typical
	}
	s.write("<form class=\"panel\">\n<h3>What if <button type=\"button\">Reset</button></h3>\n"+
		"<div class=\"views\" role=\"radiogroup\" aria-label=\"What the sliders move and the graph shows\"><small>Slide and show</small>"+
		"<label><input type=\"radio\" name=\"view\" value=\"typical\"%s>Typical</label>"+
		"<label><input type=\"radio\" name=\"view\" value=\"most\"%s>At most</label></div>\n", typical, most)
	order := s.sizeOrder()
	for place, index := range order {
		if place == sizesShown {
			s.write("<details><summary>%d more</summary>\n", len(order)-sizesShown)
		}
		s.size(index)
	}
	if len(order) > sizesShown {
		s.write("</details>\n")
	}
	s.runs()
	s.write("</form>\n")
}

// sizeOrder returns the indexes of the sizes, with the guesses that move the money most first.
func (s section) sizeOrder() []int {
	place := map[string]int{}
	guesses := slices.Concat(s.open.Nanos().Guesses(), s.open.Total.Guesses())
	for i, guess := range slices.Backward(guesses) {
		place[guess.Name] = i - len(guesses)
	}
	rank := func(size amount.Size) int {
		switch {
		case size.UsuallyOne():
			return len(guesses) + 1 + place[size.Name]
		case !size.Guessed():
			return -len(guesses) - 1 // a size that someone took the trouble to state
		}
		return place[size.Name]
	}
	order := make([]int, len(s.Sizes))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(rank(s.Sizes[a]), rank(s.Sizes[b])) })
	return order
}

// size writes a size's fields. The slider is not restored after Back, because the script places it by the fields.
func (s section) size(index int) {
	size := s.Sizes[index]
	name, limit, most, placeholder := size.Name, size.Max, "", "no max"
	if s.notation.HasLetter(name) {
		name = s.notation.Symbol(name) + " = " + name
	}
	if assumed, ok := s.assumed[size.Name]; ok && !limit.Bounded() {
		size = assumed
	}
	attributes := fmt.Sprintf(`data-size="%d" data-min="%.0f"`, index, size.Min.Float64())
	if limit.Bounded() {
		attributes += fmt.Sprintf(` data-limit="%.0f"`, limit.Float64())
		placeholder = limit.String()
	}
	if size.Guessed() {
		attributes += " data-guessed"
	}
	if size.Max.Bounded() {
		most = fmt.Sprintf("%.0f", size.Max.Float64())
	}
	s.write("<div class=\"size\" %s><div>%s<small>%s</small></div>"+
		"<input type=\"number\" class=\"typical\" step=\"any\" aria-label=\"%[2]s, typically\" value=\"%[4]g\" placeholder=\"%[4]g\">"+
		"<input type=\"number\" class=\"most\" step=\"any\" aria-label=\"%[2]s, at most\" value=\"%[5]s\" placeholder=\"%[6]s\">"+
		"<input type=\"range\" autocomplete=\"off\" aria-label=\"%[2]s\"><small class=\"note\" role=\"status\"></small></div>\n",
		markup(attributes), name, standingOf(size), size.Usual(), most, placeholder)
}

// standingOf says which of a size's two figures are not known for certain.
func standingOf(size amount.Size) string {
	switch {
	case size.Guessed() && size.Assumed:
		return "typical is a guess, max is assumed"
	case size.Guessed():
		return "typical is a guess"
	case size.Assumed:
		return "max is assumed"
	}
	return ""
}

// runs writes a field for the runs of a month, and one for each trigger where there are several.
func (s section) runs() {
	field := func(trigger, label, detail string, runs float64) {
		value := ""
		if runs > 0 {
			value = fmt.Sprintf("%.10g", runs)
		}
		s.write("<label class=\"runs\"><span>%s<small>%s</small></span>"+
			"<input type=\"number\" name=\"runs\" data-trigger=\"%s\" min=\"0\" step=\"any\" placeholder=\"unknown\" value=\"%s\"></label>\n", label, detail, trigger, value)
	}
	month := cmp.Or(s.written.Month, &cost.Month{})
	runsOf := map[string]float64{}
	for _, part := range month.Parts {
		if !part.Polls {
			runsOf[part.Trigger] += part.Times
		}
	}
	detail := ""
	switch {
	case len(s.open.Triggers) > 0:
		detail = "by any trigger, in place of those below"
	case month.Assumed:
		detail = "assumed"
	case month.Runs > 0:
		detail = "from the schedule"
	}
	field("", "Runs a month", detail, runsOf[""])
	for _, started := range s.open.Triggers {
		field(started.Trigger, started.Trigger, "runs a month", runsOf[started.Trigger])
	}
}
