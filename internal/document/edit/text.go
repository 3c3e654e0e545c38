package edit

import (
	"strings"

	"github.com/flowc-dev/flowc/grammar/source"
	"github.com/flowc-dev/flowc/internal/document"
)

// ReplaceText puts text in place of the bytes from start up to end of a string's Text. The rest of the string stays
// as it is written, unless the result needs quotes that the string does not have.
func (e *Editor) ReplaceText(v document.Value, start, end int, text string) *Editor {
	old := v.Text()
	if !e.accepts(v, v.Kind() == document.String && 0 <= start && start <= end && end <= len(old)) {
		return e
	}
	want := old[:start] + text + old[end:]
	if span, found := SpanOfText(v, start, end); found {
		written := e.escapedIn(v, text)
		if e.readsAs(v, span, written, want) {
			return e.put(span, written)
		}
	}
	return e.Replace(v, want)
}

// SpanOfText returns where the bytes from start up to end of a string's Text are written in its document.
func SpanOfText(v document.Value, start, end int) (span source.Span, found bool) {
	at := v.Span().Start
	if style := v.Layout().Style; style == document.DoubleQuoted || style == document.SingleQuoted {
		at++
	}
	for offset, char := range v.Characters() {
		if offset == start {
			span.Start, at, found = char.Start, char.Start, true
		}
		if offset >= end {
			return source.Span{Start: span.Start, End: at}, found && offset == end
		}
		at = char.End
	}
	if start == len(v.Text()) {
		span.Start, found = at, true
	}
	return source.Span{Start: span.Start, End: at}, found && end == len(v.Text())
}

// escapedIn returns text as it is written inside the string v.
func (e *Editor) escapedIn(v document.Value, text string) string {
	w := e.writerFor(v)
	switch style := v.Layout().Style; style {
	case document.DoubleQuoted:
		return w.escaped(text)
	case document.SingleQuoted:
		return strings.ReplaceAll(text, "'", "''")
	case document.Literal, document.Folded:
		lineBreak := w.newline
		if style == document.Folded {
			lineBreak += w.newline // A single one would be read as a space.
		}
		return strings.ReplaceAll(text, "\n", lineBreak+e.file.IndentAt(v.Span().Start))
	}
	return text
}

// readsAs reports whether the string v, with written in place of span, has the text want.
func (e *Editor) readsAs(v document.Value, span source.Span, written, want string) bool {
	layout := v.Layout()
	if !layout.YAML {
		return true
	}
	got, ok := readString(e.file.Text[layout.Start:span.Start]+written+e.file.Text[span.End:v.Span().End], layout.InBrackets)
	return ok && strings.TrimRight(got, "\n") == strings.TrimRight(want, "\n")
}

// readString returns the text of a YAML scalar, if it is one and is a string.
func readString(written string, inBrackets bool) (text string, ok bool) {
	snippet := "key: " + written + "\n"
	if inBrackets {
		snippet = "{key: " + written + "}"
	}
	root, err := document.ParseYAML(snippet)
	v := root.Get("key")
	return v.Text(), err == nil && root.Len() == 1 && v.Kind() == document.String
}
