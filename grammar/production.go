package grammar

import (
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// A placement is a set of places where a statement may stand.
type placement uint8

const (
	inFile placement = 1 << iota
	inWorkflow
	inBody // of a loop or a branch
	inSwitch
	inTest
	inParallel

	inSteps  = inWorkflow | inBody
	anywhere = inFile | inSteps | inSwitch | inTest | inParallel
)

// A production is what a leading keyword stands for.
type production struct {
	matcher
	usage     string
	allowedIn placement
	body      placement // what its body holds, if it has one
	holdsExpr bool      // an expression may come before its body
}

// productionOf returns the production that keyword starts, or nil.
func productionOf(keyword string) *production { return productions()[keyword] }

// productionIn is productionOf, for the keywords that tests and switches use in a way of their own too.
func productionIn(where placement, keyword string) *production {
	switch {
	case where == inTest && (keyword == "input" || keyword == "config" || keyword == "secret"):
		return productionOf("test input")
	case where == inSwitch && keyword == "else":
		return productionOf("case")
	}
	return productionOf(keyword)
}

var productions = sync.OnceValue(func() map[string]*production {
	jump := &lazy[jumpSyntax]{}
	return map[string]*production{
		"import":     {&lazy[importSyntax]{}, `import "FILE" [as NAME]`, inFile, 0, false},
		"type":       {&typeMatcher{}, "type NAME = TYPE", inFile, 0, false},
		"action":     {&lazy[actionSyntax]{}, `action NAME(PARAMETERS) = KIND { FIELDS }, or action NAME(PARAMETERS): TYPE = go "PACKAGE".FUNCTION`, inFile, 0, false},
		"pure":       {&lazy[pureActionSyntax]{}, `pure action NAME(PARAMETERS): TYPE = go "PACKAGE".FUNCTION`, inFile, 0, false},
		"workflow":   {&lazy[workflowSyntax]{}, "workflow NAME { … }", inFile, inWorkflow, false},
		"test":       {&lazy[testSyntax]{}, `test "NAME" { … }`, inFile, inTest, false},
		"platform":   {&lazy[platformSyntax]{}, "platform NAME", inWorkflow, 0, false},
		"trigger":    {&lazy[triggerSyntax]{}, `trigger manual, trigger webhook [METHOD] ["/PATH"] [cors "ORIGIN"], or trigger schedule "CRON" [zone "ZONE"] [on_failure next]`, inWorkflow, 0, false},
		"budget":     {&lazy[budgetSyntax]{}, `budget N, or budget "$N" [per hour|day|month]`, inWorkflow, 0, false},
		"input":      {&lazy[inputSyntax]{}, "input NAME: TYPE [= DEFAULT]", inWorkflow, 0, false},
		"config":     {&lazy[configSyntax]{}, "config NAME: TYPE [= DEFAULT]", inFile | inWorkflow, 0, false},
		"secret":     {&lazy[secretSyntax]{}, "secret NAME", inFile | inWorkflow, 0, false},
		"connection": {&lazy[connectionSyntax]{}, "connection NAME { SETTINGS }", inFile | inWorkflow, 0, false},
		"var":        {&lazy[varSyntax]{}, "var NAME: TYPE = VALUE", inWorkflow, 0, false},
		"output":     {&lazy[outputSyntax]{}, "output NAME = VALUE", inWorkflow, 0, false},
		"step":       {&stepMatcher{}, "step NAME = KIND [from WIRES] [each LIST] [MODIFIERS] [{ FIELDS }] [returns TYPE]", inSteps, 0, false},
		"loop":       {byHand((*reader).loop), "loop NAME, then over LIST, times N, range A to B, while TEST or until TEST, then any modifiers", inSteps, inBody, true},
		"continue":   {jump, "continue LOOP [from WIRES]", inSteps, 0, false},
		"break":      {jump, "break LOOP [from WIRES]", inSteps, 0, false},
		"if":         {byHand((*reader).ifHeader), "if TEST { … }", inSteps, inBody, true},
		"else":       {byHand((*reader).elseHeader), "else { … }, or else if TEST { … }", 0, inBody, true},
		"switch":     {&lazy[switchSyntax]{}, "switch VALUE { … }", inSteps, inSwitch, true},
		"case":       {&lazy[caseSyntax]{}, "case VALUES { … }, or else { … }", inSwitch, inBody, true},
		"try":        {&lazy[trySyntax]{}, "try { … } catch NAME { … }", inSteps, inBody, false},
		"catch":      {&lazy[catchSyntax]{}, "catch NAME { … }", 0, inBody, false},
		"parallel":   {&lazy[parallelSyntax]{}, "parallel { branch { … } branch { … } }", inSteps, inParallel, false},
		"branch":     {&lazy[branchSyntax]{}, "branch { … }", inParallel, inBody, false},
		"test input": {&lazy[testInputSyntax]{}, "input NAME = VALUE", inTest, 0, false},
		"mock":       {&lazy[mockSyntax]{}, "mock STEP = VALUE [usage TOKENS], or mock STEP fails [STATUS [body VALUE] [headers VALUE]]", inTest, 0, false},
		"expect":     {&lazy[expectSyntax]{}, "expect TEST", inTest, 0, false},
	}
})

// A matcher matches as much of a statement as it can. The reader that it returns stands at the token that stopped it.
type matcher interface {
	match(tokens []token) (syntax, *reader, error)
}

// A lazy builds its parser on first use, so that a run pays only for the statements its files hold.
type lazy[S any] struct {
	once     sync.Once
	parser   *participle.Parser[S]
	trailing []participle.ParseOption
}

func (l *lazy[S]) match(tokens []token) (syntax, *reader, error) {
	l.once.Do(func() {
		// With no lookahead, an alternative is chosen by its first token and never backtracks.
		l.parser = participle.MustBuild[S](participle.Lexer(definition{}), participle.UseLookahead(0))
		l.trailing = append(l.trailing, participle.AllowTrailing(true))
	})
	stream, _ := lexer.Upgrade(&sliceLexer{reader{tokens: tokens}}) // A sliceLexer never fails.
	matched, err := l.parser.ParseFromLexer(stream, l.trailing...)
	return any(matched).(syntax), read(stream), err
}

// A byHand is a matcher that reads what follows a keyword itself, and reports whether that was complete. It is for the
// statements that fill a workflow's body, since participle takes longer over one of those than checking it does.
type byHand func(*reader) (matched syntax, complete bool)

var errIncomplete = errors.New("the statement is incomplete")

func (match byHand) match(tokens []token) (syntax, *reader, error) {
	r := &reader{tokens: tokens, cursor: 1}
	matched, complete := match(r)
	if !complete {
		return matched, r, errIncomplete
	}
	return matched, r, nil
}

// A stepMatcher passes over a well-formed "step NAME =" itself, and leaves any other to the production. Steps are most
// of any file, and participle would take as long over those three tokens as the rest of the step takes.
type stepMatcher struct{ lazy[stepSyntax] }

func (m *stepMatcher) match(tokens []token) (syntax, *reader, error) {
	if tokens[1].Type != tokenWord || tokens[2].Type != '=' {
		return m.lazy.match(tokens)
	}
	r := &reader{tokens: tokens, cursor: 3}
	return &stepSyntax{Work: work{r.step()}}, r, nil
}

// A typeMatcher does the same for "type NAME =". Types are most of a generated library, and participle would copy all
// their tokens.
type typeMatcher struct{ lazy[typeSyntax] }

func (m *typeMatcher) match(tokens []token) (syntax, *reader, error) {
	if tokens[1].Type != tokenWord || IsReserved(tokens[1].Value) || tokens[2].Type != '=' {
		return m.lazy.match(tokens)
	}
	r := &reader{tokens: tokens, cursor: 3}
	return &typeSyntax{Name: newName{nameOf(&tokens[1])}, Type: typeSpec{r.typ()}}, r, nil
}

// innerLiterals are the signs and keywords that some production requires after its first word.
var innerLiterals = []string{"=", ":", ".", "to", "go", "next", "fails"}

// expectedLiteral returns, quoted, the one sign or keyword with which the production could go on after the tokens that
// it has matched, or "" if there is none or a choice. It tries each, since participle tells this only in an error's text.
func (p *production) expectedLiteral(matched []token) (expected string) {
	for _, literal := range innerLiterals {
		// A production matches a literal by its text. The type keeps an expression from taking it instead.
		probe := token{Type: tokenEnd, Value: literal}
		_, r, _ := p.match(append(slices.Clip(matched), probe, token{Type: tokenEnd}, token{Type: lexer.EOF}))
		if r.cursor <= len(matched) {
			continue
		}
		if expected != "" {
			return ""
		}
		expected = quote(literal)
	}
	return expected
}

// definition is the lexer that the productions are built on. Their tokens come from a sliceLexer.
type definition struct{}

func (definition) Symbols() map[string]lexer.TokenType {
	return map[string]lexer.TokenType{"EOF": lexer.EOF, "Word": tokenWord}
}

func (definition) Lex(string, io.Reader) (lexer.Lexer, error) { return nil, errors.ErrUnsupported }

// A sliceLexer hands a statement's tokens to participle, which copies them.
type sliceLexer struct{ from reader }

func (l *sliceLexer) Next() (token, error) { return *l.from.Next(), nil }
