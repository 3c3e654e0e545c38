package file

import (
	"bytes"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/flowc-dev/flowc/runtime/internal/disk"
	"github.com/flowc-dev/flowc/runtime/value"
)

// A lineDecoder reads one line that is not blank. The line's memory is then used again.
type lineDecoder[T any] func(d *value.Decoder, line []byte, v *T) error

// readLines yields the entry of each line.
func readLines[T any](from source, yield func(T) bool, decode lineDecoder[T]) error {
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
	return readChunks(from, chunks, yield, func(b *batch[T], text []byte) error { return decodeLines(b, text, decode) })
}

func decodeLines[T any](b *batch[T], text []byte, decode lineDecoder[T]) error {
	valid := utf8.Valid(text)
	for line := range bytes.Lines(text) {
		b.lines++
		if line[0] != '{' && len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		if !valid && !utf8.Valid(line) {
			return disk.ErrNotUTF8
		}
		if err := decode(&b.decoder, trimLast(trimLast(line, '\n'), '\r'), b.spare()); err != nil {
			return err
		}
		b.keep()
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
