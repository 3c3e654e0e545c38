package expression

import (
	"strings"
	"unicode"
)

// maxDepth limits the depth of a tree, and so the stack of everything that walks it.
const maxDepth = 200

// A parser reads by recursive descent. After a failure it has no text left, so that every loop ends.
type parser struct {
	rest   string
	depth  int
	failed bool
}

func (p *parser) fail() *Expr {
	p.rest, p.failed = "", true
	return &Expr{}
}

func (p *parser) skipSpace() { p.rest = strings.TrimLeftFunc(p.rest, unicode.IsSpace) }

func (p *parser) accept(token string) (found bool) {
	p.skipSpace()
	p.rest, found = strings.CutPrefix(p.rest, token)
	return found
}

func (p *parser) expression() *Expr {
	defer func(depth int) { p.depth = depth }(p.depth)
	p.depth++
	if p.depth > maxDepth {
		return p.fail()
	}
	e := p.primary()
	for ; p.depth <= maxDepth; p.depth++ {
		optional := p.accept("?")
		var key *Expr
		switch {
		case p.accept("."):
			key = Literal(p.word())
			if key.Text == "" {
				return p.fail()
			}
		case p.accept("["):
			key = p.expression()
			if !p.accept("]") {
				return p.fail()
			}
		case optional:
			return p.fail()
		default:
			return e
		}
		e = &Expr{Kind: Index, Args: []*Expr{e, key}}
	}
	return p.fail()
}

func (p *parser) primary() *Expr {
	if p.accept("'") {
		return p.quoted()
	}
	if p.rest != "" && strings.IndexByte("+-.0123456789", p.rest[0]) >= 0 {
		return &Expr{Kind: Number, Text: p.take(func(r rune) bool { return strings.ContainsRune("+-.eE0123456789", r) })}
	}
	name := strings.ToLower(p.word())
	switch {
	case name == "true" || name == "false" || name == "null":
		if p.accept("(") && !p.accept(")") { // ARM writes these as functions.
			return p.fail()
		}
		return &Expr{Kind: Constant, Text: name}
	case name == "" || !p.accept("("):
		return p.fail()
	}
	call := &Expr{Kind: Call, Text: name}
	for !p.accept(")") {
		if len(call.Args) > 0 && !p.accept(",") {
			return p.fail()
		}
		call.Args = append(call.Args, p.expression())
	}
	return call
}

// quoted reads the rest of a string, in which a quote is written twice.
func (p *parser) quoted() *Expr {
	for end := 0; end < len(p.rest); end++ {
		if strings.HasPrefix(p.rest[end:], "''") {
			end++
		} else if p.rest[end] == '\'' {
			text := strings.ReplaceAll(p.rest[:end], "''", "'")
			p.rest = p.rest[end+1:]
			return Literal(text)
		}
	}
	return p.fail()
}

func (p *parser) word() string {
	p.skipSpace()
	return p.take(func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_$-", r) })
}

// take reads the longest prefix whose characters all belong.
func (p *parser) take(belongs func(rune) bool) string {
	rest := strings.TrimLeftFunc(p.rest, belongs)
	taken := p.rest[:len(p.rest)-len(rest)]
	p.rest = rest
	return taken
}
