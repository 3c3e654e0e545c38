// Package remember is the dedupe step with "remember": it drops the items that another run has handled or holds.
//
// A run claims the keys that are new, and holds them until it ends. Meanwhile the generated code tells this package
// what becomes of each item; see ticket.go. The keys of the items that were handled are then remembered, and the others
// are released for a later run to take.
package remember

import (
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/value"
)

// A memory is the runtime.Memory of one run.
type memory struct {
	run    *runtime.Run
	folder folder
	// keeps says that the run holds and remembers keys, which a trial, a dry run or a test does not.
	keeps bool
	// met holds the keys that the run has claimed, if it does not keep them on disk.
	met map[digest]bool

	tickets []ticket // by their numbers, from 1
	claims  []claim
}

// A claim is one run of a dedupe step.
type claim struct {
	scope      *runtime.Scope
	first, end int64 // the tickets of the items that it let through
}

func memoryOf(s *runtime.Scope) *memory {
	run := s.Run()
	if run.Memory == nil {
		m := &memory{run: run, met: map[digest]bool{}, tickets: make([]ticket, 1)}
		if run.Keeper != nil {
			m.folder = folderOf(run.Keeper.StateDir(), run.Workflow.Name)
			m.keeps = !run.DryRun && !run.First.Set && !run.Rehearsal
		}
		run.Memory = m
	}
	return run.Memory.(*memory)
}

// A Decision says which items a dedupe lets through.
type Decision struct {
	// First is the ticket of the first of them. The others have the numbers that follow.
	First int64
	kept  []bool
}

// Kept returns the items that a decision lets through. It reuses the slice.
func Kept[T any](items []T, decision Decision) []T {
	kept := items[:0]
	for i, item := range items {
		if decision.kept[i] {
			kept = append(kept, item)
		}
	}
	return kept
}

// Claim decides which items of step id are new, given each one's key, and takes their keys for the run. above holds the
// ticket that each item has from an earlier step, or is nil.
//
// If the keys have times inside objects, spelled has them again with those times as text. A table may hold either form.
func Claim(s *runtime.Scope, id runtime.StepID, keys []value.Value, above []int64, lifetime time.Duration, spelled ...value.Value) (Decision, error) {
	m, step := memoryOf(s), s.Step(id)
	if at := slices.IndexFunc(keys, value.Value.IsNull); at >= 0 {
		return Decision{}, s.Fail(id, fmt.Errorf("by is null for item %d, and remembering that would drop every later item with no key", at))
	}
	name := s.NextID(step)
	r := request{
		keys: digests(step, keys), mine: record{run: hash(m.run.ID), claim: hash(name)},
		run: m.run.ID, lifetime: max(lifetime.Milliseconds(), 1), keeps: m.keeps,
	}
	if spelled != nil {
		r.spelled = digests(step, spelled)
	}
	if m.run.Remembered != nil {
		r.mocked = digests(step, readLike(keys, m.run.Remembered(step)))
	}
	if err := m.decide(s, step, "dedupe "+name, &r); err != nil {
		return Decision{}, s.Fail(id, runtime.Fatal(err))
	}
	if s.Traced() {
		s.Trace(runtime.ValueRead, id, value.AppendValue(nil, r.remembered(keys)))
	}
	first := int64(len(m.tickets))
	m.tickets = slices.Grow(m.tickets, len(r.wanted))
	for i, kept := range r.kept {
		if !kept {
			continue
		}
		t := ticket{key: r.mine}
		t.key.key, t.key.expires = r.keys[i], r.lifetime
		if above != nil {
			t.members = above[i : i+1]
		}
		if !m.keeps {
			m.met[r.keys[i]] = true
		}
		m.tickets = append(m.tickets, t)
	}
	m.claims = append(m.claims, claim{s, first, int64(len(m.tickets))})
	return Decision{first, r.kept}, nil
}

// digests returns what stands for each of a step's keys. Tables hold these, so they must never change.
func digests(step *runtime.Step, keys []value.Value) []digest {
	all, text := make([]digest, len(keys)), []byte(step.Name+"\x00")
	for i, key := range keys {
		text = value.AppendKey(text[:len(step.Name)+1], key)
		sum := sha256.Sum256(text)
		all[i] = digest(sum[:])
	}
	return all
}

// readLike returns a test's keys, which spell their times, with those read as the step's own keys have them.
func readLike(keys, mocked []value.Value) []value.Value {
	var reading value.Reading
	for _, key := range keys {
		reading.Learn(key)
	}
	return slices.Concat(mocked, value.MapList(mocked, reading.Read))
}

// A request is a claim that is being decided.
type request struct {
	keys     []digest
	spelled  []digest       // see Claim
	mocked   []digest       // those that a test takes to be remembered
	wanted   map[digest]int // the position of each key that may be let through
	kept     []bool
	mine     record
	run      string
	lifetime int64 // in milliseconds
	keeps    bool
}

// remembered returns those of the request's keys for which no item is let through.
func (r *request) remembered(keys []value.Value) value.Value {
	var dropped []value.Value
	for i, key := range keys {
		if _, wanted := r.wanted[r.keys[i]]; !wanted {
			dropped = append(dropped, key)
		}
	}
	return value.List(dropped)
}

