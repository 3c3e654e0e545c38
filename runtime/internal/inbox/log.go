package inbox

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/flowc-dev/flowc/runtime/internal/disk"
	"github.com/flowc-dev/flowc/runtime/internal/journal"
)

// minGarbage is how many needless bytes the file may hold before it is worth rewriting.
const minGarbage = 8 << 20

// A log is the inbox's open file, as far as it has been read.
type log struct {
	file   *os.File // nil if there is none, or it is closed
	writer *journal.Writer
	end    int64
	index
}

// A mark is a place in the inbox, up to which a caller can wait for a flush. It is zero if there is no file.
type mark struct {
	writer *journal.Writer
	end    int64
}

func (l *log) mark() mark { return mark{l.writer, l.end} }

func (m mark) sync() error {
	if m.writer == nil {
		return nil
	}
	return m.writer.Sync(m.end)
}

func (in *Inbox) path() string { return filepath.Join(string(in.folder), "inbox") }

// catchUp reads what other processes have added, or the whole file if one has replaced it.
func (in *Inbox) catchUp() error {
	if in.file == nil || disk.IsUnlinked(in.file) {
		if err := in.open(); errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil {
			return err
		}
	} else if added, err := journal.HasRecordAt(in.file, in.end); !added {
		return err
	}
	if err := in.readOn(); err != nil {
		return errors.Join(err, in.close())
	}
	return nil
}

func (in *Inbox) open() error {
	err := in.close()
	if err == nil {
		in.file, err = os.OpenFile(in.path(), os.O_RDWR, 0)
	}
	in.queued, in.deliveries = map[string]*queued{}, map[deliveryKey]delivery{}
	return err
}

// readOn indexes the records after in.end. What a crash has left behind them is dropped when the next one is added.
func (in *Inbox) readOn() (err error) {
	if err := in.settle(); err != nil {
		return err
	}
	if in.end, err = scan(in.file, in.end, in.add); err == nil {
		in.writer = journal.NewWriterTo(in.Medium(in.file, in.end), in.end)
	}
	return err
}

// settle flushes the writer before it is replaced, so that nobody waits on it once the file is closed.
func (l *log) settle() error {
	if l.writer == nil {
		return nil
	}
	return l.writer.SyncAll()
}

// scan shows visit each record from an offset on, with its start and end, and returns the end of the last.
func scan(file *os.File, from int64, visit func(record journal.Record, offset, end int64)) (int64, error) {
	reader, err := journal.NewReader(file)
	if err != nil {
		return 0, err
	}
	reader.Skip(max(from, reader.Offset()))
	err = reader.Scan(visit)
	return reader.Offset(), err
}

func (in *Inbox) close() error {
	if in.settle() != nil { // those who wait for it get its error
		in.mayHaveGap = true
		in.refuseUnflushed()
	}
	err := closeFile(&in.file)
	in.log = log{}
	return err
}

func closeFile(file **os.File) (err error) {
	if *file != nil {
		err, *file = (*file).Close(), nil
	}
	return err
}

func (l *log) read(offset int64) (journal.Record, error) {
	return journal.ReadAt(l.file, offset, l.end)
}

// room returns how many bytes behind the records are set aside for this process's leases.
func (in *Inbox) room() int64 { return in.spare + leaseRoom*int64(len(in.leased)) }

func (in *Inbox) append(record journal.Record) error {
	if in.file == nil {
		if err := in.rewrite(); err != nil {
			return errors.Join(journal.ErrUnwritable, err)
		}
	}
	end, err := in.writer.AppendLeaving(record, max(in.room(), 1)) // with any room at all, flushes are faster
	if err == nil {
		in.add(record, in.end, end)
		in.end = end
	}
	return err
}

// Tidy forgets old deliveries, and rewrites the file without what is no longer needed, such as the inputs and journals
// of runs that have ended. Unless it is forced, it waits until that is two thirds of the file, so the work stays in
// proportion to the events.
func (in *Inbox) Tidy(force bool) error {
	return in.locked(func() (err error) {
		if err := in.withdraw(); err != nil {
			return err
		}
		for run := range in.leased {
			err = cmp.Or(err, in.giveBack(run))
		}
		if now := time.Now(); force || now.Sub(in.tidied) >= time.Hour {
			in.tidied = now
			in.forgetExpired(now)
		}
		if !in.mayHaveGap && (in.garbage == 0 || !force && in.garbage < max(minGarbage, in.end/3*2)) {
			return err
		}
		return errors.Join(err, in.rewrite())
	})
}

func (in *Inbox) forgetExpired(now time.Time) {
	before := int64(len(in.deliveries))
	for key, d := range in.deliveries {
		if in.expired(d, now) {
			delete(in.deliveries, key)
			in.garbage += in.end / before
		}
	}
}

// rewrite replaces the file, whole and durably, with one that holds only the records that are still needed.
func (in *Inbox) rewrite() error {
	draft, err := os.OpenFile(in.path()+".new", os.O_RDWR|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	if err = errors.Join(in.copyNeeded(draft, in.room()), draft.Close()); err == nil {
		err = errors.Join(in.close(), os.Rename(draft.Name(), in.path()))
	}
	if err != nil {
		return errors.Join(err, os.Remove(draft.Name()))
	}
	if err := disk.SyncDir(string(in.folder)); err != nil {
		return err
	}
	in.mayHaveGap = false
	return in.catchUp()
}

// copyNeeded fills the file that is to replace the inbox. The writes in flight count on its having their room too.
func (l *log) copyNeeded(draft *os.File, room int64) (err error) {
	out := journal.NewWriter(draft, 0)
	if l.file != nil {
		var unwritten error
		_, err = scan(l.file, 0, func(record journal.Record, _, _ int64) {
			if needed, ok := l.needed(record); ok && unwritten == nil {
				unwritten = out.Buffer(needed)
			}
		})
		err = errors.Join(err, unwritten)
	}
	if err = errors.Join(err, out.Finish()); err != nil {
		return err
	}
	_, err = draft.WriteAt(make([]byte, room), out.End())
	return errors.Join(err, out.SyncAll())
}

// needed returns what must be kept of a record, if anything.
func (x *index) needed(record journal.Record) (journal.Record, bool) {
	_, isQueued := x.queued[record.ID]
	remembered := false
	if record.Summary != "" {
		_, remembered = x.deliveries[keyOf(record.Summary)]
	}
	if record.Kind == journal.Accepted && !isQueued {
		record.Body, record.Code = "", handed
	}
	return record, remembered || isQueued
}
