package asl

import (
	"iter"
	"strings"

	"github.com/flowc-dev/flowc/analyzer/finding"
	"github.com/flowc-dev/flowc/internal/document"
	"github.com/flowc-dev/flowc/internal/document/edit"
)

// renameKey returns the edits that give a member of the definition another key, or nil if that is not safe.
func (m *Machine) renameKey(member document.Value, key string) []finding.Edit {
	return m.inFile(edit.In(m.source).Rename(member, key).Edits())
}

// replaceText is renameKey for the content of a string.
func (m *Machine) replaceText(v document.Value, text string) []finding.Edit {
	return m.inFile(edit.In(m.source).Replace(v, text).Edits())
}

// inFile moves edits from the definition's text to the file. Where that text is itself a string in the file, an edit
// is safe only if the file holds what it replaces as it is, and the new text needs no escape that the old did not.
func (m *Machine) inFile(edits []finding.Edit) []finding.Edit {
	if m.source == m.file {
		return edits
	}
	for i, e := range edits {
		old := m.source.Slice(e.Span)
		edits[i].Span = m.place(e.Span)
		if m.file.Slice(edits[i].Span) != old || strings.ContainsAny(e.Text, "'\\{#\n") || strings.Count(e.Text, `"`) != strings.Count(old, `"`) {
			return nil
		}
	}
	return edits
}

// correction returns the fix that puts the nearest of the candidates in place of a name, or nil if none is near.
// It is made unseen only if the name is one slip away from that candidate, and from no other.
func correction(name string, candidates iter.Seq[string], edits func(meant string) []finding.Edit) *finding.Fix {
	meant := finding.Nearest(name, candidates)
	if meant == "" {
		return nil
	}
	if finding.OneSlip(name, candidates) == meant {
		fix := finding.Advise("write %q", meant)
		fix.Edits = edits(meant)
		return fix
	}
	fix := finding.Advise("write %q, if that was meant", meant)
	fix.Guess = edits(meant)
	return fix
}
