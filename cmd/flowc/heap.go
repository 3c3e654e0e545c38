package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// heapFloor is how much garbage is worth a collection. Most commands never make so much.
const heapFloor = 64 << 20

// keepHeapFloor has the collector wait for heapFloor while the heap is small. A large one grows by the usual factor.
// It sets the percentage anew after each collection, unless the user has set one.
func keepHeapFloor() {
	if os.Getenv("GOGC") != "" {
		return
	}
	const leastHeap = 4 << 20 // Go counts a smaller one as this.
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(int(max(100, 100*heapFloor/max(live[0].Value.Uint64(), leastHeap))))
	runtime.AddCleanup(new(*byte), func(struct{}) { keepHeapFloor() }, struct{}{})
}
