package asl

import (
	"strings"
	"unicode/utf8"

	"github.com/flowc-dev/flowc/grammar/source"
	"github.com/flowc-dev/flowc/internal/document"
)

// A definition is a machine's Amazon States Language, and where it is written.
type definition struct {
	root   document.Value
	file   *source.File
	source *source.File                  // the text that root was read from, which is file unless that holds it as a string
	place  func(source.Span) source.Span // from root's text to file
}

func definitionAt(file *source.File, root document.Value) definition {
	return definition{root, file, file, func(span source.Span) source.Span { return span }}
}

func isDefinition(v document.Value) bool {
	return v.Get("StartAt").Exists() && v.Get("States").Kind() == document.Object
}

// Resembles reports whether a text that may not parse looks like one that holds a state machine.
func Resembles(text string) bool {
	return strings.Contains(text, `"StartAt"`) || strings.Contains(text, `\"StartAt\"`) ||
		strings.Contains(text, "StartAt:") && strings.Contains(text, "States:")
}

// An embedding is a text that is put together from strings in a file.
type embedding struct {
	file   *source.File
	text   []byte
	places []place // by byte of text
}

type place struct{ start, end int32 }

// parse reads the text, which is JSON or YAML. A fault's span is in the file.
func (e *embedding) parse(whole source.Span) (definition, *document.Error) {
	inFile := func(span source.Span) source.Span {
		if len(e.places) == 0 {
			return whole
		}
		start := int(e.places[min(span.Start, len(e.places)-1)].start)
		return source.Span{Start: start, End: max(start, int(e.places[min(max(span.End-1, 0), len(e.places)-1)].end))}
	}
	text := source.NewFile("", string(e.text))
	root, fault := Parse(text)
	if fault != nil {
		return definition{}, &document.Error{Span: inFile(fault.Span), Cause: fault.Cause}
	}
	return definition{root, e.file, text, inFile}, nil
}

// add appends a string, an Fn::Join or an Fn::Sub. Anything else becomes a placeholder.
func (e *embedding) add(v document.Value) {
	switch name, argument := intrinsic(v); {
	case name == "Join" && argument.At(1).Kind() == document.Array && argument.At(1).Tag() == "":
		separator := argument.At(0)
		for i, part := range argument.At(1).Items() {
			if i > 0 && len(e.text) < document.MaxSize {
				e.addString(separator)
			}
			e.add(part)
		}
	case name == "Sub" && argument.Kind() == document.Array:
		e.add(argument.At(0))
	case name == "Sub" || name == "":
		e.addString(argument)
	default:
		e.append(placeholder(name, argument), v.Span())
	}
}

func (e *embedding) append(text string, span source.Span) {
	e.text = append(e.text, text...)
	for range len(text) {
		e.places = append(e.places, place{int32(span.Start), int32(span.End)})
	}
}

// addString appends a string's content, with the place of each character in the file.
func (e *embedding) addString(v document.Value) {
	text := v.Text()
	for offset, span := range v.Characters() {
		_, size := utf8.DecodeRuneInString(text[offset:])
		e.append(text[offset:offset+size], span)
	}
}

// intrinsic returns the CloudFormation function that v calls, in the long or the short form, and its argument.
// For any other value the name is "", and the argument is the value.
func intrinsic(v document.Value) (name string, argument document.Value) {
	if tag, ok := strings.CutPrefix(v.Tag(), "!"); ok {
		return tag, v
	}
	for key, member := range v.Members() {
		if name, ok := strings.CutPrefix(key, "Fn::"); ok || key == "Ref" {
			return name, member
		}
		break
	}
	return "", v
}

// placeholder returns a function's value as Fn::Sub would name it.
func placeholder(function string, argument document.Value) string {
	name := function
	if function == "Ref" || function == "GetAtt" {
		name, _, _ = strings.Cut(argument.Text()+argument.At(0).Text(), ".")
	}
	return "${" + name + "}"
}
