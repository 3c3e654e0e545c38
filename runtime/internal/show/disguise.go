package show

import (
	"maps"
	"slices"
	"strings"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/shared/route"
	"github.com/flowc-dev/flowc/runtime/value"
)

// A disguise finds stand-ins for the data in a script, by trying which leave the run's course as it was.
type disguise struct {
	real       script
	sameCourse func(script) bool
	size       int // of the script, in values
	words      *standIns
	figures    figures
	// texts holds the other strings of each field, and holders counts each one's places in the fields that are still real.
	texts   map[string][]string
	holders map[string]int
}

// disguised returns the script with stand-ins. All its strings have one, and needed names the fields whose real strings
// it would need to take the run's path. Numbers and times have one only where the path allows: kept names the fields
// of the others.
func (s script) disguised(sameCourse func(script) bool) (_ script, needed, kept []string) {
	d := &disguise{
		real: s, sameCourse: sameCourse, words: newStandIns(s.workflow), texts: map[string][]string{}, holders: map[string]int{},
		figures: figures{numbers: map[string]*figure{}, times: map[string]*figure{}},
	}
	s.rewritten(func(field string, v value.Value) value.Value {
		d.size++
		if !d.figures.add(field, v) && v.Kind() == value.KindString {
			d.texts[field] = append(d.texts[field], v.Text())
		}
		return v
	})
	d.figures.invent(s.run.Started, d.words.taken)
	d.current() // This numbers the words in their order.
	fields := slices.Sorted(maps.Keys(d.texts))
	d.hold(fields, 1)
	needed = d.replaceTexts(fields)
	d.replaceFigures()
	d.hold(needed, -1)
	return d.current(), needed, d.figures.realFields()
}

// current returns the script with the stand-ins that have been chosen so far.
func (d *disguise) current() script {
	return d.real.rewritten(func(_ string, v value.Value) value.Value {
		if f := d.figures.of(v); f != nil {
			return f.shown(v)
		}
		if v.Kind() != value.KindString || d.holders[v.Text()] > 0 {
			return v
		}
		return value.String(d.words.replace(v.Text(), d.figures.forDigits))
	})
}

func (d *disguise) hold(fields []string, change int) {
	for _, field := range fields {
		for _, text := range d.texts[field] {
			d.holders[text] += change
		}
	}
}

// replaceTexts lets go of the strings of some fields, and returns those fields that it must hold on to. Few fields
// matter, so halving finds them in few tries.
func (d *disguise) replaceTexts(fields []string) (needed []string) {
	d.hold(fields, -1)
	if len(fields) == 0 || d.sameCourse(d.current()) {
		return nil
	}
	d.hold(fields, 1)
	if len(fields) == 1 {
		return []string{fields[0]}
	}
	return append(d.replaceTexts(fields[:len(fields)/2]), d.replaceTexts(fields[len(fields)/2:])...)
}

// replaceFigures halves the figures until a part can take its low or its high stand-ins. Each try is a run, so a large
// script has fewer. Large parts come first, so that one stubborn field does not use them up.
func (d *disguise) replaceFigures() {
	const fewestTries, valuesToTry = 32, 2_000_000
	parts := make([][]*figure, 2) // The times start as one part, since a workflow compares those of different fields.
	for _, f := range d.figures.sorted {
		if f.isNumber() {
			parts[0] = append(parts[0], f)
		} else {
			parts[1] = append(parts[1], f)
		}
	}
	for tries := max(fewestTries, valuesToTry/max(d.size, 1)); tries > 0 && len(parts) > 0; tries -= 2 {
		part := parts[0]
		parts = parts[1:]
		fits := func(c choice) bool {
			choose(part, c)
			return d.sameCourse(d.current())
		}
		if len(part) == 0 || fits(low) || fits(high) {
			continue
		}
		choose(part, actual)
		if at := middle(part); at > 0 {
			parts = append(parts, part[:at], part[at:])
		}
	}
}

// rewritten returns the script with each scalar, and each key that is data, replaced by what change gives. field names
// its place, as in "orders.customer.name", whatever the lists on the way.
func (s script) rewritten(change func(field string, v value.Value) value.Value) script {
	var rewrite func(field string, v value.Value) value.Value
	rewrite = func(field string, v value.Value) value.Value {
		switch {
		case field == "input."+route.RequestKey+".method":
			return v
		case v.Kind() == value.KindList:
			return value.ListOf(v.Entries(), func(entry value.Value) value.Value { return rewrite(field, entry) })
		case v.Kind() == value.KindObject:
			return value.Object(value.MapList(v.Members(), func(m value.Member) value.Member {
				if field == "input" || field == "config" || strings.HasSuffix(field, "headers") || isFieldName(m.Key) {
					return member(m.Key, rewrite(field+"."+m.Key, m.Value))
				}
				return member(change("the keys of "+field, value.String(m.Key)).Text(), rewrite(field+".*", m.Value))
			})...)
		}
		return change(field, v)
	}
	changed := s
	changed.inputs, changed.configs, changed.mocks = rewrite("input", s.inputs), rewrite("config", s.configs), map[*runtime.Step][]mock{}
	for i := range s.workflow.Steps {
		step := &s.workflow.Steps[i]
		for _, m := range s.mocks[step] {
			m.value, m.headers = rewrite(step.Name, m.value), rewrite(step.Name+".$headers", m.headers)
			changed.mocks[step] = append(changed.mocks[step], m)
		}
	}
	return changed
}

// isFieldName tells a key such as "address1" from one that is data, such as an id or an email address.
func isFieldName(key string) bool {
	return isIdentifier(key) && !strings.ContainsAny(key[:max(len(key)-2, 0)], "0123456789")
}
