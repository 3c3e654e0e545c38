package file

import "bytes"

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
