package file

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"

	"github.com/flowc-dev/flowc/runtime/value"
)

// readCSV yields the rows of a CSV file. Each goes to the decoder that JSON goes to, so that types and sizes are
// enforced as they are everywhere else.
func readCSV[T any](from source, row value.Codec[T], to sink[T]) error {
	t, err := openTable(from, row.Fields)
	if err != nil {
		return err
	}
	defer t.file.Close()
	columns, err := columnsOf(t)
	if err != nil {
		return &LineError{from.name, t.line, err}
	}
	columns = slices.DeleteFunc(slices.Clone(columns), func(c column) bool { return !row.Needs(c.Name) })
	needed := make([]value.Column, len(columns))
	for i := range columns {
		columns[i].describe(&needed[i])
	}
	header := &value.Header{Keys: value.MapList(columns, func(c column) string { return c.Name })}
	return readChunks(from, t.chunks, to, func() chunkDecoder[T] {
		rows := row.NewRows(needed, header)
		return func(b *batch[T], chunk []byte) (err error) {
			b.lines, err = t.eachRow(chunk, b.reject, func(cells []string, padded bool) error {
				if err := rows.Decode(cells, padded, b.nextEntry()); err != nil {
					return err
				}
				b.keep()
				return nil
			})
			return err
		}
	})
}

// ParseCSV is the parse_csv filter. It gives the rows that a file.read with no declared columns would.
func ParseCSV(text string) ([]value.Value, error) {
	var rows []value.Value
	err := readCSV(source{text: &text}, value.AnyCodec(), sink[value.Value]{
		yield:   func(row value.Value) bool { rows = append(value.WithRoom(rows), row); return true },
		skipBad: func(error) bool { return false },
	})
	if broken, ok := errors.AsType[*LineError](err); ok {
		return nil, value.Errorf("line %d of the CSV: %v", broken.Line, broken.Err)
	}
	return rows, err
}

// columnsOf gives each column of a table its field. One that is not declared holds text.
func columnsOf(t *table) ([]column, error) {
	names := t.names
	columns := make([]column, len(names))
	taken := map[string]bool{}
	for _, field := range t.fields {
		at, err := columnFor(field, names, t.fields)
		if err != nil {
			return nil, err
		}
		taken[field.Name] = true
		if at >= 0 {
			columns[at].Field = field
		}
	}
	numbers := sync.OnceValue(func() fileStyles { return t.surveyStyles(columns, false) })
	dates := sync.OnceValue(func() fileStyles { return t.surveyStyles(columns, true) })
	for i := range columns {
		c := &columns[i]
		if c.Name == "" {
			c.Field = value.Field{Name: freeName(names[i], i, taken), Shape: value.Shape{Kind: value.KindString}}
		}
		c.table, c.index = t, i
		c.sample, c.fileStyles = sync.OnceValue(c.findSample), numbers
		if c.Kind == value.KindTime {
			c.fileStyles = dates
		}
	}
	return columns, nil
}

// columnFor returns the index of a field's column, or -1. The name as it is declared beats other spellings.
func columnFor(field value.Field, names []string, fields []value.Field) (int, error) {
	exact := slices.Contains(names, field.Name)
	folded := normalizeName(field.Name)
	found := -1
	for i, name := range names {
		if name != field.Name && (exact || normalizeName(name) != folded || declares(fields, name)) {
			continue
		}
		if found >= 0 {
			return 0, fmt.Errorf("columns %d and %d are both named %q: rename one", found+1, i+1, field.Name)
		}
		found = i
	}
	return found, nil
}

func declares(fields []value.Field, name string) bool {
	return slices.ContainsFunc(fields, func(field value.Field) bool { return field.Name == name })
}

// freeName takes a name for a column, adding its number if it has none or shares one.
func freeName(name string, index int, taken map[string]bool) string {
	number := "_" + strconv.Itoa(index+1)
	if name == "" {
		name = "column" + number
	}
	for taken[name] {
		name += number
	}
	taken[name] = true
	return name
}
