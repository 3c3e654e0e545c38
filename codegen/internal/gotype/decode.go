package gotype

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/flowc-dev/flowc/internal/flow/types"
)

// Decoder gives a value.DecodeFunc for t, which enforces its types and bounds.
func (f *File) Decoder(t *types.Type) string {
	if isScalar(t) && !isBounded(t) {
		return scalarOf(t.Kind).decoder
	}
	key := declKey{job: "decode", to: f.typeIDs.of(t).exact}
	return f.declare(key, func() string { return "decode " + f.title(t) }, func(w *writer, name string) {
		w.line("func %s(d *value.Decoder, v *%s) error {", name, f.Type(t, ""))
		switch {
		case t.Kind == types.ObjectKind && !t.Optional:
			f.decodeStruct(w, t)
		case isBounded(t) && !t.Optional:
			w.line("if err := %s; err != nil {\nreturn err\n}", f.decodeUnchecked(t, "v"))
			w.line("return %s", checkBounds(t, "*v"))
		default:
			w.line("return %s", f.decodeUnchecked(t, "v"))
		}
		w.line("}")
	})
}

// decodeInto gives the call that reads a t into a pointer.
func (f *File) decodeInto(t *types.Type, pointer string) string {
	if !t.Optional && (t.Kind == types.ObjectKind || isBounded(t)) {
		return f.Decoder(t) + "(d, " + pointer + ")"
	}
	return f.decodeUnchecked(t, pointer)
}

// decodeUnchecked reads an optional, a list or a scalar, leaving out the check of its own bounds.
func (f *File) decodeUnchecked(t *types.Type, pointer string) string {
	switch {
	case t.Optional:
		return fmt.Sprintf("value.DecodeOpt(d, %s, %s)", pointer, f.Decoder(t.Required()))
	case t.Kind == types.ListKind:
		return fmt.Sprintf("value.DecodeList(d, %s, %s)", pointer, f.Decoder(t.Elem))
	}
	decoder := scalarOf(t.Kind).decoder
	if method, ok := strings.CutPrefix(decoder, "(*value.Decoder)."); ok {
		return fmt.Sprintf("d.%s(%s)", method, pointer)
	}
	return fmt.Sprintf("%s(d, %s)", decoder, pointer)
}

func (f *File) decodeStruct(w *writer, t *types.Type) {
	arguments := []string{"&" + f.schemaOf(t), "nil"}
	if t.Open {
		arguments[1] = "&v.raw"
	}
	w.line("*v = %s{}", f.Type(t, ""))
	w.line("return d.Struct(%s)", Items(append(arguments, f.targets(t)...)))
}

// targets gives the target of each field of an object v.
func (f *File) targets(t *types.Type) (targets []string) {
	for i, field := range t.Fields {
		targets = append(targets, f.target(field.Type, "&v."+f.structOf(t, "").fields[i]))
	}
	return targets
}

// target gives what value.Decoder.Struct takes to read a t into a pointer.
func (f *File) target(t *types.Type, pointer string) string {
	plain := slices.Contains([]types.Kind{types.StringKind, types.IntKind, types.NumberKind, types.BoolKind, types.TimeKind}, t.Kind)
	if plain && !isBounded(t) || IsValue(t) {
		return pointer
	}
	return "func() error { return " + f.decodeInto(t, pointer) + " }"
}

// schemaOf gives the value.Schema of an object type.
func (f *File) schemaOf(t *types.Type) string {
	key := declKey{job: "schema", to: f.typeIDs.of(t).exact}
	return f.declare(key, func() string { return f.title(t) + " schema" }, func(w *writer, name string) {
		var names, required []string
		for i, field := range t.Fields {
			names = append(names, strconv.Quote(field.Name))
			if !field.Type.Nullable() {
				required = append(required, strconv.Itoa(i))
			}
		}
		w.line("var %s = value.Schema{\nHeader: value.Header{Keys: []string{%s}},", name, Items(names))
		if len(required) > 0 {
			w.line("Required: []int{%s},", strings.Join(required, ", "))
		}
		w.line("}")
	})
}

// checkBounds gives the call that enforces the bounds of a list, an int or a string.
func checkBounds(t *types.Type, code string) string {
	if t.Kind == types.StringKind {
		return fmt.Sprintf("value.CheckBytes(len(%s), %d)", code, t.Bounds.Max.N)
	}
	least, most := "math.MinInt64", "math.MaxInt64"
	if t.Kind == types.ListKind {
		least = "0"
	}
	if t.Bounds.Min.Set {
		least = strconv.FormatInt(t.Bounds.Min.N, 10)
	}
	if t.Bounds.Max.Set {
		most = strconv.FormatInt(t.Bounds.Max.N, 10)
	}
	if t.Kind == types.ListKind {
		return fmt.Sprintf("value.CheckLength(len(%s), %s, %s)", code, least, most)
	}
	return fmt.Sprintf("value.CheckRange(%s, %s, %s)", code, least, most)
}
