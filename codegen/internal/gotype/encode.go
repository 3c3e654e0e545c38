package gotype

import (
	"fmt"
	"strconv"

	"github.com/flowc-dev/flowc/internal/flow/types"
	"github.com/flowc-dev/flowc/runtime/value"
)

// Encoder gives a value.AppendFunc for t.
func (f *File) Encoder(t *types.Type) string {
	if isScalar(t) {
		return scalarOf(t.Kind).encoder
	}
	key := declKey{job: "append", from: f.typeIDs.of(t).shape}
	return f.declare(key, func() string { return "append " + f.title(t) }, func(w *writer, name string) {
		w.line("func %s(buf []byte, v %s) []byte {", name, f.Type(t, ""))
		if t.Kind == types.ObjectKind && !t.Optional {
			f.encodeStruct(w, t)
		} else {
			w.line("return %s", f.Append("buf", "v", t))
		}
		w.line("}")
	})
}

// Append gives the call that appends the JSON of code, a t, to the []byte buf.
func (f *File) Append(buf, code string, t *types.Type) string {
	switch {
	case t.Optional:
		return fmt.Sprintf("value.AppendOpt(%s, %s, %s)", buf, code, f.Encoder(t.Required()))
	case t.Kind == types.ListKind:
		return fmt.Sprintf("value.AppendList(%s, %s, %s)", buf, code, f.Encoder(t.Elem))
	}
	return fmt.Sprintf("%s(%s, %s)", f.Encoder(t), buf, code)
}

func (f *File) encodeStruct(w *writer, t *types.Type) {
	if t.Open {
		w.line("if v.raw.Kept() {\nreturn v.raw.Append(buf)\n}")
	}
	if len(t.Fields) == 0 {
		w.line(`return append(buf, "{}"...)`)
		return
	}
	before := "{"
	for i, field := range t.Fields {
		key := before + value.String(field.Name).String() + ":"
		w.line("buf = append(buf, %s...)", strconv.Quote(key))
		w.line("buf = %s", f.Append("buf", "v."+f.structOf(t, "").fields[i], field.Type))
		before = ","
	}
	w.line("return append(buf, '}')")
}

// Codec gives a variable that holds the value.Codec with which a t is read. A struct that has no name yet is named
// after hint.
func (f *File) Codec(t *types.Type, hint string) string {
	return f.codec("codec", t, hint, func(w *writer) { w.line("Decode: %s,", f.Decoder(t)) })
}

// PartReader is Codec for the entries of a file, of which only some fields are read.
func (f *File) PartReader(t *types.Type, hint string) string {
	return f.codec("reader", t, hint, func(w *writer) {
		w.line("Decode: %s,", f.Decoder(t))
		if !t.Optional {
			w.line("Targets: func(d *value.Decoder, v *%s) (*value.Schema, []any) {", f.Type(t, ""))
			w.line("return &%s, []any{%s}\n},", f.schemaOf(t), Items(f.targets(t)))
		}
	})
}

// Writer is Codec for a t that is written to a file.
func (f *File) Writer(t *types.Type, hint string) string {
	return f.codec("writer", t, hint, func(w *writer) {
		// The value of an object that keeps its text may spell a number in another way than that text does.
		if t.Kind != types.ObjectKind || t.Optional || f.typeIDs.of(t).holdsOpen {
			return
		}
		cells := "cells"
		if len(t.Fields) > 0 {
			values := []string{cells}
			for i, field := range t.Fields {
				values = append(values, f.ToValue("v."+f.structOf(t, "").fields[i], field.Type))
			}
			cells = "append(" + Items(values) + ")"
		}
		w.line("Cells: func(cells []value.Value, v %s) (*value.Header, []value.Value) {", f.Type(t, ""))
		if t.Open {
			w.line("if v.raw.Kept() {\nreturn v.raw.Cells(cells)\n}")
		}
		w.line("return &%s.Header, %s\n},", f.schemaOf(t), cells)
	})
}

func (f *File) codec(job string, t *types.Type, hint string, more func(*writer)) string {
	goType := f.Type(t, hint)
	key := declKey{job: job, to: f.typeIDs.of(t).exact}
	return f.declare(key, func() string { return f.title(t) + " " + job }, func(w *writer, name string) {
		w.line("var %s = value.Codec[%s]{\nShape: %s,\nAppend: %s,", name, goType, shape(t, true), f.Encoder(t))
		more(w)
		w.line("}")
	})
}

// shape spells the value.Shape of t, with one level of fields.
func shape(t *types.Type, withFields bool) string {
	code := "value.Shape{Kind: " + kindConstant(t)
	if t.Optional {
		code += ", Optional: true"
	}
	if withFields && len(t.Fields) > 0 {
		code += ", Fields: []value.Field{\n"
		for _, field := range t.Fields {
			code += "{Name: " + strconv.Quote(field.Name) + ", Shape: " + shape(field.Type, false) + "},\n"
		}
		code += "}"
	}
	return code + "}"
}
