package resolve

import (
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/flowc-dev/flowc/grammar"
	"github.com/flowc-dev/flowc/internal/flow/model"
	"github.com/flowc-dev/flowc/runtime/shared/scheme"
	"github.com/flowc-dev/flowc/runtime/shared/statement"
)

// These checks find values that have the right type, and with which a run must go wrong.

// startsAsPath is true of "/leads" and "v1/leads", whose first slash has no scheme or host before it.
func startsAsPath(url string) bool {
	return strings.HasPrefix(strings.TrimLeftFunc(url, func(r rune) bool { return r == '-' || syntax.IsWordChar(r) }), "/")
}

// checkAddress reports a url that is only a path, in a step with no connection to give it a host.
func (s *scope) checkAddress(step *model.Step, written *grammar.Object) {
	url := step.Field("url")
	if url == nil || step.Kind.Field("via") == nil || !startsAsPath(model.LeadingText(model.Unconverted(url))) {
		return
	}
	if writtenField(written, "via") == nil {
		s.errorf(ruleTypeMismatch, url.Span(), "this url is only a path, and the step has no via to give it a host").
			advise("write the whole address, or add via: with a connection that has a base")
	}
}

// checkPlaceholders reports a query whose placeholders are not those of its database, or are not as many as its args.
func (s *scope) checkPlaceholders(step *model.Step) {
	query, isConstant := text(step.Field("query"))
	given, isKnown := lengthOf(step.Field("args"))
	found := statement.PlaceholdersOf(query)
	if !isConstant || found.Uncertain {
		return
	}
	at, wanted := step.Field("query").Span(), max(found.Marks, found.Numbered)
	switch database := scheme.Database(model.LeadingText(step.Field("db"))); {
	case database == scheme.Postgres && found.Numbered == 0 && found.Marks > 0 && given > 0:
		s.errorf(ruleTypeMismatch, at, "PostgreSQL does not take ? as a placeholder").advise("write $1, $2 and so on")
		return
	case database == scheme.MySQL && found.Marks == 0 && found.Numbered > 0:
		s.errorf(ruleTypeMismatch, at, "MySQL does not take $1 as a placeholder").advise("write ? for each value")
		return
	case database == scheme.Postgres, database == "" && (found.Numbered > 0 || given == 0):
		wanted = found.Numbered // To PostgreSQL, ? is an operator.
	case found.Named || found.Marks > 0 && found.Numbered > 0:
		return
	}
	if isKnown && given != wanted {
		s.errorf(ruleTypeMismatch, at, "the number of values that this query takes is %d, and args gives %d", wanted, given).
			advise("give args one value for each placeholder, and put no quotes around a placeholder")
	}
}

// lengthOf returns the length of a list that is written out. One that is absent is empty.
func lengthOf(list model.Expr) (length int, known bool) {
	if convert, ok := list.(*model.Convert); ok {
		return lengthOf(convert.X)
	}
	if written, ok := list.(*model.List); ok {
		return len(written.Entries), true
	}
	return 0, list == nil
}

// checkFailedStep reports a text that is compared with the step of a caught error, and names no step of the try.
func (s *scope) checkFailedStep(subject, value model.Expr) {
	field, ok := subject.(*model.Field)
	if !ok || field.Name != "step" {
		return
	}
	ref, ok := field.X.(*model.CaughtRef)
	name, isText := text(value)
	if !ok || !isText || s.flow.incomplete || strings.Contains(name, "@") { // A block has a name such as if@12.
		return
	}
	c := s.caught
	for c.try != ref.Try {
		c = c.outer
	}
	call, _, _ := strings.Cut(name, ".") // A step of a called workflow is CALL.STEP.
	if !slices.ContainsFunc(c.tried, func(n *node) bool { return n.head.Name == call }) {
		s.unknown(grammar.Name{Place: grammar.Place{Span: value.Span()}, Text: name}, namesOf(c.tried, func(n *node) string { return n.head.Name }),
			"the try has no step called %q, so %s is never that", name, s.quote(subject.Span()))
	}
}
