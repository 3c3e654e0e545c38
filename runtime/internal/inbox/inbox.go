// Package inbox is the log in which a server records the events that its webhook accepts.
//
// One record holds an event's inputs and its sender's id for it, so the two reach the disk together or not at all, and
// requests that arrive together share one flush. An event is queued from then until its run has succeeded, or has a file of
// its own; see [Lease]. The queue takes little memory, since the inputs stay on disk. Several processes may use one inbox, as
// an old and a new release do for a while: each takes a lock, and reads what the others have added, before it does
// anything.
//
// The file has the form of a journal, with these records:
//
//	Accepted  ID: the run   Summary: the delivery   Digest: of the inputs   Body: the inputs   Code: 1 if handed over
//	Logged    ID: the run   Code: the slot of the process that leases it, or 0   Body: the next bytes of its journal
//	          Retries: 1 if a process other than the one that has added the event counts on it
//	Handed    ID: the run
//	Answered  Summary: the delivery   Body: the answer
package inbox

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"hash/maphash"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/flowc-dev/flowc/runtime/internal/disk"
	"github.com/flowc-dev/flowc/runtime/internal/history"
	"github.com/flowc-dev/flowc/runtime/internal/journal"
)

// deliveryLife outlasts the retries of Stripe (3 days), GitHub's redeliveries and Standard Webhooks' senders.
const deliveryLife = 7 * 24 * time.Hour

// maxWaiting is the usual Inbox.MaxWaiting. It is room for 100,000 events of 20 KiB, or for 200 of the largest that a
// webhook takes by default.
const maxWaiting = 2 << 30

// ErrFull says that an event's inputs would take the inbox past its MaxWaiting.
var ErrFull = errors.New("the queue is full")

// An Event is a request that a webhook has accepted.
type Event struct {
	Run      string
	Accepted time.Time
	// Delivery is the sender's id for the event, or "" if it gives none.
	Delivery string
	// Digest identifies the inputs, and Size is how many bytes they take in the inbox.
	Digest string
	Size   int64
	// Begun says that the inbox holds some of its run's journal.
	Begun bool

	end       mark       // see Flush
	admission *admission // nil unless this process has added it
}

// An Inbox is safe for concurrent use. Its file is made when the first event is added.
type Inbox struct {
	// Medium returns what writes to the file. A test may put a failing disk in its place.
	Medium func(file *os.File, end int64) journal.Medium
	// MaxWaiting limits the bytes of the inputs of the events whose runs have not begun, whichever process added them.
	MaxWaiting int64

	folder history.Folder

	mutex sync.Mutex
	lock  *os.File // history.InboxLock, which is held only within locked
	log
	archive history.Archiver
	tidied  time.Time // when old deliveries were last forgotten
	refused []Event   // those whose flush has failed, until they are withdrawn
	// mayHaveGap is set from a failed flush until the file is rewritten. The system does not try those bytes again, so after
	// a power cut they could be missing and hide all later records.
	mayHaveGap bool

	slot     int64 // see takeSlot
	slotLock *os.File
	// leased is true for each run that this process has leased, and false if it has yet to record that the lease is over.
	leased map[string]bool
	spare  int64 // the room that the leases have set aside for their journals
}

// index is what is kept in memory of the records.
type index struct {
	queued     map[string]*queued // by run
	deliveries map[deliveryKey]delivery
	latest     string // the greatest run id
	waiting    int64  // the Size of the queued events that have not Begun
	garbage    int64  // how many bytes of the file are no longer needed
}

type queued struct {
	Event
	offset int64
	slot   int64   // of the process that has leased it last, or 0
	pieces []int64 // where its journal is
	fresh  bool    // this process has added it, and none has leased it yet
	shared bool    // it has been open to more than one lease, or a second process counts on it
	bytes  int64   // how much of the file it takes
}

// waiting returns the event's share of index.waiting.
func (q *queued) waiting() int64 {
	if q.Begun {
		return 0
	}
	return q.Size
}

type deliveryKey [16]byte

func keyOf(delivery string) deliveryKey {
	sum := sha256.Sum256([]byte(delivery))
	return deliveryKey(sum[:])
}

// A delivery holds where an event's records are. answer is 0 if it has none.
type delivery struct {
	event, answer, acceptedMilli int64
	run                          uint64 // see hashOf
}

var seed = maphash.MakeSeed()

