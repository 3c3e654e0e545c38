package file

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/flowc-dev/flowc/runtime/escape"
	"github.com/flowc-dev/flowc/runtime/value"
)

// A csvLayout is the layout of a CSV file that is being written. A row may bring new columns.
type csvLayout struct {
	separator byte
	names     []string
	index     map[string]int
	started   bool
	bare      bool // the rows are lists, and there is no header
	widened   bool // earlier rows lack later columns
	cells     []value.Value
	same      *value.Header // one whose keys have been found to be the names
	// These are set for the rows that are appended to a file.
	fixed        bool // the header is in the file, so no column can be added
	decimalComma bool
}

func newCSVLayout(path string) *csvLayout {
	if strings.HasSuffix(strings.ToLower(path), ".tsv") {
		return &csvLayout{separator: '\t', index: map[string]int{}}
	}
	return &csvLayout{separator: ',', index: map[string]int{}}
}

// appendRow appends a value as a row.
func (s *csvLayout) appendRow(text []byte, v value.Value, fields []value.Field) ([]byte, error) {
	cells, err := s.cellsOf(v, fields)
	if err != nil {
		return text, err
	}
	return s.appendData(text, cells), nil
}

// hasColumns reports whether the keys of a header, which may be nil, are just the columns.
func (s *csvLayout) hasColumns(header *value.Header) bool {
	if header == nil || s.bare || len(header.Keys) != len(s.names) || header != s.same && !slices.Equal(header.Keys, s.names) {
		return false
	}
	s.same = header
	return true
}

// cellsOf lays out an object as a row, a list as a row with no header, and anything else in the column "value". The
// cells are valid until the next call.
func (s *csvLayout) cellsOf(v value.Value, fields []value.Field) ([]value.Value, error) {
	bare, first := v.Kind() == value.KindList, !s.started
	if !first && bare != s.bare {
		return nil, errors.New("the rows of a CSV file or a sheet must all be lists or all be objects")
	}
	s.started, s.bare = true, bare
	if bare {
		return v.Entries(), nil
	}
	members := v.Members()
	if v.Kind() != value.KindObject && (!v.IsNull() || first && len(fields) == 0) {
		members = []value.Member{{Key: "value", Value: v}}
	}
	// A declared field has its column, in its place, even if the first row lacks it.
	if first && !s.fixed && slices.ContainsFunc(fields, func(field value.Field) bool { _, ok := v.Lookup(field.Name); return !ok }) {
		for _, field := range fields {
			s.column(field.Name)
		}
	}
	clear(s.cells)
	width := len(s.names)
	for i, member := range members {
		if i >= len(s.names) || s.names[i] != member.Key {
			i = s.column(member.Key)
		}
		if i >= 0 {
			s.cells[i] = member.Value
		} else if !member.Value.IsNull() {
			return nil, fmt.Errorf("its header has no column %q: add one, or write to another file", member.Key)
		}
	}
	s.widened = s.widened || !first && len(s.names) > width
	return s.cells, nil
}

// column returns the index of a column, which it adds if need be. If the header is fixed and lacks it, that is -1.
func (s *csvLayout) column(name string) int {
	at, ok := s.index[name]
	if ok {
		return at
	}
	name = strings.Clone(name) // It may be a part of a borrowed value.
	if s.fixed {
		at = slices.IndexFunc(s.names, func(other string) bool { return normalizeName(other) == normalizeName(name) })
		s.index[name] = at
	} else {
		at, s.index[name] = len(s.names), len(s.names)
		s.names, s.cells = append(s.names, name), append(s.cells, value.Value{})
	}
	return at
}

func (s *csvLayout) header() []byte {
	if s.bare {
		return nil
	}
	return s.appendCells(nil, value.ListOf(s.names, value.String).Entries(), false)
}

// appendData appends a row of data. A reader skips a row that is empty or repeats the header, unless its first cell
// alone is in quotes.
func (s *csvLayout) appendData(text []byte, cells []value.Value) []byte {
	mistakable := !slices.ContainsFunc(cells, func(cell value.Value) bool {
		return cell.IsNumeric() || !blank(cell.Text()) && !isName(s.names, cell.Text())
	})
	if len(cells) == 0 {
		cells = []value.Value{{}} // a blank line would not be a row
	}
	return s.appendCells(text, cells, mistakable)
}

func (s *csvLayout) appendCells(text []byte, cells []value.Value, quoteFirst bool) []byte {
	for i, cell := range cells {
		if i > 0 {
			text = append(text, s.separator)
		}
		if cell.IsNumeric() {
			text = s.appendNumber(text, cell)
			continue
		}
		// With one column, a reader cannot tell the separator from the header, so any of them needs quotes.
		content := cell.Text()
		text = s.appendText(text, content, i == 0 && quoteFirst || len(cells) == 1 && strings.ContainsAny(content, ",;\t"))
	}
	return append(text, '\n')
}

func (s *csvLayout) appendNumber(text []byte, number value.Value) []byte {
	if s.decimalComma {
		return append(text, strings.Replace(number.Text(), ".", ",", 1)...)
	}
	return value.AppendValue(text, number)
}

// appendText appends a cell that a spreadsheet will show as text, and never run as a formula.
func (s *csvLayout) appendText(text []byte, cell string, quote bool) []byte {
	cell = escape.Cell(cell)
	if !quote && !s.needsCare(cell) {
		return append(text, cell...)
	}
	cell = value.ValidUTF8(cell)
	if !quote && !strings.ContainsAny(cell, "\"\r\n") && strings.IndexByte(cell, s.separator) < 0 && !strings.Contains(cell, byteOrderMark) {
		return append(text, cell...)
	}
	return append(append(append(text, '"'), strings.ReplaceAll(cell, `"`, `""`)...), '"')
}

// needsCare reports whether a cell has a byte that may need quotes, or may not be UTF-8.
func (s *csvLayout) needsCare(cell string) bool {
	for i := range len(cell) {
		if c := cell[i]; c-'#' >= utf8.RuneSelf-'#' && c != ' ' || c == s.separator {
			return true
		}
	}
	return false
}

// A padder copies CSV rows, and adds empty cells for the columns that later rows introduced.
type padder struct {
	to     io.Writer
	layout *csvLayout
	quoted bool
	cell   int
	buffer []byte
}

func (p *padder) Write(rows []byte) (int, error) {
	p.buffer = p.buffer[:0]
	for _, c := range rows {
		switch {
		case c == '"':
			p.quoted = !p.quoted
		case p.quoted:
		case c == p.layout.separator:
			p.cell++
		case c == '\n':
			for ; p.cell < len(p.layout.names)-1; p.cell++ {
				p.buffer = append(p.buffer, p.layout.separator)
			}
			p.cell = 0
		}
		p.buffer = append(p.buffer, c)
	}
	_, err := p.to.Write(p.buffer)
	return len(rows), err
}
