package file

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	goruntime "runtime"
	"slices"
	"sync"
	"unsafe"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/internal/memory"
	"github.com/flowc-dev/flowc/runtime/value"
)

const (
	// A chunk is the part of a file that one goroutine decodes at a time. It is as large as these limits allow: an entry
	// or a fault can take a thousand times the memory of a short line.
	minChunkSize, maxChunkSize = 1 << 10, 128 << 10
	maxBatchLines              = 8 << 10
	maxBatchMemory             = 1 << 20
	// maxChunks bounds the chunks in flight, whatever the number of processors.
	maxChunks = 6
	// maxLine is the longest line or row.
	maxLine = 32 << 20
	// longChunk is the size from which nothing is read ahead of a chunk, so that long lines are in memory one at a time.
	longChunk = 1 << 20
	// memoryCheckInterval is how much of a file is read between two checks of how much the run holds.
	memoryCheckInterval = 1 << 20
)

var errLongLine = fmt.Errorf("the line is longer than the limit of %d MiB, or a quote in it is not closed", maxLine>>20)

// A batch is what has been decoded from a chunk of a file. It serves one chunk after another.
type batch[T any] struct {
	entries []T
	faults  []rowFault
	size    int   // of the chunk
	lines   int   // how many were read, up to err
	err     error // a fault in the last of them, after which nothing can be read
	end     error // why no chunk follows, which may be io.EOF
	decoded chan struct{}
}

// A rowFault is a line or a row that gives no entry, and does no harm to the others.
type rowFault struct {
	before int // how many of the batch's entries come before it
	line   int // in the chunk
	err    error
}

// A sink takes what is read from a file.
type sink[T any] struct {
	yield func(T) bool
	// skipBad reports whether the reader goes on after a bad row. If so, the zero T is yielded in the row's place.
	skipBad func(fault error) bool
}

// nextEntry returns the place of the next entry, which keep adds to the batch.
func (b *batch[T]) nextEntry() *T {
	n := len(b.entries)
	if n == cap(b.entries) {
		b.entries = slices.Grow(b.entries, 64)
	}
	return &b.entries[:n+1][n]
}

func (b *batch[T]) keep() { b.entries = b.entries[:len(b.entries)+1] }

func (b *batch[T]) reject(line int, err error) {
	b.faults = append(b.faults, rowFault{len(b.entries), line, err})
}

// drain gives the batch to a sink, and reports whether it wants more. above is the number of lines before the chunk.
func (b *batch[T]) drain(to sink[T], path string, above int) (bool, error) {
	yieldAll := func(entries []T) bool {
		for i := range entries {
			if !to.yield(entries[i]) {
				return false
			}
		}
		return true
	}
	given := 0
	for _, fault := range b.faults {
		if !yieldAll(b.entries[given:fault.before]) {
			return false, nil
		}
		if err := (&LineError{path, above + fault.line, fault.err}); !to.skipBad(err) {
			return false, err
		}
		if !to.yield(*new(T)) {
			return false, nil
		}
		given = fault.before
	}
	return yieldAll(b.entries[given:]), nil
}

// A chunkDecoder fills a batch from a chunk. The chunk's memory is then used again.
type chunkDecoder[T any] func(b *batch[T], chunk []byte) error

// readChunks yields the entries of each chunk in order, while other goroutines read and decode the chunks ahead.
// Each of those has a decoder of its own.
func readChunks[T any](from source, chunks *chunker, to sink[T], newDecoder func() chunkDecoder[T]) error {
	chunks.entrySize = int(unsafe.Sizeof(*new(T)))
	ahead := min(3*goruntime.GOMAXPROCS(0), maxChunks)
	p := &pipeline[T]{chunks: chunks, newDecoder: newDecoder, room: make(chan struct{}, ahead), ordered: make(chan *batch[T], ahead)}
	p.drained = make(chan struct{})
	p.spare.New = func() any { return &batch[T]{decoded: make(chan struct{}, 1)} }
	defer close(p.room)
	defer close(p.drained)
	for range ahead {
		p.room <- struct{}{}
	}
	for range min(goruntime.GOMAXPROCS(0), ahead) {
		go p.work()
	}
	for line, read := chunks.above, 0; ; {
		b := <-p.ordered
		<-b.decoded
		if more, err := b.drain(to, from.name, line); !more {
			return err
		}
		line += b.lines
		switch {
		case b.err != nil:
			return &LineError{from.name, line, b.err}
		case errors.Is(b.end, io.EOF):
			return nil
		case b.end != nil:
			return &LineError{from.name, line + 1, b.end}
		}
		read += b.size
		if read >= memoryCheckInterval {
			read = 0
			memory.TuneCollector()
			if err := memory.Check(0); err != nil {
				return runtime.Fatal(fmt.Errorf("by line %d of %s, %w", line, from.name, err))
			}
		}
		if b.size > longChunk {
			b.entries = nil
			p.drained <- struct{}{}
		}
		p.spare.Put(b)
		p.room <- struct{}{}
	}
}

