// Package history is the folder that holds a workflow's runs, one journal each.
//
// A run's file is ID.open while the run may need attention, and ID.ended once it may be pruned.
package history

import (
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/internal/disk"
	"github.com/flowc-dev/flowc/runtime/journal"
)

const (
	openSuffix  = ".open"
	endedSuffix = ".ended"
)

// A Folder is the path at which one workflow's runs are kept.
type Folder string

// In returns the folder of a workflow's runs inside a state folder.
func In(state, workflow string) Folder { return Folder(filepath.Join(state, "runs", workflow)) }

// Lock takes one of the folder's locks until the file is closed. It gives disk.ErrLocked once giveUp is closed.
func (f Folder) Lock(name string, giveUp <-chan struct{}) (*os.File, error) {
	if err := disk.MakeDir(string(f)); err != nil {
		return nil, err
	}
	return disk.OpenLocked(filepath.Join(string(f), name+".lock"), giveUp)
}

// NewID returns a run id that sorts by time and is unique across machines.
func NewID(started time.Time) string {
	started = started.UTC()
	return fmt.Sprintf("%s-%03d%s", started.Format("20060102-150405"), started.Nanosecond()/1e6, strings.ToLower(rand.Text()[:9]))
}

// A Header describes a run as it began. It is the body of the journal's first record.
type Header struct {
	Run         string    `json:"run"`
	Workflow    string    `json:"workflow"`
	Fingerprint string    `json:"fingerprint"`
	Started     time.Time `json:"started"`
	Steps       []string  `json:"steps"`
	// Inputs and each of Configs are digests.
	Inputs  string            `json:"inputs"`
	Configs map[string]string `json:"configs,omitempty"`
	// Dir is the working folder, if the workflow names files.
	Dir   string `json:"dir,omitempty"`
	First *int64 `json:"first,omitempty"`
	// Trigger is "webhook" or "schedule" for a run that serve began.
	Trigger string `json:"trigger,omitempty"`
	// Delivery names the event that a webhook was told of, if its sender does.
	Delivery string `json:"delivery,omitempty"`
}

// KnowsSource reports whether the fingerprint is of the workflow's source. The earliest journals have one of the Go
// that flowc made of it, 32 hexadecimal digits which no later release can work out.
func (h Header) KnowsSource() bool {
	digits, err := hex.DecodeString(h.Fingerprint)
	return err != nil || len(digits) != 16
}

// IsOf reports whether the run began under this workflow, as far as the header tells.
func (h Header) IsOf(w *runtime.Workflow) bool {
	return h.Fingerprint == w.Fingerprint ||
		!h.KnowsSource() && slices.EqualFunc(h.Steps, w.Steps, func(name string, step runtime.Step) bool { return name == step.Name })
}

// An Entry is a run in a folder.
type Entry struct {
	ID     string
	Open   bool
	folder Folder
}

func (e Entry) path() string {
	if e.Open {
		return filepath.Join(string(e.folder), e.ID+openSuffix)
	}
	return filepath.Join(string(e.folder), e.ID+endedSuffix)
}

// Files returns the folder for what the run keeps besides its journal.
func (e Entry) Files() string { return filepath.Join(string(e.folder), e.ID+".files") }

// Entries returns the runs, the newest first.
func (f Folder) Entries() ([]Entry, error) {
	files, err := os.ReadDir(string(f))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var entries []Entry
	for _, file := range slices.Backward(files) {
		if suffix := filepath.Ext(file.Name()); suffix == openSuffix || suffix == endedSuffix {
			entries = append(entries, Entry{strings.TrimSuffix(file.Name(), suffix), suffix == openSuffix, f})
		}
	}
	return entries, err
}

