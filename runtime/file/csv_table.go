package file

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode/utf8"
	"unsafe"

	fastutf8 "github.com/segmentio/asm/utf8"

	"github.com/flowc-dev/flowc/runtime/value"
)

// A table is an open CSV file, past its header.
type table struct {
	header
	source
	fields    []value.Field
	file      io.Closer
	chunks    *chunker
	firstRows string
	initials  [utf8.RuneSelf]bool // the ASCII characters that a name starts with, in either case
}

// openTable opens a CSV file whose rows have the given fields. A file with no text has no header and no rows.
func openTable(from source, fields []value.Field) (*table, error) {
	opened, err := openText(from)
	if err != nil {
		return nil, err
	}
	t := &table{source: from, fields: fields, file: opened}
	if err := t.start(opened); err != nil {
		opened.Close()
		return nil, err
	}
	return t, nil
}

func (t *table) start(text io.Reader) error {
	top, text, err := readHead(t.source, text)
	if err != nil {
		return err
	}
	dialects := dialectsOf(top)
	if t.workbook {
		dialects = []dialect{{separator: ",", ofSheet: true}}
	}
	t.header, err = findHeader(top, dialects, t.fields)
	if t.end == headSize && top[t.end-1] != '\n' && !errors.Is(err, errNotUTF8) {
		err = fmt.Errorf("the header does not end within the limit of %d KiB, or a quote in it is not closed", headSize>>10)
	}
	if err != nil {
		return &LineError{t.name, t.line, err}
	}
	for _, name := range t.names {
		first, _ := utf8.DecodeRuneInString(name)
		for c := range t.initials {
			t.initials[c] = t.initials[c] || strings.EqualFold(string(first), string(rune(c)))
		}
	}
	rows := top[t.end:]
	t.firstRows = rows[:strings.LastIndexByte(rows, '\n')+1]
	t.chunks = &chunker{reader: io.MultiReader(strings.NewReader(rows), text), above: strings.Count(top[:t.end], "\n"), separator: []byte(t.separator)}
	return nil
}

// A rowUser takes the cells of a row, which are valid only during the call. padded says that [value.Padding] follows each.
type rowUser func(cells []string, padded bool) error

// eachRow calls use with each data row of a chunk. An error that affects only its own row goes to reject, as does any
// error from use except io.EOF. It returns the number of lines in the chunk or, with an error that makes the following
// rows unreliable too, the line of that error.
func (t *table) eachRow(chunk []byte, reject func(line int, err error), use rowUser) (line int, err error) {
	row := splitter{dialect: t.dialect, text: unsafe.String(unsafe.SliceData(chunk), len(chunk)), maxCells: len(t.names)}
	row.cells = make([]string, 0, max(len(t.names), 16)) // Less could share a cache line with another goroutine's.
	valid := fastutf8.Valid(chunk)
	mayBeUsual := valid && len(t.names) > 1 && len(t.separator) == 1 && !t.ofSheet
	for row.text != "" {
		var fault error
		if mayBeUsual && t.takeUsualRow(&row) {
			fault = use(row.cells, true)
		} else if fault, err = t.useAnyRow(&row, valid, use); err != nil {
			return row.line, err
		}
		if fault != nil {
			if errors.Is(fault, io.EOF) {
				return row.line, fault
			}
			reject(row.line, fault)
		}
	}
	return row.lines, nil
}

// useAnyRow splits off a row and, if it is data, uses it. A fault affects only that row. valid says that all the text is
// known to be UTF-8.
func (t *table) useAnyRow(row *splitter, valid bool, use rowUser) (fault, err error) {
	before := row.text
	fault = row.next()
	switch {
	case !valid && notUTF8(before[:len(before)-len(row.text)]):
		return nil, errNotUTF8
	case fault != nil && row.lines > row.line: // the quote may have swallowed other rows
		return nil, fault
	case fault != nil:
		return fault, nil
	}
	if skip, err := t.holdsNoData(row); skip || err != nil {
		return nil, err
	}
	if fault := t.checkWidth(row); fault != nil {
		return fault, nil
	}
	return use(row.cells, false), nil
}

