package modelcall

import (
	"slices"
	"strings"

	"github.com/flowc-dev/flowc/internal/document"
)

// maxDepth is the deepest field that says anything about a call, as in generationConfig.maxOutputTokens.
const maxDepth = 2

// A Body is what a workflow's text shows of a request's body. The zero value is an empty body.
type Body struct {
	fields    map[string]string // by dotted path, in lower case
	textBytes int64
}

// Add records the text of the field at a dotted path, such as "model". An entry of a list has the path "LIST.".
func (b *Body) Add(path, text string) {
	if b.fields == nil {
		b.fields = map[string]string{}
	}
	if strings.Count(path, ".") < maxDepth {
		b.fields[strings.ToLower(path)] = text
	}
	b.textBytes += PromptBytes(text)
}

// AddUnknown records that the run may set any field of the object at path, in place of those added so far.
func (b *Body) AddUnknown(path string) {
	inside := strings.ToLower(path) + "."
	isInside := func(field string) bool { return path == "" || strings.HasPrefix(field, inside) }
	for field := range b.fields {
		if isInside(field) {
			b.fields[field] = Dynamic
		}
	}
	// A body that does not give the number of answers asks for one, so that number must be marked as not known.
	if i := slices.IndexFunc(answerCounts[:], isInside); i >= 0 {
		b.Add(answerCounts[i], Dynamic)
	}
}

// PromptBytes returns how much a field's text adds to a prompt. Names and settings are single words, so only a text
// with a space is taken to be part of the prompt.
func PromptBytes(text string) int64 {
	if !strings.Contains(text, " ") {
		return 0
	}
	return int64(len(text) - len(Dynamic)*strings.Count(text, Dynamic))
}

// BodyOf reads a body that a document gives as an object, or as a string of JSON. field is as for [Body.AddValue].
func BodyOf(value document.Value, field func(document.Value) (key, text string)) (body Body) {
	if value.Kind() == document.String {
		_, text := field(value)
		return ParseBody(text)
	}
	body.AddValue("", value, field)
	return body
}

// AddValue adds all that is in a value of a JSON or YAML document, under path, which is "" for the whole body.
// field gives each member's key and each scalar's text, with Dynamic in place of the format's expressions.
func (b *Body) AddValue(path string, value document.Value, field func(document.Value) (key, text string)) {
	if value.Kind() != document.Object && value.Kind() != document.Array {
		if _, text := field(value); text != "" {
			b.Add(path, text)
		}
		return
	}
	for child := range value.Children() {
		key, _ := field(child)
		b.AddValue(Below(path, key), child, field)
	}
}

// Below returns the path of a member, or with no key that of a list's entry.
// It stops growing past maxDepth, so that deep nesting takes linear time.
func Below(path, key string) string {
	switch {
	case path == "" && key != "":
		return key
	case strings.Count(path, ".") >= maxDepth:
		return path
	}
	return path + "." + key
}

// tokenSize returns the length of the first token: a string in any of JavaScript's quotes, Dynamic, a word or a number,
// or any other character.
func tokenSize(text string) int {
	switch quote := text[0]; {
	case strings.HasPrefix(text, Dynamic):
		return len(Dynamic)
	case quote == '"' || quote == '\'' || quote == '`':
		for i := 1; i < len(text); i++ {
			switch text[i] {
			case '\\':
				i++
			case quote:
				return i + 1
			}
		}
		return len(text)
	}
	if end := strings.IndexAny(text, " \t\r\n{}[]:,\"'`"); end >= 0 {
		return max(end, 1)
	}
	return len(text)
}

// ParseBody reads a body that is written as text: JSON with Dynamic in it, or an object in JavaScript. Such templates
// are often not valid until they are filled in, so it reads what it can and never fails.
func ParseBody(text string) Body {
	var body Body
	var open []string // the path of each object or list that is not yet closed
	var key string
	var value []string // the tokens since the last colon or comma
	path := func() string {
		if len(open) == 0 {
			return ""
		}
		return Below(open[len(open)-1], key)
	}
	const space = " \t\r\n"
	for text = strings.TrimLeft(text, space); text != ""; {
		t := text[:tokenSize(text)]
		text = strings.TrimLeft(text[len(t):], space)
		switch {
		case t == "{" || t == "[":
			open, key, value = append(open, path()), "", nil
		case t == ":" && key == "" && len(value) == 1:
			key, value = strings.Trim(value[0], `"'`), nil
		case t == "," || t == "}" || t == "]":
			if len(open) > 0 && len(value) > 0 {
				body.Add(path(), valueText(value))
			}
			if t != "," && len(open) > 0 {
				open = open[:len(open)-1]
			}
			key, value = "", nil
		default:
			value = append(value, t)
		}
	}
	return body
}

// valueText returns the text of a value's strings and numbers, with Dynamic in place of all else.
func valueText(value []string) string {
	var text strings.Builder
	for _, t := range value {
		switch {
		case len(t) > 1 && t[0] == '`':
			text.WriteString(strings.ReplaceAll(t[1:len(t)-1], "${", Dynamic))
		case len(t) > 1 && (t[0] == '"' || t[0] == '\''):
			text.WriteString(t[1 : len(t)-1])
		case strings.Trim(t, "0123456789") == "":
			text.WriteString(t)
		default:
			text.WriteString(Dynamic)
		}
	}
	return text.String()
}
