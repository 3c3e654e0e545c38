package file

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/text/encoding"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/value"
)

// A ReadOption changes how a file is read.
type ReadOption func(*source)

// Encoding reads a file in an encoding other than UTF-8, unless it starts with a byte order mark.
func Encoding(e encoding.Encoding) ReadOption { return func(from *source) { from.encoding = e } }

// Read runs a file.read step that has begun and gives a list. Its entries are
// the lines of a jsonl or text file or the rows of a csv file or a sheet, all streamed,
// or the entries of a json file's list. The step's max and first are applied.
//
// A fault in the file's content comes from the list, after the entries before it, unless its reader passes over
// bad rows.
func Read[T any](s *runtime.Scope, id runtime.StepID, path string, format Format, entry value.Codec[T], options ...ReadOption) (runtime.List[T], error) {
	list, err := readList(s, id, path, format, entry, options)
	if err != nil {
		return list, s.Fail(id, err)
	}
	if s.Traced() {
		list = traced(s, id, list, entry)
	}
	return runtime.Limited(s, id, list)
}

// ReadValue runs a file.read step that has begun and gives one value: that of a
// json file, the text of a text file, or the list of a jsonl or csv file.
func ReadValue[T any](s *runtime.Scope, id runtime.StepID, path string, format Format, codec value.Codec[T], options ...ReadOption) (T, error) {
	format, err := format.of(path)
	if format == JSONL || format == CSV || format == XLSX {
		return readCollected(s, id, path, format, codec, options)
	}
	var v T
	if err == nil {
		v, err = readWhole(s, id, path, format, codec, options)
	}
	if err == nil && s.Traced() {
		s.Trace(runtime.ValueRead, id, codec.Append(nil, v))
	}
	return v, s.Fail(id, err)
}

func readList[T any](s *runtime.Scope, id runtime.StepID, path string, format Format, entry value.Codec[T], options []ReadOption) (runtime.List[T], error) {
	format, err := format.of(path)
	if err != nil {
		return runtime.List[T]{}, err
	}
	if s.Traced() {
		entry = entry.Whole()
	}
	if format == JSON || s.Run().FileStandIn != nil {
		entries, err := readWhole(s, id, path, format, listOf(entry), options)
		return runtime.Slice(entries), err
	}
	if format == XLSX {
		options = append(options, func(from *source) { from.workbook = true })
	}
	from, sum, err := beginRead(s, id, path, options)
	return runtime.List[T]{Len: runtime.Unknown, Each: func(reader *runtime.Scope, yield func(T) bool) error {
		err := stream(from, format, entry, sink[T]{yield, reader.SkipBadEntry})
		if broken, ok := errors.AsType[*LineError](err); ok {
			return errors.Join(err, sum.allowChangesFrom(broken.Line))
		}
		return err
	}}, err
}

// stream yields the entries of a file in any format but json.
func stream[T any](from source, format Format, entry value.Codec[T], to sink[T]) error {
	if format == CSV || format == XLSX {
		return readCSV(from, entry, to)
	}
	return readLines(from, format, entry, to)
}

func readWhole[T any](s *runtime.Scope, id runtime.StepID, path string, format Format, codec value.Codec[T], options []ReadOption) (v T, err error) {
	if s.Run().FileStandIn != nil {
		return readStandIn(s, id, codec)
	}
	from, sum, err := beginRead(s, id, path, options)
	if err != nil {
		return v, err
	}
	if v, err = parseWhole(from, format, codec); err != nil {
		err = errors.Join(err, sum.allowChangesFrom(1)) // the run has had nothing from the file
	}
	return v, err
}

func parseWhole[T any](from source, format Format, codec value.Codec[T]) (v T, err error) {
	text, err := readText(from)
	if err != nil {
		return v, err
	}
	if text == "" && format == JSON && codec.Kind == value.KindList {
		text = "[]" // a run that writes nothing leaves its file empty
	}
	var decoder value.Decoder
	if format == Text {
		v, err = fromText(strings.ReplaceAll(text, "\r\n", "\n"), codec)
	} else {
		err = value.DecodeInto(&decoder, text, &v, codec.Decode)
	}
	if err != nil {
		return v, &LineError{from.name, decoder.Line(), err}
	}
	return v, nil
}

func readCollected[T any](s *runtime.Scope, id runtime.StepID, path string, format Format, codec value.Codec[T], options []ReadOption) (v T, err error) {
	list, err := Read(s, id, path, format, value.AnyCodec(), options...)
	if err != nil {
		return v, err
	}
	entries, err := list.Collect(s)
	if err != nil {
		return v, err
	}
	if v, err = codec.FromValue(value.List(entries)); err != nil {
		return v, s.Fail(id, fmt.Errorf("%s: %w", path, err))
	}
	return v, nil
}

// beginRead checks that a file can be read, and ties the run to its content.
func beginRead(s *runtime.Scope, id runtime.StepID, path string, options []ReadOption) (from source, sum checksum, err error) {
	from.name, from.keys = path, keysOf(s.Run())
	from.path, err = Current(s, path)
	written := from.path != path
	if err == nil && s.Traced() {
		err = from.findAgain(s, written)
	}
	if err != nil {
		return from, sum, err
	}
	for _, apply := range options {
		apply(&from)
	}
	if holdsOwnText(s, from.path) {
		from.encoding, from.keys = nil, stagingOf(s).keys
	}
	if isRemoteFile(s, from.path) {
		if from.path, err = fetch(s, id, from.path); err != nil {
			return from, sum, err
		}
		err = from.loadSheet()
		return from, sum, err
	}
	if err := takeTurn(s, id, path); err != nil {
		return from, sum, err
	}
	info, err := os.Stat(from.path)
	if err == nil && info.IsDir() {
		err = errFolder
	}
	if err != nil {
		return from, sum, cannot("read", path, err)
	}
	if err := from.loadSheet(); err != nil || written { // a resumed run writes the same again
		return from, sum, err
	}
	size := info.Size()
	if !info.Mode().IsRegular() {
		size = runtime.Unknown
	} else if from.text != nil {
		size = int64(len(*from.text))
	}
	noteVersion(s, path, info)
	if !s.Resumable() {
		return from, sum, stampFile(s, path, info)
	}
	sum, err = checksumFile(s, &from, size)
	return from, sum, err
}

func fromText[T any](text string, codec value.Codec[T]) (T, error) {
	v, err := codec.FromText(text)
	if err != nil {
		return *new(T), err
	}
	return codec.FromValue(v)
}

// listOf returns what it takes to read a list of entries.
func listOf[T any](entry value.Codec[T]) value.Codec[[]T] {
	return value.Codec[[]T]{
		Shape:  value.Shape{Kind: value.KindList},
		Decode: func(d *value.Decoder, v *[]T) error { return value.DecodeList(d, v, entry.Decode) },
	}
}
