package value

import (
	"encoding/binary"
	"math"
	"slices"
)

// A row is a flat object without its keys, which a Header holds once for many rows. It is about as long as a line of
// CSV, and a [Decoder] reads it as it reads the JSON of the same object, so one generated decoder enforces types and
// sizes for both.
//
// A row is "{" and then a cell for each key. A string is a byte with the high bit set that gives its length, and then
// its text with no escapes. Any other value is its JSON, with a comma before it if it follows another such value:
//
//	{"id":7,"sku":"rug","qty":2,"price":9.5}    is    {7\x83rug2,9.5
const (
	shortString = 0x80 // plus the length
	longString  = 0xFF // the length follows, in four bytes
)

// A Header holds the keys of some rows, in order. It must not change once it is in use.
type Header struct{ Keys []string }

// A RowBuilder makes rows, one after another in the same memory.
type RowBuilder struct {
	text      []byte
	afterJSON bool
}

// Start begins a row.
func (b *RowBuilder) Start() {
	const least = 256 // Less could share a cache line with the row of another goroutine.
	b.text, b.afterJSON = append(slices.Grow(b.text[:0], least), '{'), false
}

// Bytes returns the row, which is valid until the next one starts.
func (b *RowBuilder) Bytes() []byte { return b.text }

// AddString adds a cell that holds a string of valid UTF-8.
func (b *RowBuilder) AddString(s string) {
	if len(s) < longString-shortString {
		b.text = append(b.text, shortString+byte(len(s)))
	} else {
		b.text = binary.LittleEndian.AppendUint32(append(b.text, longString), uint32(len(s)))
	}
	b.text, b.afterJSON = append(b.text, s...), false
}

// AddJSON adds a cell, given as valid JSON.
func (b *RowBuilder) AddJSON(text string) {
	if b.afterJSON {
		b.text = append(b.text, ',')
	}
	b.text, b.afterJSON = append(b.text, text...), true
}

// Add adds a cell that holds any value.
func (b *RowBuilder) Add(v Value) { b.add(v, AppendValue) }

func (b *RowBuilder) add(v Value, encode AppendFunc[Value]) {
	if v.kind == KindString && v.bits <= math.MaxUint32 {
		b.AddString(v.str())
		return
	}
	b.AddJSON("")
	b.text = encode(b.text, v)
}

// atStringCell reports whether the next value, which starts with the byte first, is a string of a row.
func (d *Decoder) atStringCell(first byte) bool { return first >= shortString && d.header != nil }

// stringCell reads a string of a row. The result is a part of the text.
func (d *Decoder) stringCell() string {
	start, length := d.pos+1, int(d.text[d.pos]-shortString)
	if length == longString-shortString {
		start, length = start+4, int(binary.LittleEndian.Uint32(bytesOf(d.text[start:])))
	}
	d.pos = start + length
	return d.text[start:d.pos]
}

// A columnMatch says which field of a type each column of a header is.
type columnMatch struct {
	header  *Header
	schema  *Schema
	fields  []int // which may be undeclared
	missing error // for a required field that has no column
}

// columnsFor matches the current row's columns with a type's fields. The next row mostly has the same.
func (d *Decoder) columnsFor(schema *Schema) *columnMatch {
	if d.columns.header != d.header || d.columns.schema != schema {
		d.columns = matchColumns(d.header, schema)
	}
	return &d.columns
}

func matchColumns(header *Header, schema *Schema) columnMatch {
	match := columnMatch{header: header, schema: schema, fields: MapList(header.Keys, schema.position)}
	if at := slices.IndexFunc(schema.Required, func(field int) bool { return !slices.Contains(match.fields, field) }); at >= 0 {
		match.missing = MissingField(schema.Keys[schema.Required[at]])
	}
	return match
}

// readRow is [Decoder.Struct] for a row.
func (d *Decoder) readRow(schema *Schema, targets []any) (err error) {
	columns := d.columnsFor(schema)
	d.pos, d.depth = d.pos+len("{"), 1
	for i, field := range columns.fields {
		d.toNextCell()
		switch {
		case field != undeclared:
			err = d.read(targets[field])
		case d.atStringCell(d.text[d.pos]):
			d.stringCell()
		default:
			err = d.Skip()
		}
		if err != nil {
			return InField(d.header.Keys[i], err)
		}
	}
	d.depth = 0
	return columns.missing
}

func (d *Decoder) toNextCell() {
	if d.text[d.pos] == ',' {
		d.pos++
	}
}

// endRow is what [Cursor.Next] does after a row's last cell, or a fault.
func (c *Cursor) endRow() bool {
	if c.Err != nil {
		c.locate()
	}
	c.d.depth--
	return false
}
