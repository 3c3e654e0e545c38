package value

import (
	"slices"
	"strings"

	"github.com/flowc-dev/flowc/runtime/internal/swar"
)

const (
	// warmUp is how many objects are parsed before a layout is worth learning.
	warmUp = 16
	// maxLayoutDepth is the deepest that a layout follows lists and objects.
	maxLayoutDepth = 16
	// maxGaps is the most that a layout learns. Objects whose keys are data, such as ids, would teach it for ever.
	maxGaps = 1024
)

// layoutFor returns the layout of the objects that have these keys, or nil if it is not worth trying.
func (d *Decoder) layoutFor(schema *Schema) *layout {
	const maxRequired = 64 // one bit each
	d.objects++
	switch {
	case d.objects <= warmUp, d.parsingAgain, len(schema.Required) > maxRequired, d.depth > MaxDepth-maxLayoutDepth:
		return nil
	case d.depth == 0 && !d.padded: // A layout could not reach its end.
		return nil
	}
	l := d.knownLayout(schema)
	if l == nil {
		d.layouts = append(d.layouts, &layout{schema: schema, maxDepth: maxLayoutDepth})
		return nil
	}
	l.uses++
	if !l.pays() {
		return nil
	}
	return l
}

func (d *Decoder) knownLayout(schema *Schema) *layout {
	for _, l := range d.layouts {
		if l.schema == schema {
			return l
		}
	}
	return nil
}

// pays reports whether enough objects fit. One that is not tried counts as a use, so a layout gets further chances.
func (l *layout) pays() bool { return l.gaps <= maxGaps && l.misses <= maxGaps/8+l.uses/2 }

// learn adds the gaps of an object, which is valid JSON.
func (l *layout) learn(object string) {
	l.misses++
	lesson := lesson{Decoder: Decoder{text: object, trusted: true}, layout: l, at: &l.start}
	for members := lesson.Object(); members.Next() && l.gaps <= maxGaps; {
		lesson.value(l.place(step{nil, '{', members.Key}), l.schema.position(members.Key), 1)
	}
	if l.gaps <= maxGaps {
		lesson.addGap(gap{before: theEnd})
	} else if l.maxDepth > 1 { // The outermost keys may still be the same each time.
		*l = layout{schema: l.schema, maxDepth: 1}
	}
}

// A step is the last part of a path: a key of an object, or any entry of a list.
type step struct {
	from    *place
	bracket byte
	key     string
}

func (l *layout) place(last step) *place {
	if l.places == nil {
		l.places = map[step]*place{}
	}
	found := l.places[last]
	if found == nil {
		found, last.key = new(place), strings.Clone(last.key)
		l.places[last] = found
	}
	return found
}

// A lesson goes through one object, and adds its gaps to a layout.
type lesson struct {
	Decoder
	layout *layout
	at     *place // of the latest value
	from   int    // where that ended
}

// value passes the value at a place. The parts of a declared field are left to its own decoder.
func (s *lesson) value(at *place, field, depth int) {
	first := s.peek()
	g := gap{before: aScalar, to: at, field: field, depth: depth}
	switch {
	case first == '"':
		g.before = aString
	case first != '{' && first != '[':
	case field != undeclared || depth >= s.layout.maxDepth:
		g.before = aListOrObject
	default:
		open := s.List
		if first == '{' {
			open = s.Object
		}
		for parts := open(); s.layout.gaps <= maxGaps && parts.Next(); {
			s.value(s.layout.place(step{at, first, parts.Key}), undeclared, depth+1)
		}
		return
	}
	if bit := slices.Index(s.layout.schema.Required, field); bit >= 0 {
		g.required = 1 << bit
	}
	s.addGap(g)
	_ = s.Skip() // The text has been checked.
	s.from = s.pos
}

// addGap adds the text since the latest value as a gap, or as a chain that ends in g.
func (s *lesson) addGap(g gap) {
	text := s.text[s.from:s.pos]
	if g.before == aString {
		text = s.text[s.from : s.pos+1]
	}
	for ; len(text) > gapSize && s.layout.gaps <= maxGaps; text = text[gapSize:] {
		s.link(text[:gapSize], gap{before: moreGap, to: new(place)})
	}
	if len(text) <= gapSize {
		s.link(text, g)
	}
}

// link moves on by a gap with this text, which it adds unless the place has one.
func (s *lesson) link(text string, g gap) {
	var bytes, mask [gapSize]byte
	g.size = copy(bytes[:], text)
	for i := range g.size {
		mask[i] = 0xFF
	}
	for i := range g.words {
		g.words[i], g.masks[i] = swar.Word(stringOf(bytes[:]), 8*i), swar.Word(stringOf(mask[:]), 8*i)
	}
	next := &s.at.gaps
	for ; *next != nil && (*next).size >= g.size; next = &(*next).other {
		// A value of another sort can be read after the same gap, though not as quickly.
		if known := *next; known.words == g.words && (known.before == moreGap) == (g.before == moreGap) {
			s.at = known.to
			return
		}
	}
	added := g
	added.other, *next, s.at = *next, &added, g.to
	s.layout.gaps++
}
