package file

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/flowc-dev/flowc/runtime/internal/disk"
	"github.com/flowc-dev/flowc/runtime/value"
)

// A header is the row that names a CSV file's columns, or a row that might be.
type header struct {
	names     []string
	separator rune
	line      int // where it starts
	end       int // the offset of the text after it
}

// padded reports whether a space follows each separator, as in "sku, qty".
func (h header) padded() bool {
	return h.separator != '\t' && len(h.names) > 1 &&
		!slices.ContainsFunc(h.names[1:], func(name string) bool { return !strings.HasPrefix(name, " ") })
}

const (
	// maxTitleRows is how many rows that are not empty may stand above the header.
	maxTitleRows = 100
	// noSeparator splits nothing, for a file of one column.
	noSeparator = '\x1f'
)

// findHeader finds the header in the top of a file. With an error, it gives the nearest miss.
func findHeader(top string, fields []value.Field) (header, error) {
	var readings [][]header
	for _, separator := range separatorsOf(top) {
		if rows := topRows(top, separator); len(rows) > 0 {
			readings = append(readings, rows)
		}
	}
	if len(readings) == 0 || strings.Trim(top, ",;\t\r\n \"") == "" {
		return header{separator: ','}, nil
	}
	found, err := headerByShape(readings), error(nil)
	if len(fields) > 0 {
		found, err = headerByNames(readings, fields, found)
	}
	if slices.ContainsFunc(found.names, notUTF8) || strings.Contains(top[:found.end], "\x00") {
		return found, disk.ErrNotUTF8
	}
	return found, err
}

// separatorsOf returns the separators to try: the one that a first line such as sep=| names, or the usual ones.
func separatorsOf(top string) []rune {
	first, _, _ := strings.Cut(top, "\n")
	if separator, ok := namedSeparator(first); ok {
		return []rune{separator}
	}
	return []rune{',', ';', '\t'}
}

func namedSeparator(line string) (rune, bool) {
	named, ok := strings.CutPrefix(strings.ToLower(strings.Trim(line, "\"\r")), "sep=")
	separator, size := utf8.DecodeRuneInString(named)
	return separator, ok && size == len(named) && separator != utf8.RuneError && separator != 0
}

// topRows returns the first rows that are not empty, split on a separator.
func topRows(top string, separator rune) []header {
	records := newRecordReader(strings.NewReader(top), separator)
	records.LazyQuotes = true // a title need not be well formed
	var rows []header
	for len(rows) <= maxTitleRows {
		cells, err := records.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		line, _ := records.FieldPos(0)
		if _, hint := namedSeparator(strings.Join(cells, string(separator))); filled(cells) > 0 && (line > 1 || !hint) {
			rows = append(rows, header{names: cells, separator: separator, line: line, end: int(records.InputOffset())})
		}
	}
	return rows
}

// headerByNames returns the first row that holds every required field or, if none is required, any field.
func headerByNames(readings [][]header, fields []value.Field, likeliest header) (header, error) {
	rows := slices.Concat(readings...)
	slices.SortStableFunc(rows, func(a, b header) int {
		if a.line != b.line {
			return a.line - b.line
		}
		return len(b.names) - len(a.names)
	})
	required := slices.ContainsFunc(fields, func(field value.Field) bool { return !field.Optional })
	nearest, fewest := likeliest, missingFrom(likeliest, fields, required)
	for _, row := range rows {
		missing := missingFrom(row, fields, required)
		if len(missing) == 0 || !required && len(missing) < len(fields) {
			if len(row.names) == 1 {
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
		held[fold(name)] = true
	}
	var missing []string
	for _, field := range fields {
		if (!onlyRequired || !field.Optional) && !held[fold(field.Name)] {
			missing = append(missing, fmt.Sprintf("%q", field.Name))
		}
	}
	return missing
}

// headerByShape finds the header of a file whose columns are not declared. The
// separator is the one that gives most rows the same number of cells, and a row
// with only its first cell filled is a title.
func headerByShape(readings [][]header) header {
	best, most, widest := readings[0], 0, 1
	for _, rows := range readings {
		if width, count := usualWidth(rows); width > 1 && (count > most || count == most && width > widest) {
			best, most, widest = rows, count, width
		}
	}
	if widest > 1 {
		if at := slices.IndexFunc(best, func(row header) bool { return filled(row.names) > 1 }); at >= 0 {
			return best[at]
		}
	}
	return best[0]
}

// usualWidth returns the commonest number of cells in a row, and how many rows have it.
func usualWidth(rows []header) (width, count int) {
	counts := map[int]int{}
	for _, row := range rows {
		n := len(row.names)
		if counts[n]++; counts[n] > count || counts[n] == count && n > width {
			width, count = n, counts[n]
		}
	}
	return width, count
}

// fold makes "Order ID", "order-id" and "order_id" the same.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || strings.ContainsRune("_-\"\uFEFF", r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}
