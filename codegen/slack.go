package codegen

import (
	"regexp"
	"slices"
	"sync"

	"github.com/flowc-dev/flowc/analyzer/model"
)

// slackMarkup matches what Slack formats or links: a mark at the edge of a word, a quote, or an address.
var slackMarkup = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("[*~`]|\\b_|_\\b|(?m:^>)|://|\\w\\.[a-z]{2,}\\b")
})

// isStyled reports whether the author's own part of a text holds Slack's markup. A config may be an address, and raw
// says that a value is the author's. seen holds the steps that have been looked at.
func (r *run) isStyled(text model.Expr, seen map[model.Stmt]bool) bool {
	anyOf := func(parts ...model.Expr) bool {
		return slices.ContainsFunc(parts, func(part model.Expr) bool { return part != nil && r.isStyled(part, seen) })
	}
	switch e := model.Unconverted(text).(type) {
	case *model.Const:
		return slackMarkup().MatchString(model.LeadingText(e))
	case *model.Template:
		return slices.ContainsFunc(e.Pieces, func(p model.Piece) bool { return slackMarkup().MatchString(p.Text) || anyOf(p.Value) })
	case *model.Choice:
		return anyOf(e.Then, e.Else)
	case *model.Binary:
		return anyOf(e.X, e.Y)
	case *model.Filter:
		return e.Def.Name == "raw" || anyOf(e.X) || e.Def.Name == "join" && anyOf(e.Args...)
	case *model.Each:
		return anyOf(e.Body)
	case *model.Object:
		return slices.ContainsFunc(e.Entries, func(entry model.Entry) bool { return anyOf(entry.Value) })
	case *model.Field:
		return anyOf(e.X)
	case *model.DeclRef:
		return e.Decl.Role == model.Config || anyOf(r.f.arguments[e.Decl])
	case *model.StepRef:
		step, ok := e.Stmt.(*model.Step)
		if ok && !seen[step] {
			seen[step] = true
			return anyOf(step.Value)
		}
	}
	return false
}
