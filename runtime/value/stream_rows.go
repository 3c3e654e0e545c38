package value

import "strings"

// Rows is a [Stream] of the rows of a text table, as objects.
type Rows[T any] struct {
	*Stream[T]
	columns []Column
	header  *Header // the keys of the columns
	row     RowBuilder

	bound   []boundColumn
	missing error // for a required field that has no column
}

// A boundColumn is a column with the target of its field.
type boundColumn struct {
	*Column
	target any
}

// NewRows returns a stream of rows that have these columns, whose keys the header has.
func (c *Codec[T]) NewRows(columns []Column, header *Header) *Rows[T] {
	r := &Rows[T]{Stream: c.NewStream(), columns: columns, header: header}
	if r.schema != nil {
		match := matchColumns(header, r.schema)
		r.missing = match.missing
		for i, field := range match.fields {
			if field != undeclared {
				r.bound = append(r.bound, boundColumn{&columns[i], r.targets[field]})
			}
		}
	}
	return r
}

// Decode reads a row, given its cells. Those that a short row lacks are empty. padded says that [Padding] follows each
// cell, which makes it quicker.
//
// If only some fields are ever read, the cells go straight to those. Otherwise they are first packed into a row, which
// the value keeps.
func (r *Rows[T]) Decode(cells []string, padded bool, v *T) error {
	if r.schema != nil {
		err := r.readCells(cells, padded)
		*v = r.entry
		return err
	}
	r.row.Start()
	for i := range r.columns {
		c := &r.columns[i]
		if err := c.pack(&r.row, c.cell(cells), padded); err != nil {
			return InField(c.Key, err)
		}
	}
	return r.codec.decodeBorrowed(&r.Decoder, r.header, r.row.Bytes(), v)
}

// readCells gives each target its cell. The entry need not be cleared: every row sets each field that has a column.
func (r *Rows[T]) readCells(cells []string, padded bool) error {
	d := &r.Decoder
	d.borrowed, d.valid = true, true
	for _, c := range r.bound {
		var isSet bool
		cell := c.cell(cells)
		switch {
		case cell == "" && c.Optional:
			isSet = setNull(c.target)
		case c.Plain == KindNumber:
			n, plain := c.number(cell, padded)
			isSet = plain && setNumber(c.target, n)
		case c.Plain == KindString && padded:
			isSet = setString(c.target, d.stablePadded(cell))
		case c.Plain == KindString:
			isSet = setString(c.target, d.copyOf(cell))
		case c.Plain == KindTime:
			isSet = setTime(c.target, cell)
		case c.Plain == KindBool:
			isTrue := strings.EqualFold(cell, "true")
			isSet = (isTrue || len(cell) == len("false") && strings.EqualFold(cell, "false")) && setBool(c.target, isTrue)
		}
		if isSet {
			continue
		}
		if err := r.readPacked(c, cell); err != nil {
			return InField(c.Key, err)
		}
	}
	return r.missing
}

// readPacked reads any cell into any target, by way of a row that holds only that cell.
func (r *Rows[T]) readPacked(c boundColumn, cell string) error {
	r.row.Start()
	if err := c.pack(&r.row, cell, false); err != nil {
		return err
	}
	r.borrow(Record{stringOf(r.row.Bytes()), r.header}, false)
	r.pos, r.depth = len("{"), 1
	err := r.read(c.target)
	r.borrowed = true // The cell may have been copied, but the others have not.
	return err
}
