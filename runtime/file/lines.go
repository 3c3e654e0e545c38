package file

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/segmentio/asm/utf8"

	"github.com/flowc-dev/flowc/runtime/value"
)

var errNotLines = errors.New(`the value goes on past its line: read a file of one value with format: "json"`)

// readLines yields the entry of each line of a jsonl or text file.
func readLines[T any](from source, format Format, entry value.Codec[T], to sink[T]) error {
	opened, err := openText(from)
	if err != nil {
		return err
	}
	defer opened.Close()
	top, rest, err := readHead(from, opened)
	if err != nil {
		return err
	}
	chunks := &chunker{reader: io.MultiReader(strings.NewReader(top), rest)}
	return readChunks(from, chunks, to, func() chunkDecoder[T] {
		return lineReader[T]{format == JSONL, &entry, entry.NewStream()}.decodeChunk
	})
}

type lineReader[T any] struct {
	isJSON bool
	entry  *value.Codec[T]
	stream *value.Stream[T]
}

func (r lineReader[T]) decodeChunk(b *batch[T], text []byte) error {
	valid := utf8.Valid(text)
	for {
		if r.isJSON && valid {
			before := len(b.entries)
			text, b.entries = r.stream.UsualLines(text, b.entries)
			b.lines += len(b.entries) - before
		}
		if len(text) == 0 {
			return nil
		}
		line := text // bytes.Lines would clip the padding off it.
		if end := bytes.IndexByte(text, '\n'); end >= 0 {
			line = text[:end+1]
		}
		text = text[len(line):]
		b.lines++
		if line[0] != '{' && len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		if !valid && !utf8.Valid(line) {
			return errNotUTF8
		}
		switch err := r.decodeLine(trimLast(trimLast(line, '\n'), '\r'), b.nextEntry()); {
		case err == nil:
			b.keep()
		case errors.Is(err, errNotLines):
			return err
		default:
			b.reject(b.lines, err)
		}
	}
}

// decodeLine reads a line that is not blank.
func (r lineReader[T]) decodeLine(line []byte, v *T) (err error) {
	switch {
	case !r.isJSON:
		*v, err = fromText(string(line), *r.entry)
		return err
	case string(line) == "[" || string(line) == "{":
		return errNotLines
	}
	return r.entry.DecodeBytes(&r.stream.Decoder, line, v)
}

// trimLast drops the last byte of a line that is not empty, if it is c.
func trimLast(line []byte, c byte) []byte {
	if last := len(line) - 1; line[last] == c {
		return line[:last]
	}
	return line
}
