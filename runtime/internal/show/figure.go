package show

import (
	"cmp"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/flowc-dev/flowc/runtime/value"
)

// A figure is a number or a time in a script. A workflow mostly compares one with a limit, so it has two stand-ins, at
// either end of its range. They follow from its rank among its like, and so say nothing else of it.
type figure struct {
	forms  [3]value.Value // by choice; those of a time are instants
	choice choice
	fields []string // where it stands
}

// A choice is which form of a figure the test has.
type choice int

const (
	actual choice = iota
	low           // the least number of its length, or a time close to the run
	high          // the greatest, or a time far from the run
)

// shown returns what the test has for one of the figure's spellings.
func (f *figure) shown(v value.Value) value.Value {
	switch {
	case f.choice == actual:
		return v
	case v.IsNumeric():
		return f.forms[f.choice]
	}
	return spellLike(v, instantOf(f.forms[f.choice]))
}

func (f *figure) isNumber() bool { return f.forms[actual].IsNumeric() }

func choose(part []*figure, c choice) {
	for _, f := range part {
		f.choice = c
	}
}

// middle returns where to halve some of the sorted figures, which is between fields if they have several.
func middle(part []*figure) int {
	var starts []int
	for i := 1; i < len(part); i++ {
		if part[i].fields[0] != part[i-1].fields[0] {
			starts = append(starts, i)
		}
	}
	if starts == nil {
		return len(part) / 2
	}
	return starts[len(starts)/2]
}

// figures are those of one script.
type figures struct {
	numbers, times map[string]*figure // by their text; the spellings of an instant share one
	sorted         []*figure          // by their first field, and then by value
}

// of returns the figure that v is, or nil.
func (all *figures) of(v value.Value) *figure {
	if v.IsNumeric() {
		return all.numbers[v.Text()]
	}
	return all.times[v.Text()]
}

// add notes a value of a field, and reports whether it is a figure. Zero is none, since no other number is like it.
func (all *figures) add(field string, v value.Value) bool {
	byText, text := all.numbers, v.Text()
	if instant, isTime := timeIn(v); isTime {
		byText, v = all.times, value.Time(instant.UTC())
	} else if !v.IsNumeric() || v.Equal(value.Int(0)) {
		return false
	}
	f := byText[v.Text()]
	if f == nil {
		f = &figure{forms: [3]value.Value{actual: v}}
		all.sorted = append(all.sorted, f)
	}
	byText[text], byText[v.Text()] = f, f
	if !slices.Contains(f.fields, field) {
		f.fields = append(f.fields, field)
	}
	return true
}

func timeIn(v value.Value) (time.Time, bool) {
	if text := v.Text(); v.Kind() != value.KindString || len(text) < len(time.DateOnly) || !isDigit(text[0]) {
		return time.Time{}, false
	}
	instant, err := v.AsTime()
	return instant, err == nil
}

// invent gives each figure its stand-ins. It adds those that strings share to the words that are taken.
func (all *figures) invent(started time.Time, taken map[string]bool) {
	slices.SortStableFunc(all.sorted, func(a, b *figure) int { return value.Compare(a.forms[actual], b.forms[actual]) })
	var times []*figure
	byShape := map[string][]*figure{}
	for _, f := range all.sorted {
		if f.isNumber() {
			shape := shapeOf(f.forms[actual].Text())
			byShape[shape] = append(byShape[shape], f)
		} else {
			times = append(times, f)
		}
	}
	for shape, numbers := range byShape {
		inventNumbers(shape, numbers)
	}
	inventTimes(times, started)
	for text, f := range all.numbers {
		if all.forDigits(text) != "" {
			taken[text], taken[f.forms[low].Text()], taken[f.forms[high].Text()] = true, true, true
		}
	}
	slices.SortStableFunc(all.sorted, func(a, b *figure) int { return cmp.Compare(a.fields[0], b.fields[0]) })
}

// forDigits returns what the test has for a run of digits that is also a number, so that an id is replaced alike in
// a string. Otherwise it returns "". A short run is likelier to be the same by chance.
func (all *figures) forDigits(digits string) string {
	const shortestID = 3
	if f := all.numbers[digits]; f != nil && len(digits) >= shortestID {
		return f.shown(f.forms[actual]).Text()
	}
	return ""
}

