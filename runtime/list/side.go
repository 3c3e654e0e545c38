package list

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/flowc-dev/flowc/runtime/value"
)

// A Side is the items on one wire of a merge or a compare.
type Side struct {
	items Items[value.Value]
	// declaredKey, if set, gives the field to match without making the item dynamic.
	declaredKey func(i int) value.Value
}

// Records returns a side of typed items. key reads the field to match, and is nil unless their type declares it. An item
// is made dynamic only for as long as it is needed.
func Records[T any](items Items[T], dynamic, key func(T) value.Value) Side {
	side := Values(Items[value.Value]{items.Len, func(i int) value.Value { return dynamic(items.At(i)) }, items.Record, items.Verbatim})
	if key != nil {
		side.declaredKey = func(i int) value.Value { return key(items.At(i)) }
	}
	return side
}

// Values returns a side of any items.
func Values(items Items[value.Value]) Side { return Side{items: items} }

// noKey is the hash of a key that is null or missing, and of no other.
const noKey = 0

// A keyedSide is a side with the hash of each item's key. The keys themselves would take six times the memory, so one
// is read again where the hashes agree.
type keyedSide struct {
	Side
	on, wire string
	hashes   []uint32
	decoder  value.Decoder
	reading  *value.Reading // that of both sides
	relearnt bool           // the reading changed while the keys were hashed
}

// keyed hashes the keys of two sides.
func keyed(a, b Side, on string) (first, second *keyedSide, err error) {
	reading, seed := new(value.Reading), maphash.MakeSeed()
	first, second = &keyedSide{Side: a, on: on, wire: "first", reading: reading}, &keyedSide{Side: b, on: on, wire: "second", reading: reading}
	first.learnDeclaredKey()
	second.learnDeclaredKey()
	hash := func(s *keyedSide) error { return s.hashKeys(seed) }
	if err = atOnce(first, second, hash); err == nil && (first.relearnt || second.relearnt) {
		err = atOnce(first, second, hash)
	}
	return first, second, err
}

// learnDeclaredKey tells the reading of a key's declared type, which the text of an item does not show.
func (s *keyedSide) learnDeclaredKey() {
	for i := 0; s.declaredKey != nil && i < s.items.Len; i++ {
		if key := s.declaredKey(i); !key.IsNull() {
			s.reading.Learn(key)
			return
		}
	}
}

// atOnce does some work on each side, at the same time if their items allow it.
func atOnce(first, second *keyedSide, work func(*keyedSide) error) (err error) {
	if first.items.Record == nil || second.items.Record == nil {
		return cmp.Or(work(first), work(second))
	}
	var working sync.WaitGroup
	working.Go(func() { err = work(first) })
	secondErr := work(second)
	working.Wait()
	return cmp.Or(err, secondErr)
}

// hashKeys refuses items that have no fields, and a field that no item has, which is probably a misspelling.
func (s *keyedSide) hashKeys(seed maphash.Seed) error {
	s.hashes = make([]uint32, s.items.Len)
	found := s.items.Len == 0
	for i := range s.hashes {
		key, has := s.lookup(i)
		if !has && s.item(i).Kind() != value.KindObject {
			return fmt.Errorf("item %d of the %s wire is %s, so it has no field %q", i, s.wire, s.item(i).Describe(), s.on)
		}
		found = found || has
		if s.items.Record == nil && s.reading.Learn(key) { // Sides that have text share the reading between goroutines.
			s.relearnt = true
		}
		if !key.IsNull() {
			s.hashes[i] = max(uint32(value.Hash(seed, s.reading.Read(key))), noKey+1)
		}
	}
	if !found {
		return fmt.Errorf("no item of the %s wire has a field %q", s.wire, s.on)
	}
	return nil
}

// item returns an item as its text has it, if it has one.
func (s *keyedSide) item(i int) value.Value {
	if s.items.Record != nil {
		return s.items.Record(i).Value()
	}
	return s.items.At(i)
}

// lookup returns an item's key, and whether it has that field.
func (s *keyedSide) lookup(i int) (value.Value, bool) {
	switch {
	case s.items.Record != nil:
		return s.decoder.Lookup(s.items.Record(i), s.on)
	case s.declaredKey != nil:
		if key := s.declaredKey(i); !key.IsNull() {
			return key, true
		}
	}
	return s.items.At(i).Lookup(s.on)
}

func (s *keyedSide) key(i uint32) value.Value {
	key, _ := s.lookup(int(i))
	return s.reading.Read(key)
}

// sameKey reports whether the item at i has the same key as the other side's at j.
func (s *keyedSide) sameKey(i uint32, other *keyedSide, j uint32) bool {
	return s.hashes[i] == other.hashes[j] && value.Compare(s.key(i), other.key(j)) == 0
}