// decide fills in r.kept, and journals it under noteKey.
//
// A resumed run lets through no more than it did before. It claims those keys again, since a run that had written
// nothing did not hold them while it was stopped, and goes on without any that another run has taken.
func (m *memory) decide(s *runtime.Scope, step *runtime.Step, noteKey string, r *request) error {
	noted, _ := s.Noted(noteKey)
	list := listDigest(r.keys)
	if r.spelled != nil {
		list = listDigest(r.spelled) // as journals have it
	}
	earlier, decided := parseNote(noted, list, len(r.keys))
	r.wanted, r.kept = make(map[digest]int, len(r.keys)), make([]bool, len(r.keys))
	for i, key := range slices.Backward(r.keys) {
		if decided && earlier[i] || !decided && !m.met[key] {
			r.wanted[key] = i
		}
	}
	for _, key := range r.mocked {
		delete(r.wanted, key)
	}
	for _, at := range r.wanted {
		r.kept[at] = true
	}
	if m.run.Keeper == nil || decided && !m.keeps && !m.run.Rehearsal {
		return nil
	}
	if err := m.consult(step, r); err != nil {
		return err
	}
	note := formatNote(list, r.kept)
	if note == noted || m.run.Rehearsal {
		return nil
	}
	if noted != "" {
		if err := m.run.Keeper.Diverge(); err != nil {
			return err
		}
	}
	return s.Note(noteKey, note)
}

// consult drops the keys that the folder says are taken.
func (m *memory) consult(step *runtime.Step, r *request) error {
	if m.run.Keeper.StateDir() == "" {
		return errors.New("remember needs a state folder")
	}
	if _, missing := os.Stat(m.folder.dir); missing != nil && !m.keeps {
		return nil
	}
	isListed, err := m.folder.checkName(m.run.Workflow, step)
	if err != nil {
		return err
	}
	err = m.run.Keeper.Blocking(func(giveUp <-chan struct{}) error { return m.folder.transact(giveUp, r.apply) })
	if err != nil || isListed || !m.keeps {
		return err
	}
	return m.folder.listStep(step)
}

func (r *request) apply(tx *transaction) error {
	found := make([]record, len(r.keys))
	if err := tx.find(r.wanted, found, tx.changes); err != nil {
		return err
	}
	if err := r.findSpelled(tx, found); err != nil {
		return err
	}
	var changes []record
	takes := false
	for at, old := range found {
		if !r.kept[at] {
			continue
		}
		switch held := old.expires == 0; {
		case old.run == r.mine.run && old.claim == r.mine.claim: // before the run was resumed
			takes = true
		case old.expires > tx.now:
			old.key, old.expires, r.kept[at] = r.keys[at], tx.now+r.lifetime, false
			changes = append(changes, old)
		case held && tx.holds(old.run, r.keeps):
			r.kept[at] = false
		default:
			changes = append(changes, record{r.keys[at], 0, r.mine.run, r.mine.claim})
			takes = true
		}
	}
	if r.keeps {
		tx.changes = append(tx.changes, changes...)
	}
	if !r.keeps || !takes {
		return nil
	}
	tx.flush = true
	return tx.enrol(r.run)
}

// findSpelled fills in found for the keys that the table has only in their spelled form.
func (r *request) findSpelled(tx *transaction, found []record) error {
	if r.spelled == nil {
		return nil
	}
	places, spellings := map[digest]int{}, make([]record, len(r.keys))
	for i, key := range r.spelled {
		places[key] = i
	}
	err := tx.find(places, spellings, tx.changes)
	inForce := func(old record) bool { return old.expires > tx.now || old.expires == 0 && tx.holders[old.run] != "" }
	for i, key := range r.keys {
		if at, wanted := r.wanted[key]; wanted && !inForce(found[at]) && inForce(spellings[i]) {
			found[at] = spellings[i]
		}
	}
	return err
}

// listDigest identifies the keys that a decision was about, which an edit may have changed.
func listDigest(keys []digest) string {
	sum := sha256.New()
	for i := range keys {
		sum.Write(keys[i][:])
	}
	return base64.RawStdEncoding.EncodeToString(sum.Sum(nil)[:12])
}

// formatNote returns a decision as the journal holds it, with a bit for each item.
func formatNote(list string, kept []bool) string {
	bits := make([]byte, (len(kept)+7)/8)
	for i := range kept {
		if kept[i] {
			bits[i/8] |= 1 << (i % 8)
		}
	}
	return list + " " + base64.RawStdEncoding.EncodeToString(bits)
}

func parseNote(note, list string, items int) (kept []bool, fits bool) {
	encoded, sameList := strings.CutPrefix(note, list+" ")
	bits, err := base64.RawStdEncoding.DecodeString(encoded)
	if !sameList || err != nil || len(bits)*8 < items {
		return nil, false
	}
	kept = make([]bool, items)
	for i := range kept {
		kept[i] = bits[i/8]&(1<<(i%8)) != 0
	}
	return kept, true
}

// Commit implements runtime.Memory.
func (m *memory) Commit() error {
	if !m.keeps || !slices.ContainsFunc(m.claims, func(c claim) bool { return c.end > c.first }) {
		return nil
	}
	return m.folder.replaceHandled(m.run.ID, m.handled())
}

// Settle implements runtime.Memory.
func (m *memory) Settle() error {
	if _, missing := os.Stat(m.folder.holder(m.run.ID)); missing != nil {
		return nil //nolint:nilerr // the run has taken no key, or another has settled it
	}
	return m.folder.transact(nil, func(*transaction) error { return nil })
}
