package filter

import (
	"slices"
	"strings"

	"github.com/flowc-dev/flowc/runtime/list"
	"github.com/flowc-dev/flowc/runtime/value"
)

// Min gives the least entry that is not null.
func Min[T any](entries []T, dynamic func(T) value.Value) (value.Opt[T], error) {
	return extreme(entries, dynamic, -1)
}

// Max gives the greatest entry that is not null.
func Max[T any](entries []T, dynamic func(T) value.Value) (value.Opt[T], error) {
	return extreme(entries, dynamic, +1)
}

func extreme[T any](entries []T, dynamic func(T) value.Value, sign int) (value.Opt[T], error) {
	var best value.Opt[T]
	var bestValue value.Value
	for i := range entries {
		entry := dynamic(entries[i])
		if entry.IsNull() {
			continue
		}
		order, err := value.Order(entry, bestValue.Or(entry))
		if err != nil {
			return value.Opt[T]{}, value.InEntry(i, err)
		}
		if !best.Valid || order == sign {
			best, bestValue = value.Some(entries[i]), entry
		}
	}
	return best, nil
}

// Join gives the entries as a template shows them, with separator between them.
func Join[T any](entries []T, dynamic func(T) value.Value, separator string) string {
	return strings.Join(value.MapList(entries, func(entry T) string { return dynamic(entry).Text() }), separator)
}

// Sort gives the entries in the order of [value.Compare]. Equal entries keep their order.
func Sort[T any](entries []T, dynamic func(T) value.Value) []T {
	return list.Sort(entries, value.ReadAlike(value.MapList(entries, dynamic)), value.Compare, false)
}

// SortBy is [Sort] on one field of each entry.
func SortBy[T any](entries []T, dynamic func(T) value.Value, field string) []T {
	return Sort(entries, func(entry T) value.Value { return dynamic(entry).Field(field) })
}

// Reverse gives the entries, last first.
func Reverse[T any](entries []T) []T {
	reversed := slices.Clone(entries)
	slices.Reverse(reversed)
	return reversed
}

// Unique gives the first of each set of equal entries.
func Unique[T any](entries []T, dynamic func(T) value.Value) []T {
	keys := list.NewValueSet(len(entries))
	for keys.NeedsKeys() {
		for _, entry := range entries {
			keys.Add(dynamic(entry))
		}
	}
	return list.Dedupe(slices.Clone(entries), keys.IsNew())
}

// Compact gives the entries that are not null.
func Compact[T any](entries []T, dynamic func(T) value.Value) []T {
	return slices.DeleteFunc(slices.Clone(entries), func(entry T) bool { return dynamic(entry).IsNull() })
}

// Pluck gives one field of each entry, or null where it has none.
func Pluck(entries []value.Value, field string) []value.Value {
	return value.MapList(entries, func(entry value.Value) value.Value { return entry.Field(field) })
}

// GroupBy gives a group for each key, in the order first met. Keys are the same where == finds them so.
func GroupBy[T, K, G any](entries []T, keyOf func(T) K, dynamic func(K) value.Value, groupOf func(K, []T) G) []G {
	var groups [][]T
	var key []byte
	positions := map[string]int{}
	keys := value.ReadAlike(value.MapList(entries, func(entry T) value.Value { return dynamic(keyOf(entry)) }))
	for i, entry := range entries {
		key = value.AppendKey(key[:0], keys[i])
		at, known := positions[string(key)]
		if !known {
			at, groups = len(groups), append(groups, nil)
			positions[string(key)] = at
		}
		groups[at] = append(groups[at], entry)
	}
	return value.MapList(groups, func(items []T) G { return groupOf(keyOf(items[0]), slices.Clip(items)) })
}

// Flatten puts the entries of a list's lists end to end. Null adds nothing, and
// any other entry stays as it is.
func Flatten(entries []value.Value) []value.Value {
	var flat []value.Value
	for _, entry := range entries {
		if entry.Kind() == value.KindList || entry.IsNull() {
			flat = append(flat, entry.Entries()...)
		} else {
			flat = append(flat, entry)
		}
	}
	return flat
}

// Keys gives an object's keys, in order.
func Keys(v value.Value) ([]string, error) {
	members, err := v.AsObject()
	return value.MapList(members, func(m value.Member) string { return m.Key }), err
}

// Values gives an object's values, in order.
func Values(v value.Value) ([]value.Value, error) {
	members, err := v.AsObject()
	return value.MapList(members, func(m value.Member) value.Value { return m.Value }), err
}
