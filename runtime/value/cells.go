package value

import "sync/atomic"

// A Column is a column of a text table, such as a CSV file.
type Column struct {
	Key   string
	Index int // of its cell in a row
	// Add adds a cell of the column to a row, as the value that it stands for.
	Add func(row *RowBuilder, cell string) error

	// These say which cells stand for just what they spell. Those need not go through Add.
	Strings bool // any that is not empty, as a string
	Ints    bool // an integer as JSON spells it
	// Fractions is the same for a number with a point, unless three digits follow that, as they do where it marks
	// thousands. It may be set once the rest of the file has shown it to be so.
	Fractions atomic.Bool
}

// takes reports whether a number, as JSON spells it, stands for just that in the column.
func (c *Column) takes(n numberParts) bool {
	return !n.exponent && (n.decimals == 0 && c.Ints || n.decimals != 0 && n.decimals != 3 && c.Fractions.Load())
}

// Decimals reports whether text is a number as JSON spells it with no exponent, and how many digits follow its point.
func Decimals(text string) (decimals int, plain bool) {
	n, end := scanNumber(text, 0)
	return n.decimals, end == len(text) && !n.exponent
}

// Cells reads the rows of a text table as objects, one after another. It is for one goroutine.
type Cells struct {
	Columns []Column
	Header  *Header // the keys of the columns

	row   RowBuilder
	texts []string
}

// DecodeCells is [Codec.DecodeBytes] for a row of a table, given its cells. They are valid UTF-8, and those that a
// short row lacks are empty.
//
// If only some fields are ever read, the cells go straight to those. Otherwise they are first packed into a row, which
// the value keeps.
func (c *Codec[T]) DecodeCells(d *Decoder, table *Cells, cells []string, v *T) error {
	table.texts = cells
	if c.partial {
		d.resetTo(Record{"{", table.Header})
		d.borrowed, d.valid, d.cells = true, true, table
		return c.Decode(d, v)
	}
	table.row.Start()
	for i := range table.Columns {
		if err := table.pack(&table.Columns[i]); err != nil {
			return InField(table.Columns[i].Key, err)
		}
	}
	return c.decodeBorrowed(d, table.Header, table.row.Bytes(), v)
}

func (t *Cells) cell(c *Column) string {
	if c.Index < len(t.texts) {
		return t.texts[c.Index]
	}
	return ""
}

// pack adds a column's cell to the row.
func (t *Cells) pack(c *Column) error {
	cell := t.cell(c)
	if c.Strings && cell != "" {
		t.row.AddString(cell)
	} else if n, end := scanNumber(cell, 0); end == len(cell) && c.takes(n) {
		t.row.AddJSON(cell)
	} else {
		return c.Add(&t.row, cell)
	}
	return nil
}

// readCells is [Decoder.Struct] for a row that is still in its cells.
func (d *Decoder) readCells(schema *Schema, targets []any) error {
	t, columns := d.cells, d.columnsFor(schema)
	for i, field := range columns.fields {
		c := &t.Columns[i]
		switch cell := t.cell(c); {
		case field == undeclared:
			continue
		case !c.Strings:
			if n, end := scanNumber(cell, 0); end == len(cell) && c.takes(n) && setNumber(targets[field], n) {
				continue
			}
		case cell != "" && setString(targets[field], d.copyOf(cell)):
			continue
		}
		if err := t.readPacked(d, c, targets[field]); err != nil {
			return InField(c.Key, err)
		}
	}
	return columns.missing
}

// readPacked reads any cell into any target, by way of a row that holds only that cell.
func (t *Cells) readPacked(d *Decoder, c *Column, target any) error {
	t.row.Start()
	if err := t.pack(c); err != nil {
		return err
	}
	d.text, d.pos, d.depth = stringOf(t.row.Bytes()), len("{"), 1
	err := d.read(target)
	d.borrowed = true // The cell may have been copied, but the others have not.
	return err
}
