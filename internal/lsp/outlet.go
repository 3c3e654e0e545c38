package lsp

import (
	"io"
	"sync"
)

// An outlet is a writer that can be shut, although goroutines that are still at work may try to write.
type outlet struct {
	mu sync.Mutex
	to io.Writer // nil once it is shut
}

func (o *outlet) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.to == nil {
		return 0, io.ErrClosedPipe
	}
	return o.to.Write(p)
}

// shut waits for a write that is under way, and refuses any later one.
func (o *outlet) shut() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.to = nil
}
