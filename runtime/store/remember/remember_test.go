package remember

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/internal/sample"
	"github.com/flowc-dev/flowc/runtime/local"
	"github.com/flowc-dev/flowc/runtime/value"
)

// A rig runs a workflow that reads "get KEY" for each new key, and then writes what it has read.
type rig struct {
	testing.TB
	sample.Service
	state string
}

func newRig(t testing.TB) *rig { return &rig{TB: t, state: t.TempDir()} }

func (r *rig) workflow(keys string) *runtime.Workflow {
	return sample.Workflow(func(s *runtime.Scope) ([]byte, error) {
		items := strings.Fields(keys)
		decision, err := Claim(s, 0, value.MapList(items, value.String), nil, time.Hour)
		if err != nil {
			return nil, err
		}
		items = Kept(items, decision)
		for i := 0; i < len(items) && err == nil; i++ {
			var reply []byte
			reply, err = sample.Send(s, 1, r.Action(), sample.Request{Text: "get " + items[i], Access: runtime.Read})
			items[i] = strings.TrimPrefix(strings.Trim(string(reply), `"`), "get ")
		}
		for i := 0; i < len(items) && err == nil; i++ {
			_, err = sample.Send(s, 2, r.Action(), sample.Request{Text: items[i]})
		}
		return []byte("{}"), err
	}, runtime.Step{Name: "unseen", Remembers: true}, runtime.Step{Name: "get"}, runtime.Step{Name: "post"})
}

func (r *rig) config() local.Config { return local.Config{State: r.state, Env: sample.Env()} }

func (r *rig) finish(session *local.Session, err error) (id string) {
	if err != nil {
		r.Error(err)
		return ""
	}
	_, _ = session.Run(context.Background()) // The tests look at what was written.
	return session.ID()
}

func (r *rig) run(keys string) (id string) {
	return r.finish(local.Start(r.workflow(keys), local.Request{Trigger: local.Schedule}, r.config()))
}

func (r *rig) resume(id, keys string) {
	r.Answer = nil
	r.finish(local.Resume(context.Background(), r.workflow(keys), local.Resumption{Run: id}, r.config()))
}

func (r *rig) wrote(want string) {
	r.Helper()
	sent, _ := r.Take()
	sent = slices.DeleteFunc(sent, func(text string) bool { return strings.HasPrefix(text, "get ") })
	slices.Sort(sent)
	if got := strings.Join(sent, " "); got != want {
		r.Errorf("wrote %q, want %q", got, want)
	}
}

func TestOverlappingRunsHandleEachKeyOnce(t *testing.T) {
	r := newRig(t)
	var runs sync.WaitGroup
	for _, keys := range []string{"a b c", "c b a a", "b d", "d e a", "e f"} {
		runs.Go(func() { r.run(keys) })
	}
	runs.Wait()
	r.run("a b c d e f")
	r.wrote("a b c d e f")
}

func TestARenamedStepDoesNotHandleEverythingAgain(t *testing.T) {
	r := newRig(t)
	r.run("a b")
	r.wrote("a b")
	renamed := r.workflow("a b c")
	renamed.Steps[0].Name = "fresh"
	runRenamed := func() error {
		session, err := local.Start(renamed, local.Request{Trigger: local.Schedule}, r.config())
		if err == nil {
			_, err = session.Run(t.Context())
		}
		return err
	}
	steps := filepath.Join(r.state, "remembered", "orders", "steps")
	if err := runRenamed(); err == nil || !strings.Contains(err.Error(), "a step named unseen") || !strings.Contains(err.Error(), steps) {
		t.Errorf("got %v, want an error that names the old step and the file", err)
	}
	r.wrote("")
	r.run("a b c")
	r.wrote("c")
	if err := errors.Join(os.Remove(steps), runRenamed()); err != nil {
		t.Fatal(err)
	}
	r.wrote("a b c")
}

func TestEachSightingRenewsAKeyAndAnExpiredOneLeavesTheDisk(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		r.run("a b c")
		r.wrote("a b c")
		time.Sleep(40 * time.Minute)
		r.run("a")
		time.Sleep(40 * time.Minute)
		r.run("a b")
		r.wrote("b")
		time.Sleep(2 * time.Hour)
		r.run("someone@example.com")
		data, err := os.ReadFile(filepath.Join(r.state, "remembered", "orders", "keys"))
		if records := decodeAppended(data[headerSize:]); err != nil || strings.Contains(string(data), "someone") ||
			slices.ContainsFunc(records, func(other record) bool { return other.key != records[0].key }) {
			t.Errorf("the table has %v, and should have the digest of one key: %v", records, err)
		}
	})
}

