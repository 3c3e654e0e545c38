package value

import (
	"slices"
	"sync"
)

// Keys describes the declared fields of an object type to [Decoder.Struct].
type Keys struct {
	Names    []string
	Required []int // the positions of those that an object must have

	indexed sync.Once
	index   map[string]int
}

// undeclared is the position of a key that is not among the names.
const undeclared = -1

// position returns where a key is among the names.
func (k *Keys) position(key string) int {
	const few = 16
	if len(k.Names) <= few {
		return slices.Index(k.Names, key)
	}
	k.indexed.Do(func() {
		k.index = make(map[string]int, len(k.Names))
		for i, name := range k.Names {
			k.index[name] = i + 1
		}
	})
	return k.index[key] - 1
}

// Struct reads an object into the fields of a struct, and checks and skips its other members. There is a target for
// each of the keys: a pointer to a string, an int64, a float64 or a Value, or else a func() error that reads the field.
//
// raw, unless it is nil, is given the object's text. It is left alone for an outermost object of which only some fields
// are ever read.
func (d *Decoder) Struct(keys *Keys, raw *Record, targets ...any) (err error) {
	header := d.header
	switch {
	case d.depth > 0:
		header = nil
		d.copyText() // for raw
	case d.cells != nil:
		return d.cells.read(d, keys, targets)
	}
	d.peek()
	start := d.pos
	if header != nil {
		err = d.parseMembers(keys, targets)
	} else {
		err = d.readMembers(keys, targets)
	}
	if err == nil && raw != nil && !d.borrowed {
		*raw = Record{d.text[start:d.pos], header}
	}
	return err
}

// readMembers reads a JSON object by the layout of those before it, or else parses it and learns from it.
func (d *Decoder) readMembers(keys *Keys, targets []any) error {
	l, start := d.layoutFor(keys), d.pos
	if l == nil {
		return d.parseMembers(keys, targets)
	}
	if fits, err := l.follow(d, targets); fits {
		return err
	}
	d.parsingAgain = true // or each level of a nested type could double the work
	err := d.parseMembers(keys, targets)
	d.parsingAgain = false
	if err == nil {
		l.learn(d.text[start:d.pos])
	}
	return err
}

func (d *Decoder) parseMembers(keys *Keys, targets []any) error {
	seen := append(make([]bool, 0, 64), make([]bool, len(targets))...)
	members := d.Object()
	for next := 0; members.Next(); {
		field := next // Keys mostly come in their declared order.
		if field == len(keys.Names) || keys.Names[field] != members.Key {
			field = keys.position(members.Key)
		}
		if field == undeclared {
			members.Err = d.Skip()
		} else {
			members.Err, seen[field], next = d.read(targets[field]), true, field+1
		}
	}
	for _, field := range keys.Required {
		if members.Err == nil && !seen[field] {
			return MissingField(keys.Names[field])
		}
	}
	return members.Err
}

// MissingField makes the error for a required field that an object lacks.
func MissingField(name string) error { return InField(name, Errorf("required, but missing")) }

// read reads the next value into a target.
func (d *Decoder) read(target any) error {
	switch to := target.(type) {
	case *string:
		return d.String(to)
	case *int64:
		return d.Int(to)
	case *float64:
		return d.Number(to)
	case *Value:
		return d.Value(to)
	}
	return target.(func() error)()
}

// setString gives a target a string, and reports whether it takes that as it is.
func setString(target any, s string) bool {
	if to, ok := target.(*string); ok {
		*to = s
		return true
	}
	to, ok := target.(*Value)
	if ok {
		*to = String(s)
	}
	return ok
}

// setNumber gives a target a number, and reports whether it takes that as it is.
func setNumber(target any, n numberParts) bool {
	if to, ok := target.(*int64); ok && n.isShortInt() {
		*to = n.mantissa
	} else if to, ok := target.(*float64); ok && n.isShortFloat() {
		*to = n.float()
	} else if to, ok := target.(*Value); ok && (n.isShortInt() || n.isShortFloat()) {
		*to = n.value()
	} else {
		return false
	}
	return true
}
