package format

import (
	"strconv"

	"github.com/flowc-dev/flowc/grammar"
)

func (p *printer) expr(x grammar.Expr) {
	switch x := x.(type) {
	case *grammar.Template:
		p.template(x)
	case *grammar.List:
		entries(p, "[", x.Items, last(x), p.expr)
	case *grammar.Object:
		entries(p, "{", x.Fields, last(x), p.field)
	case *grammar.Paren:
		entries(p, "(", []grammar.Expr{x.X}, last(x), p.expr)
	case *grammar.Unary:
		p.unary(x)
	case *grammar.Binary:
		p.binary(x, x.Op.Text)
	case *grammar.Conditional:
		p.expr(x.Cond)
		p.operand(" ?", x.Then)
		p.operand(" :", x.Else)
	case *grammar.Member:
		p.expr(x.X)
		p.write(".", x.Name.Text)
	case *grammar.Index:
		p.expr(x.X)
		entries(p, "[", []grammar.Expr{x.Index}, last(x), p.expr)
	case *grammar.Filter:
		p.filter(x)
	case *grammar.Each:
		p.write("$each ")
		p.expr(x.List)
		if x.Cond != nil {
			p.write(" if ")
			p.expr(x.Cond)
		}
		p.write(" ")
		p.expr(x.Row)
	case *grammar.Rate:
		p.write(strconv.FormatInt(x.Count, 10), "/", p.text[last(x):last(x)+1])
	default:
		p.copy(x)
	}
}

func (p *printer) operand(operator string, x grammar.Expr) {
	p.after(operator, x)
	p.expr(x)
}

// optional prints an operand that may be left out.
func optional[X interface {
	comparable
	grammar.Expr
}](p *printer, operator string, x X) {
	if x != *new(X) {
		p.operand(operator, x)
	}
}

func (p *printer) binary(x *grammar.Binary, operator string) {
	p.expr(x.X)
	p.write(" ")
	p.operand(operator, x.Y)
}

func (p *printer) unary(x *grammar.Unary) {
	in, isBinary := x.X.(*grammar.Binary)
	switch {
	case isBinary && in.Span == x.Span:
		p.binary(in, "not in")
	case x.Op.Text == "not" || p.startsLine(x.X) || isDigit(p.text[x.X.Extent().Start]):
		// Without the space, a minus would become part of the number after it.
		p.operand(x.Op.Text, x.X)
	default:
		p.write(x.Op.Text)
		p.expr(x.X)
	}
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func (p *printer) filter(x *grammar.Filter) {
	p.expr(x.X)
	p.after(" |", &x.Name)
	p.write(x.Name.Text)
	if len(x.Args) == 0 {
		return
	}
	if len(x.Args) == 1 && x.Args[0].Extent().End == x.Span.End {
		p.operand(":", x.Args[0])
		return
	}
	p.write(": ")
	entries(p, "(", x.Args, last(x), p.expr)
}

func (p *printer) field(field *grammar.Field) {
	switch {
	case field.Spread:
		p.write("...")
		p.expr(field.Value)
		return
	case p.text[field.Span.Start] == '[':
		entries(p, "[", []grammar.Expr{field.Computed}, last(&field.Key), p.expr)
	case field.Computed != nil:
		p.expr(field.Computed)
	default:
		p.copy(&field.Key)
	}
	p.operand(":", field.Value)
}

func (p *printer) template(x *grammar.Template) {
	quotes, outer := p.text[x.Span.Start:x.Parts[0].Span.Start], p.inTemplate
	p.inTemplate = true
	p.write(quotes)
	for _, part := range x.Parts {
		if part.Expr == nil {
			p.copy(part)
			continue
		}
		p.write("{{ ")
		p.expr(part.Expr)
		p.write(" }}")
	}
	p.write(quotes)
	p.inTemplate = outer
}

func (p *printer) typ(typ grammar.Type) {
	switch typ := typ.(type) {
	case *grammar.NamedType:
		p.write(typ.Name.Text)
		p.sizes(typ.Sizes)
	case *grammar.ListType:
		entries(p, "[", []grammar.Type{typ.Elem}, p.codeAfter(typ.Elem.Extent().End), p.typ)
		p.sizes(typ.Sizes)
	case *grammar.ObjectType:
		entries(p, "{", typ.Fields, last(typ), p.typedName)
	case *grammar.OptionalType:
		p.typ(typ.Elem)
		p.write("?")
	}
}

func (p *printer) typedName(field *grammar.TypedName) {
	p.variable("", &field.Name, field.Type, field.Default)
}

func (p *printer) sizes(sizes grammar.Sizes) {
	p.count(" min ", sizes.Min)
	p.count(" max ", sizes.Max)
	p.count(" typical ", sizes.Typical)
}

// count prints n, if it is set, after its keyword.
func (p *printer) count(keyword string, n *grammar.Int) {
	if n != nil {
		p.write(keyword, strconv.FormatInt(n.Value, 10))
	}
}