// A pipeline turns chunks into batches on several goroutines. Each decodes the text that it has read itself, which is
// then still in its processor's cache.
type pipeline[T any] struct {
	reading    sync.Mutex // at the chunks
	chunks     *chunker
	newDecoder func() chunkDecoder[T]
	room       chan struct{}  // a token for each further chunk that may be in flight
	spare      sync.Pool      // of batches: it gives a processor the one that it drained last, which is still in its cache
	ordered    chan *batch[T] // as their chunks are in the file, and perhaps not decoded yet
	drained    chan struct{}  // a long batch has been used up
}

func (p *pipeline[T]) work() {
	var text []byte
	decode := p.newDecoder()
	for range p.room {
		b := p.spare.Get().(*batch[T])
		p.reading.Lock()
		if p.chunks.err != nil {
			p.reading.Unlock()
			return
		}
		text = p.chunks.next(text)
		long := len(text) > longChunk
		b.end, b.size = p.chunks.err, len(text)
		p.ordered <- b
		if !long {
			p.reading.Unlock()
		}

		b.entries, b.faults, b.lines = b.entries[:0], b.faults[:0], 0
		b.err = decode(b, text)
		b.decoded <- struct{}{}
		if long {
			decode = p.newDecoder()
			<-p.drained
			p.reading.Unlock()
		}
		goruntime.Gosched() // or the workflow would wait for a processor until every batch was full
	}
}

// A chunker cuts a text into chunks of whole lines.
type chunker struct {
	reader    io.Reader
	above     int    // how many lines of the file come before the text
	separator []byte // of a CSV file, whose rows do not end within quotes
	entrySize int    // of the struct that each line is read into

	lineSize int    // on average, in the latest chunk
	carry    []byte // the start of the next line
	err      error  // why there is no more, which may be io.EOF
}

// next returns the next chunk, with value.Padding after it. It reuses buffer.
func (c *chunker) next(buffer []byte) []byte {
	size := c.nextSize()
	buffer = append(buffer[:0], c.carry...)
	rows := rowScanner{separator: c.separator}
	whole := rows.lastRowEnd(buffer, 0) // the length of the whole lines in buffer
	for c.err == nil && (whole == 0 || len(buffer) < size/2) {
		if len(buffer) > maxLine {
			c.err = errLongLine
			break
		}
		buffer = slices.Grow(buffer, max(size-len(buffer), size/2))
		scanned := len(buffer)
		var n int
		n, c.err = c.reader.Read(buffer[scanned:min(cap(buffer), scanned+size)])
		buffer = buffer[:scanned+n]
		whole = max(whole, rows.lastRowEnd(buffer, scanned))
	}
	buffer = slices.Grow(buffer, value.Padding)
	if errors.Is(c.err, io.EOF) {
		return buffer
	}
	c.carry = append(c.carry[:0], buffer[whole:]...)
	c.lineSize = whole / max(bytes.Count(buffer[:whole], []byte{'\n'}), 1)
	return buffer[:whole]
}

// nextSize returns about how much the next chunk may hold, if its lines are as long as the latest.
func (c *chunker) nextSize() int {
	lines := min(maxBatchMemory/max(c.entrySize, 1), maxBatchLines)
	return max(min(lines*min(c.lineSize, maxChunkSize), maxChunkSize), minChunkSize)
}
