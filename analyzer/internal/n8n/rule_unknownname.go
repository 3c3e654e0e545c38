package n8n

import (
	"fmt"
	"go/token"
	"strings"

	"github.com/flowc-dev/flowc/analyzer/finding"
	"github.com/flowc-dev/flowc/analyzer/frontend"
	"github.com/flowc-dev/flowc/analyzer/internal/n8n/catalog"
	"github.com/flowc-dev/flowc/internal/document/edit"
)

// unknownNameRule reports an expression or a script that names a node which is not there, and other names
// that n8n does not know.
var unknownNameRule = &frontend.Analyzer{
	Name: "unknown-name",
	Doc:  "Every name must be declared.",
	Run:  runUnknownName,
}

func runUnknownName(pass *frontend.Pass) {
	w, searches := workflowOf(pass.Workflow), 0
	for _, n := range w.liveNodes() {
		for _, references := range n.References() {
			first, found := firstReference(references, func(Reference) bool { return true })
			if _, known := w.byName[first.Node]; known || !found {
				continue
			}
			f := finding.Finding{
				Span:    first.Value.KeySpan(),
				Message: fmt.Sprintf("%q reads %q, but no node has that name, so it %s", n.Name, first.Node, failure(first)),
				Fix:     finding.Advise("name the node that was meant"),
			}
			// Finding the place in a text, like finding a near name, is a search.
			searches += len(references)
			if searches <= maxSearches {
				f.Span = first.Span()
				suggestNode(&f, w, n, references)
			}
			reportNode(pass, n, f)
		}
		reportMissingDollar(pass, n)
		reportMisplacedSettings(pass, n)
	}
}

// suggestNode offers the node whose name is nearest. --fix takes it only where no other can have been meant.
func suggestNode(f *finding.Finding, w *Workflow, reader *Node, references []Reference) {
	written := references[0].Node
	others := func(yield func(string) bool) {
		for _, n := range w.Nodes {
			if n != reader && !yield(n.Name) {
				return
			}
		}
	}
	meant := finding.Nearest(written, others)
	if meant == "" {
		return
	}
	f.Message += fmt.Sprintf("; did you mean %q?", meant)
	f.Fix = finding.Advise("replace %q with %q", written, meant)
	editor := edit.In(w.File)
	for _, r := range references {
		spelling, ok := spell(meant, r.Opener)
		if !ok {
			return
		}
		editor.ReplaceText(r.Value, r.Start, r.End, spelling)
	}
	oneSlipOff := 0
	for _, slips := range finding.Near(written, others) {
		if slips <= 1 {
			oneSlipOff++
		}
	}
	if oneSlipOff == 1 && !isOneOfSeries(written, meant) && (reader.attaches || upstream(reader).has[w.Named(meant)]) {
		f.Fix.Edits = editor.Edits()
	} else {
		f.Fix.Guess = editor.Edits()
	}
}

// spell returns a name as it must be written after a quote or a dot, if it can be written there.
func spell(name string, opener byte) (string, bool) {
	if opener == '\'' || opener == '"' || opener == '`' {
		quote := string(opener)
		return strings.ReplaceAll(name, quote, `\`+quote), !holdsAny(name, `\`, "\n", "}}", "${")
	}
	return name, token.IsIdentifier(name)
}

// isOneOfSeries reports whether two names may be those of different nodes of one sort, as "Set1" and "Set2" or
// "Plan A" and "Plan B" are.
func isOneOfSeries(written, meant string) bool {
	label := func(name string) string {
		if lastWord := name[strings.LastIndexAny(name, " _-")+1:]; len(lastWord) <= 2 {
			return strings.ToLower(lastWord)
		}
		return strings.Map(func(r rune) rune {
			if '0' <= r && r <= '9' {
				return r
			}
			return -1
		}, name)
	}
	return label(written) != label(meant)
}

// reportMissingDollar reports an expression that has "json" for "$json", which n8n takes for undefined.
func reportMissingDollar(pass *frontend.Pass, n *Node) {
	for _, template := range n.Templates() {
		for _, expression := range template.Expressions {
			if !template.Evaluated || !expression.Uses("json", "input", "node") {
				continue
			}
			if path := expression.Path(); len(path) > 1 && (path[0] == "json" || path[0] == "node" || path[0] == "input" && isInputMember(path[1])) {
				at := expression.Offset
				reportNode(pass, n, finding.Finding{
					Span:    spanIn(template.Value, at, at+len(expression.Source)),
					Message: fmt.Sprintf("%q reads %q, but nothing has that name, so the expression gives no value; did you mean %q?", n.Name, path[0], "$"+path[0]),
					Fix:     edit.In(workflowOf(pass.Workflow).File).ReplaceText(template.Value, at, at, "$").Guess("write $%s", path[0]),
				})
				return
			}
		}
	}
}

func isInputMember(name string) bool {
	return name == "item" || name == "first" || name == "last" || name == "all"
}

// reportMisplacedSettings reports a setting of the node that is written among its parameters, where n8n ignores it.
func reportMisplacedSettings(pass *frontend.Pass, n *Node) {
	for key, value := range n.Parameters.Members() {
		switch key {
		case "retryOnFail", "onError", "continueOnFail", "alwaysOutputData", "executeOnce":
			// Execute Command has a parameter called executeOnce, and a community node may have any.
			if catalog.Lists(n.Type) && !strings.HasPrefix(n.Type, "executeCommand") && value.Text() != "false" {
				reportNode(pass, n, finding.Finding{
					Span:    value.KeySpan(),
					Message: fmt.Sprintf("%q has no parameter called %q, so n8n ignores this", n.Name, key),
					Fix:     finding.Advise(`move it out of "parameters", next to the node's "name"`),
				})
			}
		}
	}
}
