package goexpr

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/flowc-dev/flowc/codegen/internal/gotype"
	"github.com/flowc-dev/flowc/internal/flow/kind"
	"github.com/flowc-dev/flowc/internal/flow/model"
	"github.com/flowc-dev/flowc/internal/flow/types"
)

// An operand is compiled code and its type.
type operand struct {
	code string
	t    *types.Type
}

func (c *Compiler) filter(e *model.Filter) (string, *types.Type) {
	if emit := overloads()[e.Def.Name][0].emit; emit != nil {
		return emit(c, e)
	}
	x := operand{t: e.X.Type()}
	if e.T.Kind == types.DecimalKind && isLongLiteral(e.X) {
		x.t = types.Any
	}
	x.code = c.As(e.X, x.t)
	if e.Def.TakesNull || !x.t.Nullable() || !e.T.Nullable() {
		return c.apply(e, x)
	}
	x.code = c.body(e).Once("operand", x.code)
	result := c.variable(e.Def.Name+" result", e.T)
	c.linef("if %s {", gotype.NotNull(x.code, x.t))
	x.code, x.t = gotype.Present(x.code, x.t)
	code, t := c.apply(e, x)
	c.assign(result, deferred{code: c.Types.Coerce(c.body(e), code, t, e.T)})
	c.Emit("}")
	return result, e.T
}

// apply calls the overload of the filter that suits the operand.
func (c *Compiler) apply(e *model.Filter, x operand) (string, *types.Type) {
	if name, ok := pluckedField(e, x.t); ok {
		return c.pluck(x, name)
	}
	if e.Def.Typing == kind.Grouped {
		return c.groupBy(e, x)
	}
	f := overloadFor(e, x.t)
	t := f.on
	if t == entries {
		t = x.t.Required()
		if t.Kind != types.ListKind {
			t = types.AnyList
		}
	}
	replacements := []string{"$x", c.Types.Coerce(c.body(e.X), x.code, x.t, t)}
	if strings.Contains(f.code, "$value") {
		replacements = append(replacements, "$value", c.Types.ValueFunc(t.Elem))
	}
	if strings.Contains(f.code, "$key") {
		replacements = append(replacements, "$key", c.Types.KeyFunc(t.Elem))
	}
	for i, param := range f.params {
		arg := param.fallback
		if i < len(e.Args) {
			arg = gotype.Untyped(c.As(e.Args[i], param.t))
		}
		replacements = append(replacements, "$"+strconv.Itoa(i+1), arg)
	}
	code := strings.NewReplacer(replacements...).Replace(f.code)
	if f.fails {
		code = c.body(e).Try(e.Def.Name+" result", code)
	}
	switch f.gives {
	case entries:
		return code, types.ListOf(t.Elem)
	case anEntry:
		return entry(code, t.Elem)
	}
	return code, f.gives
}

// overloadFor picks the first overload made for t, or else the last that takes as many
// arguments, to which the operand is then converted.
func overloadFor(e *model.Filter, t *types.Type) overload {
	var last overload
	for _, f := range overloads()[e.Def.Name] {
		if !f.takes(len(e.Args)) {
			continue
		}
		last = f
		if f.on.Kind == t.Kind && !t.Optional && (f.on.Elem == nil || f.on.Elem.Kind == t.Elem.Kind) {
			break
		}
	}
	return last
}

// pluckedField gives the declared field that e plucks from a t, if it does.
func pluckedField(e *model.Filter, t *types.Type) (string, bool) {
	if e.Def.Typing != kind.Plucked || t.Kind != types.ListKind || t.Optional {
		return "", false
	}
	name, ok := model.Constant[string](e.Args[0])
	return name, ok && t.Elem.Field(name) != nil
}

func (c *Compiler) pluck(x operand, name string) (string, *types.Type) {
	v := c.Temp("entry")
	code, t := c.field(v, x.t.Elem, name)
	function := "func(" + v + " " + c.Types.Type(x.t.Elem, "") + ") " + c.Types.Type(t, "") + " { return " + code + " }"
	return call("value.MapList", x.code, function), types.ListOf(t)
}

// groupBy gives a list of { key, items }. A declared field is read from its struct, so no entry is made dynamic.
func (c *Compiler) groupBy(e *model.Filter, x operand) (string, *types.Type) {
	group := e.T.Elem
	keyType, list := group.Field("key"), group.Field("items")
	entries := c.Types.Coerce(c.body(e.X), x.code, x.t, list)
	entry, key, items := c.Temp("entry"), c.Temp("key"), c.Temp("items")
	var read string
	if name, known := model.Constant[string](e.Args[0]); known {
		read, _ = c.field(entry, list.Elem, name)
	} else {
		read = c.Types.ToValue(entry, list.Elem) + ".Field(" + c.body(e).Once("field", c.As(e.Args[0], types.String)) + ")"
	}
	goKey := c.Types.Type(keyType, "")
	keyOf := fmt.Sprintf("func(%s %s) %s { return %s }", entry, c.Types.Type(list.Elem, ""), goKey, read)
	groupOf := fmt.Sprintf("func(%s %s, %s %s) %s { return %s }",
		key, goKey, items, c.Types.Type(list, ""), c.Types.Type(group, "group"), c.Types.Struct(group, "group", key, items))
	return call("filter.GroupBy", entries, keyOf, c.Types.KeyFunc(keyType), groupOf), types.ListOf(group)
}
