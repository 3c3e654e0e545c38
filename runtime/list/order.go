// Package list holds the steps that work on all their items at once: sort,
// dedupe, merge and compare. None takes more than n log n time.
package list

import (
	"hash/maphash"
	"sort"

	"github.com/flowc-dev/flowc/runtime/value"
)

// Sort returns the items in the order of their keys; keys[i] belongs to items[i]. Items with equal keys keep their
// order, also when descending. It sorts keys in place.
func Sort[T, K any](items []T, keys []K, compare func(a, b K) int, descending bool) []T {
	positions := make([]uint32, len(items))
	for i := range positions {
		positions[i] = uint32(i)
	}
	sort.Sort(&byKey[K]{keys, positions, compare, descending})
	sorted := make([]T, len(items))
	for i, at := range positions {
		sorted[i] = items[at]
	}
	return sorted
}

// byKey sorts keys along with the positions of their items. A slice of pairs would be one more copy of the keys.
type byKey[K any] struct {
	keys       []K
	positions  []uint32
	compare    func(a, b K) int
	descending bool
}

func (s *byKey[K]) Len() int { return len(s.keys) }

// Less breaks ties by position, which makes the sort stable in n log n. sort.Stable takes n log² n.
func (s *byKey[K]) Less(i, j int) bool {
	if order := s.compare(s.keys[i], s.keys[j]); order != 0 {
		return order < 0 != s.descending
	}
	return s.positions[i] < s.positions[j]
}

func (s *byKey[K]) Swap(i, j int) {
	s.keys[i], s.keys[j] = s.keys[j], s.keys[i]
	s.positions[i], s.positions[j] = s.positions[j], s.positions[i]
}

// A KeySet takes the key of each item of a list in turn, and notes which are new. It holds only those.
type KeySet[K comparable] struct {
	index index
	seed  maphash.Seed
	pages [][]K // One slice would have to be copied as it grew.
	count uint32
	isNew []bool // for each item
}

const keysPerPage = 1 << 12

// NewKeySet returns a set for the keys of n items.
func NewKeySet[K comparable](n int) *KeySet[K] {
	return &KeySet[K]{index: newIndex(n), seed: maphash.MakeSeed(), isNew: make([]bool, 0, n)}
}

// Add takes the key of the next item.
func (s *KeySet[K]) Add(key K) {
	hash := uint32(maphash.Comparable(s.seed, key))
	hasKey := func(at uint32) bool { return s.pages[at/keysPerPage][at%keysPerPage] == key }
	isNew := s.index.find(hash, hasKey) == none
	if isNew {
		if s.count%keysPerPage == 0 {
			s.pages = append(s.pages, make([]K, min(keysPerPage, cap(s.isNew))))
		}
		s.index.put(hash, s.count, hasKey)
		s.pages[s.count/keysPerPage][s.count%keysPerPage] = key
		s.count++
	}
	s.isNew = append(s.isNew, isNew)
}

// IsNew tells for each item whether it is the first with its key.
func (s *KeySet[K]) IsNew() []bool { return s.isNew }

// A ValueSet is a KeySet for keys of any kind. A late key can change how the earlier ones are read (see value.Reading),
// and those are not kept, so it may need all the keys a second time.
type ValueSet struct {
	*KeySet[string]
	n       int
	reading value.Reading
	stale   bool
}

// NewValueSet returns a set for the keys of n items.
func NewValueSet(n int) *ValueSet { return &ValueSet{n: n, stale: true} }

// NeedsKeys reports whether the set is to be given all the keys, from the first.
func (s *ValueSet) NeedsKeys() bool {
	if !s.stale {
		return false
	}
	s.KeySet, s.stale = NewKeySet[string](s.n), false
	return true
}

// Add takes the key of the next item.
func (s *ValueSet) Add(key value.Value) {
	if s.reading.Learn(key) && s.count > 0 {
		s.stale = true
	}
	if !s.stale {
		s.KeySet.Add(value.Key(s.reading.Read(key)))
	}
}

// Dedupe returns the items that are new, in order. It works in place.
func Dedupe[T any](items []T, isNew []bool) []T {
	kept := items[:0]
	for i := range isNew {
		if isNew[i] {
			kept = append(kept, items[i])
		}
	}
	clear(items[len(kept):])
	return kept
}
