package rules

import (
	"github.com/flowc-dev/flowc/analyzer"
	"github.com/flowc-dev/flowc/analyzer/finding"
	"github.com/flowc-dev/flowc/analyzer/internal/credential"
	"github.com/flowc-dev/flowc/grammar"
)

// HardcodedSecret reports a key or token that is written in the file. Its message never repeats the text.
var HardcodedSecret = &analyzer.Analyzer{
	Name:      "hardcoded-secret",
	Doc:       "Keys and tokens belong outside the workflow's file.",
	RunSyntax: runHardcodedSecret,
}

func runHardcodedSecret(tree *grammar.File, report func(finding.Finding)) {
	var named grammar.Expr // the value that key names
	var key string
	check := func(literal grammar.Expr, text string) bool {
		if literal != named {
			key = ""
		}
		found := credential.In(key, text)
		if found {
			report(finding.Finding{
				Span:      literal.Extent(),
				Message:   "this looks like a key or token, and anyone who can read the file can use it",
				Fix:       finding.Advise(`declare "secret NAME", use that here, and replace the key that was written down`),
				Sensitive: true,
			})
		}
		return found
	}
	grammar.Inspect(tree, func(node grammar.Node) bool {
		switch node := node.(type) {
		case *grammar.Test, grammar.Type:
			return false
		case *grammar.Field:
			named, key = node.Value, node.Key.Text
		case *grammar.Input:
			named, key = node.Default, node.Name.Text
		case *grammar.Config:
			named, key = node.Default, node.Name.Text
		case *grammar.TypedName:
			named, key = node.Default, node.Name.Text
		case *grammar.Var:
			named, key = node.Value, node.Name.Text
		case *grammar.String:
			check(node, node.Value)
		case *grammar.Template:
			for _, part := range node.Parts {
				if check(node, part.Text) {
					return false
				}
			}
		}
		return true
	})
}
