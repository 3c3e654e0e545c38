package goexpr

import (
	"slices"
	"strconv"
	"strings"

	"github.com/flowc-dev/flowc/codegen/internal/gotype"
	"github.com/flowc-dev/flowc/internal/flow/kind"
	"github.com/flowc-dev/flowc/internal/flow/model"
	"github.com/flowc-dev/flowc/internal/flow/types"
)

// Body gives a value.Value for a body. Where it is a template, its values are escaped for the content type that the
// headers, which are value.Values, give.
func (c *Compiler) Body(e model.Expr, headers func() []string) string {
	if !isDocument(e) {
		return c.Value(e)
	}
	return call("value.String", c.document(e, func(part string) string {
		return call("escape.Body", append([]string{part}, headers()...)...)
	}))
}

// document gives the text that render, which may fail, makes of e.
func (c *Compiler) document(e model.Expr, render func(part string) string) string {
	if f, ok := model.Unconverted(e).(*model.Filter); ok && f.Def.Escaping == kind.Trims {
		return call("filter.Trim", c.document(f.X, render))
	}
	return c.Place().Try("document", render(c.part(e)))
}

// isDocument reports whether e is a string with a template in it.
func isDocument(e model.Expr) bool {
	t := model.Unconverted(e).Type()
	return t.Kind == types.StringKind && !t.Optional && slices.Collect(model.Find[*model.Template](e)) != nil
}

// part gives the escape.Part for e, which tells the author's text from values through choices and joined rows.
func (c *Compiler) part(e model.Expr) string {
	switch e := model.Unconverted(e).(type) {
	case *model.Const:
		if text, ok := e.Value.(string); ok {
			return call("escape.Literal", strconv.Quote(text))
		}
	case *model.Template:
		return "escape.Group(" + gotype.Items(spell(e.Pieces, "escape.Literal", c.part)) + ")"
	case *model.Choice:
		return c.chooseAs(e, "escape.Part", c.part)
	case *model.Binary:
		if e.Op == "??" && isDocument(e.Y) {
			return c.part(asChoice(e))
		}
	case *model.Filter:
		if e.Def.IsMarkup() {
			return call("escape.Literal", c.text(e))
		}
		if rows := e.JoinedRows(); rows != nil {
			separator := `escape.Literal(", ")`
			if len(e.Args) > 0 {
				separator = c.part(e.Args[0])
			}
			return call("escape.Joined", c.eachAs(rows, "[]escape.Part", c.part), separator)
		}
	}
	return call("escape.Data", c.Value(e))
}

// Blocks gives a value.Value for Slack's Block Kit, in whose text and addresses the values are escaped.
func (c *Compiler) Blocks(e model.Expr) string {
	switch e := model.Unconverted(e).(type) {
	case *model.Const:
		return c.Value(e)
	case *model.List:
		return dynamicList(e, c.Blocks)
	case *model.Each:
		return call("value.List", c.eachAs(e, "[]value.Value", c.Blocks))
	case *model.Choice:
		return c.chooseAs(e, "value.Value", c.Blocks)
	case *model.Binary:
		if e.Op == "+" && e.T.Kind == types.ListKind {
			return "value.List(slices.Concat(" + c.Blocks(e.X) + ".Entries(), " + c.Blocks(e.Y) + ".Entries()))"
		}
	case *model.Filter:
		if e.Def.Escaping == kind.Trusted {
			return c.Value(e)
		}
	case *model.Object:
		if !slices.ContainsFunc(e.Entries, func(entry model.Entry) bool { return entry.Computed != nil }) {
			return c.block(e)
		}
	}
	return call("escape.SlackBlocks", c.Value(e))
}

func (c *Compiler) block(e *model.Object) string {
	objectType := `""`
	if at := slices.IndexFunc(e.Entries, func(entry model.Entry) bool { return entry.Key == "type" }); at >= 0 {
		objectType = c.text(e.Entries[at].Value)
	}
	members := make([]string, len(e.Entries))
	hasValues := false
	for i, entry := range e.Entries {
		var code string
		_, isConstant := entry.Value.(*model.Const)
		switch {
		case entry.Key == "text" && !isConstant && isTextObject(objectType):
			code, hasValues = "value.String("+call("escape.SlackText", objectType, c.part(entry.Value))+")", true
		case (entry.Key == "url" || strings.HasSuffix(entry.Key, "_url")) && isDocument(entry.Value):
			code = call("value.String", c.Text(model.Unconverted(entry.Value), kind.InURL))
		default:
			code = c.Blocks(entry.Value)
		}
		members[i] = gotype.Member(strconv.Quote(entry.Key), code)
	}
	object := "value.Object(" + gotype.Items(members) + ")"
	if hasValues {
		return call("escape.Verbatim", object)
	}
	return object
}

// isTextObject reports whether the code of a type may be that of an object whose text is a string with markup.
func isTextObject(objectType string) bool {
	name, err := strconv.Unquote(objectType)
	return err != nil || name == "mrkdwn" || name == "markdown"
}
