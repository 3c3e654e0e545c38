package value

import (
	"strings"
	"unsafe"
)

// Cursor steps through the members of an object or the entries of a list:
//
//	fields := d.Object()
//	for fields.Next() {
//		switch fields.Key {
//		case "id":
//			fields.Err = d.Int(&v.ID)
//		default:
//			fields.Err = d.Skip()
//		}
//	}
//	return fields.Err
type Cursor struct {
	// Key is the current member's key, which may be a part of a borrowed text.
	Key string
	// Err is the outcome of reading the current value. Once it is set, Next
	// adds the value's place to its path and stops.
	Err error

	d      *Decoder
	count  int
	end    byte
	header *Header // nil but for a row
}

// Object starts to read an object. It is small enough to be inlined, so the cursor is on the caller's stack.
func (d *Decoder) Object() *Cursor {
	c := &Cursor{d: d, end: '}'}
	c.openObject()
	return c
}

func (c *Cursor) openObject() {
	if c.d.depth == 0 {
		c.header = c.d.header
	}
	c.Err = c.d.open('{', KindObject)
}

// List starts to read a list.
func (d *Decoder) List() *Cursor {
	c := &Cursor{d: d, end: ']'}
	c.openList()
	return c
}

func (c *Cursor) openList() { c.Err = c.d.open('[', KindList) }

func (d *Decoder) open(bracket byte, kind Kind) error {
	if d.peek() != bracket {
		return d.mismatch(kind)
	}
	d.depth++
	if d.depth > MaxDepth && !d.trusted {
		return Errorf("JSON is nested more than %d deep", MaxDepth)
	}
	d.pos++
	return nil
}

// Next moves to the next value, which the caller must then read or skip.
func (c *Cursor) Next() bool {
	d := c.d
	if c.header != nil {
		if c.Err != nil || uint(c.count) >= uint(len(c.header.Keys)) {
			return c.endRow()
		}
		d.toNextCell()
		c.Key = c.header.Keys[c.count]
		c.count++
		return true
	}
	if c.Err != nil {
		c.locate()
		return false
	}
	text, i := d.text, skipSpace(d.text, d.pos)
	switch next := byteAt(text, i); {
	case next == ',' && c.count > 0:
		i = skipSpace(text, i+1)
	case next == c.end:
		d.pos = i + 1
		d.depth--
		return false
	case c.count > 0:
		return c.expected(i, "',' or '"+string(c.end)+"'")
	}
	c.count++
	if c.end == ']' {
		d.pos = i
		return true
	}
	if byteAt(text, i) != '"' {
		return c.expected(i, "a key in double quotes")
	}
	if end := endOfKey(text, i+1); byteAt(text, end) == '"' {
		c.Key, i = text[i+1:end], end+1
	} else {
		d.pos = i
		if c.Key, c.Err = d.quoted(); c.Err != nil {
			return false
		}
		i = d.pos
	}
	i = skipSpace(text, i)
	if byteAt(text, i) != ':' {
		return c.expected(i, "':'")
	}
	d.pos = i + 1
	return true
}

func (c *Cursor) expected(at int, what string) bool {
	c.d.pos = at
	c.Err = c.d.unexpected(what)
	return false
}

func (c *Cursor) locate() {
	switch {
	case c.count == 0:
	case c.end == ']':
		c.Err = InEntry(c.count-1, c.Err)
	default:
		c.Err = InField(strings.Clone(c.Key), c.Err)
	}
}

// DecodeList reads a list with decode for each entry.
func DecodeList[T any](d *Decoder, v *[]T, decode DecodeFunc[T]) error {
	var list []T
	entries := d.List()
	for entries.Next() {
		list = append(WithRoom(list), *new(T))
		entries.Err = d.chargeMemory(int64(unsafe.Sizeof(list[0])), decode(d, &list[len(list)-1]))
	}
	*v = list
	return entries.Err
}

// DecodeOpt reads null, or a value with decode.
func DecodeOpt[T any](d *Decoder, v *Opt[T], decode DecodeFunc[T]) error {
	*v = (Opt[T]{})
	if d.Null() {
		return nil
	}
	v.Valid = true
	return decode(d, &v.V)
}
