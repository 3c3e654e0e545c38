package value

// A Stream decodes the lines or the rows of a file, which are valid UTF-8 and are going to be overwritten. It is for one
// goroutine.
//
// If only some fields of the entries are ever read, one after another is read into the same struct, and copied from there.
// What leads from a key or a column to its field is then worked out once, and not for each entry.
type Stream[T any] struct {
	Decoder
	codec *Codec[T]

	entry   T
	schema  *Schema // nil unless entries are read into entry
	targets []any
}

// NewStream returns a Stream of this type's values.
func (c *Codec[T]) NewStream() *Stream[T] {
	s := &Stream[T]{codec: c}
	if c.partial && c.Targets != nil {
		s.schema, s.targets = c.Targets(&s.Decoder, &s.entry)
	}
	return s
}

// UsualLines appends the entry of each line of JSON for as long as it fits the layout that has been learned, and returns
// the rest of the text. The first line of that is left for [Codec.DecodeBytes], which learns from it or words its fault.
// [Padding] must follow the text.
func (s *Stream[T]) UsualLines(text []byte, entries []T) (rest []byte, _ []T) {
	d, lines, l := &s.Decoder, stringOf(text), s.knownLayout(s.schema)
	if l == nil || !l.pays() {
		return text, entries
	}
	for d.borrow(Record{}, true); ; l.uses++ {
		d.text, d.pos, d.linesFollow = lines, 0, true
		s.entry = *new(T)
		if fits, err := l.follow(d, s.targets); !fits || err != nil {
			break
		}
		end := d.pos
		if byteAt(lines, end) == '\r' {
			end++
		}
		if byteAt(lines, end) != '\n' {
			break
		}
		if !d.linesFollow { // More than a walk was needed, which has used the decoder's state.
			d.borrow(Record{}, true)
		}
		lines, entries = lines[end+1:], append(entries, s.entry)
	}
	d.text, d.linesFollow = "", false
	return text[len(text)-len(lines):], entries
}