// Find returns the run that name stands for: its id, a start or an end of it that no other run has, or "last".
func (f Folder) Find(name string) (Entry, error) {
	entries, err := f.Entries()
	if err != nil {
		return Entry{}, err
	}
	if name == "last" && len(entries) > 0 {
		return entries[0], nil
	}
	entries = slices.DeleteFunc(entries, func(e Entry) bool {
		return !strings.HasPrefix(e.ID, name) && !strings.HasSuffix(e.ID, name)
	})
	switch len(entries) {
	case 0:
		return Entry{}, fmt.Errorf("there is no run %q in %s", name, f)
	case 1:
		return entries[0], nil
	}
	return Entry{}, fmt.Errorf("%q fits %d runs; give more of the id", name, len(entries))
}

// A Claim is a run that this process alone may work on, until Release.
type Claim struct {
	Entry
	*journal.Writer
	// File is the journal, for reading.
	File *os.File
}

// ErrBusy says that another process is working on a run.
var ErrBusy = errors.New("another process is working on it")

// Create starts the journal of a new run. Its inputs are sealed already.
func (f Folder) Create(header Header, inputs string) (*Claim, error) {
	if err := disk.MakeDir(string(f)); err != nil {
		return nil, err
	}
	described, err := json.Marshal(header)
	if err != nil {
		return nil, err
	}
	claim := &Claim{Entry: Entry{header.Run, true, f}}
	if claim.File, err = openLocked(claim.path(), os.O_CREATE|os.O_EXCL); err != nil {
		return nil, err
	}
	now := header.Started.UnixMilli()
	if claim.Writer, err = journal.NewWriter(claim.File, 0); err == nil {
		err = claim.Buffer(journal.Record{Kind: journal.Began, Time: now, Body: string(described)})
	}
	if err == nil {
		_, err = claim.Append(journal.Record{Kind: journal.Inputs, Time: now, Body: inputs})
	}
	if err != nil {
		return nil, errors.Join(err, claim.File.Close(), os.Remove(claim.path()))
	}
	return claim, nil
}

// Claim takes a run in order to add to it, and returns what its journal says so far.
func (e Entry) Claim() (*Claim, *Run, error) {
	file, err := openLocked(e.path(), 0)
	if err != nil {
		return nil, nil, fmt.Errorf("run %s: %w", e.ID, err)
	}
	claim := &Claim{Entry: e, File: file}
	run, err := read(e, file, nil)
	if err == nil {
		claim.Writer, err = journal.NewWriter(file, run.end)
	}
	if err != nil {
		return nil, nil, errors.Join(err, file.Close())
	}
	return claim, run, nil
}

// Release gives the run up. open says whether it must be kept from pruning.
func (c *Claim) Release(open bool) error {
	err := c.Finish()
	if open == c.Open {
		return errors.Join(err, c.File.Close())
	}
	// Renaming under the lock keeps others from claiming the old name. Windows renames only a closed file.
	renamed := c.rename(open)
	if err = errors.Join(err, c.File.Close()); renamed != nil {
		renamed = c.rename(open)
	}
	return errors.Join(err, renamed)
}

// Reopen keeps an ended run from pruning again, before it is claimed.
func (e *Entry) Reopen() error {
	if e.Open {
		return nil
	}
	return e.rename(true)
}

func (e *Entry) rename(open bool) error {
	to := Entry{e.ID, open, e.folder}
	err := os.Rename(e.path(), to.path())
	if err == nil {
		*e = to
	}
	return err
}

// openLocked opens a journal for this process alone. It allows for the moment for which a reader tests the lock.
func openLocked(path string, flags int) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDWR|flags, 0o600)
	if err != nil {
		return nil, err
	}
	for range 20 {
		locked, err := disk.TryLock(file, true)
		if locked {
			return file, nil
		}
		if err != nil {
			return nil, errors.Join(err, file.Close())
		}
		time.Sleep(10 * time.Millisecond)
	}
	return nil, errors.Join(ErrBusy, file.Close())
}

// busy reports whether a process is working on the run.
func (e Entry) busy() bool {
	file, err := os.Open(e.path())
	if err != nil {
		return false
	}
	defer file.Close()
	locked, err := disk.TryLock(file, false)
	return !locked && err == nil
}