// hashOf stands for a run's id in less memory.
func hashOf(run string) uint64 { return maphash.String(seed, run) }

// expired reports whether a delivery may be forgotten. It may not while its run is unfinished, however old it is, or
// the next delivery would begin that run again.
func (in *Inbox) expired(d delivery, now time.Time) bool {
	if now.Sub(time.UnixMilli(d.acceptedMilli)) <= deliveryLife {
		return false
	}
	record, err := in.read(d.event)
	_, isQueued := in.queued[record.ID]
	entry, _ := in.folder.Entry(record.ID)
	return err == nil && !isQueued && !entry.Open
}

// In returns the inbox of a workflow's runs.
func In(folder history.Folder) *Inbox {
	return &Inbox{
		Medium: journal.InFile, MaxWaiting: maxWaiting, folder: folder, archive: history.Archiver{Folder: folder}, leased: map[string]bool{},
	}
}

// Add records an event, and gives it the id of its run. If its delivery is known, it records nothing and returns the
// first event of that delivery. Nobody may be told of the event before Flush, but its run may begin. After an error
// there is no event.
func (in *Inbox) Add(delivery, digest, inputs string) (event Event, known bool, err error) {
	err = in.locked(func() error {
		if err := in.withdraw(); err != nil {
			return err
		}
		now := time.Now().UTC().Truncate(time.Millisecond)
		if first, ok := in.deliveries[keyOf(delivery)]; ok && !in.expired(first, now) {
			record, err := in.read(first.event)
			if err == nil {
				err = in.share(record.ID)
			}
			event, known = eventOf(record), true
			event.end = in.mark()
			return err
		}
		if in.waiting+int64(len(inputs)) > in.MaxWaiting {
			return fmt.Errorf("%w: the events that wait for a run may have %d MiB of inputs", ErrFull, in.MaxWaiting>>20)
		}
		record := journal.Record{
			Kind: journal.Accepted, Time: now.UnixMilli(), ID: history.NewID(now, in.latest), Summary: delivery, Digest: digest, Body: inputs,
		}
		if err := in.append(record); err != nil {
			return err
		}
		entry := in.queued[record.ID]
		entry.fresh, entry.end, entry.admission = true, in.mark(), new(admission)
		event = entry.Event
		return nil
	})
	return event, known, err
}

// Import records a delivery whose run has a journal already, unless it is known. It is durable after Sync.
func (in *Inbox) Import(event Event, answer string) error {
	return in.locked(func() error {
		if _, known := in.deliveries[keyOf(event.Delivery)]; known {
			return nil
		}
		err := in.append(journal.Record{
			Kind: journal.Accepted, Time: event.Accepted.UnixMilli(), ID: event.Run, Summary: event.Delivery, Digest: event.Digest, Code: handed,
		})
		if err != nil || answer == "" {
			return err
		}
		return in.append(journal.Record{Kind: journal.Answered, Summary: event.Delivery, Body: answer})
	})
}

// handed is the Code of an Accepted record whose event is not queued.
const handed = 1

// eventOf copies the record's texts, since they share their memory with the inputs.
func eventOf(record journal.Record) Event {
	return Event{
		Run: strings.Clone(record.ID), Accepted: time.UnixMilli(record.Time).UTC(), Delivery: strings.Clone(record.Summary),
		Digest: strings.Clone(record.Digest), Size: int64(len(record.Body)),
	}
}

