package value

import (
	"slices"
	"sync"
)

// A Schema describes the declared fields of an object type to [Decoder.Struct].
type Schema struct {
	Header         // their names
	Required []int // the positions of those that an object must have

	indexed sync.Once
	index   map[string]int
}

// undeclared is the position of a key that is not among the names.
const undeclared = -1

// position returns where a key is among the names.
func (s *Schema) position(key string) int {
	const few = 16
	if len(s.Keys) <= few {
		return slices.Index(s.Keys, key)
	}
	s.indexed.Do(func() {
		s.index = make(map[string]int, len(s.Keys))
		for i, name := range s.Keys {
			s.index[name] = i + 1
		}
	})
	return s.index[key] - 1
}

// Struct reads an object into the fields of a struct, and checks and skips its other members. There is a target for
// each of the keys: a pointer to a Value, or to a string, an int64, a float64, a bool or a time.Time or an Opt of one, or
// else a func() error that reads the field.
//
// raw, unless it is nil, is given the object's text. It is left alone for an outermost object of which only some fields
// are ever read.
func (d *Decoder) Struct(schema *Schema, raw *Record, targets ...any) (err error) {
	header := d.header
	if d.depth > 0 {
		header = nil
		d.copyText() // for raw
	}
	d.peek()
	start := d.pos
	if header != nil {
		err = d.readRow(schema, targets)
	} else {
		err = d.readMembers(schema, targets)
	}
	if err == nil && raw != nil && !d.borrowed {
		*raw = Record{d.text[start:d.pos], header}
	}
	return err
}

// readMembers reads a JSON object by the layout of those before it, or else parses it and learns from it.
func (d *Decoder) readMembers(schema *Schema, targets []any) error {
	l, start := d.layoutFor(schema), d.pos
	if l == nil {
		return d.parseMembers(schema, targets)
	}
	if fits, err := l.follow(d, targets); fits {
		return err
	}
	d.parsingAgain = true // or each level of a nested type could double the work
	err := d.parseMembers(schema, targets)
	d.parsingAgain = false
	if err == nil {
		l.learn(d.text[start:d.pos])
	}
	return err
}

func (d *Decoder) parseMembers(schema *Schema, targets []any) error {
	seen := append(make([]bool, 0, 64), make([]bool, len(targets))...)
	members := d.Object()
	for next := 0; members.Next(); {
		field := next // Keys mostly come in their declared order.
		if field == len(schema.Keys) || schema.Keys[field] != members.Key {
			field = schema.position(members.Key)
		}
		if field == undeclared {
			members.Err = d.Skip()
		} else {
			members.Err, seen[field], next = d.read(targets[field]), true, field+1
		}
	}
	for _, field := range schema.Required {
		if members.Err == nil && !seen[field] {
			return MissingField(schema.Keys[field])
		}
	}
	return members.Err
}

// MissingField makes the error for a required field that an object lacks.
func MissingField(name string) error { return InField(name, Errorf("required, but missing")) }
