package goexpr

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/flowc-dev/flowc/codegen/internal/gotype"
	"github.com/flowc-dev/flowc/internal/flow/model"
	"github.com/flowc-dev/flowc/internal/flow/types"
)

func constant(v any) (string, *types.Type) {
	switch v := v.(type) {
	case bool:
		return strconv.FormatBool(v), types.Bool
	case int64:
		return fmt.Sprintf("int64(%d)", v), types.Int
	case float64:
		return "float64(" + strconv.FormatFloat(v, 'g', -1, 64) + ")", types.Number
	case string:
		return strconv.Quote(v), types.String
	case time.Duration:
		return Duration(v), types.Duration
	}
	return "value.Null()", types.Null
}

// isLongLiteral reports whether e is, or lists, a number whose digits a float64 may not hold. As a dynamic value it
// keeps them on its way to a decimal.
func isLongLiteral(e model.Expr) bool {
	switch e := e.(type) {
	case *model.Const:
		return e.Digits != ""
	case *model.List, *model.Object, *model.Convert:
		return slices.ContainsFunc(model.Operands(e), isLongLiteral)
	}
	return false
}

// Duration spells a duration in the largest unit that divides it.
func Duration(d time.Duration) string {
	for _, unit := range [...]struct {
		size time.Duration
		name string
	}{{time.Hour, "Hour"}, {time.Minute, "Minute"}, {time.Second, "Second"}, {time.Millisecond, "Millisecond"}} {
		if d != 0 && d%unit.size == 0 {
			return fmt.Sprintf("%d * time.%s", d/unit.size, unit.name)
		}
	}
	return fmt.Sprintf("time.Duration(%d)", d)
}

func (c *Compiler) list(e *model.List, want *types.Type) (string, *types.Type) {
	t := e.T
	switch {
	case gotype.IsValue(want):
		t = types.AnyList
	case want.Kind == types.ListKind && len(e.Entries) == 0:
		t = want.Required()
	}
	goType := c.Types.Type(t, c.Hint)
	entries := make([]string, len(e.Entries))
	for i, entry := range e.Entries {
		entries[i] = gotype.Element(c.As(entry, t.Elem), strings.TrimPrefix(goType, "[]"))
	}
	return goType + "{" + gotype.Items(entries) + "}", t
}

// dynamicList gives a value.Value, with compile for each entry.
func dynamicList(e *model.List, compile func(model.Expr) string) string {
	entries := make([]string, len(e.Entries))
	for i, entry := range e.Entries {
		entries[i] = compile(entry)
	}
	return "value.List([]value.Value{" + gotype.Items(entries) + "})"
}

// object gives a struct or, where a dynamic value is wanted, builds that directly.
func (c *Compiler) object(e *model.Object, want *types.Type) (string, *types.Type) {
	if gotype.IsValue(want) || gotype.IsValue(e.T) {
		return c.dynamicObject(e, c.Value), types.Any
	}
	fields := make([]string, len(e.Entries))
	c.Types.Type(e.T, c.Hint)
	for i, entry := range e.Entries {
		fields[i] = c.As(entry.Value, e.T.Fields[i].Type)
	}
	return c.Types.Struct(e.T, c.Hint, fields...), e.T
}

// dynamicObject gives a value.Value, with compile for each field.
func (c *Compiler) dynamicObject(e *model.Object, compile func(model.Expr) string) string {
	fields := make([]string, len(e.Entries))
	for i, entry := range e.Entries {
		key := strconv.Quote(entry.Key)
		if entry.Computed != nil {
			key = c.As(entry.Computed, types.String)
		}
		fields[i] = gotype.Member(key, compile(entry.Value))
	}
	return "value.Object(" + gotype.Items(fields) + ")"
}

func (c *Compiler) each(e *model.Each) (string, *types.Type) {
	t := types.ListOf(e.Body.Type())
	return c.eachAs(e, c.Types.Type(t, c.Hint), c.Expr), t
}

// eachAs gives a slice of a Go type, with compile for each row.
func (c *Compiler) eachAs(e *model.Each, goType string, compile func(model.Expr) string) string {
	list := c.body(e).Once("list", c.As(e.List, types.ListOf(e.Row.Type)))
	rows, index := c.Temp("rows"), c.Temp("i")
	if c.rows == nil {
		c.rows = map[*model.Row]row{}
	}
	c.rows[e.Row] = row{list + "[" + index + "]", "int64(" + index + ")"}
	if e.Cond == nil {
		c.linef("%s := make(%s, len(%s))", rows, goType, list)
		c.linef("for %s := range %s {", index, list)
		c.linef("%s[%s] = %s", rows, index, compile(e.Body))
		c.Emit("}")
		return rows
	}
	c.linef("var %s %s", rows, goType)
	c.linef("for %s := 0; %[1]s < len(%s); %[1]s++ {", index, list) // Unlike range, this compiles if no row is read.
	c.linef("if %s {", c.As(e.Cond, types.Bool))
	c.linef("%s = append(value.WithRoom(%[1]s), %s)", rows, compile(e.Body))
	c.Emit("}")
	c.Emit("}")
	return rows
}

func (c *Compiler) rowRef(e *model.RowRef) (string, *types.Type) {
	if e.Index {
		return c.rows[e.Row].index, types.Int
	}
	return c.rows[e.Row].item, e.Row.Type
}
