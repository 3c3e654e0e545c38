package grammar

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/flowc-dev/flowc/grammar/source"
)

// A clause is a header and its body, if any. Most statements are one clause; else and catch start another.
type clause struct {
	span          source.Span
	keyword, name Name // its first two words
	production    *production
	node          Node // nil if the keyword is unknown
	body          *Block
	problem       *Error
	inSwitch      bool
	// repeats says that its problem is that of the statement above, and needs no error of its own.
	repeats bool
}

func (p *parser) clause(where placement, indent int) clause {
	keyword := wordAt(p.text, p.pos)
	c := clause{production: productionIn(where, keyword), inSwitch: where == inSwitch}
	c.keyword = Name{Place{p.here(len(keyword))}, keyword}
	holds := anywhere
	if c.production != nil {
		holds = c.production.body
	}

	c.span.Start = p.pos
	c.span.End = p.scanStatement(indent, holds != 0)
	for i := 0; p.copiesText && i < len(p.tokens); i++ {
		p.tokens[i].Value = strings.Clone(p.tokens[i].Value)
	}
	last := p.tokens[len(p.tokens)-1]
	if keyword != "" && p.tokens[1].Type == tokenWord {
		c.name = nameOf(&p.tokens[1])
	}
	c.match(p, where)

	p.unbalanced = p.unbalanced || len(p.open) > 0
	if c.problem != nil && p.blankEnd(p.pos) == len(p.text) {
		p.cutShort = true
	}
	if last.Type == tokenBody {
		c.body = p.block(spanOf(&last), holds, indent)
	} else if holds != 0 && p.lostItsBrace(indent) {
		c.problem = cmp.Or(c.problem, &Error{spanOf(&last), missingBrace})
		c.body = p.block(p.here(0), holds, indent)
	}
	if c.body != nil {
		c.span.End = c.body.Span.End
	}
	return c
}

// lostItsBrace reports whether the lines after a header with no { are indented as its body.
func (p *parser) lostItsBrace(indent int) bool {
	next := p.blankEnd(p.pos)
	return p.indentedUnder(next, indent) || p.indentRules(indent != midLine && p.byteAt(next) == '}' && p.indentAt(next) == indent)
}

// match parses the header that p has scanned.
func (c *clause) match(p *parser, where placement) {
	p.tokens = append(p.tokens, token{Type: lexer.EOF})
	var r *reader
	if c.production != nil {
		matched, stopped, err := c.production.match(p.tokens)
		c.node, r = matched.node(Place{c.span}), stopped
		c.finish(r, err)
	} else {
		r = &reader{tokens: p.tokens}
		if meant := flowSpelling(c.keyword.Text, r.around(1), where); meant != "" {
			r.fail(c.keyword.Span, "no statement starts with %q; write %s", c.keyword.Text, meant)
		} else {
			r.expected(examples(where))
		}
	}
	p.tokens = p.tokens[:len(p.tokens)-1]
	if t := r.Peek(); t.Type == tokenError {
		c.problem = &Error{spanOf(t), t.Value}
	}
}

// finish fails unless the production took all of the header.
func (c *clause) finish(r *reader, err error) {
	needsBody := c.production.body != 0 && c.keyword.Text != "loop"
	t, expected := r.Peek(), ""
	if err != nil && t.Type != tokenError && r.cursor > 0 {
		expected = c.production.expectedLiteral(r.tokens[:r.cursor])
	}
	switch {
	case t.Type == tokenError:
	case err == nil && (t.Type == tokenBody || t.Type == tokenEnd && !needsBody):
	case err == nil && t.Type == tokenEnd:
		r.expected(`"{"`)
	case err == nil && t.Type == '=' && c.production.holdsExpr:
		r.fail(spanOf(t), `write "==" to compare`)
	case expected != "":
		r.fail(spanOf(t), "expected %s, found %s; write %s", expected, describe(t), c.production.usage)
	case t.Type == tokenEnd:
		r.fail(spanOf(t), "this statement is not finished; write %s", c.production.usage)
	default:
		r.fail(spanOf(t), "unexpected %s; write %s", strings.TrimPrefix(describe(t), "a "), c.production.usage)
	}
}

// flowSpelling returns how to write what another language starts with word and then next, or "".
func flowSpelling(word string, next *token, where placement) string {
	switch {
	case where == inSwitch && word == "default":
		return "else { … }"
	case where == inTest && word == "assert":
		return "expect TEST"
	case where == inFile || where == inSwitch || where == inTest || where == inParallel:
		return ""
	}
	switch word {
	case "for", "foreach", "each":
		return "loop NAME over LIST { … }"
	case "while", "until":
		return "loop NAME " + word + " TEST max N { … }"
	case "elif", "elsif", "elseif":
		return "else if TEST { … }"
	case "return":
		return "output NAME = VALUE"
	case "let", "const":
		return "step NAME = set { FIELDS }, or var NAME: TYPE = VALUE"
	}
	switch {
	case word != "" && next.Type == '=':
		return fmt.Sprintf("step %s = KIND { FIELDS }, or to change a var, step NAME = variable { %[1]s: VALUE }", word)
	case word != "" && (next.Type == '{' || next.Type == tokenBody):
		return "step NAME = " + word + " { FIELDS }, if that is a kind of step"
	}
	return ""
}

func examples(where placement) string {
	switch where {
	case inFile:
		return "workflow, test, type, action or import"
	case inSwitch:
		return "case or else"
	case inParallel:
		return "branch"
	case inTest:
		return "input, mock or expect"
	}
	return "a statement such as step, loop or if"
}

// belongsIn says where a well-formed clause belongs, or "" if it may start a statement where it does.
func belongsIn(c *clause, where placement, earlier []Stmt) (home string) {
	switch allowedIn := c.production.allowedIn; {
	case where == inSwitch && allowedIn == inSwitch && endsInElse(earlier):
		home = `before the switch's one "else"`
	case allowedIn&where != 0 || where == anywhere:
	case c.keyword.Text == "else":
		home = `after the block of an "if", or in a switch`
	case c.keyword.Text == "catch":
		home = `after the block of a "try"`
	case allowedIn == inFile:
		home = "at the top level of the file"
	case allowedIn == inSwitch:
		home = "in a switch"
	case allowedIn == inParallel:
		home = `directly in a "parallel" block`
	case allowedIn == inTest:
		home = "in a test"
	case where == inFile || where == inTest:
		home = "in a workflow"
	case allowedIn&inSteps == inWorkflow:
		home = "directly in the workflow, outside any loop or branch"
	case where == inParallel:
		home = `in the block of a "branch"`
	default:
		home = `in the block of a "case"`
	}
	return home
}

func endsInElse(cases []Stmt) bool {
	if len(cases) == 0 {
		return false
	}
	last, ok := cases[len(cases)-1].(*Case)
	return ok && last.Values == nil
}
