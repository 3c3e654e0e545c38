// Package document reads JSON and YAML into one read-only tree that keeps the byte span of every key and value.
//
// The zero Value stands for something absent and answers every method, so lookups chain with no checks:
//
//	root.Get("settings").Get("timeout").Int()
//
// A tree is safe for concurrent use.
package document

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/flowc-dev/flowc/grammar/source"
)

// The limits on a document. Past one, parsing fails with an [Error].
const (
	MaxSize     = 256 << 20 // bytes of text
	MaxYAMLSize = 8 << 20   // bytes of YAML, which takes a hundred times that to parse; AWS accepts 1 MB
	MaxDepth    = 1000      // objects and arrays inside one another
	MaxAliased  = 1_000_000 // values that a YAML document's aliases stand for
)

// An Error says where and why a text is not a document.
type Error struct {
	Span  source.Span
	Cause string
}

func (e *Error) Error() string { return e.Cause }

// Parse reads a file as JSON or as YAML. The error is an *[Error].
func Parse(file *source.File) (Value, error) {
	if IsJSON(file) {
		return ParseJSON(file.Text)
	}
	return ParseYAML(file.Text)
}

// IsJSON reports whether a file is JSON, and not YAML. That is told by its extension, or else by an opening bracket.
func IsJSON(file *source.File) bool {
	switch strings.ToLower(filepath.Ext(file.Name)) {
	case ".json":
		return true
	case ".yaml", ".yml":
		return false
	}
	text := strings.TrimLeft(file.Text, " \t\r\n")
	return strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[")
}

func errorAt(text string, offset int, format string, args ...any) *Error {
	offset = min(offset, len(text))
	return &Error{source.Span{Start: offset, End: offset}, fmt.Sprintf(format, args...)}
}

func tooLarge(text string, limit int) *Error {
	return errorAt(text, 0, "the file holds %d MiB, and the limit is %d MiB", len(text)>>20, limit>>20)
}

func tooDeep(text string, offset int) *Error {
	return errorAt(text, offset, "values are nested more than %d deep", MaxDepth)
}

// IsDirectiveAt reports whether a syntax error lies at an "if" or "for" of a template language. Such a text is
// a template, and not yet a document.
func IsDirectiveAt(text string, offset int) bool {
	near := text[max(offset-1, 0):min(offset+2, len(text))]
	return strings.Contains(near, "%{") || strings.Contains(near, "{%") && !strings.HasPrefix(strings.TrimLeft(text[min(offset+2, len(text)):], " "), "$")
}
