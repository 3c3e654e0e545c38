package inbox

import (
	"errors"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/flowc-dev/flowc/runtime/internal/history"
)

func open(t *testing.T, folder string) *Inbox {
	in := In(history.Folder(folder))
	t.Cleanup(func() { check(t, in.Close()) })
	return in
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Error(err)
	}
}

func same(t *testing.T, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func add(t *testing.T, in *Inbox, delivery, inputs string) (run string, known bool) {
	t.Helper()
	event, known, err := in.Add(delivery, "digest", inputs)
	check(t, err)
	check(t, in.Flush(event))
	return event.Run, known
}

func queuedInputs(t *testing.T, in *Inbox) (all []string) {
	t.Helper()
	events, err := in.Queued()
	check(t, err)
	for _, event := range events {
		inputs, _, err := in.Inputs(event.Run)
		check(t, err)
		all = append(all, inputs)
	}
	return all
}

func TestTwoServersAcceptEachEventOnceAndInOrder(t *testing.T) {
	folder := t.TempDir()
	var want []string
	var servers sync.WaitGroup
	for range 2 {
		in := open(t, folder)
		servers.Go(func() {
			for i := range 30 {
				add(t, in, strconv.Itoa(i), strconv.Itoa(i))
			}
		})
	}
	for i := range 30 {
		want = append(want, strconv.Itoa(i))
	}
	servers.Wait()
	same(t, want, queuedInputs(t, open(t, folder)))
}

func TestEventsWithNoDeliveryAreNeverTakenForRepeats(t *testing.T) {
	in := open(t, t.TempDir())
	first, _ := add(t, in, "", "a")
	second, known := add(t, in, "", "a")
	same(t, []bool{false, true}, []bool{known, first < second})
}

func TestATornTailLosesOnlyItself(t *testing.T) {
	folder := t.TempDir()
	in := open(t, folder)
	add(t, in, "1", "first")
	add(t, in, "2", "second")
	check(t, os.Truncate(in.path(), in.end-1))
	next := open(t, folder)
	_, known := add(t, next, "2", "again")
	same(t, false, known)
	same(t, []string{"first", "again"}, queuedInputs(t, open(t, folder)))
}

func TestTidyingKeepsTheQueueAndAWeekOfDeliveries(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		folder := t.TempDir()
		in, other := open(t, folder), open(t, folder)
		old, _ := add(t, in, "old", "old inputs")
		check(t, in.Dequeue(old))
		add(t, other, "waiting", "waiting inputs")
		time.Sleep(6 * 24 * time.Hour)
		recent, _ := add(t, in, "recent", "recent inputs")
		check(t, in.Dequeue(recent))
		check(t, in.KeepAnswer("recent", recent, "first answer"))
		check(t, in.KeepAnswer("recent", recent, "second answer"))
		time.Sleep(2 * 24 * time.Hour)
		check(t, in.Tidy(true))

		content, err := os.ReadFile(in.path())
		check(t, err)
		same(t, 1, strings.Count(string(content), " inputs"))
		same(t, []string{"waiting inputs"}, queuedInputs(t, other))
		answer, err := other.Answer("recent")
		check(t, err)
		run, known := add(t, other, "recent", "")
		_, remembered := add(t, other, "old", "")
		same(t, []any{"first answer", recent, true, false}, []any{answer, run, known, remembered})
	})
}

func TestADeliveryIsKnownForAsLongAsItsRunIsUnfinished(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		folder := t.TempDir()
		in := open(t, folder)
		run, _ := add(t, in, "event", "inputs")
		isKnownLater := func() bool {
			time.Sleep(2 * deliveryLife)
			check(t, in.Tidy(true))
			_, known := add(t, in, "event", "inputs")
			return known
		}
		same(t, true, isKnownLater())

		claim, err := history.Folder(folder).Create(history.Header{Run: run}, "", "")
		check(t, err)
		check(t, in.Dequeue(run))
		same(t, true, isKnownLater())

		check(t, claim.Release(false))
		same(t, false, isKnownLater())
	})
}

func TestOnlyTheInputsThatWaitCountTowardsTheLimit(t *testing.T) {
	folder := t.TempDir()
	in, other := open(t, folder), open(t, folder)
	other.MaxWaiting = 10
	isFull := func(delivery, inputs string) bool {
		_, _, err := other.Add(delivery, "digest", inputs)
		return errors.Is(err, ErrFull)
	}
	begun := begin(t, in)
	run, _ := add(t, in, "first", "123456")
	same(t, []bool{true, false, false, true}, []bool{isFull("", "12345"), isFull("first", "123456"), isFull("", "1234"), isFull("", "1")})

	check(t, errors.Join(begun.Release(false), in.Dequeue(run)))
	same(t, []bool{true, false}, []bool{isFull("", "1234567"), isFull("", "123456")})
	check(t, in.Tidy(true))
	same(t, true, isFull("", "1"))
}
