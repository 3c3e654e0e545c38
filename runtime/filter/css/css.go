// Package css holds the select filter. It is apart from package filter so that only a workflow which uses it links an
// HTML parser.
package css

import (
	"slices"
	"strings"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/flowc-dev/flowc/runtime/shared/selector"
	"github.com/flowc-dev/flowc/runtime/value"
)

// maxExtraBytes limits the result, beyond 8 times the page. Matches that are nested each repeat the innermost text.
const maxExtraBytes = 64 << 20

// Select gives { text, html, attributes } for each element of a page that matches a selector, in the page's order.
func Select(page, query string) ([]value.Value, error) {
	matcher, err := selector.Compile(query)
	if err != nil {
		return nil, value.Errorf("%v", err)
	}
	root, err := parse(page)
	if err != nil {
		return nil, value.Errorf("cannot read the HTML: %v", err)
	}
	var matches []value.Value
	room := maxExtraBytes + 8*len(page)
	for _, element := range cascadia.QueryAll(root, matcher) {
		text, inner := textOf(element), innerHTML(element)
		room -= len(text) + len(inner)
		if room < 0 {
			return nil, value.Errorf("the matches of %q are nested, and repeat more than %d MiB of the page: use a narrower selector", query, maxExtraBytes>>20)
		}
		attributes := value.MapList(element.Attr, func(a html.Attribute) value.Member {
			return value.Member{Key: strings.TrimPrefix(a.Namespace+":", ":") + a.Key, Value: value.String(a.Val)}
		})
		matches = append(matches, value.Object(
			value.Member{Key: "text", Value: value.String(text)},
			value.Member{Key: "html", Value: value.String(inner)},
			value.Member{Key: "attributes", Value: value.Object(attributes...)},
		))
	}
	return matches, nil
}

// parse reads a page as a browser with no scripts does. It also takes the inside of a table or a row, as an earlier
// select gives it, whose tags a browser would drop outside a table.
func parse(page string) (*html.Node, error) {
	tokens := html.NewTokenizer(strings.NewReader(strings.TrimSpace(page)))
	if tokens.Next() == html.StartTagToken && slices.Contains(tableParts, tokens.Token().DataAtom) {
		page = "<table>" + page
	}
	return html.ParseWithOptions(strings.NewReader(page), html.ParseOptionEnableScripting(false))
}

var tableParts = []atom.Atom{atom.Caption, atom.Colgroup, atom.Thead, atom.Tbody, atom.Tfoot, atom.Tr, atom.Th, atom.Td}

// blocks are the other elements that a browser sets apart from the text around them.
var blocks = []atom.Atom{
	atom.Address, atom.Article, atom.Aside, atom.Blockquote, atom.Br, atom.Dd, atom.Div, atom.Dt, atom.Figcaption, atom.Footer,
	atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Header, atom.Hr, atom.Li, atom.Main, atom.Nav, atom.Option,
	atom.P, atom.Pre, atom.Section, atom.Title,
}

func isCode(node *html.Node) bool { return node.DataAtom == atom.Script || node.DataAtom == atom.Style }

// textOf returns the text that a reader sees in an element, with each run of white space as one space. An element
// whose spacing matters, such as a script or a pre, keeps it.
func textOf(element *html.Node) string {
	var text strings.Builder
	writeText(&text, element)
	if isCode(element) || element.DataAtom == atom.Pre || element.DataAtom == atom.Textarea {
		return text.String()
	}
	return strings.Join(strings.Fields(text.String()), " ")
}

func writeText(text *strings.Builder, parent *html.Node) {
	for node := range parent.ChildNodes() {
		switch {
		case node.Type == html.TextNode:
			text.WriteString(node.Data)
		case isCode(node):
		case slices.Contains(blocks, node.DataAtom) || slices.Contains(tableParts, node.DataAtom):
			text.WriteByte('\n')
			if node.FirstChild != nil {
				writeText(text, node)
				text.WriteByte('\n')
			}
		default:
			writeText(text, node)
		}
	}
}

func innerHTML(element *html.Node) string {
	if isCode(element) { // Its text is not escaped in HTML.
		return textOf(element)
	}
	var text strings.Builder
	for node := range element.ChildNodes() {
		_ = html.Render(&text, node) // A Builder takes every write, and the parser makes only nodes that can be rendered.
	}
	return text.String()
}
