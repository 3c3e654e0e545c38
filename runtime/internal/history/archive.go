package history

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/internal/disk"
	"github.com/flowc-dev/flowc/runtime/internal/journal"
)

// The archive keeps the journals of served runs that succeeded without a file of their own. It is a folder of segments,
// each in the form of a journal, with one record for each run:
//
//	Archived  ID: the run   Time: when it ended   Body: its journal
//
// A segment has one writer, and is named by the time at which it was begun. Nothing rests on the archive, so it is never
// flushed, and a server does not read it.
const (
	segmentSize = 4 << 20
	// archiveSize is how much is kept: about 250,000 runs of a small workflow.
	archiveSize = 256 << 20
)

// InboxLock names the lock that guards the inbox, and changes to the archive.
const InboxLock = "inbox"

func (f Folder) archive() string { return filepath.Join(string(f), "archive") }

// segments returns the paths of the archive's files, the newest first.
func (f Folder) segments() (paths []string, err error) {
	files, err := os.ReadDir(f.archive())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, file := range slices.Backward(files) {
		if filepath.Ext(file.Name()) == endedSuffix {
			paths = append(paths, filepath.Join(f.archive(), file.Name()))
		}
	}
	return paths, err
}

// An Archiver adds runs to a folder's archive. Its caller holds InboxLock.
type Archiver struct {
	Folder Folder
	file   *os.File
	writer *journal.Writer
}

// Add keeps the journal of a run that has just succeeded.
func (a *Archiver) Add(id string, content []byte) error {
	if !a.canAdd() {
		if err := errors.Join(a.Close(), a.beginSegment()); err != nil {
			return err
		}
	}
	_, err := a.writer.Append(journal.Record{Kind: journal.Archived, ID: id, Time: time.Now().UnixMilli(), Body: string(content)})
	if err != nil && a.writer.End() == 0 { // or on a full disk each run would leave an empty segment
		empty := a.file.Name()
		return errors.Join(err, a.Close(), os.Remove(empty))
	}
	return err
}

// canAdd reports whether a segment is open that has room, and has not been pruned.
func (a *Archiver) canAdd() bool {
	return a.file != nil && a.writer.End() < segmentSize && !disk.IsUnlinked(a.file)
}

// beginSegment opens a new segment, and removes the oldest ones beyond archiveSize.
func (a *Archiver) beginSegment() error {
	if err := disk.MakeDir(a.Folder.archive()); err != nil {
		return err
	}
	paths, err := a.Folder.segments()
	size := int64(segmentSize)
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			size += info.Size()
		}
		if size > archiveSize {
			err = errors.Join(err, os.Remove(path))
		}
	}
	if err == nil {
		a.file, err = os.OpenFile(filepath.Join(a.Folder.archive(), NewID(time.Now(), "")+endedSuffix), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	}
	if err == nil {
		a.writer = journal.NewWriter(a.file, 0)
	}
	return err
}

// Close closes the open segment, if there is one. The next run begins another.
func (a *Archiver) Close() (err error) {
	if a.file != nil {
		err, a.file = a.file.Close(), nil
	}
	return err
}

// Archived returns the newest runs in the archive, up to a limit, whose ids fit. If fits is nil, all do.
func (f Folder) Archived(limit int, fits func(id string) bool) ([]Entry, error) {
	return f.archived(limit, func(record journal.Record) bool { return fits == nil || fits(record.ID) })
}

// ArchivedBefore returns the newest runs in the archive, up to a limit, that are older than a run and may have a status.
// Either may be empty. It only looks for the status's name in each journal, which is much faster than reading it.
func (f Folder) ArchivedBefore(limit int, run string, status runtime.Status) ([]Entry, error) {
	return f.archived(limit, func(record journal.Record) bool {
		return (run == "" || record.ID < run) && strings.Contains(record.Body, string(status))
	})
}

func (f Folder) archived(limit int, fits func(journal.Record) bool) (entries []Entry, err error) {
	paths, err := f.segments()
	for _, path := range paths {
		if len(entries) >= limit {
			break
		}
		records, unreadable := readSegment(path)
		err = errors.Join(err, unreadable)
		for _, record := range records {
			if fits(record) { // The texts are copied, or each run would keep its whole segment in memory.
				entries = append(entries, Entry{ID: strings.Clone(record.ID), folder: f, hosted: strings.Clone(record.Body)})
			}
		}
	}
	entries = Merge(entries)
	return entries[:min(limit, len(entries))], err
}

// readSegment returns a segment's records, up to the first that is not whole. One that has been pruned has none, and
// so has one whose first line a power cut has lost.
func readSegment(path string) (records []journal.Record, err error) {
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && (len(content) == 0 || content[0] == 0) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	reader, err := journal.NewReaderOf(path, string(content))
	if err == nil {
		// A segment is never flushed, so a torn record is no damage. The reader may take it for that, since it finds the
		// marks of the flushes of the journal inside it.
		_ = reader.Scan(func(record journal.Record, _, _ int64) { records = append(records, record) })
	}
	return records, err
}

// pruneArchive removes the runs that ended before a time, and returns their number.
func (f Folder) pruneArchive(before time.Time) (removed int, err error) {
	paths, err := f.segments()
	// The oldest go first and whole. On a full disk, that makes room to rewrite the one that is only partly old.
	for _, path := range slices.Backward(paths) {
		count, unpruned := f.pruneSegment(path, before)
		removed, err = removed+count, errors.Join(err, unpruned)
	}
	return removed, err
}

func (f Folder) pruneSegment(path string, before time.Time) (removed int, err error) {
	lock, err := f.Lock(InboxLock, nil)
	if err != nil {
		return 0, err
	}
	defer lock.Close()
	records, err := readSegment(path)
	all := len(records)
	records = slices.DeleteFunc(records, func(record journal.Record) bool { return record.Time <= before.UnixMilli() })
	switch {
	case err != nil || all > 0 && len(records) == all:
		return 0, err
	case len(records) == 0:
		return all, os.RemoveAll(path)
	}
	return all - len(records), disk.Replace(path, journal.Encode(records))
}
