package file

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/internal/crypt"
	"github.com/flowc-dev/flowc/runtime/value"
)

// maxPending is how much text, over all files, is held in memory.
const maxPending = 256 << 10

// staging holds everything that a run has written until the run ends, so that a failed run changes no file. Nothing of
// it is journaled: a resumed run makes its writes again. A run that writes rows to out/a.csv goes through these stages:
//
//	add         Each row joins the target's pending text in memory, which spills to the encrypted spool at maxPending.
//	prepareAll  The header and the rows are copied to a draft, out/.flowc-123/a.csv. A full disk fails the run here.
//	Commit      Appends are made (see append_commit.go), and then each draft is renamed over its file.
//	Close       The spool and the drafts' folder are removed, whether or not the run succeeded.
type staging struct {
	run     *runtime.Run     // nil inside Deliver
	trial   bool             // the run is cut short by --first
	keys    *runtime.Secrets // for downloads and snapshots, which are encrypted
	targets []*target
	byName  map[string]*target     // by the path as the workflow gives it
	byPath  map[string]*target     // by the real path
	probed  map[string]bool        // the folders that are known to be writable
	read    map[string]fs.FileInfo // see noteVersion
	replay  *replay                // nil unless the run is one

	latest   *target
	latestTo destination
	scratch  []byte
	cells    []value.Value
	decoder  value.Decoder

	unsaved  []*target // those with pending text
	pending  int
	spool    spool
	drafts   map[string]string // for each folder, the one in it that holds drafts
	toRemove []string          // the finished files to remove once the run has succeeded
}

// A target is a file that the run will replace, or append to.
type target struct {
	content
	location
	spooled  []extent
	pending  []byte
	whole    string // a finished file that is the content instead
	snapshot string // a copy of the text, until more is added
	draft    string
	skipped  bool // a trial leaves the file as it is

	declaredBy *runtime.Step // the first step whose constant path names the file
}

// stagingOf returns the run's staging, which it makes on first use.
func stagingOf(s *runtime.Scope) *staging {
	run := s.Run()
	if run.Staging == nil {
		keys := keysOf(run)
		if s.Traced() { // Nobody can then read what a killed replay leaves.
			keys = crypt.ProcessKeys()
		}
		run.Staging = newStaging(run, keys)
	}
	return run.Staging.(*staging)
}

func newStaging(run *runtime.Run, keys *runtime.Secrets) *staging {
	return &staging{
		run: run, trial: run != nil && run.First.Set, keys: keys, byName: map[string]*target{}, byPath: map[string]*target{},
		probed: map[string]bool{}, drafts: map[string]string{},
		read: map[string]fs.FileInfo{}, replay: replayOf(run),
	}
}

// target returns the target for a path, having checked that it can be written.
func (st *staging) target(to destination) (*target, error) {
	if st.isLatest(&to) {
		return st.latest, nil
	}
	found := st.byName[to.name]
	if found == nil {
		var err error
		if found, err = st.open(to.name, to.format, to.appends); err != nil {
			return nil, err
		}
		st.byName[to.name] = found
	}
	if to.format != "" && to.format != found.format {
		return nil, fmt.Errorf("%s is written both as %s and as %s", to.name, found.format, to.format)
	}
	if to.appends != found.appends {
		return nil, fmt.Errorf("%s is both appended to and replaced", to.name)
	}
	st.latest, st.latestTo = found, to
	return found, nil
}

func (st *staging) isLatest(to *destination) bool {
	return st.latest != nil && to.name == st.latestTo.name && to.format == st.latestTo.format && to.appends == st.latestTo.appends
}

func (st *staging) open(name string, format Format, appends bool) (*target, error) {
	format, err := format.of(name)
	if err != nil {
		return nil, err
	}
	if format == XLSX && appends {
		return nil, cannot("append to", name, errors.New("a workbook's sheet can only be replaced"))
	}
	where, err := st.locate(name)
	if err == nil && st.byPath[where.path] != nil {
		return st.byPath[where.path], nil
	}
	if err == nil && st.replay == nil {
		err = where.checkWritable(st.probed)
	}
	if err != nil {
		return nil, cannot("write", name, err)
	}
	opened := &target{content: content{format: format, appends: appends}, location: where}
	if format == CSV {
		opened.layout = newCSVLayout(name)
	}
	st.targets, st.byPath[where.path] = append(st.targets, opened), opened
	return opened, nil
}

// add appends a value, given as JSON, to a file.
func (st *staging) add(to destination, encoded []byte, fields []value.Field) error {
	t, err := st.target(to)
	if err != nil {
		return err
	}
	if t.whole != "" {
		return errWrittenTwice(to.name)
	}
	var text []byte
	if t.format == XLSX {
		text, err = t.appendToSheet(&st.decoder, t.pending, to.sheet, encoded, fields)
	} else {
		text, err = t.appendValue(&st.decoder, t.pending, encoded, fields)
	}
	if err != nil {
		return err
	}
	return st.extend(t, text)
}

// latestTable returns the target of the latest write, if that is a CSV file which the next replaces too.
func (st *staging) latestTable(to *destination) *target {
	if st.isLatest(to) && st.latest.format == CSV && !to.appends && st.latest.count > 0 {
		return st.latest
	}
	return nil
}

// extend takes a target's pending text with one more value.
func (st *staging) extend(t *target, text []byte) error {
	if len(t.pending) == 0 {
		st.unsaved = append(st.unsaved, t)
	}
	st.pending += len(text) - len(t.pending)
	t.pending, t.count, t.snapshot = text, t.count+1, ""
	if st.pending < maxPending {
		return nil
	}
	if err := st.spill(); err != nil {
		// The text of other steps is lost too, so the run cannot go on.
		return runtime.Fatal(cannot("write", t.name, err))
	}
	return nil
}

// spill moves the pending text to the spool.
func (st *staging) spill() error {
	for _, t := range st.unsaved {
		var err error
		if t.spooled, err = st.spool.add(t.spooled, t.pending, t.folder); err != nil {
			return err
		}
		t.pending = t.pending[:0]
		if len(st.unsaved) > 4 {
			t.pending = nil // only a few files may each keep a buffer
		}
	}
	st.unsaved, st.pending = st.unsaved[:0], 0
	return nil
}

// copyTo writes a target's whole text.
func (st *staging) copyTo(w io.Writer, t *target) error {
	if t.whole != "" {
		return st.copyFile(w, t.whole)
	}
	if t.format == XLSX {
		return st.writeWorkbook(w, t, st.rowsOf(t))
	}
	before, after := t.frame()
	if _, err := w.Write(before); err != nil {
		return err
	}
	if t.layout != nil && t.layout.widened {
		w = &padder{to: w, layout: t.layout}
	}
	_, err := io.Copy(w, io.MultiReader(st.valuesOf(t), bytes.NewReader(after)))
	return err
}

// valuesOf returns the text of a target's values.
func (st *staging) valuesOf(t *target) io.Reader {
	return io.MultiReader(st.spool.reader(t.spooled), bytes.NewReader(t.pending))
}
