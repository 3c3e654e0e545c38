package file

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	goruntime "runtime"
	"slices"
	"sync"

	"github.com/flowc-dev/flowc/runtime/value"
)

const (
	// chunkSize is how much of a file one goroutine decodes at a time.
	chunkSize = 64 << 10
	// maxChunks bounds the chunks in flight, whatever the number of processors.
	maxChunks = 6
	// maxLine is the longest line or row.
	maxLine = 256 << 20
)

// ballast makes the garbage collector run about a third as often while a long
// file streams through a heap that is otherwise tiny. It is never touched, so it
// takes no memory itself; unlike a higher GOGC, it adds nothing to a large heap.
var ballast = sync.OnceValue(func() []byte { return make([]byte, 5<<20) })

// A batch is what has been decoded from a chunk of a file. It serves one chunk after another.
type batch[T any] struct {
	decoder value.Decoder
	entries []T
	lines   int   // how many were read, the broken one included
	err     error // the fault in the last of them
	end     error // why no chunk follows, which may be io.EOF
	decoded chan struct{}
}

// spare returns the place of the next entry, which keep adds to the batch.
func (b *batch[T]) spare() *T {
	n := len(b.entries)
	if n == cap(b.entries) {
		b.entries = slices.Grow(b.entries, 64)
	}
	return &b.entries[:n+1][n]
}

func (b *batch[T]) keep() { b.entries = b.entries[:len(b.entries)+1] }

// readChunks yields the entries of each chunk in order, while other goroutines read and decode the chunks ahead.
func readChunks[T any](from source, chunks *chunker, yield func(T) bool, decode func(b *batch[T], text []byte) error) error {
	ahead := min(3*goruntime.GOMAXPROCS(0), maxChunks)
	p := &pipeline[T]{chunks: chunks, decode: decode, free: make(chan *batch[T], ahead), ordered: make(chan *batch[T], ahead)}
	defer close(p.free)
	for range ahead {
		p.free <- &batch[T]{decoded: make(chan struct{}, 1)}
	}
	for range min(goruntime.GOMAXPROCS(0), ahead) {
		go p.work()
	}
	for line := chunks.above; ; ballast() {
		b := <-p.ordered
		<-b.decoded
		for _, entry := range b.entries {
			if !yield(entry) {
				return nil
			}
		}
		switch line += b.lines; {
		case b.err != nil:
			return &LineError{from.name, line, b.err}
		case errors.Is(b.end, io.EOF):
			return nil
		case b.end != nil:
			return &LineError{from.name, line + 1, b.end}
		}
		p.free <- b
	}
}

// A pipeline turns chunks into batches on several goroutines. Each decodes the text that it has read itself, which is
// then still in its processor's cache.
type pipeline[T any] struct {
	turn    sync.Mutex // at the chunks
	chunks  *chunker
	decode  func(b *batch[T], text []byte) error
	free    chan *batch[T]
	ordered chan *batch[T] // as their chunks are in the file, and perhaps not decoded yet
}

func (p *pipeline[T]) work() {
	var text []byte
	for b := range p.free {
		p.turn.Lock()
		if p.chunks.err != nil {
			p.turn.Unlock()
			return
		}
		text = p.chunks.next(text)
		b.end = p.chunks.err
		p.ordered <- b
		p.turn.Unlock()

		b.entries, b.lines = b.entries[:0], 0
		b.err = p.decode(b, text)
		b.decoded <- struct{}{}
		goruntime.Gosched() // or the workflow would wait for a processor until every batch was full
	}
}

// A chunker cuts a text into chunks of whole lines.
type chunker struct {
	reader io.Reader
	above  int  // how many lines of the file come before the text
	csv    bool // a line does not end within quotes

	quoted bool   // what has been read ends within quotes
	carry  []byte // the start of the next line
	err    error  // why there is no more, which may be io.EOF
}

// next returns the next chunk, reusing buffer.
func (c *chunker) next(buffer []byte) []byte {
	buffer = append(buffer[:0], c.carry...)
	whole := 0 // the length of the whole lines in buffer
	for c.err == nil && (whole == 0 || len(buffer) < chunkSize/2) {
		if len(buffer) > maxLine {
			c.err = fmt.Errorf("the line is longer than the limit of %d MiB, or a quote in it is not closed", maxLine>>20)
			break
		}
		buffer = slices.Grow(buffer, max(chunkSize-len(buffer), chunkSize/2))
		var n int
		n, c.err = c.reader.Read(buffer[len(buffer):min(cap(buffer), len(buffer)+chunkSize)])
		if end := c.lastLineEnd(buffer[len(buffer) : len(buffer)+n]); end >= 0 {
			whole = len(buffer) + end + 1
		}
		buffer = buffer[:len(buffer)+n]
	}
	if errors.Is(c.err, io.EOF) {
		return buffer
	}
	c.carry = append(c.carry[:0], buffer[whole:]...)
	return buffer[:whole]
}

// lastLineEnd returns where the last line ends in the text that has just been read, or -1.
func (c *chunker) lastLineEnd(text []byte) int {
	if !c.csv {
		return bytes.LastIndexByte(text, '\n')
	}
	c.quoted = c.quoted != (bytes.Count(text, []byte{'"'})%2 == 1)
	quoted := c.quoted
	for i, b := range slices.Backward(text) {
		if b == '\n' && !quoted {
			return i
		}
		quoted = quoted != (b == '"')
	}
	return -1
}
