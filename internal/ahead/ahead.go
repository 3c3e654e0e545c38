// Package ahead shares work among several goroutines.
package ahead

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Start begins work on another goroutine, and returns a function that waits for its result. If work panics, that
// function does, so that the panic reaches a caller who can recover from it.
func Start[T any](work func() T) (wait func() T) {
	wait = sync.OnceValue(work)
	go func() {
		defer func() { _ = recover() }()
		wait()
	}()
	return wait
}

// Each calls work for 0 up to n, on a goroutine for each processor, and waits for them all.
func Each(n int, work func(i int)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				work(i)
				// While every processor is busy, a garbage collection gets no turn for 10 ms, and slows all of that time.
				runtime.Gosched()
			}
		})
	}
	workers.Wait()
}

// A Memo holds a value for each key, and works it out once however many goroutines ask. The zero value is empty.
type Memo[K comparable, V any] struct{ values sync.Map }

// Get returns the value of key, and calls compute if nobody has asked for it before.
func (m *Memo[K, V]) Get(key K, compute func() V) V {
	value, ok := m.values.Load(key)
	if !ok {
		value, _ = m.values.LoadOrStore(key, sync.OnceValue(compute))
	}
	return value.(func() V)()
}
