package file

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/flowc-dev/flowc/runtime/internal/swar"
)

// takeUsualRow moves the splitter past its next row if that is plainly data, with a cell for each column.
func (t *table) takeUsualRow(row *splitter) bool {
	cells := row.cells[:len(t.names)]
	length := cutUsualRow(row.text, t.separator[0], cells)
	if length == 0 || t.mayBeName(cells[0]) && t.areNames(cells) {
		return false
	}
	row.text, row.cells, row.line, row.lines = row.text[length:], cells, row.lines+1, row.lines+1
	return true
}

// areNames reports whether each cell is empty or a column's name.
func (t *table) areNames(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return cell != "" && !isName(t.names, cell) })
}

// cutUsualRow fills cells from the row at the start of text, and returns its length. That is 0 unless the row has just
// so many cells, and they need no more than cutting out: each is empty or starts with an ordinary byte and, if it is in
// quotes, holds no quote and no line break. The separator is an ASCII character other than a line break.
//
// Most of the time that a large file takes is spent in this loop.
func cutUsualRow(text string, separator byte, cells []string) (length int) {
	separators := swar.EachByte * uint64(separator)
	last := len(text) - 2*8 - len(`"`) // where the last word may start, so that another fits after it and a closing quote
	for i, at := 0, 0; i < len(cells) && at <= last; i++ {
		start, end := at, at
		if word := swar.Word(text, at); isOrdinary[byte(word)] {
			end = indexInWords(text, at, last, separators)
		} else if second := byte(word >> 8); byte(word) == '"' && (isOrdinary[second] || second == '"') {
			start++
			end = indexInWords(text, start, last, swar.EachByte*'"')
			if byte(swar.Word(text, end)) != '"' {
				return 0
			}
		}
		quotes := start - at
		cells[i], at = text[start:end], end+quotes+1
		switch following := uint16(swar.Word(text, at-1)); {
		case byte(following) == separator:
		case i < len(cells)-1:
			return 0
		case following == '\r'|'\n'<<8:
			return at + 1
		case byte(following) != '\n':
			return 0
		case quotes == 0:
			cells[i] = strings.TrimSuffix(cells[i], "\r")
			return at
		default:
			return at
		}
	}
	return 0
}

// isOrdinary marks the bytes that start a cell which is not blank, quoted or guarded. Those beyond ASCII are the first
// bytes of characters that are never white space or a byte order mark.
var isOrdinary = func() (marks [256]bool) {
	for c := range marks {
		marks[c] = c > ' ' && c <= '~' && c != '"' && c != '\'' && c != '=' || c >= 0xC3 && (c < 0xE1 || c > 0xE3) && c != 0xEF
	}
	return marks
}()

// indexInWords returns the offset of the first line break, or of the ASCII character that fills each byte of cs. It tests
// eight bytes at a time, since most cells are too short to gain from a call of IndexByte. If it has found neither in the
// words that start by last, it returns where they end.
func indexInWords(text string, at, last int, cs uint64) int {
	for ; at <= last; at += 8 {
		word := swar.Word(text, at) // A byte that matches becomes zero, and then borrows from its high bit.
		if found := (((word ^ cs) - swar.EachByte) | ((word ^ swar.EachByte*'\n') - swar.EachByte)) &^ word & swar.HighBits; found != 0 {
			return at + bits.TrailingZeros64(found)/8
		}
	}
	return at
}
