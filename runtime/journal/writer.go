package journal

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/flowc-dev/flowc/runtime/internal/disk"
)

const (
	maxBuffer = 64 << 10
	minRoom   = 64 << 10 // what Reserve guarantees
	maxGrowth = 1 << 20
)

// A Writer adds records to a journal. It is safe for concurrent use. After one error, every call returns that error.
type Writer struct {
	file *os.File

	mutex   sync.Mutex
	buffer  []byte
	written int64 // the end of the records in the file
	zeroed  int64 // the end of the zeros after them
	durable int64
	syncing bool
	synced  sync.Cond
	named   bool // the file's entry in its folder is durable
	err     error
}

// NewWriter returns a writer that adds to file at end, which is 0 for a new journal, and drops anything after it.
func NewWriter(file *os.File, end int64) (*Writer, error) {
	w := &Writer{file: file, written: end, zeroed: end}
	w.synced.L = &w.mutex
	if end == 0 {
		w.buffer = []byte(firstLine)
		return w, nil
	}
	_, err := file.WriteAt([]byte(firstLine), 0) // what is added is of this version
	return w, cmp.Or(err, file.Truncate(end))
}

// Append adds a record that outlives the process, though not yet a power cut. It returns the offset of its end.
func (w *Writer) Append(record Record) (int64, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.add(&record)
	w.flush()
	return w.written, w.err
}

// Buffer adds a record that may be lost with the process. It is written with the next one that may not.
func (w *Writer) Buffer(record Record) error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.add(&record); len(w.buffer) >= maxBuffer {
		w.flush()
	}
	return w.err
}

// Reserve writes zeros ahead of the records. A disk that is nearly full then stops a run before a write is sent and
// not after, and Sync has no change of the file's size to record, which makes it twice as fast.
func (w *Writer) Reserve() error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.err == nil && w.zeroed < w.written+minRoom {
		from := max(w.zeroed, w.written)
		to := w.written + minRoom + min(w.written+minRoom, maxGrowth)
		_, err := w.file.WriteAt(make([]byte, to-from), from)
		w.zeroed = to
		w.fail(err)
	}
	return w.err
}

// Sync returns when everything up to an offset is durable. Callers who wait at the same time share one flush.
func (w *Writer) Sync(offset int64) error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for w.err == nil && w.durable < offset {
		if w.syncing {
			w.synced.Wait()
			continue
		}
		end := w.written
		w.syncing = true
		w.mutex.Unlock()
		err := w.syncFile()
		w.mutex.Lock()
		w.syncing = false
		if w.fail(err); err == nil {
			w.durable, w.buffer = end, appendMark(w.buffer, end)
		}
		w.synced.Broadcast()
	}
	return w.err
}

// Finish writes what is buffered and gives back the room that was reserved. It does not close the file.
func (w *Writer) Finish() error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.flush(); w.zeroed > w.written {
		w.fail(w.file.Truncate(w.written))
	}
	return w.err
}

func (w *Writer) syncFile() error {
	err := disk.SyncData(w.file)
	if err == nil && !w.named {
		w.named, err = true, disk.SyncDir(filepath.Dir(w.file.Name()))
	}
	return err
}

func (w *Writer) add(record *Record) {
	if w.err != nil {
		return
	}
	start := len(w.buffer)
	if w.buffer = record.append(w.buffer); len(w.buffer)-start > maxRecord {
		w.fail(errors.New("a record is larger than 1 GiB"))
	}
}

func (w *Writer) flush() {
	if w.err == nil && len(w.buffer) > 0 {
		_, err := w.file.WriteAt(w.buffer, w.written)
		if w.fail(err); err == nil {
			w.written += int64(len(w.buffer))
		}
	}
	w.buffer = w.buffer[:0]
}

func (w *Writer) fail(err error) {
	if err != nil {
		w.err = cmp.Or(w.err, fmt.Errorf("cannot write the journal: %w", err))
	}
}
