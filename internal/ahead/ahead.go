// Package ahead starts work on another goroutine before its result is needed.
package ahead

import "sync"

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