func TestARunThatHasWrittenHoldsItsKeysAndResumesWithTheSameItems(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		r.run("a")
		r.FailOn("c", sample.ErrDeclined)
		stopped := r.run("a b c d")
		r.wrote("a b c")
		time.Sleep(2 * time.Hour) // The key a expires, and the resumed run must still drop it.
		r.run("b c d e")
		r.wrote("e")
		r.resume(stopped, "a b c d")
		r.wrote("c d")
		r.run("b c d")
		r.wrote("")
	})
}

func TestARunThatHasNotWrittenGoesOnWithoutTheKeysThatWereTaken(t *testing.T) {
	r := newRig(t)
	r.FailOn("get c", sample.ErrDeclined)
	stopped := r.run("a b c")
	r.run("a")
	r.wrote("a")
	r.resume(stopped, "a b c") // The first reply in its journal is that for a.
	r.wrote("b c")
}

func TestTheDigestOfAKeyIsPartOfTheFormat(t *testing.T) {
	var got []string
	for _, key := range digests(&runtime.Step{Name: "unseen"}, []value.Value{value.String("a"), value.Int(7)}) {
		got = append(got, hex.EncodeToString(key[:4]))
	}
	if want := "94ecf48c 4a7a2880"; strings.Join(got, " ") != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

// claimAll takes and remembers n keys, so many at a time, and returns how many were new.
func claimAll(r *rig, from, n, page int) (fresh int) {
	workflow := sample.Workflow(func(s *runtime.Scope) ([]byte, error) {
		for start := from; start < from+n; start += page {
			keys := make([]value.Value, page)
			for i := range keys {
				keys[i] = value.String(strconv.Itoa(start + i))
			}
			decision, err := Claim(s, 0, keys, nil, time.Hour)
			if err != nil {
				return nil, err
			}
			fresh += len(Kept(keys, decision))
		}
		return []byte("{}"), nil
	}, runtime.Step{Remembers: true})
	r.finish(local.Start(workflow, local.Request{}, r.config()))
	return fresh
}

func TestKeysAreFoundInALargeTableAfterATornWrite(t *testing.T) {
	r := newRig(t)
	claimAll(r, 0, 20_000, 20_000)
	path := filepath.Join(r.state, "remembered", "orders", "keys")
	data, _ := os.ReadFile(path)
	if err := os.WriteFile(path, append(data, strings.Repeat("x", recordSize+9)...), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, want := range []int{500, 0, 0} {
		if fresh := claimAll(r, 19_000, 1500, 250); fresh != want {
			t.Errorf("%d keys were new, want %d", fresh, want)
		}
	}
}

func BenchmarkClaim(b *testing.B) {
	for _, size := range [][2]int{{100_000, 100_000}, {1_000_000, 1_000_000}, {100_000, 1000}, {1_000_000, 1000}} {
		b.Run(fmt.Sprintf("%d keys, %d at a time", size[0], size[1]), func(b *testing.B) {
			for b.Loop() {
				claimAll(newRig(b), 0, size[0], size[1])
			}
		})
	}
}

// dedupeTimes lets through the times that are new, each in a list as its key, and returns how many those are.
func (r *rig) dedupeTimes(asKey func(text string) value.Value, texts ...string) (kept int) {
	inList := func(v value.Value) value.Value { return value.List([]value.Value{v}) }
	keys, spelled := value.MapList(value.MapList(texts, asKey), inList), value.MapList(value.MapList(texts, value.String), inList)
	w := sample.Workflow(func(s *runtime.Scope) ([]byte, error) {
		decision, err := Claim(s, 0, keys, nil, time.Hour, spelled...)
		kept = len(Kept(slices.Clone(texts), decision))
		return []byte("{}"), err
	}, runtime.Step{Name: "unseen", Remembers: true})
	r.finish(local.Start(w, local.Request{Trigger: local.Schedule}, r.config()))
	return kept
}

func TestAKeyThatWasStoredWithItsTimeAsTextStillMatches(t *testing.T) {
	asTime := func(text string) value.Value {
		instant, _ := value.ParseTime(text)
		return value.Time(instant)
	}
	const stored, same, also = "2026-03-01T09:00:00Z", "2026-03-01T10:00:00+01:00", "2026-03-01 09:00"
	r := newRig(t)
	got := []int{r.dedupeTimes(value.String, stored), r.dedupeTimes(asTime, same, stored, "2026-03-02"), r.dedupeTimes(asTime, also)}
	if want := []int{1, 1, 0}; !slices.Equal(got, want) {
		t.Errorf("the runs let through %v, want %v", got, want)
	}
}
