package escape

import (
	"strings"

	"github.com/flowc-dev/flowc/runtime/value"
)

// Body gives a request's or an answer's text, with each value escaped for the Content-Type in the last of the header
// objects that has one. A body that is one value is the document itself.
func Body(document Part, headers ...value.Value) (string, error) {
	var contentType string
	for _, object := range headers {
		for _, header := range object.Members() {
			if strings.EqualFold(header.Key, "Content-Type") {
				contentType = header.Value.Text()
			}
		}
	}
	switch media := mediaType(contentType); {
	case document.isData || IsJSON(media): // the connector encodes a JSON string whole
	case media == "text/html":
		return HTML(document)
	case strings.HasSuffix(media, "xml"):
		return document.join(inXML()), nil
	case media == "application/x-www-form-urlencoded":
		return document.join(func(_ string, part Part) string { return Component(part.text) }), nil
	case strings.Contains(media, "json"), media == "application/graphql":
		return jsonText(document), nil
	case media == "text/csv":
		return document.join(inCSV()), nil
	}
	return document.join(func(_ string, part Part) string { return part.text }), nil
}

// IsJSON reports whether a content type is that of one JSON value.
func IsJSON(contentType string) bool {
	media := mediaType(contentType)
	return media == "application/json" || strings.HasSuffix(media, "+json")
}

func mediaType(contentType string) string {
	media, _, _ := strings.Cut(strings.ToLower(contentType), ";")
	return strings.TrimSpace(media)
}

func inXML() func(string, Part) string {
	seen, inCDATA := 0, false
	return func(before string, part Part) string {
		if opened, closed := strings.LastIndex(before[seen:], "<![CDATA["), strings.LastIndex(before[seen:], "]]>"); opened != closed {
			inCDATA = opened > closed
		}
		seen = len(before)
		if inCDATA {
			return "]]>" + HTMLText(part.text) + "<![CDATA["
		}
		return HTMLText(part.text)
	}
}

// jsonText escapes the values in the author's strings, and makes any other one JSON.
func jsonText(document Part) string {
	var text []byte
	quoted := false
	for part := range document.leaves {
		switch {
		case !part.isData:
			text, quoted = append(text, part.text...), endsQuoted(part.text, quoted, '"', `\`)
		case quoted:
			encoded := value.AppendString(nil, part.text)
			text = append(text, encoded[1:len(encoded)-1]...)
		default:
			text = value.AppendValue(text, part.value)
		}
	}
	return string(text)
}

func inCSV() func(string, Part) string {
	seen, quotes := 0, 0
	return func(before string, part Part) string {
		seen, quotes = len(before), quotes+strings.Count(before[seen:], `"`)
		text, lead := part.text, strings.TrimSuffix(before, `"`)
		if part.value.Kind() == value.KindString && (lead == "" || strings.ContainsAny(lead[len(lead)-1:], ",;\n")) {
			text = Cell(text)
		}
		doubled := strings.ReplaceAll(text, `"`, `""`)
		if quotes%2 == 1 || !strings.ContainsAny(text, ",;\"\r\n") {
			return doubled
		}
		return `"` + doubled + `"`
	}
}

// Cell gives text that a spreadsheet will show, and never run as a formula. [CellText] undoes it.
func Cell(text string) string {
	if needsGuard(text) {
		return "'" + text
	}
	return text
}

// CellText gives the text that [Cell] made a cell from. It leaves an apostrophe that guards no formula.
func CellText(cell string) string {
	if text, ok := strings.CutPrefix(cell, "'"); ok && needsGuard(text) {
		return text
	}
	return cell
}

// needsGuard reports whether text starts like a formula, ignoring leading apostrophes. Text that already looks guarded
// thus gets one more apostrophe, and keeps its own when it is read back.
func needsGuard(text string) bool {
	if text != "" && text[0]|0x20-'a' <= 'z'-'a' { // Most text starts with a letter.
		return false
	}
	lead := strings.TrimSpace(strings.TrimLeft(text, "'"))
	return lead != "" && strings.IndexByte("=+-@", lead[0]) >= 0
}
