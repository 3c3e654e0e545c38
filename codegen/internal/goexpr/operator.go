package goexpr

import (
	"github.com/flowc-dev/flowc/codegen/internal/gotype"
	"github.com/flowc-dev/flowc/internal/flow/model"
	"github.com/flowc-dev/flowc/internal/flow/types"
)

func (c *Compiler) unary(e *model.Unary) (string, *types.Type) {
	switch kind := e.X.Type().Kind; {
	case e.Op == "not":
		return "!" + gotype.Tight(c.As(e.X, types.Bool)), types.Bool
	case kind == types.IntKind:
		return c.body(e).Try("negated", call("value.SubInt", "0", c.As(e.X, types.Int))), types.Int
	case kind == types.DecimalKind:
		return call("decimal.Neg", c.As(e.X, types.Decimal)), types.Decimal
	case kind == types.NumberKind:
		return "-" + gotype.Tight(c.As(e.X, types.Number)), types.Number
	}
	return c.body(e).Try("negated", call("value.Neg", c.Value(e.X))), types.Any
}

func (c *Compiler) binary(e *model.Binary) (string, *types.Type) {
	switch e.Op {
	case "and", "or":
		return c.logic(e), types.Bool
	case "??":
		return c.fallback(e), e.T
	case "==", "!=":
		return c.equal(e), types.Bool
	case "<", "<=", ">", ">=":
		return c.order(e), types.Bool
	case "in":
		return c.in(e, e.X, e.Y), types.Bool
	}
	return c.arithmetic(e)
}

// arithmetic always calls the runtime, which checks the result. That also keeps
// a constant such as 1 / 0 from being an error of the Go compiler.
func (c *Compiler) arithmetic(e *model.Binary) (string, *types.Type) {
	names := map[string][2]string{
		"+": {"Add", "sum"}, "-": {"Sub", "difference"}, "*": {"Mul", "product"}, "/": {"Div", "quotient"}, "%": {"Mod", "remainder"},
	}[e.Op]
	x, y := e.X.Type(), e.Y.Type()
	function, t := "value."+names[0], types.Any
	switch {
	case x.Kind == types.ListKind && y.Kind == types.ListKind && e.T.Kind == types.ListKind:
		t = e.T.Required()
		return call("slices.Concat", c.As(e.X, t), c.As(e.Y, t)), t
	case e.T.Kind == types.DecimalKind:
		function, t = "decimal."+names[0], types.Decimal
	case x.Kind == types.IntKind && y.Kind == types.IntKind && e.Op != "/":
		function, t = function+"Int", types.Int
	case x.Numeric() && y.Numeric():
		function, t = function+"Number", types.Number
	}
	return c.body(e).Try(names[1], call(function, c.As(e.X, t), c.As(e.Y, t))), t
}

// common gives the type in which Go's own operators compare x and y, or nil.
func common(x, y model.Expr) *types.Type {
	a, b := x.Type(), y.Type()
	switch {
	case a.Optional || b.Optional:
		return nil
	case a.Kind == types.NumberKind && isExactNumber(y), b.Kind == types.NumberKind && isExactNumber(x):
		return types.Number
	case a.Kind == b.Kind && isComparable(a):
		return a
	}
	return nil
}

func isComparable(t *types.Type) bool {
	return !t.Optional && (t.Numeric() || t.Kind == types.StringKind || t.Kind == types.BoolKind || t.Kind == types.DurationKind)
}

// isExactNumber reports whether e is an int constant that a float64 holds exactly.
func isExactNumber(e model.Expr) bool {
	n, ok := model.Constant[int64](e)
	return ok && -1<<53 <= n && n <= 1<<53
}

func isNull(e model.Expr) bool {
	literal, ok := e.(*model.Const)
	return ok && literal.Value == nil
}

func (c *Compiler) native(e *model.Binary, t *types.Type) string {
	return gotype.Tight(c.As(e.X, t)) + " " + e.Op + " " + gotype.Untyped(gotype.Tight(c.As(e.Y, t)))
}

func (c *Compiler) equal(e *model.Binary) string {
	if t := common(e.X, e.Y); t != nil {
		return c.native(e, t)
	}
	x, y := e.X, e.Y
	if isNull(x) {
		x, y = y, x
	}
	not, test := "", gotype.IsNull
	if e.Op == "!=" {
		not, test = "!", gotype.NotNull
	}
	if isNull(y) && x.Type().Nullable() {
		return test(c.Expr(x), x.Type())
	}
	return not + call(c.Key(x)+".Equal", c.Key(y))
}

func (c *Compiler) order(e *model.Binary) string {
	if t := common(e.X, e.Y); t != nil && t.Kind != types.BoolKind {
		return c.native(e, t)
	}
	return c.body(e).Try("order", call("value.Order", c.Value(e.X), c.Value(e.Y))) + " " + e.Op + " 0"
}

// in compiles `part in whole`, which e spells with the operator or the filter.
func (c *Compiler) in(e, part, whole model.Expr) string {
	p, w := part.Type(), whole.Type()
	switch {
	case !isComparable(p) || w.Optional:
	case w.Kind == types.StringKind && p.Kind == types.StringKind:
		return call("strings.Contains", c.Expr(whole), c.Expr(part))
	case w.Kind == types.ListKind && types.Identical(w.Elem, p):
		return "slices.Contains(" + c.Expr(whole) + ", " + c.Expr(part) + ")"
	}
	return c.body(e).Try("found", call("value.In", c.Key(part), c.Key(whole)))
}
