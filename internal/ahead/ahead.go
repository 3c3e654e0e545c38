// Package ahead starts work on another goroutine before its result is needed, or shares it among several.
package ahead

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Start begins work, and returns a function that waits for its result. If work panics, that function does,
// so that the panic reaches a caller who can recover from it.
func Start[T any](work func() T) (wait func() T) {
	wait = sync.OnceValue(work)
	go func() {
		defer func() { _ = recover() }()
		wait()
	}()
	return wait
}

// If is Start where the work is large enough to be worth a goroutine. Otherwise it is done when it is waited for.
func If[T any](large bool, work func() T) (wait func() T) {
	if large {
		return Start(work)
	}
	return work
}

// Each calls work for 0 up to n, on a goroutine for each processor, and waits for them all.
func Each(n int, work func(i int)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				work(i)
			}
		})
	}
	workers.Wait()
}
