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

// A lineDecoder reads one line that is not blank. The line's memory is then used again.
type lineDecoder[T any] func(d *value.Decoder, line []byte, v *T) error

// readLines yields the entry of each line.
func readLines[T any](from source, to sink[T], decode lineDecoder[T]) error {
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
	return readChunks(from, chunks, to, func(d *value.Decoder, b *batch[T], text []byte) error {
		return decodeLines(d, b, text, decode)
	})
}

func decodeLines[T any](d *value.Decoder, b *batch[T], text []byte, decode lineDecoder[T]) error {
	valid := utf8.Valid(text)
	for len(text) > 0 { // bytes.Lines would clip the padding off each line.
		line := text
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
		switch err := decode(d, trimLast(trimLast(line, '\n'), '\r'), b.nextEntry()); {
		case err == nil:
			b.keep()
		case errors.Is(err, errNotLines):
			return err
		default:
			b.reject(b.lines, err)
		}
	}
	return nil
}

// trimLast drops the last byte of a line that is not empty, if it is c.
func trimLast(line []byte, c byte) []byte {
	if last := len(line) - 1; line[last] == c {
		return line[:last]
	}
	return line
}
