package file

import (
	"bytes"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/flowc-dev/flowc/runtime/internal/disk"
	"github.com/flowc-dev/flowc/runtime/value"
)

// blockSize is about how much text neighbouring entries share, and so how much
// stays in memory for each entry that a workflow keeps.
const blockSize = 3 << 10

// A lineDecoder reads one line that is not blank.
type lineDecoder[T any] func(d *value.Decoder, line string, v *T) error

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
	return readChunks(from, &chunker{reader: io.MultiReader(strings.NewReader(top), rest)}, yield, func(b *batch[T], text []byte) (err error) {
		for len(text) > 0 && err == nil {
			end := len(text)
			if at := bytes.IndexByte(text[min(blockSize, end):], '\n'); at >= 0 {
				end = blockSize + at + 1
			}
			err, text = decodeLines(b, string(text[:end]), decode), text[end:]
		}
		return err
	})
}

func decodeLines[T any](b *batch[T], block string, decode lineDecoder[T]) error {
	valid := utf8.ValidString(block)
	for block != "" {
		var line string
		line, block, _ = strings.Cut(block, "\n")
		b.lines++
		if line == "" || line[0] != '{' && strings.TrimSpace(line) == "" {
			continue
		}
		if !valid && !utf8.ValidString(line) {
			return disk.ErrNotUTF8
		}
		if err := decode(&b.decoder, strings.TrimSuffix(line, "\r"), b.spare()); err != nil {
			return err
		}
		b.keep()
	}
	return nil
}
