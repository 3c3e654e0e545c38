package gotype

import (
	"fmt"

	"github.com/flowc-dev/flowc/internal/flow/types"
)

// A typeID numbers a type, so that types whose parts are shared many times over
// are compared in one step.
type typeID struct {
	shape      int         // the same for types that are the same Go type
	exact      int         // the same where the enforced bounds are too
	unbounded  *types.Type // the type with no bounds at any depth
	hasDecimal bool        // it is a decimal, or holds one at any depth
	hasTime    bool        // likewise for a time or a duration
	hidesTime  bool        // such a one is in an object that keeps its text
	holdsOpen  bool        // one of its parts, at any depth, is an object that keeps its text
}

type interner struct {
	byType map[*types.Type]typeID
	ids    map[string]int
}

func newInterner() interner { return interner{map[*types.Type]typeID{}, map[string]int{}} }

func (in interner) of(t *types.Type) typeID {
	if known, ok := in.byType[t]; ok {
		return known
	}
	bare := *t
	bare.Bounds, bare.Fields = types.Bounds{}, nil
	shape := fmt.Append(nil, t.Kind, t.Optional, t.Open)
	exact := shape[:len(shape):len(shape)]
	hasDecimal := t.Kind == types.DecimalKind
	hasTime, hidesTime, holdsOpen := t.Kind == types.TimeKind || t.Kind == types.DurationKind, false, false
	part := func(name string, t *types.Type) *types.Type {
		inner := in.of(t)
		shape = fmt.Appendf(shape, "%q%d", name, inner.shape)
		exact = fmt.Appendf(exact, "%q%d", name, inner.exact)
		hasDecimal = hasDecimal || inner.hasDecimal
		hasTime, hidesTime = hasTime || inner.hasTime, hidesTime || inner.hidesTime
		holdsOpen = holdsOpen || inner.holdsOpen || t.Open
		return inner.unbounded
	}
	if t.Kind == types.ListKind {
		bare.Elem = part("", t.Elem)
	}
	for _, field := range t.Fields {
		bare.Fields = append(bare.Fields, types.Field{Name: field.Name, Type: part(field.Name, field.Type)})
	}
	if isBounded(t) {
		exact = fmt.Append(exact, t.Bounds.Min, t.Bounds.Max)
	}
	result := typeID{in.id(shape), in.id(exact), t, hasDecimal, hasTime, hidesTime || t.Open && hasTime, holdsOpen}
	if result.shape != result.exact {
		result.unbounded = &bare
	}
	in.byType[t] = result
	return result
}

func (in interner) id(key []byte) int {
	if in.ids[string(key)] == 0 {
		in.ids[string(key)] = len(in.ids) + 1
	}
	return in.ids[string(key)]
}

func isBounded(t *types.Type) bool { return t.Bounds.Min.Set || t.Bounds.Max.Set }
