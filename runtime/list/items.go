package list

import "github.com/flowc-dev/flowc/runtime/value"

// Items is a lazy list whose items are reached by position. They are neither copied nor built until they are asked for,
// since a million rows would otherwise be held several times over. The zero Items is empty.
type Items[T any] struct {
	Len int
	At  func(i int) T
	// Record, if set, gives the text of an item. Unlike At, it may be called from several goroutines.
	Record func(i int) value.Record
	// Verbatim says that two items are equal if their Records are. That is not so with a decimal, of which all digits count.
	Verbatim bool
}

// Pick returns the items at the given positions.
func (items Items[T]) Pick(positions []uint32) Items[T] {
	return Items[T]{Len: len(positions), At: func(i int) T { return items.At(int(positions[i])) }}
}

// Concat returns a's items and then b's.
func Concat[T any](a, b Items[T]) Items[T] {
	return Items[T]{Len: a.Len + b.Len, At: func(i int) T {
		if i < a.Len {
			return a.At(i)
		}
		return b.At(i - a.Len)
	}}
}

// A Pair is the positions of an item of a and of its match in b.
type Pair struct{ a, b uint32 }

// Join returns what join makes of each pair.
func Join[A, B, T any](a Items[A], b Items[B], pairs []Pair, join func(A, B) T) Items[T] {
	return computed(len(pairs), func(i int) T { return join(a.At(int(pairs[i].a)), b.At(int(pairs[i].b))) })
}

// computed returns items that take work to make. A step mostly reads several fields of one item in turn, so the last
// is kept.
func computed[T any](n int, compute func(i int) T) Items[T] {
	var last T
	lastAt := -1
	return Items[T]{Len: n, At: func(i int) T {
		if i != lastAt {
			last, lastAt = compute(i), i
		}
		return last
	}}
}