// holdsNoData reports whether a row is empty, or is the header again as it is where files were joined.
func (t *table) holdsNoData(row *splitter) (bool, error) {
	switch {
	case row.firstQuoted && !t.quoted && !t.ofSheet && (!row.lastQuoted || len(t.names) == 1):
		return false, nil // this is how file.write marks a row that would be mistaken
	case row.width == 0 || t.separator == noSeparator && strings.Trim(row.cells[0], strayMarks) == "":
		return true, nil
	case row.width > len(t.names) || !t.mayBeName(row.cells[0]) || slices.ContainsFunc(row.cells[:row.width], func(cell string) bool { return !isName(t.names, cell) }):
		return false, nil
	}
	names := make([]string, row.width)
	for i := range names {
		names[i] = strings.ToLower(strings.TrimSpace(row.cells[i]))
	}
	same := slices.EqualFunc(names, t.names, strings.EqualFold)
	slices.Sort(names)
	switch {
	case same && len(t.names) == 1 && t.ofSheet:
		return false, nil // Sheets are not joined as files are, so this is a value.
	case same && len(t.names) == 1 && !row.startsFile:
		return false, errors.New("this may be the header again, or a value: remove the line or, if it is a value, put it in quotes and leave the header without")
	case !same && len(names) == len(t.names) && len(slices.Compact(names)) == len(t.names):
		return false, fmt.Errorf("this is a second header, with its columns in another order than on line %d: read the parts as separate files", t.line)
	}
	return same, nil
}

// mayBeName is a quick test that most cells fail, by their first byte.
func (t *table) mayBeName(cell string) bool {
	return cell == "" || cell[0] <= ' ' || cell[0] >= utf8.RuneSelf || t.initials[cell[0]]
}

// strayMarks are what a row of a file with one column would end in, if it had empty cells after its first.
const strayMarks = ",;\t "

func (t *table) checkWidth(row *splitter) error {
	if row.width > len(t.names) && t.ofSheet {
		return fmt.Errorf("column %d has a value, but no name in the header in row %d: name the column, or clear it", row.width, t.line)
	}
	if row.width > len(t.names) {
		return fmt.Errorf("the row has %d cells, but the header on line %d has %d: a cell that holds '%s' needs quotes",
			row.width, t.line, len(t.names), strings.ReplaceAll(t.separator, "\t", `\t`))
	}
	if t.separator != noSeparator || row.firstQuoted {
		return nil
	}
	if cell := strings.TrimRight(row.cells[0], " "); strings.TrimRight(cell, strayMarks) != cell {
		return fmt.Errorf("the header on line %d has one column, but the row ends in %q: remove that, or put the cell in quotes", t.line, cell[len(cell)-1])
	}
	return nil
}

// rescan calls use with the good rows from the first on, until it returns io.EOF. Faults are left for the first reader
// to report. Of a stream, which can be read only once, it has just the first rows.
func (t *table) rescan(use func(cells []string) error) {
	chunks := &chunker{reader: strings.NewReader(t.firstRows), separator: []byte(t.separator)}
	if info, err := os.Stat(t.path); t.text != nil || err == nil && info.Mode().IsRegular() {
		reopened, err := openTable(t.source, t.fields)
		if err != nil {
			return
		}
		defer reopened.file.Close()
		chunks = reopened.chunks
	}
	if t.ofSheet {
		use = withoutPlainNumbers(use)
	}
	var chunk []byte
	for err := error(nil); err == nil && chunks.err == nil; {
		chunk = chunks.next(chunk)
		_, err = t.eachRow(chunk, func(int, error) {}, func(cells []string, _ bool) error { return use(cells) })
	}
}

func notUTF8(text string) bool { return !utf8.ValidString(text) }
