package file

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/flowc-dev/flowc/runtime/value"
)

// A header is the row that names a CSV file's columns, or a row that might be.
type header struct {
	dialect
	names  []string // up to the last that is not blank
	cells  int      // with the blank ones at the end
	quoted bool     // the first name is in quotes
	fault  error
	line   int // where it starts
	end    int // the offset of the text after it
}

const (
	// maxTitleRows is how many rows that are not empty may stand above the header.
	maxTitleRows = 100
	// noSeparator is that of a file with one column, in which only the end of a line ends a cell.
	noSeparator = "\n"
)

// findHeader finds the header and the separator in the top of a file. It splits the first rows with each possible
// separator and compares the results:
//
//	Sales, March      commas: 2 cells   semicolons: 1
//	sku;qty;price     commas: 1         semicolons: 3
//	A1;2;9,50         commas: 2         semicolons: 3
//
// Both separators give two rows of equal width, and the wider wins. Line 1 then has one cell, so it is a title, and
// line 2 is the header. If the step declares fields, the header is instead the first row that names them. Along with an
// error, findHeader returns the row that came closest.
func findHeader(top string, dialects []dialect, fields []value.Field) (header, error) {
	var readings [][]header
	for _, candidate := range dialects {
		if rows := topRows(top, candidate); len(rows) > 0 {
			readings = append(readings, rows)
		}
	}
	if len(readings) == 0 || strings.Trim(top, ",;\t\r\n \"") == "" {
		return header{dialect: dialect{separator: ","}}, nil
	}
	found, err := headerByShape(readings)
	if len(fields) > 0 {
		found, err = headerByNames(readings, fields, found)
	}
	if slices.ContainsFunc(found.names, notUTF8) || strings.Contains(top[:found.end], "\x00") {
		return found, errNotUTF8
	}
	return found, cmp.Or(err, found.fault)
}

// dialectsOf returns the separators to try: the one that a first line such as sep=| names, or the usual ones.
func dialectsOf(top string) []dialect {
	first, _, _ := strings.Cut(top, "\n")
	if separator, ok := namedSeparator(first); ok {
		return []dialect{{separator: separator}}
	}
	return []dialect{{separator: ","}, {separator: ";"}, {separator: "\t"}}
}

func namedSeparator(line string) (string, bool) {
	named, ok := strings.CutPrefix(strings.ToLower(strings.Trim(line, "\"\r\n")), "sep=")
	separator, size := utf8.DecodeRuneInString(named)
	return named, ok && size == len(named) && separator != utf8.RuneError && separator != 0
}

// topRows returns the first rows that are not empty, split on a separator. A title need not be well formed.
func topRows(top string, in dialect) []header {
	split := splitter{dialect: in, text: top, maxCells: len(top) + 1}
	var rows []header
	for len(rows) <= maxTitleRows && split.text != "" {
		fault := split.next()
		end := len(top) - len(split.text)
		if split.width == 0 {
			continue
		}
		if split.line == 1 {
			if _, hint := namedSeparator(top[:end]); hint {
				continue
			}
		}
		row := header{cells: len(split.cells), quoted: split.firstQuoted, fault: fault, line: split.line, end: end}
		row.dialect = in
		row.spaced, row.crlf = in.separator != "\t" && isSpaced(split.cells), strings.HasSuffix(top[:end], "\r\n")
		for _, name := range split.cells[:split.width] {
			row.names = append(row.names, strings.TrimSpace(name))
		}
		rows = append(rows, row)
	}
	return rows
}

// isSpaced reports whether a space follows each separator, as in "sku, qty".
func isSpaced(cells []string) bool {
	return len(cells) > 1 && !slices.ContainsFunc(cells[1:], func(cell string) bool { return !strings.HasPrefix(cell, " ") })
}

// headerByNames returns the first row that holds every required field or, if none is required, any field.
func headerByNames(readings [][]header, fields []value.Field, likeliest header) (header, error) {
	rows := slices.Concat(readings...)
	slices.SortStableFunc(rows, func(a, b header) int {
		if a.line != b.line {
			return a.line - b.line
		}
		return b.cells - a.cells
	})
	required := slices.ContainsFunc(fields, func(field value.Field) bool { return !field.Optional })
	nearest, fewest := likeliest, missingFrom(likeliest, fields, required)
	for _, row := range rows {
		missing := missingFrom(row, fields, required)
		if len(missing) == 0 || !required && len(missing) < len(fields) {
			if row.cells == 1 {
				row.separator = noSeparator
			}
			return row, nil
		}
		if len(missing) < len(fewest) {
			nearest, fewest = row, missing
		}
	}
	return nearest, fmt.Errorf("no row is a header with every column: this one lacks %s", strings.Join(fewest, ", "))
}

func missingFrom(row header, fields []value.Field, onlyRequired bool) []string {
	held := make(map[string]bool, len(row.names))
	for _, name := range row.names {
		held[normalizeName(name)] = true
	}
	var missing []string
	for _, field := range fields {
		if (!onlyRequired || !field.Optional) && !held[normalizeName(field.Name)] {
			missing = append(missing, fmt.Sprintf("%q", field.Name))
		}
	}
	return missing
}

// headerByShape finds the header of a file whose columns are not declared. The
// separator is the one that gives most rows the same number of cells, and a row
// with only its first cell filled is a title.
func headerByShape(readings [][]header) (header, error) {
	best, most, widest := readings[0], 0, 1
	for _, rows := range readings {
		if width, count := usualWidth(rows); width > 1 && (count > most || count == most && width > widest) {
			best, most, widest = rows, count, width
		}
	}
	at := slices.IndexFunc(best, func(row header) bool { return len(row.names) > 1 })
	if widest == 1 || at < 0 {
		return best[0], nil
	}
	// "Smith, John" or "1,5" right below a single cell is as likely a value of the file's only column.
	found := best[at]
	if _, _, number := readBothWays(found.names[0], false); best[0].cells == 1 && (found.spaced || number != 0) {
		return best[0], fmt.Errorf("this may be the header of one column, or a title above a header on line %d: declare the columns with returns", found.line)
	}
	return found, nil
}

// usualWidth returns the commonest number of cells in a row, and how many rows have it.
func usualWidth(rows []header) (width, count int) {
	counts := map[int]int{}
	for _, row := range rows {
		n := row.cells
		counts[n]++
		if counts[n] > count || counts[n] == count && n > width {
			width, count = n, counts[n]
		}
	}
	return width, count
}

// normalizeName makes "Order ID", "order-id" and "order_id" the same.
func normalizeName(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || strings.ContainsRune("_-\"\uFEFF", r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

// isName reports whether a cell holds one of a header's names.
func isName(names []string, cell string) bool {
	cell = strings.TrimSpace(cell)
	return slices.ContainsFunc(names, func(name string) bool { return sameName(name, cell) })
}

// sameName is called for every row, so it compares the lengths first.
func sameName(a, b string) bool { return len(a) == len(b) && strings.EqualFold(a, b) }
