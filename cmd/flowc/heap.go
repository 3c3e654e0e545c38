package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
)

const (
	// heapFloor is how much garbage is worth a collection. Most commands never make so much.
	heapFloor = 64 << 20
	// Over manyFiles the heap is nearly all garbage, so it is cheaper to collect it than to fault in more pages.
	manyFiles, manyFilesFloor = 200, 20 << 20
)

var overManyFiles atomic.Bool

// keepHeapFloor has the collector wait for the floor while the heap is small. A large one grows by the usual factor.
// It sets the percentage anew after each collection.
func keepHeapFloor() {
	setGCPercent()
	runtime.AddCleanup(new(*byte), func(struct{}) { keepHeapFloor() }, struct{}{})
}

// fitHeapTo lowers the floor for a command that goes through many files.
func fitHeapTo(files int) {
	if files > manyFiles {
		overManyFiles.Store(true)
		setGCPercent()
	}
}

// setGCPercent leaves alone one that the user has set.
func setGCPercent() {
	if os.Getenv("GOGC") != "" {
		return
	}
	const leastHeap = 4 << 20 // Go counts a smaller one as this.
	floor := uint64(heapFloor)
	if overManyFiles.Load() {
		floor = manyFilesFloor
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(int(max(100, 100*floor/max(live[0].Value.Uint64(), leastHeap))))
}
