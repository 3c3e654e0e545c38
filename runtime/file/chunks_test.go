package file

import (
	"bytes"
	"strings"
	"sync"
	"testing"
)

// largestChunk reads a text into entries of type T, and returns the most lines and bytes that a chunk had.
func largestChunk[T any](t *testing.T, text string) (lines, size int) {
	t.Helper()
	var counting sync.Mutex
	var total int
	decode := func(_ *batch[T], chunk []byte) error {
		counting.Lock()
		defer counting.Unlock()
		lines, size, total = max(lines, bytes.Count(chunk, []byte("\n"))), max(size, len(chunk)), total+len(chunk)
		return nil
	}
	err := readChunks(source{}, &chunker{reader: strings.NewReader(text)}, sink[T]{}, func() chunkDecoder[T] { return decode })
	if err != nil || total != len(text) {
		t.Fatalf("read %d of %d bytes: %v", total, len(text), err)
	}
	return lines, size
}

func TestShortLinesMakeSmallChunks(t *testing.T) {
	const wide = 1000
	short := strings.Repeat("{}\n", 200_000)
	if lines, _ := largestChunk[[wide]byte](t, short); lines*wide > 2*maxBatchMemory {
		t.Errorf("a chunk had %d wide entries", lines)
	}
	if lines, _ := largestChunk[string](t, short); lines > 2*maxBatchLines {
		t.Errorf("a chunk had %d lines", lines)
	}
	if _, size := largestChunk[string](t, short+strings.Repeat("a line of the usual length\n", 50_000)); size < maxChunkSize/2 {
		t.Errorf("the longer lines came in chunks of at most %d bytes", size)
	}
}
