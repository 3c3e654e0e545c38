package file

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/bits"
	"strings"
	"unsafe"

	"github.com/flowc-dev/flowc/runtime/escape"
)

const byteOrderMark = "\uFEFF"

var errQuotes = errors.New("a quoted cell is not closed, or text follows its closing quote")

// A dialect is the way in which one CSV file is spelled.
type dialect struct {
	separator string
	padded    bool // spaces at the start of a cell are not part of it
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
	for passed := 0; !s.usualCells(); s.text = s.text[len(s.separator):] {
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

// usualCells takes cells for as long as they need no more than cutting out, and reports whether that ended the row.
// Such a cell is empty, or starts with an ordinary byte; if it is in quotes, it holds no quote and no line break.
func (s *splitter) usualCells() (ended bool) {
	if len(s.separator) > 1 || s.ofSheet {
		return false
	}
	text, separator, at := s.text, s.separator[0], 0
	cells, n := s.cells[:min(cap(s.cells), s.maxCells)], len(s.cells)
	for ; n < len(cells) && at+1 < len(text); n++ {
		start, end, next := at, at, at // The cell is text[start:end], and what follows it is at next.
		if isOrdinary[text[at]] {
			end = indexInWords(text, at, separator)
			next = end
		} else if text[at] == '"' && isOrdinary[text[at+1]] {
			start, end = at+1, indexInWords(text, at+1, '"')
			if next = end + 1; next >= len(text) || text[end] != '"' {
				break
			}
		}
		if next+1 >= len(text) {
			break
		}
		if text[next] != separator || separator == '\n' {
			if text[next] == '\r' && text[next+1] == '\n' {
				next++
			} else if text[next] != '\n' {
				break
			} else if end == next && end > start && text[end-1] == '\r' {
				end--
			}
			cells, ended, s.lastQuoted = cells[:n+1], true, start > at
		}
		if end > start {
			s.width = n + 1
		}
		cells[n], at = text[start:end], next+1
	}
	s.text, s.cells = text[at:], cells[:n]
	return ended
}

// isOrdinary marks the bytes that start a cell which is not blank, quoted or guarded. Those beyond ASCII are the first
// bytes of characters that are never white space.
var isOrdinary = func() (marks [256]bool) {
	for c := range marks {
		marks[c] = c > ' ' && c <= '~' && c != '"' && c != '\'' && c != '=' || c >= 0xC3 && (c < 0xE1 || c > 0xE3)
	}
	return marks
}()

// indexInLine returns the offset of the first c or line break in text from at on, or the text's length.
func indexInLine(text string, at int, c byte) int {
	if found := indexInWords(text, at, c); found < len(text) {
		return found
	}
	for at = max(at, len(text)-8); at < len(text) && text[at] != c && text[at] != '\n'; {
		at++
	}
	return at
}

// indexInWords is indexInLine, but may miss the last seven bytes. It tests eight bytes at a time, since most cells are
// too short to gain from a call of IndexByte.
func indexInWords(text string, at int, c byte) int {
	const ones, highBits = 0x0101010101010101, 0x8080808080808080
	for ; at+8 <= len(text); at += 8 {
		word := binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(unsafe.Pointer(unsafe.StringData(text)), at))[:])
		x, y := word^ones*uint64(c), word^ones*'\n' // A byte that matches is now zero.
		if found := ((x-ones)&^x | (y-ones)&^y) & highBits; found != 0 {
			return at + bits.TrailingZeros64(found)/8
		}
	}
	return len(text)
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
	if s.padded {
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

// A rowScanner finds where rows end, by the splitter's rules for quotes, in text that arrives piece by piece.
type rowScanner struct {
	separator []byte // nil for a format that has no quotes
	quoted    bool
	closed    int // the offset after the latest closing quote, where another quote is a doubled one
}

// lastRowEnd returns the offset after the last row that ends in text[from:], or 0. The text starts with a row, and
// earlier calls have scanned it up to from.
func (r *rowScanner) lastRowEnd(text []byte, from int) (end int) {
	if r.separator == nil || !r.quoted && bytes.IndexByte(text[from:], '"') < 0 {
		if at := bytes.LastIndexByte(text[from:], '\n'); at >= 0 {
			return from + at + 1
		}
		return 0
	}
	// Chunks are cut one at a time, so only their last rows are scanned if that is enough.
	if at := r.lastUnquoted(text, from); at > 0 {
		tail := rowScanner{separator: r.separator, closed: at}
		if end := tail.scan(text, at); end > 0 {
			*r = tail
			return end
		}
	}
	return r.scan(text, from)
}

// lastUnquoted returns an offset in the last lines of text[from:] that is outside quotes whatever comes before, or 0.
// That holds after a single quote that cannot start a cell: it either closes one, or is plain text as in 3/4".
func (r *rowScanner) lastUnquoted(text []byte, from int) int {
	lastBytes := []byte{'"', ' ', '\n', r.separator[len(r.separator)-1], byteOrderMark[len(byteOrderMark)-1]}
	for at := from + bytes.LastIndexByte(text[from:], '\n') - 1; at > from; at-- {
		if text[at] == '"' && text[at+1] != '"' && bytes.IndexByte(lastBytes, text[at-1]) < 0 {
			return at + 1
		}
	}
	return 0
}

// scan is lastRowEnd with no shortcuts.
func (r *rowScanner) scan(text []byte, from int) (end int) {
	for at := from; at < len(text); at++ {
		switch {
		case r.quoted:
			quote := bytes.IndexByte(text[at:], '"')
			if quote < 0 {
				return end
			}
			at += quote
			r.quoted, r.closed = false, at+1
		case text[at] == '\n':
			end = at + 1
		case text[at] == '"':
			r.quoted = at == r.closed || r.startsCell(text[:at])
		}
	}
	return end
}

// startsCell reports whether a cell starts after the text, which is not empty.
func (r *rowScanner) startsCell(before []byte) bool {
	if last := before[len(before)-1]; last == '\n' || len(r.separator) == 1 && last == r.separator[0] {
		return true
	}
	before = bytes.TrimRight(before, " ")
	line := bytes.TrimSuffix(before, []byte(byteOrderMark))
	return len(line) == 0 || line[len(line)-1] == '\n' || bytes.HasSuffix(before, r.separator)
}
