package list

import (
	"cmp"
	"slices"

	"github.com/flowc-dev/flowc/runtime/value"
)

// Keep says which unmatched items a merge keeps.
type Keep string

// The values of a merge's keep field.
const (
	Inner Keep = "inner"
	Left  Keep = "left"
	Right Keep = "right"
	Outer Keep = "outer"
)

// Merge joins each item of a with each item of b that has the same value in the
// field on; b's other fields win. The result is in a's order, and b's unmatched
// items come last. As in SQL, a null or missing key matches nothing.
func Merge(a, b Side, on string, keep Keep) (merged Items[value.Value], err error) {
	first, second, err := keysOf(a, b, on)
	if err != nil {
		return merged, err
	}
	index, matched := newIndex(second), make([]bool, second.Len)
	pairs := make([]pair, 0, first.Len)
	for i := range first.Len {
		at := index.find(first.At(i))
		if at == none && (keep == Left || keep == Outer) {
			pairs = append(pairs, pair{i, none})
		}
		for ; at != none; at = index.after(at) {
			matched[at], pairs = true, append(pairs, pair{i, at})
		}
	}
	merged = joined(a, b, pairs, overlay)
	if keep == Right || keep == Outer {
		merged = Concat(merged, b.items.Pick(unmatched(matched)))
	}
	return merged, nil
}

// A pair is the positions of an item of a and of its match in b, or none.
type pair struct{ a, b int }

// joined returns what join makes of each pair. An item with no match stays as it is.
func joined(a, b Side, pairs []pair, join func(a, b value.Value) value.Value) Items[value.Value] {
	return Items[value.Value]{len(pairs), func(i int) value.Value {
		if pairs[i].b == none {
			return a.items.At(pairs[i].a)
		}
		return join(a.items.At(pairs[i].a), b.items.At(pairs[i].b))
	}}
}

// fewFields is the most fields that overlay searches one by one.
const fewFields = 64

// overlay returns an object with the fields of both, and b's value for those that they share.
func overlay(a, b value.Value) value.Value {
	under, over := a.Members(), b.Members()
	if len(under) > fewFields {
		return value.Object(slices.Concat(under, over)...)
	}
	var scratch [16]value.Member
	members := append(scratch[:0], under...)
	for _, member := range over {
		if i := slices.IndexFunc(under, func(m value.Member) bool { return m.Key == member.Key }); i >= 0 {
			members[i] = member
		} else {
			members = append(members, member)
		}
	}
	return value.Object(slices.Clone(members)...)
}

// A Comparison tells what leaves by each port of a compare step.
type Comparison struct {
	OnlyA, Same []int // positions in a
	OnlyB       []int
	Different   Items[value.Value] // { a, b } for each pair
}

// Compare pairs the items of a and b by the field on, which each item must have
// and no two on one side may share. OnlyB is in b's order, and the rest in a's.
func Compare(a, b Side, on string) (result Comparison, err error) {
	first, second, err := keysOf(a, b, on)
	if err != nil {
		return result, err
	}
	index, matched := newIndex(second), make([]bool, second.Len)
	if err := cmp.Or(newIndex(first).checkUnique(on, "first"), index.checkUnique(on, "second")); err != nil {
		return result, err
	}
	var different []pair
	for i := range first.Len {
		at := index.find(first.At(i))
		if at == none {
			result.OnlyA = append(result.OnlyA, i)
			continue
		}
		matched[at] = true
		if a.items.At(i).Equal(b.items.At(at)) {
			result.Same = append(result.Same, i)
		} else {
			different = append(different, pair{i, at})
		}
	}
	result.OnlyB, result.Different = unmatched(matched), joined(a, b, different, func(a, b value.Value) value.Value {
		return value.Object(value.Member{Key: "a", Value: a}, value.Member{Key: "b", Value: b})
	})
	return result, nil
}

func unmatched(matched []bool) (positions []int) {
	for i := range matched {
		if !matched[i] {
			positions = append(positions, i)
		}
	}
	return positions
}
