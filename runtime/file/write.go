package file

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/value"
)

// Declare announces, at the start of a run, a file.write step whose path is a
// constant. The run then replaces that file even if the step never runs, and a
// file that cannot be written fails the run before anything else has happened.
func Declare(s *runtime.Scope, id runtime.StepID, path string, format Format) error {
	return declare(s, id, destination{name: path, format: format})
}

// DeclareAppend is Declare for a step that appends. If the step never runs, the file is left alone.
func DeclareAppend(s *runtime.Scope, id runtime.StepID, path string, format Format) error {
	return declare(s, id, destination{name: path, format: format, appends: true})
}

// A destination is a file as a step names it.
type destination struct {
	name    string
	format  Format
	appends bool
	sheet   string // of a workbook; empty if the step names none
}

func (to destination) String() string {
	if to.sheet == "" {
		return to.name
	}
	return fmt.Sprintf("the sheet %q of %s", to.sheet, to.name)
}

func declare(s *runtime.Scope, id runtime.StepID, to destination) error {
	if s.DryRun() || dropsWrite(s, to) {
		return nil
	}
	target, err := stagingOf(s).target(to)
	if err == nil && target.format == XLSX {
		err = stagingOf(s).declareSheet(target, to.sheet)
	}
	if err != nil {
		return s.Fail(id, err)
	}
	target.declaredBy = cmp.Or(target.declaredBy, s.Step(id))
	most := s.Step(id).Runs.Max
	target.list = target.list || s.Step(id).Looped || !most.Set || most.N > 1
	return nil
}

// Write runs a file.write step that has begun: it adds v to the file as a line or a row.
func Write[T any](s *runtime.Scope, id runtime.StepID, path string, format Format, codec value.Codec[T], v T) error {
	return write(s, id, destination{name: path, format: format}, &codec, v)
}

// Append is Write for a step that keeps what the file has.
func Append[T any](s *runtime.Scope, id runtime.StepID, path string, format Format, codec value.Codec[T], v T) error {
	return write(s, id, destination{name: path, format: format, appends: true}, &codec, v)
}

func write[T any](s *runtime.Scope, id runtime.StepID, to destination, codec *value.Codec[T], v T) error {
	if s.DryRun() {
		_, err := writing.Do(s, id, shownWrite{to.String(), string(codec.Append(nil, v))})
		return err
	}
	st := stagingOf(s)
	// With no secret to look for and no turn to wait for, a row that has the file's columns needs no JSON.
	if t := st.latestTable(&to); t != nil && codec.Cells != nil && !s.Parallel() && s.Run().Secrets.None() {
		var header *value.Header
		header, st.cells = codec.Cells(st.cells[:0], v)
		if t.layout.hasColumns(header) {
			s.NoteWrite()
			return s.Fail(id, st.extend(t, t.layout.appendData(t.pending, st.cells)))
		}
	}
	st.scratch = codec.Append(st.scratch[:0], v)
	encoded, err := s.Run().Secrets.MaskKept(st.scratch)
	if err != nil {
		return s.Fail(id, err)
	}
	s.NoteWrite()
	if s.Traced() && skipWrite(s, to) {
		return nil
	}
	if s.Parallel() {
		return s.Fail(id, addInOrder(s, st, to, bytes.Clone(encoded), codec.Fields))
	}
	return s.Fail(id, st.add(to, encoded, codec.Fields))
}

// addInOrder adds a value from a parallel pass after those of the earlier passes.
// A bad path fails this pass, and not the one that happens to end before it.
func addInOrder(s *runtime.Scope, st *staging, to destination, encoded []byte, fields []value.Field) error {
	if _, err := st.target(to); err != nil {
		return err
	}
	return s.InOrder(func() error { return st.add(to, encoded, fields) })
}

type shownWrite struct{ path, value string }

// writing is the effect by which a dry run shows a write. It is never performed.
var writing = &runtime.Action[shownWrite]{Name: "file.write", Files: true, Plan: func(write shownWrite) runtime.Plan {
	return runtime.Plan{Access: runtime.KeyedWrite, Summary: "write to " + write.path, Detail: write.value}
}}

// content is what a run has written to one file, laid out in its format.
type content struct {
	format Format
	count  int
	list   bool       // json: the values are a list even if there is only one
	layout *csvLayout // csv
	sheets []*Sheet   // xlsx
	// The rows that are appended to a csv file wait as JSON lines, for their layout depends on what the file has by then.
	appends bool
	fields  []value.Field // those that the first value declares
}

// appendValue appends a value, given as JSON, to the text of the file.
func (c *content) appendValue(decoder *value.Decoder, text, encoded []byte, fields []value.Field) ([]byte, error) {
	if c.count == 0 {
		c.fields = fields
	}
	switch {
	case c.format == JSONL || c.format == CSV && c.appends:
		return append(append(text, encoded...), '\n'), nil
	case c.format == JSON:
		if c.count > 0 {
			text = append(text, ',')
		}
		return append(text, encoded...), nil
	}
	v, err := decoder.Borrow(encoded)
	if err != nil {
		return text, fmt.Errorf("cannot write the value: %w", err)
	}
	if c.format == CSV {
		return c.layout.appendRow(text, v, fields)
	}
	return append(append(text, strings.TrimSuffix(v.Text(), "\n")...), '\n'), nil
}

// frame returns what stands before and after the values.
func (c *content) frame() (before, after []byte) {
	switch {
	case c.count == 0:
	case c.format == CSV:
		return c.layout.header(), nil
	case c.format == JSON && (c.list || c.count > 1):
		return []byte("["), []byte("]\n")
	case c.format == JSON:
		return nil, []byte("\n")
	}
	return nil, nil
}
