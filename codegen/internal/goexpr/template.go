package goexpr

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/flowc-dev/flowc/codegen/internal/gotype"
	"github.com/flowc-dev/flowc/internal/flow/kind"
	"github.com/flowc-dev/flowc/internal/flow/model"
	"github.com/flowc-dev/flowc/internal/flow/types"
)

// Text gives a Go string for e, as a template shows it, in which each value is
// escaped for the place that the text lands in. Queries, headers and forms are
// objects, whose values the connector escapes whole.
func (c *Compiler) Text(e model.Expr, place kind.Place) string {
	if text, ok := model.Constant[string](e); ok {
		return strconv.Quote(text)
	}
	if place == kind.InHTML {
		return c.document(e, func(part string) string { return call("escape.HTML", part) })
	}
	pieces := []model.Piece{{Value: e}}
	if template, ok := e.(*model.Template); ok {
		pieces = template.Pieces
	}
	if len(pieces) == 1 && place != kind.Plain {
		if code, ok := c.authored(pieces[0].Value, place); ok {
			return code
		}
	}
	switch place {
	case kind.InURL:
		return c.url(pieces)
	case kind.InPath:
		return c.Place().Try("filePath", "file.Path("+gotype.Items(c.pathParts(pieces, true))+")")
	case kind.InDatabase:
		address := c.url(pieces)
		return c.Place().Try("database", "file.Database("+address+", "+gotype.Items(c.pathParts(pieces, false))+")")
	case kind.InOData:
		return c.query("escape.OData", pieces)
	case kind.InQuotedQuery:
		return c.query("escape.QuotedQuery", pieces)
	}
	return c.concat(pieces)
}

// authored compiles a value that is or chooses the author's own text, whose
// templates must be escaped as if they stood in the field themselves.
func (c *Compiler) authored(e model.Expr, place kind.Place) (string, bool) {
	inPlace := func(e model.Expr) string { return c.Text(e, place) }
	switch e := e.(type) {
	case *model.Template:
		return inPlace(e), true
	case *model.Const:
		text, ok := e.Value.(string)
		return strconv.Quote(text), ok
	case *model.Convert:
		return c.authored(e.X, place)
	case *model.Choice:
		return c.choose(e, types.String, inPlace), true
	case *model.Binary:
		if left, ok := e.X.(*model.Binary); ok && e.Op == "??" && left.Op == "??" {
			// Grouped from the right, no operand is compiled more than twice.
			rest := &model.Binary{Typed: e.Typed, Op: e.Op, X: left.Y, Y: e.Y}
			return c.authored(&model.Binary{Typed: e.Typed, Op: e.Op, X: left.X, Y: rest}, place)
		}
		if e.Op == "??" {
			return c.authored(asChoice(e), place)
		}
	}
	return "", false
}

func (c *Compiler) concat(pieces []model.Piece) string {
	return cmp.Or(strings.Join(spell(pieces, "", c.text), " + "), `""`)
}

// text gives the text of one value, unescaped.
func (c *Compiler) text(e model.Expr) string {
	switch t := e.Type(); t.Kind {
	case types.StringKind:
		code, _ := gotype.Present(c.Expr(e), t) // null holds ""
		return code
	case types.IntKind:
		if !t.Optional {
			return call("value.IntText", c.Expr(e))
		}
	}
	return c.Value(e) + ".Text()"
}

// spell gives code for each piece: the author's text, as the argument of
// literal if there is one, or what value gives.
func spell(pieces []model.Piece, literal string, value func(model.Expr) string) []string {
	parts := make([]string, len(pieces))
	for i, piece := range pieces {
		switch {
		case piece.Value != nil:
			parts[i] = value(piece.Value)
		case literal != "":
			parts[i] = call(literal, strconv.Quote(piece.Text))
		default:
			parts[i] = strconv.Quote(piece.Text)
		}
	}
	return parts
}

func (c *Compiler) url(pieces []model.Piece) string {
	if len(pieces) == 1 {
		return c.concat(pieces)
	}
	parts := spell(pieces, "escape.Literal", func(value model.Expr) string {
		if value == pieces[0].Value {
			if code, ok := c.authored(value, kind.InURL); ok {
				return call("escape.Literal", code)
			}
		} else if f, ok := value.(*model.Filter); ok && f.Def.Escaping == kind.URLEscaped {
			value = f.X // once is enough
		}
		if filter, ok := model.Unconverted(value).(*model.Filter); ok && filter.Def.Name == "split" {
			return call("escape.Segments", c.Value(value))
		}
		return call("escape.Data", c.Value(value))
	})
	return c.Place().Try(c.Hint+" address", "escape.URL("+gotype.Items(parts)+")")
}

func (c *Compiler) pathParts(pieces []model.Piece, refuseNull bool) []string {
	return spell(pieces, "file.Literal", func(value model.Expr) string {
		text := ""
		if refuseNull && value.Type().Nullable() {
			text = c.body(value).Try("name", call("escape.FileName", c.Value(value)))
		} else {
			text = c.text(value)
		}
		if c.PathPart != nil {
			return c.PathPart(value, text)
		}
		return call("file.Data", text)
	})
}

// query compiles text in a query language. One that is a single value is taken as it is.
func (c *Compiler) query(function string, pieces []model.Piece) string {
	if len(pieces) == 1 {
		return c.concat(pieces)
	}
	parts := spell(pieces, "escape.Literal", func(value model.Expr) string { return call("escape.Data", c.Value(value)) })
	return function + "(" + gotype.Items(parts) + ")"
}
