package openapi

import (
	"fmt"
	"html"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf16"

	"github.com/flowc-dev/flowc/analyzer/finding"
	"github.com/flowc-dev/flowc/grammar"
)

// Apart from names, a description's text enters a library only through this file, which keeps it from becoming code.

// lineWidth is the length past which a list in brackets is written an entry to a line.
const lineWidth = 120

// escape returns text as it is written between the quotes of a string.
func escape(text string) string {
	var escaped strings.Builder
	for _, r := range text {
		switch {
		case r == '"' || r == '\\' || r == '{':
			escaped.WriteString(`\` + string(r))
		case unicode.IsPrint(r):
			escaped.WriteRune(r)
		default:
			for _, unit := range utf16.AppendRune(nil, r) {
				fmt.Fprintf(&escaped, `\u%04x`, unit)
			}
		}
	}
	return escaped.String()
}

func quote(text string) string { return `"` + escape(text) + `"` }

// key returns a field's name as it is written before a colon.
func key(name string) string {
	if grammar.IsWord(name) && name[0] != '$' {
		return name
	}
	return quote(name)
}

// member returns the expression that reads a field of an object.
func member(object, name string) string {
	if key(name) == name {
		return object + "." + name
	}
	return object + "[" + quote(name) + "]"
}

// mention quotes a description's text for a message.
func mention(text string) string { return strconv.Quote(truncate(text, 200)) }

func truncate(text string, characters int) string {
	for offset := range text {
		characters--
		if characters < 0 {
			return text[:offset] + "…"
		}
	}
	return text
}

// oneLine makes text safe for a comment or a terminal: one line of visible characters, which silences no rule.
func oneLine(text string) string {
	text = strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }), " ")
	return strings.ReplaceAll(strings.ToValidUTF8(text, "?"), finding.IgnoreMark, strings.Replace(finding.IgnoreMark, ":", " ", 1))
}

// comment returns a line of comment, or nothing for no text.
func comment(text string) string {
	text = oneLine(text)
	if text == "" {
		return ""
	}
	return "# " + text + "\n"
}

// markup matches a tag of HTML, Markdown's emphasis, or a link of Markdown, whose text it captures.
var markup = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`</?(?:p|a|b|i|br|em|ul|li|code|strong|div|span|note|important)\b[^>]*>|\*\*|\[([^\]]*)\]\([^)]*\)`)
})

// firstSentence returns the start of a description, without its markup.
func firstSentence(text string) string {
	text, _, _ = strings.Cut(strings.TrimSpace(truncate(text, 600)), "\n\n")
	text, _, _ = strings.Cut("\n"+text, "\n|") // a table of Markdown
	if strings.ContainsAny(text, "<*[") {
		text = markup().ReplaceAllString(strings.ReplaceAll(text, "</p>", " "), "$1")
	}
	text = oneLine(html.UnescapeString(text))
	const shortest, longest = 15, 160 // The lower limit passes over openings such as "Optional.".
	for i := shortest; i+2 < len(text); i++ {
		if text[i:i+2] == ". " && text[i-2] != '.' { // "e.g." ends no sentence
			text = text[:i+1]
			break
		}
	}
	if cut := truncate(text, longest); cut != text {
		return cut[:max(strings.LastIndexByte(cut, ' '), 0)] + "…"
	}
	return text
}

// sentences joins the parts that are not empty, and ends each with a full stop.
func sentences(parts ...string) string {
	var ended []string
	for _, part := range parts {
		if part = strings.TrimRight(part, " :,;"); part == "" {
			continue
		}
		if strings.TrimRight(part, ".!?…。") == part {
			part += "."
		}
		ended = append(ended, part)
	}
	return strings.Join(ended, " ")
}

// An entry is one of a list in brackets, with a comment for the end of its line.
type entry struct{ code, note string }

// field returns an entry of an object.
func field(name, value string) entry { return entry{code: key(name) + ": " + value} }

// bracketed writes entries between two brackets: on one line if they have no notes and fit in width, or else one to a
// line. The formatter indents them.
func bracketed(open string, entries []entry, closing string, width int) string {
	codes, fits := make([]string, len(entries)), true
	for i, e := range entries {
		codes[i] = e.code
		width -= len(e.code) + len(", ")
		fits = fits && width >= 0 && e.note == "" && !strings.Contains(e.code, "\n")
	}
	if fits {
		return open + strings.Join(codes, ", ") + closing
	}
	for i, e := range entries {
		if note := oneLine(e.note); note != "" {
			codes[i] += "  # " + note
		}
	}
	return open + "\n" + strings.Join(codes, "\n") + "\n" + closing
}

// object writes an object that is the value of a field.
func object(entries []entry) string { return bracketed("{", entries, "}", lineWidth-20) }
