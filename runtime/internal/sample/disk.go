package sample

import (
	"errors"
	"os"
	"sync/atomic"

	"github.com/flowc-dev/flowc/runtime/internal/journal"
)

// ErrDisk is how a Disk fails.
var ErrDisk = errors.New("input/output error")

// A Disk fails as many of its next writes and flushes as it is told to. As on a real one, what was written before a
// flush that failed can still be read.
type Disk struct{ BadWrites, BadFlushes atomic.Int64 }

// Medium is journal.InFile on the disk.
func (d *Disk) Medium(file *os.File, end int64) journal.Medium {
	return diskMedium{journal.InFile(file, end), d}
}

type diskMedium struct {
	journal.Medium
	disk *Disk
}

func (m diskMedium) Write(records []byte, spare int64) error {
	if m.disk.BadWrites.Add(-1) >= 0 {
		return errors.Join(ErrDisk, m.Medium.Write(records[:len(records)/2], spare))
	}
	return m.Medium.Write(records, spare)
}

func (m diskMedium) Sync() error {
	if m.disk.BadFlushes.Add(-1) >= 0 {
		return ErrDisk
	}
	return m.Medium.Sync()
}
