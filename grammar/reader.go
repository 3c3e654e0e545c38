package grammar

import (
	"fmt"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/flowc-dev/flowc/grammar/source"
)

// A reader reads the parts of a statement that are parsed by hand: expressions, types and literals.
// Its methods return what they could read; after an error, the next token is a tokenError for good.
type reader struct {
	tokens []token // the statement's, of which the last is an EOF
	cursor int     // the index of the next
	// follower, if set, is the lexer of a participle production, which must pass what the reader takes.
	follower *lexer.PeekingLexer

	depth  int // of the recursion
	height int // the longest chain of operators among the operands read so far
}

// read returns a reader that goes on from where participle has got to.
func read(from *lexer.PeekingLexer) *reader {
	end := *from
	for !end.Peek().EOF() {
		end.Next()
	}
	return &reader{tokens: from.Range(0, end.RawCursor()+1), cursor: int(from.RawCursor()), follower: from}
}

func (r *reader) Peek() *token { return &r.tokens[r.cursor] }

func (r *reader) Next() *token {
	taken := r.Peek()
	if r.follower != nil {
		r.follower.Next()
	}
	if !taken.EOF() {
		r.cursor++
	}
	return taken
}

func (r *reader) at(kind lexer.TokenType) bool { return r.Peek().Type == kind }

func (r *reader) atWord(word string) bool { return r.at(tokenWord) && r.Peek().Value == word }

func (r *reader) accept(kind lexer.TokenType) bool {
	if !r.at(kind) {
		return false
	}
	r.Next()
	return true
}

func (r *reader) acceptWord(word string) bool { return r.atWord(word) && r.accept(tokenWord) }

// around returns the token that is distance tokens from the next one.
func (r *reader) around(distance int) *token { return &r.tokens[r.cursor+distance] }

// end returns where the last token read ends.
func (r *reader) end() int { return spanOf(r.around(-1)).End }

// touches reports whether the next token is of the kind, with no space before it.
func (r *reader) touches(kind lexer.TokenType) bool {
	return r.at(kind) && r.Peek().Pos.Offset == r.end()
}

// start returns where the next part starts or, if it is missing, would have.
func (r *reader) start() int {
	if r.at(tokenError) || r.at(tokenEnd) {
		return r.end()
	}
	return r.Peek().Pos.Offset
}

// since returns the place of what was read from start on.
func (r *reader) since(start int) Place {
	end := r.end()
	return Place{source.Span{Start: min(start, end), End: end}}
}

func (r *reader) skipNewlines() {
	for r.at(tokenNewline) {
		r.Next()
	}
}

// fail puts an error in place of the next token, unless one is there already.
func (r *reader) fail(span source.Span, format string, args ...any) {
	if !r.at(tokenError) {
		*r.Peek() = errorToken(span, fmt.Sprintf(format, args...))
	}
}

func (r *reader) expected(what string) {
	r.fail(spanOf(r.Peek()), "expected %s, found %s", what, describe(r.Peek()))
}

func (r *reader) expect(kind lexer.TokenType, what string) bool {
	if r.accept(kind) {
		return true
	}
	r.expected(what)
	return false
}

// descend counts a level of recursion, which the caller undoes with ascend.
func (r *reader) descend() {
	r.depth++
	if r.depth > MaxDepth {
		r.fail(spanOf(r.Peek()), tooDeep, MaxDepth)
	}
}

func (r *reader) ascend() { r.depth-- }

// word reads any word, reserved or not.
func (r *reader) word(what string) Name {
	if !r.at(tokenWord) {
		r.expected(what)
		return Name{Place: r.since(r.end())}
	}
	return nameOf(r.Next())
}

// newName reads a name that is being declared.
func (r *reader) newName() Name {
	name := r.word("a name")
	r.checkNew(name)
	if r.touches('-') {
		r.fail(spanOf(r.Peek()), `a name cannot hold "-": write "_"`)
	}
	return name
}

func (r *reader) checkNew(name Name) {
	if IsReserved(name.Text) {
		r.fail(name.Span, "%q is a reserved word: choose another name", name.Text)
	}
}

// joined reads words that touch a separator between them, such as file.read, as one name.
func (r *reader) joined(separator byte, what string) Name {
	name := r.word(what)
	for name.Text != "" && r.touches(lexer.TokenType(separator)) {
		r.Next()
		rest := ""
		if r.touches(tokenWord) {
			rest = r.Next().Value
		} else {
			r.expected("a name directly after " + quote(string(separator)))
		}
		name.Text += string(separator) + rest
		name.Span.End = r.end()
		if name.Span.End-name.Span.Start > longestJoinedName {
			r.fail(name.Span, "this name is too long: the limit is %d bytes", longestJoinedName)
		}
	}
	return name
}

const longestJoinedName = 1000

// entries reads from the next token, an opening bracket, through closer.
// Commas or newlines separate the entries.
func (r *reader) entries(closer lexer.TokenType, entry func()) {
	opener := r.Next()
	r.skipNewlines()
	for !r.at(closer) && !r.at(tokenEnd) && !r.at(tokenError) {
		entry()
		parted := r.accept(tokenNewline)
		if !r.accept(',') && !parted && !r.at(closer) && !r.at(tokenEnd) {
			r.expected(`"," or ` + quote(string(rune(closer))))
		}
		if t := r.Peek(); parted && (t.Type == '|' || t.Type == '+' || t.Type == '?' || t.Type == tokenCoalesce) {
			r.fail(spanOf(t), belongsAbove, t.Value)
		}
	}
	r.close(opener, closer)
}

// close reads the partner of opener.
func (r *reader) close(opener *token, closer lexer.TokenType) {
	r.skipNewlines()
	switch {
	case r.accept(closer):
	case r.at(tokenEnd):
		r.fail(spanOf(opener), "this %q is not closed: add %q", opener.Value, string(rune(closer)))
	default:
		r.expected(quote(string(rune(closer))))
	}
}
