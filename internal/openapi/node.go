package openapi

import (
	"cmp"
	"fmt"
	"iter"
	"strings"

	"github.com/flowc-dev/flowc/internal/document"
)

// A node is a value in one of a description's files. Like a document's value it may be absent, so lookups chain.
// Reading it counts as work, and once that has reached its limit every node is empty.
type node struct {
	document.Value
	file *file
}

func (n node) get(key string) node {
	if !n.Exists() || !n.file.spend(n.Len()+1) {
		return node{}
	}
	return node{n.Get(key), n.file}
}

// or returns n, or other if n is absent.
func (n node) or(other node) node {
	if n.Exists() {
		return n
	}
	return other
}

func (n node) text() string {
	if !n.Exists() || !n.file.spend(len(n.Source())/4) {
		return ""
	}
	return n.Text()
}

// visitCost is the work of a child that is visited, which stands for whatever the caller makes of it.
const visitCost = 50

// children yields the members of an object or the items of an array.
func (n node) children() iter.Seq[node] {
	return func(yield func(node) bool) {
		if n.Exists() && n.file.spend(n.Len()) && n.Len() > maxChildren {
			n.fail("this has more than the limit of %d entries", maxChildren)
			return
		}
		for child := range n.Children() {
			if !n.file.spend(visitCost+len(child.Key())) || !yield(node{child, n.file}) {
				return
			}
		}
	}
}

// texts returns the scalars in an array, or a scalar alone.
func (n node) texts() (texts []string) {
	if n.Kind() == document.String {
		return []string{n.text()}
	}
	for child := range n.children() {
		if text := child.text(); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

// isExtension reports whether a member is a vendor's own, where the others are paths or statuses.
func (n node) isExtension() bool { return strings.HasPrefix(n.Key(), "x-") }

// expect fails if n is there and is not of the kind, which is Object or Array.
func (n node) expect(kind document.Kind, what string) node {
	if n.Kind() <= document.Null || n.Kind() == kind {
		return n
	}
	if kind == document.Array {
		n.fail("%s must be a list", what)
	} else {
		n.fail("%s must be an object", what)
	}
	return node{}
}

func (n node) newProblem(format string, args ...any) *Problem {
	return &Problem{n.file.File, cmp.Or(n.KeySpan(), n.Span()).Start, fmt.Sprintf(format, args...)}
}

// fail reports a problem at n.
func (n node) fail(format string, args ...any) {
	if n.file != nil {
		n.file.report(n.newProblem(format, args...))
	}
}