// index returns the index of the first item with each key. It calls repeated for each item whose key a later one has,
// with the next such one, from the last item to the first.
func (s *keyedSide) index(repeated func(i, next uint32)) index {
	x := newIndex(len(s.hashes))
	for i := uint32(len(s.hashes)) - 1; i != none; i-- {
		if i%groupSize == groupSize-1 {
			x.prefetch(s.hashes[i+1-groupSize : i+1])
		}
		if s.hashes[i] == noKey {
			continue
		}
		if next := x.put(s.hashes[i], i, func(at uint32) bool { return s.sameKey(i, s, at) }); next != none {
			repeated(i, next)
		}
	}
	return x
}

// matches tells, for each item of one side, the first item on the other side that has its key.
type matches struct {
	at       []uint32 // or none
	verdicts []verdict
}

// A verdict is what the text of two items shows.
type verdict uint8

const (
	undecided verdict = iota // Their types must tell.
	equal
	unequal
)

// groupSize is how many items are looked up together.
const groupSize = 128

// match finds the match of each item, on all processors if the items allow it. x is the other side's index.
// With decide, for which both sides must be Verbatim, it also compares the pairs while their text is at hand.
func (s *keyedSide) match(other *keyedSide, x index, decide bool) matches {
	n := len(s.hashes)
	found := matches{make([]uint32, n), make([]verdict, n)}
	var taken atomic.Int64
	work := func() {
		const share = 32 * groupSize
		own, others := *s, *other // Each goroutine needs its own decoders.
		own.decoder, others.decoder = value.Decoder{}, value.Decoder{}
		for start := int(taken.Add(share) - share); start < n; start = int(taken.Add(share) - share) {
			for i := start; i < min(start+share, n); i += groupSize {
				own.matchGroup(&others, x, i, found)
				if decide {
					own.decideGroup(&others, i, found)
				}
			}
		}
	}
	var working sync.WaitGroup
	if s.items.Record != nil && other.items.Record != nil {
		for range min(runtime.GOMAXPROCS(0)-1, n/groupSize) {
			working.Go(work)
		}
	}
	work()
	working.Wait()
	return found
}

// matchGroup finds the matches of the group of items from start on.
//
// The matches lie all over memory, so nearly every step towards one misses the processor's cache. Each step is therefore
// taken for the whole group in a short loop of its own, in which the processor waits for many misses at once.
func (s *keyedSide) matchGroup(other *keyedSide, x index, start int, found matches) {
	hashes := s.hashes[start:min(start+groupSize, len(s.hashes))]
	at, verdicts := found.at[start:], found.verdicts[start:]
	x.prefetch(hashes)
	for j, hash := range hashes {
		at[j] = x.find(hash, func(uint32) bool { return true })
	}
	if s.items.Record != nil && other.items.Record != nil {
		var texts [groupSize]value.Record
		for j := range hashes {
			if at[j] != none {
				texts[j] = other.items.Record(int(at[j]))
			}
		}
		for j := range hashes {
			if texts[j].SameText(s.items.Record(start + j)) {
				verdicts[j] = equal
			}
		}
	}
	for j, hash := range hashes {
		if at[j] != none && verdicts[j] != equal {
			at[j] = x.find(hash, func(candidate uint32) bool { return s.sameKey(uint32(start+j), other, candidate) })
		}
	}
}

// decideGroup compares the pairs of a group that are not spelled alike.
func (s *keyedSide) decideGroup(other *keyedSide, start int, found matches) {
	for i := start; i < min(start+groupSize, len(found.at)); i++ {
		if found.at[i] == none || found.verdicts[i] == equal {
			continue
		}
		if a, b := s.item(i), other.item(int(found.at[i])); a.Equal(b) {
			found.verdicts[i] = equal
		} else if !value.MayEqual(a, b) {
			found.verdicts[i] = unequal
		}
	}
}

// uniqueIndex returns the index of a side, and fails unless each item has a key of its own.
func (s *keyedSide) uniqueIndex() (index, error) {
	first := Pair{none, none}
	x := s.index(func(i, next uint32) { first = Pair{i, next} })
	if i := slices.Index(s.hashes, noKey); i >= 0 && uint32(i) < first.a {
		return x, fmt.Errorf("item %d of the %s wire has no %q", i, s.wire, s.on)
	}
	if first.a != none {
		return x, fmt.Errorf("items %d and %d of the %s wire have a repeated key: %q is %s in both", first.a, first.b, s.wire, s.on, s.key(first.a).Describe())
	}
	return x, nil
}
