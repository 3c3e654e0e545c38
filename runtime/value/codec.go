package value

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/flowc-dev/flowc/runtime/shared/duration"
)

// DecodeFunc reads the next JSON value into v and enforces its type and sizes.
// It overwrites all of v, and reuses none of v's memory.
type DecodeFunc[T any] = func(d *Decoder, v *T) error

// AppendFunc appends v to buf as compact JSON.
type AppendFunc[T any] = func(buf []byte, v T) []byte

// Codec is all that the runtime needs to know of a workflow's type. The
// compiler generates one for each type that crosses into the runtime, and leaves out what that use does not need.
type Codec[T any] struct {
	Shape
	Decode DecodeFunc[T]
	Append AppendFunc[T]
	// Targets, if set, gives what Decode hands to [Decoder.Struct], for a [Stream].
	Targets func(d *Decoder, v *T) (*Schema, []any)
	// Cells, if set, gives the keys of an object and appends its values, for a CSV row. A nil header says to use Append.
	Cells func(cells []Value, v T) (*Header, []Value)

	partial bool
	used    []string
}

// Only returns the codec for objects of which nothing is ever read but these fields.
func (c Codec[T]) Only(fields ...string) Codec[T] {
	c.partial, c.used = true, fields
	return c
}

// Whole undoes Only, where T can hold the other fields.
func (c Codec[T]) Whole() Codec[T] {
	c.partial = c.partial && c.Kind == KindAny
	return c
}

// OfAny returns the codec for values of any kind, of which nothing is ever read but the fields of T. They are all
// `any`, and are null for a value that is no object.
func (c Codec[T]) OfAny() Codec[T] {
	decodeObject := c.Decode
	c = c.Only(MapList(c.Fields, func(f Field) string { return f.Name })...)
	c.Shape, c.Decode = Shape{Kind: KindAny}, func(d *Decoder, v *T) error {
		if d.peek() == '{' {
			return decodeObject(d, v)
		}
		*v = *new(T)
		return d.Skip()
	}
	return c
}

// Needs reports whether leaving a field out of an object could make a difference.
func (c Codec[T]) Needs(field string) bool {
	return !c.partial || slices.Contains(c.used, field) || slices.ContainsFunc(c.Fields, func(f Field) bool { return f.Name == field })
}

// Shape is the outline of a type, for sources that hold only text: CSV cells,
// flags and environment variables.
type Shape struct {
	Kind     Kind
	Optional bool
	Fields   []Field // an object's declared fields, in order
}

// Field is a declared field of an object type.
type Field struct {
	Name string
	Shape
}

// AnyCodec is the codec of `any`.
func AnyCodec() Codec[Value] {
	return Codec[Value]{Shape: Shape{Kind: KindAny}, Decode: (*Decoder).Value, Append: AppendValue}
}

// FromValue gives a dynamic value this type, enforcing its sizes.
func (c Codec[T]) FromValue(v Value) (typed T, err error) {
	switch plain := any(&typed).(type) {
	case *string:
		*plain, err = v.AsString()
		*plain = ValidUTF8(*plain)
		return typed, err
	case *Value:
		*plain = v
		if c.Kind == KindAny {
			return typed, nil
		}
	}
	return Convert(v, AppendValue, c.Decode)
}

// Decode reads a whole JSON text with decode.
func Decode[T any](text string, decode DecodeFunc[T]) (T, error) {
	var v T
	err := DecodeInto(&Decoder{}, text, &v, decode)
	return v, err
}

// DecodeInto is [Decode] for many texts in turn: it reuses d, and writes into v.
func DecodeInto[T any](d *Decoder, text string, v *T, decode DecodeFunc[T]) error {
	d.Reset(text)
	if err := decode(d, v); err != nil {
		return err
	}
	return d.End()
}

// Parse reads a whole JSON text as a dynamic value, whose strings are parts of text.
func Parse(text string) (Value, error) { return Decode(text, (*Decoder).Value) }

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// JSON gives v as compact JSON.
func JSON[T any](v T, encode AppendFunc[T]) string {
	buf := buffers.Get().(*[]byte)
	defer buffers.Put(buf)
	*buf = encode((*buf)[:0], v)
	return string(*buf)
}

// FromText reads a CSV cell, flag or environment variable as a value of this
// shape. For `string` and `any` it is the text itself; a list or an object is
// given in JSON; empty text is null for an optional.
func (s Shape) FromText(text string) (Value, error) {
	trimmed := strings.TrimSpace(text)
	switch {
	case s.Optional && text == "":
		return Value{}, nil
	case s.Kind == KindString || s.Kind == KindAny:
		return String(text), nil
	case s.Optional && trimmed == "":
		return Value{}, nil
	}
	switch s.Kind {
	case KindBool:
		if b, err := strconv.ParseBool(strings.ToLower(trimmed)); err == nil {
			return Bool(b), nil
		}
	case KindInt:
		if v, ok := ParseNumber(trimmed); ok {
			n, err := v.AsInt()
			return Int(n), err
		}
	case KindNumber:
		if v, ok := ParseNumber(trimmed); ok {
			return v, nil
		}
	case KindTime:
		t, err := ParseTime(trimmed)
		return Time(t), err
	case KindDuration:
		if d, err := duration.Parse(trimmed); err == nil {
			return Duration(d), nil
		}
	default:
		return Parse(text)
	}
	return Value{}, Mismatch(s.Kind, String(text))
}
