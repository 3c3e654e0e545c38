package lsp

import (
	"runtime"
	"runtime/metrics"
	"sync/atomic"
)

// leastGarbage is the fewest bytes that are worth a collection.
const leastGarbage = 4 << 20

// A collector collects garbage at the cheapest moment: between two analyses, when the last is garbage and the next is
// not begun. Left to itself, Go's would start in the middle of one, and mark all that it had made.
type collector struct {
	// due is the count of allocated bytes at which to collect again.
	due atomic.Uint64
}

// collectIfDue collects once as much has been allocated as the last collection had to scan, as Go's would.
func (c *collector) collectIfDue() {
	if metric("/gc/heap/allocs:bytes") >= c.due.Load() {
		runtime.GC()
		c.due.Store(metric("/gc/heap/allocs:bytes") + max(metric("/gc/scan/heap:bytes"), leastGarbage))
	}
}

func metric(name string) uint64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
