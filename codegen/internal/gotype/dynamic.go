package gotype

import (
	"fmt"
	"strconv"

	"github.com/flowc-dev/flowc/internal/flow/types"
)

// ToValue gives code, a t, as a value.Value.
func (f *File) ToValue(code string, t *types.Type) string { return f.dynamic(code, t, false) }

// ValueFunc gives a func(T) value.Value for t.
func (f *File) ValueFunc(t *types.Type) string { return f.dynamicFunc(t, false) }

// ToKey is [File.ToValue] for a value that is only to be compared. An object that is passed on keeps the spelling of
// its times and durations, which are therefore strings. In a key they are what the type declares.
func (f *File) ToKey(code string, t *types.Type) string { return f.dynamic(code, t, true) }

// KeyFunc is [File.ValueFunc] for [File.ToKey].
func (f *File) KeyFunc(t *types.Type) string { return f.dynamicFunc(t, true) }

// HidesTime reports whether [File.ToKey] differs from [File.ToValue] for t.
func (f *File) HidesTime(t *types.Type) bool { return f.typeIDs.of(t).hidesTime }

func (f *File) dynamic(code string, t *types.Type, asKey bool) string {
	switch {
	case IsValue(t):
		return code
	case t.Optional:
		return fmt.Sprintf("value.OptValue(%s, %s)", code, f.dynamicFunc(t.Required(), asKey))
	case t.Kind == types.ListKind && IsValue(t.Elem):
		return "value.List(" + code + ")"
	case t.Kind == types.ListKind:
		return fmt.Sprintf("value.ListOf(%s, %s)", code, f.dynamicFunc(t.Elem, asKey))
	}
	return f.dynamicFunc(t, asKey) + "(" + Untyped(code) + ")"
}

func (f *File) dynamicFunc(t *types.Type, asKey bool) string {
	switch {
	case IsValue(t):
		return "value.Self"
	case isScalar(t):
		return scalarOf(t.Kind).toValue
	}
	key := declKey{job: "value", from: f.typeIDs.of(t).shape}
	asKey = asKey && f.HidesTime(t)
	if asKey {
		key.job = "key"
	}
	return f.declare(key, func() string { return f.title(t) + " " + key.job }, func(w *writer, name string) {
		w.line("func %s(v %s) value.Value {", name, f.Type(t, ""))
		if t.Kind != types.ObjectKind || t.Optional {
			w.line("return %s\n}", f.dynamic("v", t, asKey))
			return
		}
		members := make([]string, len(t.Fields))
		var exact []string // JSON does not say that a number is a decimal, or a string a time, so these are not taken from it.
		for i, field := range t.Fields {
			members[i] = Member(strconv.Quote(field.Name), f.dynamic("v."+f.structOf(t, "").fields[i], field.Type, asKey))
			if id := f.typeIDs.of(field.Type); id.hasDecimal || asKey && id.hasTime {
				exact = append(exact, members[i])
			}
		}
		if t.Open && exact != nil {
			w.line("if v.raw.Kept() {\nreturn v.raw.Value().Replace(%s)\n}", Items(exact))
		} else if t.Open {
			w.line("if v.raw.Kept() {\nreturn v.raw.Value()\n}")
		}
		w.line("return value.Object(%s)\n}", Items(members))
	})
}

// HasDecimal reports whether t has a decimal at any depth. If so, its JSON does not tell all that [File.ToValue] does.
func (f *File) HasDecimal(t *types.Type) bool { return f.typeIDs.of(t).hasDecimal }

// Member gives an argument of value.Object from the code of a string and of a value.Value.
func Member(key, value string) string {
	return "value.Member{Key: " + key + ", Value: " + value + "}"
}

// IsNull gives the test that code, whose type t may be null, is null.
func IsNull(code string, t *types.Type) string {
	if IsValue(t) {
		return Tight(code) + ".IsNull()"
	}
	return "!" + NotNull(code, t)
}

// NotNull is the opposite of [IsNull].
func NotNull(code string, t *types.Type) string {
	if IsValue(t) {
		return "!" + IsNull(code, t)
	}
	return Tight(code) + ".Valid"
}

// Present gives the value of code, and its type, where it is known not to be null.
func Present(code string, t *types.Type) (string, *types.Type) {
	if t.Optional {
		return Tight(code) + ".V", t.Required()
	}
	return code, t
}
