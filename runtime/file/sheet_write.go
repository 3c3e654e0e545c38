package file

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/shared/fileformat"
	"github.com/flowc-dev/flowc/runtime/value"
)

// These are Excel's limits.
const (
	maxSheetRows    = 1 << 20
	maxSheetColumns = 1 << 14
	maxCellLength   = 1<<15 - 1 // in UTF-16 code units
)

// A Sheet is a sheet that a run replaces in a workbook.
type Sheet struct {
	Name   string   // empty if the step names none
	Header []string // empty if the rows are lists
	Times  []string // the columns that are declared to hold times

	layout *csvLayout
	rows   int
}

// DeclareSheet is [Declare] for one sheet of a workbook.
func DeclareSheet(s *runtime.Scope, id runtime.StepID, path, sheet string) error {
	return declare(s, id, destination{name: path, format: XLSX, sheet: sheet})
}

// WriteSheet is [Write] for one sheet of a workbook.
func WriteSheet[T any](s *runtime.Scope, id runtime.StepID, path, sheet string, codec value.Codec[T], v T) error {
	if err := fileformat.CheckSheetName(sheet); err != nil {
		return s.Fail(id, err)
	}
	return write(s, id, destination{name: path, format: XLSX, sheet: sheet}, &codec, v)
}

// sheetIndex returns the index of a sheet, which it adds if need be. As in Excel, letter case does not matter.
func (t *target) sheetIndex(name string) (int, error) {
	if Workbooks == nil {
		return 0, cannot("write", t.name, errNoWorkbooks)
	}
	at := slices.IndexFunc(t.sheets, func(sheet *Sheet) bool { return strings.EqualFold(sheet.Name, name) })
	if at < 0 {
		at, t.sheets = len(t.sheets), append(t.sheets, &Sheet{Name: name, layout: newCSVLayout("")})
	}
	return at, nil
}

// declareSheet adds a sheet, and tries out whether the workbook can take it, which would otherwise fail the run only at
// its very end.
func (st *staging) declareSheet(t *target, name string) error {
	if _, err := t.sheetIndex(name); err != nil {
		return err
	}
	noRows := func(func(int, []value.Value) error) error { return nil }
	if err := st.writeWorkbook(io.Discard, t, noRows); err != nil {
		return cannot("write", t.name, err)
	}
	return nil
}

// appendToSheet stages a value, given as JSON, as a line that lists the index of its sheet and then its cells.
func (t *target) appendToSheet(decoder *value.Decoder, text []byte, name string, encoded []byte, fields []value.Field) ([]byte, error) {
	at, err := t.sheetIndex(name)
	if err != nil {
		return text, err
	}
	v, err := decoder.Borrow(encoded)
	if err != nil {
		return text, fmt.Errorf("cannot write the value: %w", err)
	}
	cells, err := t.sheets[at].add(v, fields)
	if err != nil {
		return text, cannot("write", t.name, err)
	}
	line := value.List(append([]value.Value{value.Int(int64(at))}, cells...))
	return append(value.AppendValue(text, line), '\n'), nil
}

// add counts a row, and returns its cells.
func (sheet *Sheet) add(v value.Value, fields []value.Field) ([]value.Value, error) {
	cells, err := sheet.layout.cellsOf(v, fields)
	if err != nil {
		return nil, err
	}
	header := sheet.layout.names
	switch {
	case sheet.rows+min(len(header), 1) >= maxSheetRows:
		return nil, fmt.Errorf("a sheet holds at most %d rows, with its header: write to several sheets, or to a CSV file", maxSheetRows)
	case len(cells) > maxSheetColumns:
		return nil, fmt.Errorf("the row has %d columns, and a sheet holds at most %d", len(cells), maxSheetColumns)
	}
	for i, cell := range cells {
		if text := cell.Text(); len(text) > maxCellLength && len(utf16.Encode([]rune(text))) > maxCellLength {
			return nil, fmt.Errorf("the text in column %d is longer than the %d characters that a cell holds", i+1, maxCellLength)
		}
	}
	for _, field := range fields {
		if field.Kind == value.KindTime && !slices.Contains(sheet.Times, field.Name) {
			sheet.Times = append(sheet.Times, field.Name)
		}
	}
	sheet.rows, sheet.Header = sheet.rows+1, header
	return cells, nil
}

// rowsOf reads back the lines of appendToSheet.
func (st *staging) rowsOf(t *target) SheetRows {
	return func(add func(sheet int, cells []value.Value) error) error {
		lines := bufio.NewReader(st.valuesOf(t))
		for {
			line, err := lines.ReadString('\n')
			if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			row, err := value.Parse(line)
			if err != nil {
				return err
			}
			sheet, _ := row.Entries()[0].AsInt() // appendToSheet wrote it
			if err := add(int(sheet), row.Entries()[1:]); err != nil {
				return err
			}
		}
	}
}

// writeWorkbook writes the workbook that is at a target's path, with the target's sheets replaced.
func (st *staging) writeWorkbook(w io.Writer, t *target, rows SheetRows) error {
	var old []byte
	if !t.stream {
		var err error
		old, err = source{path: t.path}.readBytes(MaxWorkbookBytes, ErrLargeWorkbook)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	scratch, err := st.draftsIn(t.folder)
	if err != nil {
		return err
	}
	return Workbooks.Write(w, old, t.sheets, rows, scratch)
}
