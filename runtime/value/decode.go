package value

import (
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// MaxDepth is how deeply lists and objects may nest in JSON that is read.
const MaxDepth = 1000

// Decoder is a cursor over one JSON text. It accepts what encoding/json
// accepts, up to [MaxDepth], and checks what it skips as strictly as what it
// keeps. Strings with no escapes are parts of the text, not copies.
//
// Escapes are left to jsontext and long numbers to strconv, but the scanning is done here. jx wraps some integers that
// overflow and drops the character after half a surrogate pair, and jsontext is too slow for wide records.
// BenchmarkTransform in codegen/internal/gotype sets the three side by side.
//
// The zero Decoder is ready for [Decoder.Reset]. It is for one goroutine.
type Decoder struct {
	text       string
	pos        int
	depth      int
	memoryUsed int64 // bytes of memory that the text's lists and objects take
	trusted    bool  // the text is our own encoder's, so its depth and memory need no limit
	tree       treeBuilder
	header     *Header // nil unless the text is a row
	forWriting bool    // its values are only going to be written to a file

	columns      columnMatch
	objects      int // how many have been read into structs
	layouts      []*layout
	parsingAgain bool // an object that did not fit its layout

	borrowed    bool   // the text is going to be overwritten; see [Codec.DecodeBytes]
	padded      bool   // Padding bytes of memory follow it
	valid       bool   // it is known to be UTF-8
	linesFollow bool   // it runs on past the line that is being read; see [Stream.UsualLines]
	block       []byte // holds the latest copies from borrowed texts
	filled      int    // how much of the block does
}

// Reset starts on another text.
func (d *Decoder) Reset(text string) {
	d.tree.finishText(len(d.text))
	d.text, d.pos, d.depth, d.memoryUsed = text, 0, 0, 0
	d.borrowed, d.padded, d.valid, d.forWriting, d.header = false, false, false, false, nil
}

// End checks that nothing but white space is left.
func (d *Decoder) End() error {
	d.peek()
	if d.pos < len(d.text) {
		return d.unexpected("the end of the text")
	}
	return nil
}

// Line gives the line that the cursor is on, from 1.
func (d *Decoder) Line() int { return 1 + strings.Count(d.text[:d.pos], "\n") }

// peek skips white space and gives the next byte, or 0 at the end.
func (d *Decoder) peek() byte {
	d.pos = skipSpace(d.text, d.pos)
	return byteAt(d.text, d.pos)
}

// word consumes a literal such as true, if it is next.
func (d *Decoder) word(literal string) bool {
	if !strings.HasPrefix(d.text[d.pos:], literal) {
		return false
	}
	d.pos += len(literal)
	return true
}

// Null consumes a null, if that is what comes next.
func (d *Decoder) Null() bool { return d.peek() == 'n' && d.word("null") }

// Bool reads a bool.
func (d *Decoder) Bool(v *bool) error {
	*v = d.peek() == 't'
	if d.word("true") || d.word("false") {
		return nil
	}
	return d.mismatch(KindBool)
}

// String reads a string.
func (d *Decoder) String(v *string) (err error) {
	switch first := d.peek(); {
	case first == '"':
		*v, err = d.quoted()
	case d.atStringCell(first):
		*v = d.stable(d.stringCell())
	default:
		err = d.mismatch(KindString)
	}
	return err
}

// Time reads a time in ISO 8601.
func (d *Decoder) Time(v *time.Time) error { return decodeAs(d, v, Value.AsTime) }

// Duration reads a duration such as "1h30m".
func (d *Decoder) Duration(v *time.Duration) error { return decodeAs(d, v, Value.AsDuration) }

func decodeAs[T any](d *Decoder, v *T, as func(Value) (T, error)) error {
	dynamic, err := d.value()
	if err == nil {
		*v, err = as(dynamic)
	}
	return err
}

// quoted reads the string whose opening quote is next.
func (d *Decoder) quoted() (string, error) {
	text, start := d.text, d.pos+1
	end, ascii := endOfShortASCII(text, start), true
	if byteAt(text, end) != '"' {
		end, ascii = plainRun(text, end)
	}
	if byteAt(text, end) == '"' {
		d.pos = end + 1
		if ascii || d.valid {
			return d.stable(text[start:end]), nil
		}
		return ValidUTF8(d.stable(text[start:end])), nil
	}
	d.pos = endOfString(text, end)
	switch byteAt(text, d.pos) {
	case '"':
		d.pos++
	case '\\':
		d.pos++
		return "", d.unexpected(`an escape such as \n or \u00e9`)
	default:
		return "", d.unexpected("a closing quote")
	}
	return d.unescape(text[start-1 : d.pos]), nil
}

// unescape gives the text of a valid JSON string.
func (d *Decoder) unescape(quoted string) string {
	var room [128]byte
	// The only error left is bad UTF-8 or half a surrogate pair, which it replaces as encoding/json does.
	plain, _ := jsontext.AppendUnquote(room[:0], bytesOf(quoted))
	if d.borrowed {
		return d.copyOf(stringOf(plain))
	}
	return string(plain)
}

// ValidUTF8 replaces each byte that is not UTF-8 with U+FFFD, as encoding/json does.
func ValidUTF8(s string) string {
	if utf8.ValidString(s) {
		return s
	}
	return string([]rune(s))
}

// mismatch reports that the next value is not of the wanted kind, or is not JSON.
func (d *Decoder) mismatch(want Kind) error {
	got, err := d.value()
	if err != nil {
		return err
	}
	return Mismatch(want, got)
}

// unexpected reports broken JSON at the cursor.
func (d *Decoder) unexpected(want string) error {
	if d.pos >= len(d.text) {
		return Errorf("invalid JSON: expected %s, but the text ends", want)
	}
	before := d.text[:d.pos]
	column := 1 + utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:])
	found, _ := utf8.DecodeRuneInString(d.text[d.pos:])
	if line := d.Line(); line > 1 {
		return Errorf("invalid JSON at line %d, column %d: expected %s, found %q", line, column, want, found)
	}
	return Errorf("invalid JSON at column %d: expected %s, found %q", column, want, found)
}
