package value

import (
	"sync/atomic"

	"github.com/flowc-dev/flowc/runtime/internal/swar"
)

// A Column is a column of a text table, such as a CSV file.
type Column struct {
	Key   string
	Index int // of its cell in a row
	// Add adds a cell of the column to a row, as the value that it stands for.
	Add func(row *RowBuilder, cell string) error

	// Plain is the kind of the cells that need not go through Add if they are spelled plainly: any string, a number as
	// JSON spells it, true or false in any case, and a time in ISO 8601. It is KindNull if there are none.
	Plain    Kind
	Optional bool // an empty cell is null
	// Fractions says that a point in a number marks its fraction. Add sets it once the file has shown that to be so. A
	// cell such as 1.234, whose point may group thousands, still goes through Add.
	Fractions atomic.Bool
}

// number reads a cell as a JSON number. It is plain if that is sure to be what the cell means in this column.
func (c *Column) number(cell string, padded bool) (n numberParts, plain bool) {
	if padded && 0 < len(cell) && len(cell) <= 8 {
		n, plain = shortNumber(swar.Word(cell, 0), len(cell))
	}
	if !plain {
		var end int
		n, end = anyNumber(cell, 0)
		plain = end == len(cell) && !n.exponent
	}
	return n, plain && (n.decimals == 0 || n.decimals != 3 && c.Fractions.Load())
}

// Decimals reports whether text is a number as JSON spells it with no exponent, and how many digits follow its point.
func Decimals(text string) (decimals int, plain bool) {
	n, end := scanNumber(text, 0)
	return n.decimals, end == len(text) && !n.exponent
}

func (c *Column) cell(cells []string) string {
	if uint(c.Index) < uint(len(cells)) {
		return cells[c.Index]
	}
	return ""
}

// pack adds a cell of the column to a row.
func (c *Column) pack(row *RowBuilder, cell string, padded bool) error {
	if c.Plain == KindString && cell != "" {
		row.AddString(cell)
		return nil
	}
	if c.Plain == KindNumber {
		if _, plain := c.number(cell, padded); plain {
			row.AddJSON(cell)
			return nil
		}
	}
	return c.Add(row, cell)
}
