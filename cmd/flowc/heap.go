package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// heapFloor is how much garbage is worth a collection.
	heapFloor = 64 << 20
	// smallJob is more than a command allocates for a few ordinary files.
	smallJob = 8 << 20
)

// tuneHeap trades memory for time, unless GOGC is set. An interactive process takes no huge pages, since the first use of
// each can stall it for several milliseconds.
func tuneHeap(interactive bool) {
	switch {
	case os.Getenv("GOGC") != "":
	case interactive:
		keepHeapFloor(0)
	default:
		debug.SetGCPercent(-1) // or the buffer of askForHugePages would start a collection
		keepHeapFloor(askForHugePages(heapFloor - smallJob))
	}
}

// keepHeapFloor delays garbage collection until heapFloor bytes have been allocated, which saves time while the heap is
// small. A large heap grows by the usual factor, or by a larger one while most of what was allocated is still in use, as
// when cost gathers its reports: collecting then takes long and frees little.
// It adjusts the percentage after each collection. It leaves out unused bytes, which were allocated for no work.
func keepHeapFloor(unused uint64) {
	const leastHeap = 4 << 20 // Go counts a smaller one as this.
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(samples)
	live, allocated := samples[0].Value.Uint64(), samples[1].Value.Uint64()-unused
	percent := max(100, 100*heapFloor/max(live, leastHeap))
	if live > allocated/2 {
		percent = max(percent, 300)
	}
	debug.SetGCPercent(int(percent))
	runtime.AddCleanup(new(*byte), keepHeapFloor, unused)
}