// Queued returns the events that are queued, the oldest first. It waits for their flush, so this process will withdraw
// none of them.
func (in *Inbox) Queued() (events []Event, _ error) {
	err := in.durably(func() error {
		err := in.withdraw()
		for _, entry := range in.queued {
			events = append(events, entry.Event)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	slices.SortFunc(events, func(a, b Event) int { return strings.Compare(a.Run, b.Run) })
	return events, nil
}

// Inputs returns the inputs of a run's event, if it is queued.
func (in *Inbox) Inputs(run string) (inputs string, isQueued bool, err error) {
	err = in.locked(func() error {
		entry := in.queued[run]
		if entry == nil {
			return nil
		}
		record, err := in.read(entry.offset)
		inputs, isQueued = record.Body, true
		return err
	})
	return inputs, isQueued, err
}

// Dequeue takes the event of a run that another engine has taken over off the queue, durably.
func (in *Inbox) Dequeue(run string) error {
	return in.durably(func() error { return in.dequeue(run) })
}

func (in *Inbox) dequeue(run string) error {
	if in.queued[run] == nil {
		return nil
	}
	return in.endLease(journal.Record{Kind: journal.Handed, ID: run})
}

// Sync makes all that has been recorded durable.
func (in *Inbox) Sync() error { return in.durably(func() error { return nil }) }

// KeepAnswer records a run's answer to a delivery, unless an answer is kept already. It also does nothing if the delivery
// has become another run's, as when a withdrawn event is sent again.
func (in *Inbox) KeepAnswer(id, run, answer string) error {
	return in.locked(func() error {
		if first, ok := in.deliveries[keyOf(id)]; !ok || first.answer != 0 || first.run != hashOf(run) {
			return nil
		}
		return in.append(journal.Record{Kind: journal.Answered, Summary: id, Body: answer})
	})
}

// Answer returns the answer that is kept for a delivery, or "".
func (in *Inbox) Answer(id string) (answer string, err error) {
	err = in.locked(func() error {
		offset := in.deliveries[keyOf(id)].answer
		if offset == 0 {
			return nil
		}
		record, err := in.read(offset)
		answer = record.Body
		return err
	})
	return answer, err
}

// Close closes the inbox's files, which ends its leases. The inbox opens them again if it is used.
func (in *Inbox) Close() (err error) {
	if in.needsMending() { // The next process could not know that.
		err = in.Tidy(false)
	}
	in.mutex.Lock()
	defer in.mutex.Unlock()
	return errors.Join(err, in.close(), in.archive.Close(), closeFile(&in.lock), closeFile(&in.slotLock))
}

// locked calls f with the index up to date, while no other goroutine or process uses the inbox.
func (in *Inbox) locked(f func() error) (err error) {
	in.mutex.Lock()
	defer in.mutex.Unlock()
	if in.lock == nil {
		in.lock, err = in.folder.Lock(history.InboxLock, nil)
	} else {
		err = disk.Lock(in.lock, nil)
	}
	if err != nil {
		return errors.Join(journal.ErrUnwritable, err)
	}
	defer func() {
		// With no inbox, the folder may have been removed, and the lock's file with it.
		if in.file == nil || disk.Unlock(in.lock) != nil {
			_ = closeFile(&in.lock)
		}
	}()
	if err := in.catchUp(); err != nil {
		return err
	}
	return f()
}

// durably is locked, and then waits for a flush, which it shares with the callers that wait at the same time.
func (in *Inbox) durably(f func() error) error {
	var end mark
	err := in.locked(func() error {
		err := f()
		end = in.mark()
		return err
	})
	if err != nil {
		return err
	}
	return in.sync(end)
}

// sync returns when the inbox is durable up to a mark.
func (in *Inbox) sync(end mark) error {
	err := end.sync()
	if err != nil {
		in.mutex.Lock()
		defer in.mutex.Unlock()
		if in.writer == end.writer { // which is of no use after a failed flush
			err = errors.Join(err, in.close())
		}
	}
	return err
}

// add takes in the record that lies between two offsets.
func (x *index) add(record journal.Record, offset, end int64) {
	switch record.Kind {
	case journal.Accepted:
		x.latest = max(x.latest, record.ID)
		if record.Code != handed {
			event := eventOf(record)
			x.queued[event.Run] = &queued{Event: event, offset: offset, bytes: end - offset}
			x.waiting += event.Size
		}
		if record.Summary != "" {
			x.deliveries[keyOf(record.Summary)] = delivery{event: offset, acceptedMilli: record.Time, run: hashOf(record.ID)}
		}
	case journal.Logged:
		if entry := x.queued[record.ID]; entry != nil {
			entry.shared = entry.shared || record.Retries > 0 || record.Code == 0 || entry.slot != 0 && entry.slot != record.Code
			entry.slot, entry.bytes, entry.fresh = record.Code, entry.bytes+end-offset, false
			if record.Body != "" {
				x.waiting -= entry.waiting()
				entry.pieces, entry.Begun = append(entry.pieces, offset), true
			}
		}
	case journal.Handed:
		if entry := x.queued[record.ID]; entry != nil {
			x.waiting -= entry.waiting()
			x.garbage += entry.bytes + end - offset
			delete(x.queued, record.ID)
		}
	case journal.Answered:
		if first, ok := x.deliveries[keyOf(record.Summary)]; ok {
			first.answer = offset
			x.deliveries[keyOf(record.Summary)] = first
		}
	}
}
