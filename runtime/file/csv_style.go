package file

import (
	"io"
	"strings"

	"github.com/flowc-dev/flowc/runtime/value"
)

// A style is one of the two ways to read a number or a date, or a set of them. A cell such as 1,234 or 01/02/2026 can
// be read both ways, so styleOf looks for other cells that can be read only one way. With price and tax declared as
// numbers:
//
//	price;tax
//	1,234;0,5    0,5 can only be European. 1,234 is ambiguous, so its column is searched for a sample.
//	12,50;1      12,50 is that sample, so the 1,234 above is 1.234 and not 1234.
//
// Without the last row, the other declared column would decide, and without that the semicolon would. If the evidence
// conflicts, the cell is an error and not a guess.
type style uint8

const (
	american style = 1 << iota // 1,234.5 and the month first
	european                   // 1.234,5 and the day first
	either   = american | european
)

// single returns the style if the set holds exactly one, and otherwise 0.
func (s style) single() style {
	if s == either {
		return 0
	}
	return s
}

// readBothWays returns a cell's American and European values as a date or a number, and the styles in which it has one.
func readBothWays(text string, date bool) (one, other value.Value, styles style) {
	read := readNumber
	if date {
		read = readDate
	}
	var ok bool
	if one, ok = read(text, american); ok {
		styles |= american
	}
	if other, ok = read(text, european); ok {
		styles |= european
	}
	return one, other, styles
}

// A styleSample is a column's first cell that can be read in only one style, if it has one.
type styleSample struct {
	text  string
	style style
}

// findSample reads the file again to find the column's styleSample.
func (c *column) findSample() (found styleSample) {
	c.table.rescan(func(cells []string) error {
		if c.index < len(cells) {
			text := strings.TrimSpace(cells[c.index])
			if _, _, styles := readBothWays(text, c.Kind == value.KindTime); styles.single() != 0 {
				found = styleSample{strings.Clone(text), styles}
				return io.EOF
			}
		}
		return nil
	})
	return found
}

// fileStyles holds the styles in which a file's columns write their numbers, or their dates.
type fileStyles struct {
	declared style // in the columns that are declared to hold them
	apparent style // in other columns that hold nothing else
}

// surveyStyles reads the file again to find the styles of all its columns.
func (t *table) surveyStyles(columns []column, dates bool) (found fileStyles) {
	seen, done := make([]style, len(columns)), make([]bool, len(columns))
	t.rescan(func(cells []string) error {
		for i, cell := range cells[:min(len(cells), len(columns))] {
			if decimals, plain := value.Decimals(cell); done[i] || plain && (decimals == 0 || dates) || blank(cell) {
				continue
			}
			_, _, styles := readBothWays(strings.TrimSpace(cell), dates)
			switch {
			case dates && columns[i].Kind == value.KindTime || !dates && columns[i].numeric():
				found.declared |= styles.single()
				done[i] = styles.single() != 0
			case styles == 0:
				seen[i], done[i] = 0, true
			case dates || hasFraction(cell, styles):
				seen[i] |= styles.single()
			}
		}
		return nil
	})
	for _, styles := range seen {
		found.apparent |= styles
	}
	return found
}

// hasFraction reports whether a number has a style's decimal mark. Without one it may be no number, but an address
// such as 192.168.100.200.
func hasFraction(text string, in style) bool {
	return in == american && strings.Contains(text, ".") || in == european && strings.Contains(text, ",")
}

// styleOf returns the style of a cell that has two readings, or 0 if the file does not settle it. The cell's own
// column counts most, and then the other declared ones. A column that only looks numeric may hold versions or codes,
// so it cannot overrule what the separator implies; it can only put that in doubt.
func (c *column) styleOf(text string) style {
	if own := c.sample().style; own != 0 {
		return own
	}
	file := c.fileStyles()
	if file.declared != 0 {
		return file.declared.single()
	}
	return (file.apparent | c.separatorStyle(text)).single()
}

// separatorStyle returns the style that the file's separator implies for a number, or 0. Semicolons are used where the comma
// marks decimals. That is trusted only where it makes a number a fraction, or groups the thousands of an int.
func (c *column) separatorStyle(text string) style {
	implied := american
	if c.table.separator == ";" {
		implied = european
	}
	if c.Kind == value.KindTime || c.table.ofSheet || hasFraction(text, implied) == (c.Kind == value.KindInt) {
		return 0
	}
	return implied
}
