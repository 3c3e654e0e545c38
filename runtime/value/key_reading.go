package value

import "slices"

// A Reading makes keys agree with ==. Beside a time, a duration or a decimal, == reads the text or the number on its
// other side as one too, but a key is hashed and ordered with nothing beside it. So a Reading learns in which places
// any of the keys has such a value, and then reads those places of all the keys alike.
type Reading struct {
	time, duration, decimal bool
	parts                   map[keyPlace]*Reading
}

// A keyPlace is a field of an object or a position in a list.
type keyPlace struct {
	field string
	index int
}

// Learn takes a key into account. It reports whether that may change how other keys are read.
func (r *Reading) Learn(key Value) (changed bool) {
	switch {
	case key.kind == KindTime && !r.time:
		r.time, changed = true, true
	case key.kind == KindDuration && !r.duration:
		r.duration, changed = true, true
	case key.exact && !r.decimal:
		r.decimal, changed = true, true
	case key.kind == KindList:
		for i, entry := range key.Entries() {
			changed = r.learnPart(keyPlace{index: i}, entry) || changed
		}
	case key.kind == KindObject:
		for _, m := range key.Members() {
			changed = r.learnPart(keyPlace{field: m.Key}, m.Value) || changed
		}
	}
	return changed
}

func (r *Reading) learnPart(at keyPlace, part Value) bool {
	if !part.coerces() {
		return false
	}
	if r.parts == nil {
		r.parts = map[keyPlace]*Reading{}
	}
	if r.parts[at] == nil {
		r.parts[at] = new(Reading)
	}
	return r.parts[at].Learn(part)
}

// coerces reports whether v is or holds a time, a duration or a decimal.
func (v Value) coerces() bool {
	switch v.kind {
	case KindList:
		return slices.ContainsFunc(v.Entries(), Value.coerces)
	case KindObject:
		return slices.ContainsFunc(v.Members(), func(m Member) bool { return m.Value.coerces() })
	}
	return v.kind == KindTime || v.kind == KindDuration || v.exact
}

// Read gives a key as it is to be hashed and compared.
func (r *Reading) Read(key Value) Value {
	switch {
	case r == nil:
	case key.kind == KindString && r.time && r.duration:
		return key.like(KindTime).like(KindDuration)
	case key.kind == KindString && r.time:
		return key.like(KindTime)
	case key.kind == KindString && r.duration:
		return key.like(KindDuration)
	case key.kind == KindNumber && r.decimal:
		return key.asExact()
	case key.kind == KindList && r.parts != nil:
		entries := slices.Clone(key.Entries())
		for i := range entries {
			entries[i] = r.parts[keyPlace{index: i}].Read(entries[i])
		}
		return List(entries)
	case key.kind == KindObject && r.parts != nil:
		return Object(MapList(key.Members(), func(m Member) Member {
			return Member{Key: m.Key, Value: r.parts[keyPlace{field: m.Key}].Read(m.Value)}
		})...)
	}
	return key
}

// ReadAlike replaces keys by their [Reading], and returns them.
func ReadAlike(keys []Value) []Value {
	var reading Reading
	needed := false
	for _, key := range keys {
		needed = reading.Learn(key) || needed
	}
	for i := 0; needed && i < len(keys); i++ {
		keys[i] = reading.Read(keys[i])
	}
	return keys
}

// MayEqual reports whether two values would be equal if a type declared the times and durations that they spell.
func MayEqual(v, w Value) bool {
	switch {
	case v.kind == KindString && w.kind == KindString:
		return v.str() == w.str() || v.like(spelledKind(v.str())).Equal(w)
	case v.kind == KindList && w.kind == KindList:
		return slices.EqualFunc(v.Entries(), w.Entries(), MayEqual)
	case v.kind == KindObject && w.kind == KindObject:
		return len(v.Members()) == len(w.Members()) && !slices.ContainsFunc(v.Members(), func(m Member) bool {
			other, ok := w.Lookup(m.Key)
			return !ok || !MayEqual(m.Value, other)
		})
	}
	return v.Equal(w)
}

// spelledKind guesses what a text spells, since it takes long to find out by a parse that fails.
func spelledKind(text string) Kind {
	switch {
	case text == "" || text[0] > '9':
		return KindString
	case byteAt(text, len("2006")) == '-' || byteAt(text, len("20060102"))|0x20 == 't':
		return KindTime
	case text[len(text)-1] > '9' || text == "0":
		return KindDuration
	}
	return KindString
}
