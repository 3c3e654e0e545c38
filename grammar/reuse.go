package grammar

import (
	"runtime"

	"github.com/flowc-dev/flowc/internal/ahead"
)

// A settled statement has no error, and reads the same by braces or by indentation. So whoever has read it, no parser
// need read it again. That lets the parts of a large file be read at once, a second reading skip all but the statements
// around a mistake, and a [Draft] skip all but those around an edit.
type settled struct {
	// stmt is nil for a statement that turned out not to be settled.
	stmt Stmt
	// start and end are where the parser stood before and after it.
	start, end int
	// deepest is how far blocks nest in it.
	deepest int32
	// stands is where it reads this way.
	stands scope
}

// A reading is what a parser has met in a stretch of text, in order. A statement comes before those in its bodies.
type reading struct {
	settled  []settled
	comments []Comment
}

// cut removes and returns what starts before offset.
func (r *reading) cut(offset int) reading {
	var stmts, comments int
	for stmts < len(r.settled) && r.settled[stmts].start < offset {
		stmts++
	}
	for comments < len(r.comments) && r.comments[comments].Span.Start < offset {
		comments++
	}
	before := reading{r.settled[:stmts], r.comments[:comments]}
	*r = reading{r.settled[stmts:], r.comments[comments:]}
	return before
}

// A part is a reading from start on. The first call of read waits for it.
type part struct {
	start int
	read  func() reading
}

// smallestPart is the fewest bytes that are worth a goroutine.
const smallestPart = 16 << 10

// partsOf returns how many parts a text is read in.
func partsOf(text string) int { return min(len(text)/smallestPart, runtime.GOMAXPROCS(0)) }

// readAhead starts to read all but the first of so many equal parts.
func readAhead(text string, parts int) (started []part) {
	for i := 1; i < parts; i++ {
		start, end := len(text)/parts*i, len(text)/parts*(i+1)
		started = append(started, part{start, ahead.Start(func() reading { return guessStatements(text, start, end) })})
	}
	return started
}

// guessStatements reads each line between start and end that looks like a statement. One that is not, being inside
// a string or an object, does no harm: nobody asks for a statement there.
func guessStatements(text string, start, end int) reading {
	p := &parser{scanner: scanner{text: text, pos: start}, depth: 1}
	for p.pos = p.blankEnd(p.lineEnd(start)); p.pos < end; p.pos = p.blankEnd(p.pos) {
		if startsInSteps(text[p.pos:]) {
			p.next(inBody, p.indentAt(p.pos), nil)
		} else {
			p.pos = p.lineEnd(p.pos)
		}
	}
	return p.reading()
}

func startsInSteps(text string) bool {
	production := productionOf(wordAt(text, 0))
	return production != nil && production.stands == inSteps
}

func (p *parser) reading() reading { return reading{p.settled, p.comments} }

// next returns the statement at pos, and notes it if it is settled.
func (p *parser) next(where scope, indent int, earlier []Stmt) Stmt {
	if where == inSwitch || where == anywhere {
		return p.statement(where, indent, earlier)
	}
	if stmt := p.reuse(where); stmt != nil {
		return stmt
	}
	start, entry, errors, doubts, deepest := p.pos, len(p.settled), len(p.errors), p.doubts, p.deepest
	p.settled, p.deepest = append(p.settled, settled{start: start}), p.depth
	stmt := p.statement(where, indent, earlier)
	if _, bad := stmt.(*Bad); !bad && len(p.errors) == errors && p.doubts == doubts && p.refusal == nil {
		if where&inSteps != 0 && startsInSteps(p.text[start:]) {
			where = inSteps
		}
		p.settled[entry] = settled{stmt, start, p.pos, int32(p.deepest - p.depth), where}
	}
	p.deepest = max(p.deepest, deepest)
	return stmt
}

// reuse moves past the statement at pos and returns it, if it is known.
func (p *parser) reuse(where scope) Stmt {
	for len(p.ahead) > 0 && p.ahead[0].start <= p.pos {
		p.known, p.ahead = p.ahead[0].read(), p.ahead[1:]
	}
	if p.known.cut(p.pos); len(p.known.settled) == 0 {
		return nil
	}
	known := p.known.settled[0]
	deepest := p.depth + int(known.deepest)
	if known.start > p.pos || known.stands&where == 0 || deepest > MaxDepth {
		return nil
	}
	inside := p.known.cut(known.end)
	p.settled, p.comments = append(p.settled, inside.settled...), append(p.comments, inside.comments...)
	p.pos, p.deepest = known.end, max(p.deepest, deepest)
	return known.stmt
}
