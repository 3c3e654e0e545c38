package inbox

import (
	"errors"
	"fmt"

	"github.com/flowc-dev/flowc/runtime/internal/journal"
)

// A flush that fails leaves its records in the file, where a sweep or the next server would find the events and run
// them. Their senders are told to try again, so the events are withdrawn first. A run that has begun meanwhile has
// written nothing, since a [Lease] neither flushes nor moves its journal unless its event is durable.

// ErrInDoubt says that an event could be neither recorded nor withdrawn for certain, so it may still run.
var ErrInDoubt = errors.New("the event may still run")

// An admission says what has become of an event whose flush has failed. The inbox's mutex guards it.
type admission struct {
	refused   bool // it was still queued then
	withdrawn bool // durably
}

// Flush returns when an event that Add has returned is durable, or its run is over. A flush that its run has made already
// serves for it. After any error but ErrInDoubt, that call of Add leads to no run.
func (in *Inbox) Flush(event Event) error {
	err := in.sync(event.end)
	if err == nil || event.admission == nil {
		return err
	}
	unwithdrawn := in.locked(in.withdraw)
	in.mutex.Lock()
	defer in.mutex.Unlock()
	switch {
	case !event.admission.refused:
		return nil
	case event.admission.withdrawn:
		return err
	}
	return fmt.Errorf("run %s: %w: %w", event.Run, ErrInDoubt, errors.Join(err, unwithdrawn))
}

// refuseUnflushed notes the events that a failed flush has left in the file.
func (in *Inbox) refuseUnflushed() {
	for _, entry := range in.queued {
		if entry.end.sync() != nil {
			entry.admission.refused = true
			in.refused = append(in.refused, entry.Event)
		}
	}
}

func (in *Inbox) needsMending() bool {
	in.mutex.Lock()
	defer in.mutex.Unlock()
	return len(in.refused) > 0 || in.mayHaveGap
}

// withdraw takes the refused events off the queue, durably, except those that another process counts on. Until it has
// succeeded, no event is added or leased.
func (in *Inbox) withdraw() error {
	if len(in.refused) == 0 {
		return nil
	}
	var withdrawn []*admission
	for _, event := range in.refused {
		entry := in.queued[event.Run]
		if entry == nil || entry.shared || entry.slot != 0 && entry.slot != in.slot {
			continue
		}
		if err := in.forget(event); err != nil {
			return err
		}
		withdrawn = append(withdrawn, event.admission)
	}
	if err := in.settle(); err != nil {
		return errors.Join(err, in.close())
	}
	for _, admission := range withdrawn {
		admission.withdrawn = true
	}
	in.refused = nil
	return nil
}

// forget takes an event off the queue, and makes its next delivery a new event. It does that by dating the delivery back
// to 1970, which earlier releases understand too. The date comes first, so that no crash leaves a known delivery with no run.
func (in *Inbox) forget(event Event) error {
	if event.Delivery != "" {
		if err := in.append(journal.Record{Kind: journal.Accepted, ID: event.Run, Summary: event.Delivery, Code: handed}); err != nil {
			return err
		}
	}
	return in.dequeue(event.Run)
}

// Share keeps another process from withdrawing an event, since this one is about to run it without a lease, or to accept a
// second delivery of it.
func (in *Inbox) Share(run string) error { return in.locked(func() error { return in.share(run) }) }

func (in *Inbox) share(run string) error {
	if entry := in.queued[run]; entry != nil && entry.admission == nil && !entry.shared {
		return in.append(journal.Record{Kind: journal.Logged, ID: run, Code: entry.slot, Retries: 1})
	}
	return nil
}
