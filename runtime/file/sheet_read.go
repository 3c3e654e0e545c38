package file

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/flowc-dev/flowc/runtime/escape"
	"github.com/flowc-dev/flowc/runtime/value"
)

// MaxWorkbookBytes is the most that a workbook may hold: as a file, once it is unpacked, and as the text of one sheet.
const MaxWorkbookBytes = 512 << 20

// ErrLargeWorkbook says that a workbook is over [MaxWorkbookBytes].
var ErrLargeWorkbook = fmt.Errorf("the workbook unpacks to more than the limit of %d MiB: save the sheet as CSV, which has no such limit", MaxWorkbookBytes>>20)

var errNoWorkbooks = errors.New(`this program was built without workbooks, since no step names one: give the step format: "xlsx"`)

// Workbooks reads and writes the xlsx format. Importing package xlsx sets it, so that only a workflow which names a
// workbook links the library.
var Workbooks interface {
	// Read calls row with the cells of each row of a sheet, empty rows included. An empty name means the first sheet.
	Read(content []byte, sheet string, row func(cells []string) error) error
	// Write writes the workbook old, which may be empty, with some sheets replaced or added. It may put temporary files
	// in the folder scratch.
	Write(w io.Writer, old []byte, sheets []*Sheet, rows SheetRows, scratch string) error
}

// SheetRows calls add with each row that a run has written to a workbook, and the index of its sheet.
type SheetRows func(add func(sheet int, cells []value.Value) error) error

// InSheet reads the workbook's sheet of that name, and not its first.
func InSheet(name string) ReadOption { return func(from *source) { from.sheet = name } }

// sheetLineBreak stands for a line break in a cell, so that each row of a sheet is one line and errors give its number.
// XML forbids this character, so no cell has it.
const sheetLineBreak = "\uFFFF"

// UnsavedFormula is the text of a cell whose formula was saved without a result. Reading it fails only if its column
// is needed. XML forbids this character too.
const UnsavedFormula = "\uFFFE"

var errUnsavedFormula = errors.New("the cell's formula was saved without its result: open the workbook in a spreadsheet program, and save it again")

// loadSheet turns the sheet of a workbook into CSV, so that one reader finds the headers and reads the types of both.
// It does nothing to any other source.
func (from *source) loadSheet() error {
	if !from.workbook {
		return nil
	}
	if Workbooks == nil {
		return cannot("read", from.name, errNoWorkbooks)
	}
	content, err := from.readBytes(MaxWorkbookBytes, ErrLargeWorkbook)
	if err != nil {
		return cannot("read", from.name, err)
	}
	var text strings.Builder
	quoter := strings.NewReplacer(`"`, `""`, "\r\n", sheetLineBreak, "\n", sheetLineBreak)
	err = Workbooks.Read(content, from.sheet, func(cells []string) error {
		for _, cell := range cells {
			cell = escape.Cell(cell)
			if strings.ContainsAny(cell, ",\"\r\n"+byteOrderMark) {
				cell = `"` + quoter.Replace(cell) + `"`
			}
			// The comma after the last cell keeps a sheet with one column from being read without a separator.
			text.WriteString(cell)
			text.WriteByte(',')
			if text.Len() > MaxWorkbookBytes { // A small workbook can repeat one long text in many cells.
				return ErrLargeWorkbook
			}
		}
		return text.WriteByte('\n')
	})
	if err != nil {
		return cannot("read", from.name, err)
	}
	from.text = new(text.String())
	return nil
}

// withoutPlainNumbers hides a sheet's numbers from a search for the style of its text. They are spelled with a point
// whatever the author's language, so they say nothing about a text such as 1,234.
func withoutPlainNumbers(use func(cells []string) error) func(cells []string) error {
	return func(cells []string) error {
		for i, cell := range cells {
			if _, plain := value.Decimals(cell); plain {
				cells[i] = ""
			}
		}
		return use(cells)
	}
}