// realFields returns the fields in which a figure has no stand-in.
func (all *figures) realFields() (fields []string) {
	for _, f := range all.sorted {
		if f.choice == actual {
			fields = append(fields, f.fields...)
		}
	}
	slices.Sort(fields)
	return slices.Compact(fields)
}

// shapeOf returns a number's text with # for each digit from its first that is not 0, up to its exponent.
func shapeOf(text string) string {
	shape := []byte(text)
	for i := max(strings.IndexAny(text, "123456789"), 0); i < len(text) && text[i]|0x20 != 'e'; i++ {
		if isDigit(text[i]) {
			shape[i] = '#'
		}
	}
	return string(shape)
}

// inventNumbers gives stand-ins to the sorted numbers of one shape.
func inventNumbers(shape string, numbers []*figure) {
	if shape[0] == '-' {
		slices.Reverse(numbers)
	}
	least := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(strings.Count(shape, "#")-1)), nil)
	end := new(big.Int).Mul(least, big.NewInt(10))
	if strings.Contains(shape, ".") && least.BitLen() > 1 { // 10.0 would be printed as a whole number.
		least.Add(least, big.NewInt(1))
	}
	spell := func(from *big.Int, offset int) value.Value {
		digits, text := new(big.Int).Add(from, big.NewInt(int64(offset))).String(), []byte(shape)
		for i := range text {
			if text[i] == '#' {
				text[i], digits = digits[0], digits[1:]
			}
		}
		return value.NumberLiteral(string(text))
	}
	for rank, f := range numbers {
		f.forms[low], f.forms[high] = spell(least, rank), spell(end, rank-len(numbers))
	}
}

// inventTimes gives stand-ins to sorted times. Their days are put in a row around the run's, and the times of each day
// in a row after its midnight.
func inventTimes(times []*figure, started time.Time) {
	const day, farDays = 24 * time.Hour, 100 * 365
	today := started.Truncate(day)
	instants := append(value.MapList(times, func(f *figure) time.Time { return instantOf(f.forms[actual]) }), today)
	slices.SortFunc(instants, time.Time.Compare)
	instants = slices.CompactFunc(instants, time.Time.Equal)
	days := slices.CompactFunc(value.MapList(instants, func(t time.Time) time.Time { return t.Truncate(day) }), time.Time.Equal)
	rank := func(in []time.Time, t time.Time) int {
		at, _ := slices.BinarySearchFunc(in, t, time.Time.Compare)
		return at
	}
	for _, f := range times {
		instant := instantOf(f.forms[actual])
		midnight := instant.Truncate(day)
		away := rank(days, midnight) - rank(days, today)
		near := today.UTC().AddDate(0, 0, away)
		if first := rank(instants, midnight.Add(1)); instant.After(midnight) {
			gap := time.Minute // which any form with a clock can show
			for count := rank(instants, midnight.Add(day)) - first; gap*time.Duration(count+1) > day; {
				gap /= 60
			}
			if away == 0 && instant.After(started) { // It stays after the run's start, at the end of that day.
				first, near = rank(instants, midnight.Add(day))+1, near.Add(day)
			}
			near = near.Add(gap * time.Duration(rank(instants, instant)-first+1))
		}
		f.forms[low], f.forms[high] = value.Time(near), value.Time(near.AddDate(0, 0, cmp.Compare(away, 0)*farDays))
	}
}

func instantOf(v value.Value) time.Time {
	instant, _ := v.AsTime() // add has found it to be one
	return instant
}

// spellLike returns a time in the form and at the offset of a text in ISO 8601.
func spellLike(text value.Value, t time.Time) value.Value {
	t = t.In(time.FixedZone(instantOf(text).Zone())) // Parsing may give the local zone, whose offset changes with the date.
	digits, spelled := strings.Replace(t.Format("20060102150405.000000000"), ".", "", 1), []byte(text.Text())
	for i, c := range spelled {
		if i >= len(time.DateOnly) && (c == '+' || c == '-') {
			break
		}
		if isDigit(c) {
			spelled[i], digits = digits[0], digits[1:]+"0"
		}
	}
	return value.String(string(spelled))
}
