package file

import (
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/flowc-dev/flowc/runtime/escape"
	"github.com/flowc-dev/flowc/runtime/internal/swar"
)

const byteOrderMark = "\uFEFF"

var errQuotes = errors.New("a quoted cell is not closed, or text follows its closing quote")

// A dialect is the way in which one CSV file is spelled.
type dialect struct {
	separator string
	spaced    bool // spaces at the start of a cell are not part of it
	crlf      bool // lines end in CRLF, so CRLF in a cell is a plain line break
	ofSheet   bool // the text was made from a sheet by loadSheet
}

// A splitter cuts CSV text into rows of cells as a spreadsheet does: a quote is special only at the start of a cell.
//
// encoding/csv cannot do this. It accepts 3/4" only together with quotes that are never closed, and it allocates for
// every cell of a row however many there are.
type splitter struct {
	dialect
	text     string // what has not been split yet
	maxCells int    // further cells of a row are counted and not kept
	lines    int    // how many lines have been passed

	// These describe the latest row.
	cells                   []string
	width                   int // the number of cells up to the last that is not blank
	line                    int
	firstQuoted, lastQuoted bool
	startsFile              bool // it has a byte order mark, as it does where files were joined
}

// next splits off one row. After errQuotes the splitter is at the start of the following row.
func (s *splitter) next() (err error) {
	s.width, s.line, s.cells = 0, s.lines+1, s.cells[:0]
	s.text, s.startsFile = strings.CutPrefix(s.text, byteOrderMark)
	s.firstQuoted = strings.HasPrefix(s.text, `"`)
	for passed := 0; ; s.text = s.text[len(s.separator):] {
		cell, quoted, ok := s.cell()
		if !ok {
			err = errQuotes
		}
		if len(s.cells) == 0 {
			s.firstQuoted = quoted
		}
		if len(s.cells) < s.maxCells {
			s.cells = append(s.cells, cell)
		} else {
			passed++
		}
		if !blank(cell) {
			s.width = len(s.cells) + passed
		}
		if s.text == "" || s.text[0] == '\n' {
			s.text, s.lastQuoted = s.text[min(1, len(s.text)):], quoted
			break
		}
	}
	s.lines++
	return err
}

// cell takes one cell, and stops at the separator or the line end after it.
func (s *splitter) cell() (cell string, quoted, ok bool) {
	start := s.text
	for start != "" && start[0] == ' ' && s.separator != " " {
		start = start[1:]
	}
	if start != "" && start[0] == '"' {
		cell, ok = s.quotedCell(start[1:])
		return plainText(cell), true, ok
	}
	if s.spaced {
		s.text = start
	}
	return plainText(s.untilCellEnd()), false, true
}

func (s *splitter) untilCellEnd() string {
	text := s.text
	end := indexInLine(text, 0, s.separator[0])
	for len(s.separator) > 1 && end < len(text) && text[end] != '\n' && !strings.HasPrefix(text[end:], s.separator) {
		end = indexInLine(text, end+1, s.separator[0])
	}
	s.text = text[end:]
	if end > 0 && text[end-1] == '\r' && (s.text == "" || s.text[0] == '\n') {
		end--
	}
	return text[:end]
}

// indexInLine returns the offset of the first c or line break in text from at on, or the text's length.
func indexInLine(text string, at int, c byte) int {
	if c < utf8.RuneSelf {
		at = indexInWords(text, at, len(text)-8, swar.EachByte*uint64(c))
	}
	for at < len(text) && text[at] != c && text[at] != '\n' {
		at++
	}
	return at
}

// quotedCell takes a cell, given the text after its opening quote.
func (s *splitter) quotedCell(text string) (cell string, ok bool) {
	end, breaks, doubled := 0, 0, false
	for ; ; end++ {
		end = indexInLine(text, end, '"')
		if end < len(text) && text[end] == '\n' {
			breaks++
			continue
		}
		if !strings.HasPrefix(text[end:], `""`) {
			break
		}
		end, doubled = end+1, true
	}
	if end == len(text) {
		s.text, s.lines = "", s.lines+strings.Count(strings.TrimSuffix(text, "\n"), "\n")
		return text, false
	}
	cell, s.text, s.lines = text[:end], text[end+1:], s.lines+breaks
	if breaks > 0 && s.crlf {
		cell = strings.ReplaceAll(cell, "\r\n", "\n")
	}
	if s.ofSheet {
		cell = strings.ReplaceAll(cell, sheetLineBreak, "\n")
	}
	if doubled {
		cell = strings.ReplaceAll(cell, `""`, `"`)
	}
	rest := s.untilCellEnd()
	return cell, rest == "" || blank(rest)
}

// plainText undoes the two ways to make a spreadsheet take a cell as text: '+49 and ="007".
func plainText(cell string) string {
	if cell == "" || cell[0] != '\'' && cell[0] != '=' {
		return cell
	}
	return unguard(cell)
}

// unguard is separate from plainText so that the usual case is inlined.
func unguard(cell string) string {
	if inner, ok := strings.CutPrefix(cell, `="`); ok {
		if inner, ok = strings.CutSuffix(inner, `"`); ok && !strings.Contains(strings.ReplaceAll(inner, `""`, ""), `"`) {
			return strings.ReplaceAll(inner, `""`, `"`)
		}
	}
	return escape.CellText(cell)
}

func blank(cell string) bool {
	if cell != "" && cell[0] > ' ' && cell[0] <= '~' {
		return false
	}
	return strings.TrimSpace(cell) == ""
}
