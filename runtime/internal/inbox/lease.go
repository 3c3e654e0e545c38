package inbox

import (
	"errors"
	"fmt"
	"path/filepath"
	"sync"

	"github.com/flowc-dev/flowc/runtime/internal/disk"
	"github.com/flowc-dev/flowc/runtime/internal/history"
	"github.com/flowc-dev/flowc/runtime/internal/journal"
)

const (
	// maxHosted is the size past which a journal moves to a file of its own.
	maxHosted = 64 << 10
	// leaseRoom is set aside for the record that ends a lease, so that a full disk does not keep a run from other processes.
	leaseRoom = 128
)

// A Lease is a queued event that this process alone may run, until Release. It hosts the run's journal in the inbox, so
// that a short run makes no file and shares its flushes with every other:
//
//	Accepted  run 1
//	Logged    run 1   nothing: the lease is taken
//	Accepted  run 2                                 one flush answers run 2's sender,
//	Logged    run 1   Began, Inputs, Sending        and lets run 1 send its write
//	Logged    run 1   Done
//	Logged    run 1   Ended
//	Handed    run 1                                 its journal is in the archive
//
// A journal moves to a file when it grows large, or when its run stops unfinished. If the process dies, whoever takes
// the lease next finds the journal here, and moves it.
type Lease struct {
	Event
	// Inputs are those that were given to Add.
	Inputs string

	in *Inbox

	mutex   sync.Mutex
	content []byte // the journal so far
	spare   int64  // the room that it has set aside in the inbox
	last    mark   // the end of its last record in the inbox, or else of its event
	// own and file are set once the journal has moved.
	own  *history.Claim
	file journal.Medium
	// lost says why neither the inbox nor a file can be trusted with more of the journal.
	lost error
}

// Take leases a run's event. It returns nil if the event is not queued, and history.ErrBusy if it is leased already.
func (in *Inbox) Take(run string) (lease *Lease, err error) {
	untouched := false
	err = in.locked(func() error {
		if err := in.withdraw(); err != nil {
			return err
		}
		entry := in.queued[run]
		if entry == nil {
			return nil
		}
		if in.isLeased(entry) {
			return fmt.Errorf("run %s: %w", run, history.ErrBusy)
		}
		untouched = entry.fresh
		accepted, err := in.read(entry.offset)
		content, unread := in.journalOf(entry)
		if err := errors.Join(err, unread, in.takeSlot()); err != nil {
			return err
		}
		in.leased[run] = true
		if err := in.append(journal.Record{Kind: journal.Logged, ID: run, Code: in.slot}); err != nil {
			in.leased[run] = false
			return errors.Join(err, in.giveBack(run))
		}
		lease = &Lease{Event: entry.Event, Inputs: accepted.Body, in: in, content: content, last: entry.end}
		return nil
	})
	if lease == nil || untouched {
		return lease, err
	}
	// A crash may have come while the journal moved.
	moved, err := in.folder.Extends(run, lease.content)
	if moved && err == nil {
		err = in.Dequeue(run)
	}
	if moved || err != nil {
		lease.drop()
		return nil, err
	}
	return lease, nil
}

// takeSlot gives the inbox the first number that no other process has. It holds the lock of that number until it is
// closed, and names the number in its leases, so a lease ends with its process.
func (in *Inbox) takeSlot() error {
	for slot := int64(1); in.slotLock == nil; slot++ {
		lock, err := disk.OpenLocked(in.slotPath(slot), disk.NoWait)
		if err != nil && !errors.Is(err, disk.ErrLocked) {
			return errors.Join(journal.ErrUnwritable, err)
		}
		in.slot, in.slotLock = slot, lock
	}
	return nil
}

func (in *Inbox) slotPath(slot int64) string {
	return filepath.Join(string(in.folder), fmt.Sprintf("lease-%d.lock", slot))
}

func (in *Inbox) isLeased(entry *queued) bool {
	if in.slotLock != nil && entry.slot == in.slot {
		return in.leased[entry.Run]
	}
	return entry.slot != 0 && disk.IsLocked(in.slotPath(entry.slot))
}

func (l *log) journalOf(entry *queued) (content []byte, err error) {
	for _, offset := range entry.pieces {
		piece, err := l.read(offset)
		if err != nil {
			return nil, err
		}
		content = append(content, piece.Body...)
	}
	return content, nil
}

