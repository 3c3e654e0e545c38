package inbox

import (
	"errors"
	"os"
	"testing"

	"github.com/flowc-dev/flowc/runtime/internal/history"
	"github.com/flowc-dev/flowc/runtime/internal/journal"
	"github.com/flowc-dev/flowc/runtime/internal/sample"
)

// unflushed returns an inbox with one durable event, and a second whose flush is going to fail.
func unflushed(t *testing.T, folder string) (*Inbox, *sample.Disk, Event) {
	t.Helper()
	in, disk := open(t, folder), new(sample.Disk)
	in.Medium = disk.Medium
	add(t, in, "", "durable")
	event, _, err := in.Add("id", "digest", "unflushed")
	check(t, err)
	disk.BadFlushes.Store(1)
	return in, disk, event
}

func verdict(err error) string {
	switch {
	case err == nil:
		return "accepted"
	case errors.Is(err, ErrInDoubt):
		return "in doubt"
	}
	return "refused"
}

func TestAnEventWhoseFlushFailsIsWithdrawnAndForgotten(t *testing.T) {
	for _, tidies := range []bool{false, true} {
		folder := t.TempDir()
		in, _, event := unflushed(t, folder)
		repeat, _, err := in.Add("id", "digest", "unflushed")
		check(t, err)
		same(t, []string{"refused", "refused"}, []string{verdict(in.Flush(repeat)), verdict(in.Flush(event))})
		if tidies {
			check(t, in.Tidy(true))
		}
		next := open(t, folder)
		_, known := add(t, next, "id", "again")
		_, remembered := add(t, in, "id", "again")
		same(t, []any{false, true, []string{"durable", "again"}}, []any{known, remembered, queuedInputs(t, next)})
	}
}

func TestAnEventWhoseWriteFailsIsNotThere(t *testing.T) {
	folder := t.TempDir()
	in, disk, event := unflushed(t, folder)
	disk.BadFlushes.Store(0)
	disk.BadWrites.Store(1)
	_, _, err := in.Add("other", "digest", "torn")
	same(t, []string{"refused", "accepted"}, []string{verdict(err), verdict(in.Flush(event))})
	same(t, []string{"durable", "unflushed"}, queuedInputs(t, open(t, folder)))
}

func TestARunThatHasBegunGetsNoFurtherThanItsEvent(t *testing.T) {
	for name, goOn := range map[string]func(*history.Claim) error{
		"a write": func(claim *history.Claim) error {
			end, err := claim.Append(journal.Record{Kind: journal.Sending, ID: "pay"})
			return errors.Join(err, claim.Sync(end), claim.Release(true))
		},
		"a file": func(claim *history.Claim) error { return claim.Release(true) },
	} {
		t.Run(name, func(t *testing.T) {
			in, _, event := unflushed(t, t.TempDir())
			lease, err := in.Take(event.Run)
			check(t, err)
			claim, err := in.folder.CreateIn(lease, history.Header{Run: event.Run}, lease.Inputs, "")
			check(t, err)
			same(t, true, errors.Is(goOn(claim), sample.ErrDisk))
			_, hasFile := in.folder.Entry(event.Run)
			same(t, []any{false, "refused", []string{"durable"}}, []any{hasFile, verdict(in.Flush(event)), queuedInputs(t, in)})
		})
	}
}

func TestARunWhoseEventIsWithdrawnCannotGoOn(t *testing.T) {
	in, _, event := unflushed(t, t.TempDir())
	lease, err := in.Take(event.Run)
	check(t, err)
	same(t, "refused", verdict(in.Flush(event)))
	same(t, true, errors.Is(lease.Write(journal.Encode(nil), 0), sample.ErrDisk))
}

func TestAnEventWhoseRunIsOverIsNotRefused(t *testing.T) {
	in, _, event := unflushed(t, t.TempDir())
	lease, err := in.Take(event.Run)
	check(t, errors.Join(err, lease.Release(false, journal.Encode(nil))))
	same(t, "accepted", verdict(in.Flush(event)))
}

func TestNothingIsAddedOrLeasedUntilARefusedEventIsWithdrawn(t *testing.T) {
	for _, writesFail := range []bool{false, true} {
		folder := t.TempDir()
		in, disk, event := unflushed(t, folder)
		bad := &disk.BadFlushes
		if writesFail {
			bad = &disk.BadWrites
		}
		bad.Store(100)
		same(t, "in doubt", verdict(in.Flush(event)))
		_, _, unadded := in.Add("", "digest", "later")
		lease, _ := in.Take(event.Run)
		same(t, []any{"refused", true}, []any{verdict(unadded), lease == nil})

		bad.Store(0)
		check(t, in.Close())
		same(t, []string{"durable"}, queuedInputs(t, open(t, folder)))
	}
}

func TestAnEventThatAnotherServerCountsOnIsNotWithdrawn(t *testing.T) {
	for name, countOn := range map[string]func(in, other *Inbox, run string){
		"it has accepted a repeat": func(_, other *Inbox, _ string) { add(t, other, "id", "unflushed") },
		"it has begun the run": func(_, other *Inbox, run string) {
			_, err := other.Take(run)
			check(t, err)
		},
		"it has accepted a repeat of a run that has begun": func(in, other *Inbox, run string) {
			_, err := in.Take(run)
			check(t, err)
			add(t, other, "id", "unflushed")
			_, err = other.Take(run)
			same(t, true, errors.Is(err, history.ErrBusy))
		},
	} {
		folder := t.TempDir()
		in, _, event := unflushed(t, folder)
		other := open(t, folder)
		countOn(in, other, event.Run)
		same(t, []any{name, "in doubt", []string{"durable", "unflushed"}}, []any{name, verdict(in.Flush(event)), queuedInputs(t, other)})
	}
}

func TestAFileWhoseFlushHasFailedIsRewrittenOnce(t *testing.T) {
	in, _, event := unflushed(t, t.TempDir())
	same(t, "refused", verdict(in.Flush(event)))
	isRewritten := func() bool {
		file := in.file
		check(t, in.Tidy(false))
		return in.file != file
	}
	same(t, []any{true, false, []string{"durable"}}, []any{isRewritten(), isRewritten(), queuedInputs(t, in)})
}

func TestAFileWhoseFlushHasFailedIsRewrittenBeforeItsServerStops(t *testing.T) {
	in, _, event := unflushed(t, t.TempDir())
	same(t, "refused", verdict(in.Flush(event)))
	before, err := os.Stat(in.path())
	check(t, errors.Join(err, in.Close()))
	after, err := os.Stat(in.path())
	check(t, err)
	same(t, []any{false, []string{"durable"}}, []any{os.SameFile(before, after), queuedInputs(t, in)})
}

// A flush that is about to fail may take many seconds, and a sweep would begin the event's run meanwhile.
func TestAnEventIsNotListedWhileItMayBeWithdrawn(t *testing.T) {
	for _, writesFail := range []bool{false, true} {
		in, disk, event := unflushed(t, t.TempDir())
		if writesFail {
			disk.BadWrites.Store(100)
			same(t, "in doubt", verdict(in.Flush(event)))
		}
		events, err := in.Queued()
		same(t, []any{0, true}, []any{len(events), errors.Is(err, sample.ErrDisk)})
		disk.BadWrites.Store(0)
		same(t, []string{"durable"}, queuedInputs(t, in))
	}
}
