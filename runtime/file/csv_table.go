package file

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/flowc-dev/flowc/runtime/internal/disk"
	"github.com/flowc-dev/flowc/runtime/value"
)

// A table is an open CSV file, past its header.
type table struct {
	header
	source
	fields    []value.Field
	file      io.Closer
	chunks    *chunker
	firstRows string
}

// openTable opens a CSV file whose rows have the given fields. A file with no text has no header and no rows.
func openTable(from source, fields []value.Field) (*table, error) {
	opened, err := openText(from)
	if err != nil {
		return nil, err
	}
	t := &table{source: from, fields: fields, file: opened}
	if err := t.start(opened); err != nil {
		opened.Close()
		return nil, err
	}
	return t, nil
}

func (t *table) start(text io.Reader) error {
	top, text, err := readHead(t.source, text)
	if err != nil {
		return err
	}
	t.header, err = findHeader(top, t.fields)
	if t.end == headSize && top[t.end-1] != '\n' && !errors.Is(err, disk.ErrNotUTF8) {
		err = fmt.Errorf("the header does not end within the limit of %d KiB, or a quote in it is not closed", headSize>>10)
	}
	if err != nil {
		return &LineError{t.name, t.line, err}
	}
	rows := top[t.end:]
	t.firstRows = rows[:strings.LastIndexByte(rows, '\n')+1]
	t.chunks = &chunker{reader: io.MultiReader(strings.NewReader(rows), text), above: strings.Count(top[:t.end], "\n"), csv: true}
	return nil
}

func newRecordReader(text io.Reader, separator rune) *csv.Reader {
	records := csv.NewReader(text)
	records.Comma, records.FieldsPerRecord = separator, -1
	return records
}

// eachRow calls use with each row of a chunk that is neither empty nor the header again; the slice is
// valid only during the call. It returns how many lines the chunk has or, with a fault, the line of that.
func (t *table) eachRow(chunk []byte, use func(cells []string) error) (line int, err error) {
	records := newRecordReader(bytes.NewReader(chunk), t.separator)
	records.ReuseRecord, records.TrimLeadingSpace = true, t.padded()
	valid := utf8.Valid(chunk)
	for {
		cells, err := records.Read()
		switch {
		case err == nil && !valid && slices.ContainsFunc(cells, notUTF8):
			err = disk.ErrNotUTF8
		case err == nil && filled(cells) > 0 && (len(cells) == 1 || !slices.Equal(cells, t.names)):
			err = use(cells)
		case errors.Is(err, io.EOF):
			return bytes.Count(chunk, []byte{'\n'}), nil
		case err != nil:
			broken, _ := errors.AsType[*csv.ParseError](err) // memory cannot fail to be read
			return broken.StartLine, explainQuotes(broken.Err)
		}
		if err != nil {
			line, _ = records.FieldPos(0)
			return line, err
		}
	}
}

// again calls use with the rows from the first on, until it or the file has a
// fault. Of a stream, which can be read only once, it has just the first rows.
func (t *table) again(use func(cells []string) error) {
	chunks := &chunker{reader: strings.NewReader(t.firstRows), csv: true}
	if info, err := os.Stat(t.path); err == nil && info.Mode().IsRegular() {
		reopened, err := openTable(t.source, t.fields)
		if err != nil {
			return
		}
		defer reopened.file.Close()
		chunks = reopened.chunks
	}
	var chunk []byte
	for err := error(nil); err == nil && chunks.err == nil; {
		chunk = chunks.next(chunk)
		_, err = t.eachRow(chunk, use)
	}
}

func explainQuotes(err error) error {
	if errors.Is(err, csv.ErrBareQuote) {
		return errors.New(`a cell holds a quote: put the cell in quotes and double the quote, as in "5"" disk"`)
	}
	return errors.New("a quoted cell is not closed, or text follows its closing quote")
}

func notUTF8(text string) bool { return !utf8.ValidString(text) }

// filled returns the number of cells up to the last that is not blank.
func filled(cells []string) int {
	n := len(cells)
	for n > 0 && strings.TrimSpace(cells[n-1]) == "" {
		n--
	}
	return n
}
