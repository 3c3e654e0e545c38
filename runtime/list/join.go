package list

import (
	"errors"
	"math"
	"slices"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/internal/memory"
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
	first, second, err := keyed(a, b, on)
	if err != nil {
		return merged, err
	}
	next := slices.Repeat([]uint32{none}, b.items.Len) // for each item of b, the next with its key
	index := second.index(func(i, later uint32) { next[i] = later })
	pairs, matched := make([]Pair, 0, a.items.Len), make([]bool, b.items.Len)
	for position, at := range first.match(second, index, false).at {
		i := uint32(position)
		if at == none && (keep == Left || keep == Outer) {
			pairs = append(pairs, Pair{i, none})
		}
		for ; at != none; at = next[at] {
			if err := checkRoom(pairs); err != nil {
				return merged, err
			}
			matched[at], pairs = true, append(pairs, Pair{i, at})
		}
	}
	merged = computed(len(pairs), func(i int) value.Value {
		item := a.items.At(int(pairs[i].a))
		if pairs[i].b == none {
			return item
		}
		return overlay(item, b.items.At(int(pairs[i].b)))
	})
	if keep == Right || keep == Outer {
		merged = Concat(merged, b.items.Pick(unmatched(matched)))
	}
	return merged, nil
}

// checkRoom fails if one more pair would take too much memory. Keys that repeat on both sides multiply the items.
func checkRoom(pairs []Pair) error {
	const few, pairSize = 1 << 20, 8
	if len(pairs) < cap(pairs) || len(pairs) < few {
		return nil
	}
	if len(pairs) > math.MaxInt32/2 {
		return runtime.Fatal(errors.New("the merge gives more than the limit of a billion items"))
	}
	return runtime.Fatal(memory.Check(2 * pairSize * uint64(len(pairs))))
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
	OnlyA, Same []uint32 // positions in a
	OnlyB       []uint32
	Different   []Pair
}

// Compare pairs the items of a and b by the field on, which each item must have
// and no two on one side may share. OnlyB is in b's order, and the rest in a's.
func Compare(a, b Side, on string) (result Comparison, err error) {
	first, second, err := keyed(a, b, on)
	if err != nil {
		return result, err
	}
	var index index
	err = atOnce(first, second, func(s *keyedSide) error {
		x, err := s.uniqueIndex()
		if s == second {
			index = x
		}
		return err
	})
	if err != nil {
		return result, err
	}
	matched := make([]bool, b.items.Len)
	result.Same = make([]uint32, 0, min(a.items.Len, b.items.Len))
	found := first.match(second, index, a.items.Verbatim && b.items.Verbatim)
	for position, at := range found.at {
		i := uint32(position)
		if at == none {
			result.OnlyA = append(result.OnlyA, i)
			continue
		}
		matched[at] = true
		if found.verdicts[i] == equal || found.verdicts[i] == undecided && a.items.At(position).Equal(b.items.At(int(at))) {
			result.Same = append(result.Same, i)
		} else {
			result.Different = append(result.Different, Pair{i, at})
		}
	}
	result.OnlyB = unmatched(matched)
	return result, nil
}

func unmatched(matched []bool) (positions []uint32) {
	for i := range matched {
		if !matched[i] {
			positions = append(positions, uint32(i))
		}
	}
	return positions
}
