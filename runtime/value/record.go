package value

import "slices"

// A Record is the text that an object was read from, as JSON or as a row. A generated struct holds on to it, so that
// its undeclared fields and the order of its keys survive when it is passed on whole. The text was checked when it was
// read. The zero Record has none.
type Record struct {
	text   string
	header *Header // nil for JSON
}

// Kept reports whether there is a text.
func (r Record) Kept() bool { return r.text != "" }

// Value gives the object as a dynamic value.
func (r Record) Value() Value {
	d := rereaders.Get().(*Decoder)
	defer rereaders.Put(d)
	d.resetTo(r)
	v, _ := d.value()
	return v
}

// Cells is [Codec.Cells] for the object. JSON has no header.
func (r Record) Cells(cells []Value) (*Header, []Value) {
	if r.header == nil {
		return nil, cells
	}
	d := rereaders.Get().(*Decoder)
	defer rereaders.Put(d)
	d.resetTo(r)
	d.forWriting = true
	for row := d.Object(); row.Next(); {
		cell, _ := d.value()
		cells = append(cells, cell)
	}
	return r.header, cells
}

// SameText reports whether two records are spelled alike. If they are not, their values may still be equal.
func (r Record) SameText(other Record) bool {
	if r.header == nil || other.header == nil {
		return r == other
	}
	return r.text == other.text && (r.header == other.header || slices.Equal(r.header.Keys, other.header.Keys))
}

// Append appends the object as compact JSON, with its strings as [AppendString] writes them. Numbers keep their digits.
func (r Record) Append(buf []byte) []byte {
	if r.header == nil {
		return appendCompact(buf, r.text)
	}
	d := rereaders.Get().(*Decoder)
	defer rereaders.Put(d)
	d.resetTo(r)
	buf = append(buf, '{')
	cells := d.Object()
	for cells.Next() {
		if cells.count > 1 {
			buf = append(buf, ',')
		}
		buf = append(AppendString(buf, cells.Key), ':')
		if start := d.pos; d.atStringCell(d.peek()) {
			buf = AppendString(buf, d.stringCell())
		} else {
			cells.Err = d.Skip()
			buf = append(buf, d.text[start:d.pos]...)
		}
	}
	return append(buf, '}')
}

func appendCompact(buf []byte, text string) []byte {
	d := Decoder{text: text}
	copied := 0
	for d.pos < len(d.text) {
		start := d.pos
		switch c := d.text[start]; {
		case c == '"':
			s, _ := d.quoted()
			if s != d.text[start+1:d.pos-1] {
				buf = AppendString(append(buf, d.text[copied:start]...), s)
				copied = d.pos
			}
		case c <= ' ':
			d.peek()
			buf = append(buf, d.text[copied:start]...)
			copied = d.pos
		default:
			d.pos++
		}
	}
	return append(buf, d.text[copied:]...)
}

// resetTo starts on the text of a record.
func (d *Decoder) resetTo(r Record) {
	d.Reset(r.text)
	d.header = r.header
}

// Lookup gives one field of a record and builds no other. It also reports whether the record is an object that has it.
func (d *Decoder) Lookup(r Record, key string) (field Value, found bool) {
	d.resetTo(r)
	fields := d.Object()
	for fields.Next() {
		if fields.Key != key {
			fields.Err = d.Skip()
			continue
		}
		found, fields.Err = true, d.Value(&field)
		if r.header != nil { // JSON may repeat a key, and the last one counts.
			break
		}
	}
	return field, found
}
