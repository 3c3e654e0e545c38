package value

import (
	"strings"

	"github.com/flowc-dev/flowc/runtime/internal/swar"
)

// The records of a file, or the entries of a reply, mostly differ only in their scalars. A layout is an automaton that
// has learned the text between those, so that it can be passed with one comparison in place of being parsed. From
//
//	{"id":7,"tags":["a","b"],"sku":"rug"}
//
// it learns four places, and the gaps of text that lead from each to the next:
//
//	start    {"id":          id
//	id       ,"tags":["      tags[]
//	tags[]   ,"              tags[]
//	tags[]   ],"sku":"       sku
//	sku      }               end
//
// A later record with one tag or ten fits as it is. One with no tags does not: it is parsed, and teaches the gap
// `,"tags":[],"sku":"` from id to sku.
//
// A place is a path, and so stands for the brackets that are open there. Each gap was seen in valid JSON between those
// same brackets. Any walk from start to end, with a valid value at each place, is therefore valid JSON too.
type layout struct {
	schema *Schema
	start  place

	places       map[step]*place
	gaps         int
	maxDepth     int // of the places; what lies deeper is one value
	uses, misses int
}

// A place is where a value stands.
type place struct {
	gaps *gap // that lead on from it, the longest first
}

// A gap is the text from the end of one value to the start of the next. If that is a string, it includes the quote.
type gap struct {
	words, masks [2]uint64
	size         int
	before       valueSort
	to           *place
	other        *gap // the next gap from the same place

	field    int    // that the value is for, which may be undeclared
	required uint64 // the bit of the field, if it is required
	depth    int    // how many brackets are open
}

// gapSize is the most text in a gap. A longer one is a chain of gaps.
const gapSize = 16

// A valueSort says what follows a gap.
type valueSort uint8

const (
	aString valueSort = iota
	aScalar           // a number, true, false or null
	aListOrObject
	moreGap
	theEnd
)

// follow reads an object into the targets of [Decoder.Struct]. If the object does not fit the layout, or a part that is
// skipped has a fault, it reports false and leaves the cursor where it was.
func (l *layout) follow(d *Decoder, targets []any) (fits bool, err error) {
	pos, depth, memoryUsed := d.pos, d.depth, d.memoryUsed
	g, seen := d.walk(&l.start, targets, 0)
	for ; g != nil && g.before != theEnd; g, seen = d.walk(g.to, targets, seen) {
		if d.linesFollow { // Only a walk is sure to stop at the line's end.
			d.text, _, _ = strings.Cut(d.text, "\n")
			d.linesFollow = false
		}
		d.depth = depth + g.depth
		if g.field == undeclared {
			if d.Skip() != nil {
				break
			}
		} else if err := d.read(targets[g.field]); err != nil {
			return true, InField(l.schema.Keys[g.field], err)
		}
	}
	d.depth = depth
	if g != nil && g.before == theEnd && seen == 1<<len(l.schema.Required)-1 {
		return true, nil
	}
	d.pos, d.memoryUsed = pos, memoryUsed
	return false, nil
}

// walk passes gaps and plain scalars, from a place on. It stops with the cursor at the end of the object or at a value
// that takes more work, and returns the gap before that. It returns nil if no gap fits. seen gathers the required fields.
//
// Most of the time that a large file takes is spent in this loop.
func (d *Decoder) walk(at *place, targets []any, seen uint64) (*gap, uint64) {
	text, pos, last := d.text, d.pos, len(d.text)
	if !d.padded {
		last -= Padding
	}
	for pos <= last {
		g, low, high := at.gaps, swar.Word(text, pos), swar.Word(text, pos+8)
		for g != nil && (low^g.words[0])&g.masks[0]|(high^g.words[1])&g.masks[1] != 0 {
			g = g.other
		}
		if g == nil {
			break
		}
		at, pos, seen = g.to, pos+g.size, seen|g.required
		switch g.before {
		case aString:
			end := endOfPlain(text, pos, last)
			if byteAt(text, end) == '"' && (g.field == undeclared || setString(targets[g.field], d.stablePadded(text[pos:end]))) {
				pos = end + 1
				continue
			}
			pos--
		case aScalar:
			if n, end := scanNumber(text, pos); end >= 0 && (g.field == undeclared || setNumber(targets[g.field], n)) {
				pos = end
				continue
			}
			if end := endOfWord(text, pos); end >= 0 && (g.field == undeclared || setWord(targets[g.field], text[pos])) {
				pos = end
				continue
			}
		case moreGap:
			continue
		}
		if pos <= len(text) {
			d.pos = pos
			return g, seen
		}
	}
	return nil, 0
}
