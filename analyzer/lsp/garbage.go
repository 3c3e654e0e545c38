package lsp

import (
	"runtime"
	"runtime/metrics"
	"sync/atomic"
)

const (
	// leastGarbage is the fewest bytes that are worth a collection.
	leastGarbage = 4 << 20
	// heapPerByte is about the most that an analysis keeps for each byte of its text.
	heapPerByte = 64
)

// A collector collects garbage at the cheapest moment: between two analyses, when the last is garbage and the next is
// not begun. Left to itself, Go's would start in the middle of one, and mark all that it had made.
type collector struct {
	// allocated is the count of allocated bytes when it last collected.
	allocated atomic.Uint64
}

// collectIfDue is called before the analysis of a text. It collects once the heap has doubled, as Go would. Where most
// of the heap belongs to other files, the wait would cost more than it saves, and Go's collector takes over.
func (c *collector) collectIfDue(text string) {
	live := metric("/gc/heap/live:bytes")
	if live > 2*leastGarbage+heapPerByte*uint64(len(text)) {
		return
	}
	if allocated := metric("/gc/heap/allocs:bytes"); allocated-c.allocated.Load() >= max(live, leastGarbage) {
		c.allocated.Store(allocated)
		runtime.GC()
	}
}

func metric(name string) uint64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
