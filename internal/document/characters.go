package document

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/flowc-dev/flowc/grammar/source"
)

// Characters yields the offset of each character in the value's Text, and where it is written. The line breaks and
// indentation that YAML drops belong to the white space that follows them in the text, or else to no character.
func (v Value) Characters() iter.Seq2[int, source.Span] {
	return func(yield func(int, source.Span) bool) {
		if !v.Exists() {
			return
		}
		span, layout := v.Span(), v.Layout()
		if layout.Style == DoubleQuoted || layout.Style == SingleQuoted {
			span.Start, span.End = span.Start+1, span.End-1
		}
		c := textCursor{style: layout.Style, written: v.tree.text[:span.End], at: span.Start}
		for offset, char := range v.Text() {
			start := c.at
			if layout.YAML {
				c.passLayout(char)
			}
			if !unicode.IsSpace(char) {
				start = c.at
			}
			c.at = min(c.at+c.lengthOf(char), span.End)
			if !yield(offset, source.Span{Start: start, End: c.at}) {
				return
			}
		}
	}
}

// A textCursor moves through a string as it is written.
type textCursor struct {
	style   Style
	written string // the document, up to the end of the string's content
	at      int
	kept    int // the end of a run of blanks that has no line break
	folded  int // how many more characters the line breaks before at stand for
}

// passLayout moves over what is written before char, and is not in the text.
func (c *textCursor) passLayout(char rune) {
	// In double quotes an escape may stand for the next blank, so indentation must not be taken for it.
	for c.style == DoubleQuoted && c.folded == 0 && c.at >= c.kept {
		rest, isEscaped := strings.CutPrefix(c.written[c.at:], `\`)
		if isEscaped && !strings.HasPrefix(rest, "\n") && !strings.HasPrefix(rest, "\r") {
			return
		}
		after := strings.TrimLeft(rest, " \t\r\n")
		gap, end := rest[:len(rest)-len(after)], len(c.written)-len(after)
		switch breaks := strings.Count(gap, "\n") + strings.Count(gap, "\r") - strings.Count(gap, "\r\n"); {
		case breaks == 0:
			c.kept = max(end, c.at+1)
		case isEscaped:
			c.at, c.folded = end, breaks-1
		default:
			c.at, c.folded = end, max(breaks-1, 1)
		}
	}
	if c.folded == 0 {
		c.at = len(c.written) - len(strings.TrimLeftFunc(c.written[c.at:], func(r rune) bool { return r != char && unicode.IsSpace(r) }))
	}
}

// lengthOf returns how many bytes at the cursor stand for char.
func (c *textCursor) lengthOf(char rune) int {
	rest := c.written[c.at:]
	next, size := utf8.DecodeRuneInString(rest)
	switch isEscape := c.style == DoubleQuoted && next == '\\'; {
	case c.folded > 0:
		c.folded--
		return 0
	case isEscape && strings.HasPrefix(rest, `\u`):
		return len(`\u0000`) * utf16.RuneLen(char)
	case isEscape && strings.HasPrefix(rest, `\U`):
		return len(`\U00000000`)
	case isEscape && strings.HasPrefix(rest, `\x`):
		return len(`\x00`)
	case isEscape, c.style == SingleQuoted && char == '\'':
		return 2
	case next != char && unicode.IsSpace(char): // It stands for a line break that has been passed.
		return 0
	}
	return size
}
