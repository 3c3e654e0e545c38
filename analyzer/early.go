package analyzer

import (
	"sync"

	"github.com/flowc-dev/flowc/grammar/source"
)

// maxEarlyBytes is how much text waits for its turn. What is past it is read again.
const maxEarlyBytes = 64 << 20

// earlyReads are the files that were read in the search for a called workflow, before their own turn came.
// Each stands in for the first Read of its path only, so that a later one sees what has been written since.
type earlyReads struct {
	lock  sync.Mutex
	files map[string]*source.File // nil once the path has been asked for
	bytes int
}

// peek is Read for a file that may be asked for later.
func (w *Workspace) peek(path string) (*source.File, error) {
	file, err := w.read(path)
	if err == nil {
		w.early.keep(file)
	}
	return file, err
}

func (e *earlyReads) keep(file *source.File) {
	e.lock.Lock()
	defer e.lock.Unlock()
	if _, known := e.files[file.Name]; !known && e.bytes+len(file.Text) <= maxEarlyBytes {
		e.set(file.Name, file)
		e.bytes += len(file.Text)
	}
}

func (e *earlyReads) take(path string) *source.File {
	e.lock.Lock()
	defer e.lock.Unlock()
	file := e.files[path]
	if e.set(path, nil); file != nil {
		e.bytes -= len(file.Text)
	}
	return file
}

func (e *earlyReads) set(path string, file *source.File) {
	if e.files == nil {
		e.files = map[string]*source.File{}
	}
	e.files[path] = file
}
