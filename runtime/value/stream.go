package value

// A Stream decodes the lines or the rows of a file, which are valid UTF-8 and are going to be overwritten. It is for one
// goroutine.
//
// If only some fields of the entries are ever read, each entry is read into the same struct and then copied out. The
// targets that point into that struct are then made once, and not for each entry.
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

// UsualLines appends an entry for each line of JSON, up to the first line that does not fit the learned layout. It
// returns the text from that line on. [Codec.DecodeBytes] can then learn from the line, or say what is wrong with it.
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
		if !d.linesFollow { // A value took more than a walk, and has left its state in the decoder.
			d.borrow(Record{}, true)
		}
		lines, entries = lines[end+1:], append(entries, s.entry)
	}
	d.text, d.linesFollow = "", false
	return text[len(text)-len(lines):], entries
}
