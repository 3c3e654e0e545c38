// Package finding defines what a check reports, in one form for the terminal, SARIF and the editor.
package finding

import (
	"cmp"
	"fmt"

	"github.com/flowc-dev/flowc/grammar/source"
)

// Severity says whether a finding stops a workflow from being built.
type Severity string

// The severities. Off is for settings only: no finding has it.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Off     Severity = "off"
)

// A Finding is one mistake.
type Finding struct {
	Rule     string
	Severity Severity
	File     *source.File
	Span     source.Span
	// Workflow and Step name what the finding is in, where it is in one.
	Workflow, Step string
	// Message stands alone: what will happen, in numbers and the user's own names.
	Message string
	Related []Related
	Fix     *Fix
	// Sensitive marks a finding whose line holds a secret, and so must not be quoted in a log or report.
	Sensitive bool
}

// Related is another place that explains a finding. A nil File means the finding's own.
type Related struct {
	File    *source.File
	Span    source.Span
	Message string
}

// A Fix says what to do, starting with a verb. It has edits only where applying them unseen is safe.
type Fix struct {
	Message string
	Edits   []Edit
	// Guess replaces Edits where a person must first agree. An editor offers it.
	Guess []Edit
}

// An Edit replaces a span of the finding's file.
type Edit struct {
	Span source.Span
	Text string
}

// Advise returns a fix that a person has to make.
func Advise(format string, args ...any) *Fix { return &Fix{Message: fmt.Sprintf(format, args...)} }

// Replace returns a fix that puts text in place of span.
func Replace(file *source.File, span source.Span, text string) *Fix {
	return &Fix{Message: fmt.Sprintf("replace %q with %q", file.Slice(span), text), Edits: []Edit{{span, text}}}
}

// FileOf returns the file that one of f's related places is in.
func (f Finding) FileOf(related Related) *source.File { return cmp.Or(related.File, f.File) }

// Edits returns those of f's fix, if it has one.
func (f Finding) Edits() []Edit {
	if f.Fix == nil {
		return nil
	}
	return f.Fix.Edits
}
