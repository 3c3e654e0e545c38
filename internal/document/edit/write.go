package edit

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/flowc-dev/flowc/internal/document"
)

// A writer writes content in the manner of a file.
type writer struct {
	file             string
	newline          string
	yaml, inBrackets bool
	quotes           document.Style // those that a YAML string should have, if it can
}

// writerFor returns a writer for what takes the place of v, or goes into it.
func (e *Editor) writerFor(v document.Value) writer {
	layout := v.Layout()
	return writer{file: e.file.Text, newline: e.file.Newline(), yaml: layout.YAML, inBrackets: layout.InBrackets, quotes: layout.Style}
}

func quotesOf(written string) document.Style {
	switch {
	case strings.HasPrefix(written, `"`):
		return document.DoubleQuoted
	case strings.HasPrefix(written, `'`):
		return document.SingleQuoted
	}
	return document.Plain
}

// isFilled reports whether content is a List or an Object with something in it.
func isFilled(content any) bool {
	list, _ := content.(List)
	object, _ := content.(Object)
	return len(list)+len(object) > 0
}

// bracketed writes content as JSON does. With ownLines, each entry is on a line that is indented beyond indent.
func (w writer) bracketed(content any, indent string, ownLines bool) string {
	opening, closing := "[", "]"
	switch content := content.(type) {
	case nil:
		return "null"
	case string:
		return w.text(content)
	case Object:
		opening, closing = "{", "}"
	case List:
	default:
		return fmt.Sprint(content)
	}
	w.inBrackets = true
	if !ownLines || !isFilled(content) {
		return opening + w.entries(content, indent, false) + closing
	}
	inner := indent + w.indentStep()
	return opening + w.newline + inner + w.entries(content, inner, true) + w.newline + indent + closing
}

// entries writes what is between the brackets of a List or an Object.
func (w writer) entries(content any, indent string, ownLines bool) string {
	var entries []string
	list, _ := content.(List)
	for _, item := range list {
		entries = append(entries, w.bracketed(item, indent, ownLines))
	}
	object, _ := content.(Object)
	for _, member := range object {
		entries = append(entries, w.text(member.Key)+":"+w.space()+w.bracketed(member.Content, indent, ownLines))
	}
	return strings.Join(entries, w.comma(indent, ownLines))
}

func (w writer) comma(indent string, ownLines bool) string {
	if ownLines {
		return "," + w.newline + indent
	}
	return "," + w.space()
}

// space returns what follows a colon or a comma, which is nothing in JSON that has been made small.
func (w writer) space() string {
	if _, after, found := strings.Cut(w.file, `":`); found && !w.yaml && after != "" && after[0] > ' ' {
		return ""
	}
	return " "
}

// indentStep returns the indentation of the file's first indented line.
func (w writer) indentStep() string {
	for line := range strings.Lines(w.file) {
		rest := strings.TrimLeft(line, " \t")
		if len(rest) < len(line) && strings.TrimSpace(rest) != "" && rest[0] != '#' {
			return line[:len(line)-len(rest)]
		}
	}
	return "  "
}

// indented writes content as YAML with no brackets, from a column that indent reaches.
func (w writer) indented(content any, indent string) string {
	if !isFilled(content) {
		return w.bracketed(content, indent, false)
	}
	var entries []string
	list, _ := content.(List)
	for _, item := range list {
		entries = append(entries, "- "+w.indented(item, indent+"  "))
	}
	object, _ := content.(Object)
	for _, member := range object {
		entries = append(entries, w.text(member.Key)+":"+w.afterColon(member.Content, indent))
	}
	return strings.Join(entries, w.newline+indent)
}

// afterColon writes the content of a YAML member whose key is in the column that indent reaches.
func (w writer) afterColon(content any, indent string) string {
	if !isFilled(content) {
		return " " + w.indented(content, indent)
	}
	indent += w.indentStep()
	return w.newline + indent + w.indented(content, indent)
}

// oldBooleans are strings in YAML 1.2, and booleans to the many tools that read YAML 1.1.
var oldBooleans = []string{"y", "n", "yes", "no", "on", "off"}

// text writes a string or a key.
func (w writer) text(text string) string {
	if w.yaml && w.quotes != document.DoubleQuoted && !strings.ContainsFunc(text, unicode.IsControl) {
		if w.quotes == document.SingleQuoted {
			return "'" + strings.ReplaceAll(text, "'", "''") + "'"
		}
		if read, ok := readString(text, w.inBrackets); ok && read == text && !slices.Contains(oldBooleans, strings.ToLower(text)) {
			return text
		}
	}
	return `"` + w.escaped(text) + `"`
}

// escaped writes what is between double quotes. Some JSON libraries escape more characters than they must, and a
// file that one of them wrote stays as it would write it.
func (w writer) escaped(text string) string {
	quoted := document.Quote(text)
	text = quoted[1 : len(quoted)-1]
	if w.yaml {
		return text
	}
	for _, optional := range [][2]string{{"/", `\/`}, {"<", `\u003c`}, {">", `\u003e`}, {"&", `\u0026`}} {
		char, escape := optional[0], optional[1]
		if strings.Contains(text, char) && strings.Contains(w.file, escape) && !strings.Contains(strings.ReplaceAll(w.file, escape, ""), char) {
			text = strings.ReplaceAll(text, char, escape)
		}
	}
	isWide := func(char rune) bool { return char > unicode.MaxASCII }
	if !strings.ContainsFunc(text, isWide) || !strings.Contains(w.file, `\u`) || strings.ContainsFunc(w.file, isWide) {
		return text
	}
	var ascii strings.Builder
	for _, unit := range utf16.Encode([]rune(text)) {
		if unit > unicode.MaxASCII {
			fmt.Fprintf(&ascii, `\u%04x`, unit)
		} else {
			ascii.WriteByte(byte(unit))
		}
	}
	return ascii.String()
}
