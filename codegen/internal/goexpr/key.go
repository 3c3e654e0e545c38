package goexpr

import (
	"slices"

	"github.com/flowc-dev/flowc/internal/flow/model"
)

// Key gives Go code for e as a value.Value that is only to be compared. See [gotype.File.ToKey].
func (c *Compiler) Key(e model.Expr) string {
	if !c.HidesTime(e) {
		return c.Value(e)
	}
	switch e := e.(type) {
	case *model.Convert:
		if !e.Check {
			return c.Key(e.X)
		}
	case *model.List:
		return dynamicList(e, c.Key)
	case *model.Object:
		return c.dynamicObject(e, c.Key)
	}
	return c.Types.ToKey(c.Expr(e), e.Type())
}

// HidesTime reports whether [Compiler.Key] differs from [Compiler.Value] for e.
func (c *Compiler) HidesTime(e model.Expr) bool {
	switch e := e.(type) {
	case *model.Convert:
		if !e.Check {
			return c.HidesTime(e.X)
		}
	case *model.List, *model.Object:
		return slices.ContainsFunc(model.Operands(e), c.HidesTime)
	}
	return c.Types.HidesTime(e.Type())
}
