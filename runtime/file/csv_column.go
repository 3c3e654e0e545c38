package file

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/flowc-dev/flowc/runtime/value"
)

// A column reads the cells of one field.
type column struct {
	value.Field

	table *table
	index int
	// Each of these reads the file again, once, and only if it is needed.
	sample     func() styleSample
	fileStyles func() fileStyles
}

func (c *column) numeric() bool { return c.Kind == value.KindInt || c.Kind == value.KindNumber }

// describe tells the decoder how to read the column.
func (c *column) describe(to *value.Column) {
	*to = value.Column{Key: c.Name, Index: c.index, Optional: c.Optional}
	switch {
	case c.numeric():
		to.Plain = value.KindNumber
	case c.Kind == value.KindBool, c.Kind == value.KindTime:
		to.Plain = c.Kind
	case (c.Kind == value.KindString || c.Kind == value.KindAny) && !c.table.ofSheet:
		to.Plain = value.KindString
	}
	to.Add = func(row *value.RowBuilder, cell string) error {
		if cell == UnsavedFormula && c.table.ofSheet {
			return errUnsavedFormula
		}
		if decimals, plain := value.Decimals(cell); plain && c.numeric() && decimals != 3 && c.allows(american) {
			to.Fractions.Store(true)
			row.AddJSON(cell)
			return nil
		}
		v, err := c.read(cell)
		row.Add(v)
		return err
	}
}

func (c *column) read(text string) (value.Value, error) {
	trimmed := strings.TrimSpace(text)
	switch {
	case c.Kind == value.KindString || c.Kind == value.KindAny:
	case trimmed == "" && !c.Optional:
		return value.Value{}, errors.New("the cell is empty; declare the field with ? if it may be")
	case trimmed == "":
	case c.Kind == value.KindInt && lostDigits(trimmed):
		return value.Value{}, fmt.Errorf("%q has lost its last digits: in the spreadsheet, format the column as text and save it again", trimmed)
	case c.numeric():
		return c.readStyled(trimmed)
	case c.Kind == value.KindTime:
		if t, err := value.ParseTime(trimmed); err == nil {
			return value.Time(t), nil
		}
		return c.readStyled(trimmed)
	case c.Kind == value.KindBool && (strings.EqualFold(trimmed, "yes") || strings.EqualFold(trimmed, "y")):
		return value.Bool(true), nil
	case c.Kind == value.KindBool && (strings.EqualFold(trimmed, "no") || strings.EqualFold(trimmed, "n")):
		return value.Bool(false), nil
	}
	return c.FromText(text)
}

func (c *column) readStyled(text string) (value.Value, error) {
	one, other, styles := readBothWays(text, c.Kind == value.KindTime)
	if _, plain := value.Decimals(text); plain && c.table.ofSheet && !one.Equal(other) {
		styles &= american // A number in a sheet is always spelled with a point.
	}
	switch {
	case styles == 0:
		return c.FromText(text) // for its message
	case styles == either && one.Equal(other):
		return one, nil
	case styles == either:
		styles = c.styleOf(text)
		if styles == 0 {
			return one, fmt.Errorf("%q can be read as %s or as %s, and the rest of the file does not settle which: %s",
				text, one.Text(), other.Text(), c.advice())
		}
	case !c.allows(styles):
		return one, fmt.Errorf("%q and %q in the same column are written in different ways: %s", text, c.sample().text, c.advice())
	}
	if styles == american {
		return one, nil
	}
	return other, nil
}

func (c *column) allows(in style) bool { return cmp.Or(c.sample().style, in) == in }

func (c *column) advice() string {
	if c.Kind == value.KindTime {
		return "write dates as in 2026-03-31"
	}
	return "write numbers as in 1234.5"
}