// Write implements journal.Medium.
func (l *Lease) Write(records []byte, spare int64) error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.file == nil && len(l.content)+len(records) > maxHosted {
		// If the disk has no room for a file, the inbox may still have what was set aside.
		if err := l.move(records, spare); l.file != nil {
			return err
		}
	}
	switch {
	case l.lost != nil:
		return l.lost
	case l.file != nil:
		return l.file.Write(records, spare)
	}
	return l.in.locked(func() error {
		// A failed flush is reported only to the writer that made it, and the inbox has opened another since.
		if l.last.writer != l.in.writer {
			l.lost = l.last.sync()
			if l.lost != nil {
				return l.lost
			}
		}
		l.in.spare += spare - l.spare
		if err := l.in.append(journal.Record{Kind: journal.Logged, ID: l.Run, Code: l.in.slot, Body: string(records)}); err != nil {
			l.in.spare -= spare - l.spare
			return err
		}
		l.content, l.spare, l.last = append(l.content, records...), spare, l.in.mark()
		return nil
	})
}

// Sync implements journal.Medium.
func (l *Lease) Sync() error {
	l.mutex.Lock()
	file, last := l.file, l.last
	l.mutex.Unlock()
	if file != nil {
		return file.Sync()
	}
	return l.in.sync(last)
}

// Finish implements journal.Medium. Release gives the room back.
func (l *Lease) Finish() error { return nil }

// move gives the journal a file of its own, with some more records, and takes the event off the queue.
func (l *Lease) move(records []byte, spare int64) (err error) {
	if err := l.in.sync(l.end); err != nil { // The event is withdrawn, and a file would bring its run back.
		l.lost = err
		return err
	}
	if l.own, l.file, err = l.in.folder.Adopt(l.Run, append(l.content, records...), spare); err != nil {
		return errors.Join(journal.ErrUnwritable, err)
	}
	l.content = nil
	l.lost = l.in.durably(func() error {
		l.in.spare, l.spare = l.in.spare-l.spare, 0
		return l.in.dequeue(l.Run)
	})
	return l.lost
}

// Release ends the lease. A run that is open gets a file, from which it can be resumed. Any other goes to the archive.
func (l *Lease) Release(open bool, last []byte) (err error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	defer l.drop()
	size := len(l.content) + len(last)
	switch {
	case l.file != nil:
		if err = l.lost; err == nil {
			err = l.file.Write(last, 0)
		}
	case size == 0: // Not even its beginning could be written, so it stays an event.
		return nil
	case open || size > maxHosted || l.in.folder.HasFiles(l.Run):
		err = l.move(last, 0)
	default: // If a power cut loses this, the inbox still has the journal, or else the run has written nothing.
		return l.in.locked(func() error {
			unarchived := l.in.archive.Add(l.Run, append(l.content, last...))
			return errors.Join(unarchived, l.in.dequeue(l.Run))
		})
	}
	if l.own != nil {
		err = errors.Join(err, l.own.Release(open))
	}
	return err
}

// drop gives back the lease's room, and the lease itself if its event is still queued.
func (l *Lease) drop() {
	in := l.in
	in.mutex.Lock()
	in.spare, l.spare = in.spare-l.spare, 0
	isQueued := in.leased[l.Run]
	if isQueued {
		in.leased[l.Run] = false
	}
	in.mutex.Unlock()
	if isQueued {
		_ = in.locked(func() error { return in.giveBack(l.Run) }) // Tidy tries again, and reports a failure.
	}
}

// giveBack tells other processes that a lease which this one has dropped is over.
func (in *Inbox) giveBack(run string) error {
	if in.leased[run] {
		return nil
	}
	if err := in.withdraw(); err != nil { // or they could take an event that has been refused
		return err
	}
	if entry := in.queued[run]; entry != nil && entry.slot == in.slot {
		return in.endLease(journal.Record{Kind: journal.Logged, ID: run})
	}
	delete(in.leased, run)
	return nil
}

// endLease adds a record after which this process has no lease of its run. The record may use the lease's room.
func (in *Inbox) endLease(record journal.Record) error {
	held, hadRoom := in.leased[record.ID]
	delete(in.leased, record.ID)
	err := in.append(record)
	if err != nil && hadRoom {
		in.leased[record.ID] = held
	}
	return err
}
