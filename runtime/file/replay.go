package file

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/value"
)

// A replay, which is how `show` finds out what a run's steps gave, reads the run's files again and changes none.

func cannotReplay(format string, args ...any) error {
	return runtime.Fatal(runtime.ReplayError(fmt.Sprintf(format, args...)))
}

// A replay is what a staging knows in one.
type replay struct {
	dir string // the run's working folder
	// stages says that writes are staged as in the run, since a step may read them back. Otherwise they are dropped.
	stages bool
	// lost says of each file whose content the replay does not have why that is.
	lost map[string]string
	// raced holds the files that parallel passes have written. How much of one a pass sees depends on their timing.
	raced map[string]bool
}

// replayOf returns nil unless a run is a replay.
func replayOf(run *runtime.Run) *replay {
	if run == nil || run.Tracer == nil {
		return nil
	}
	r, written := &replay{dir: run.Dir, lost: map[string]string{}, raced: map[string]bool{}}, false
	for _, step := range run.Workflow.Steps {
		reads := step.ReadsFile && step.Kind != "forward" && run.FileStandIn == nil // An upload is not made again.
		repeats := !step.Runs.Max.Set || step.Runs.Max.N > 1
		r.stages = r.stages || reads && (written || repeats)
		written = written || step.WritesFile
	}
	return r
}

// path returns where the run found a file, whatever the working folder is now.
func (r *replay) path(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(r.dir, name)
}

// locate keeps whatever is staged for a file away from that file's folder.
func (r *replay) locate(name string) location {
	where, err := locate(r.path(name))
	if err != nil {
		where.path = r.path(name)
	}
	where.name, where.folder = name, os.TempDir()
	return where
}

// dropsWrite reports whether a run is a replay that does not stage a write.
func dropsWrite(s *runtime.Scope, to destination) bool {
	r := stagingOf(s).replay
	if r == nil {
		return false
	}
	format, _ := to.format.of(to.name) // If it has none, staging it fails as it did in the run.
	return !r.stages || format == XLSX // A workbook takes its other sheets from a file that the run has replaced.
}

// skipWrite notes a write in a replay, and reports whether that is all there is to do.
func skipWrite(s *runtime.Scope, to destination) bool {
	r, dropped := stagingOf(s).replay, dropsWrite(s, to)
	if dropped {
		r.lost[r.path(to.name)] = "written it, and the journal does not say what else it held"
	} else if s.Parallel() {
		r.raced[r.path(to.name)] = true
	}
	return dropped
}

// skipDownload is skipWrite for a finished file, which is kept only until its run succeeds.
func skipDownload(s *runtime.Scope, name, finished string) bool {
	r := stagingOf(s).replay
	if r.stages && exists(finished) {
		return false
	}
	r.lost[r.path(name)] = "downloaded it, and the journal does not hold a download"
	return true
}

// findAgain fails unless a replay can read a source as the run did. If the run had not written it, it sets its path.
func (from *source) findAgain(s *runtime.Scope, written bool) error {
	r := stagingOf(s).replay
	switch path := r.path(from.name); {
	case r.lost[path] != "":
		return cannotReplay("the run read %s after it had %s", from.name, r.lost[path])
	case r.raced[path] && s.Parallel():
		return cannotReplay("the run read %s while parallel passes wrote it", from.name)
	case written:
		return nil
	}
	from.path = r.path(from.name)
	if info, err := os.Stat(from.path); err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		return cannotReplay("%s is a stream, which cannot be read again", from.name)
	}
	return nil
}

// stampFile takes the place of a checksum in a run that cannot be resumed, and so is not worth slowing with one. It
// notes the file's size and time, which a replay compares.
func stampFile(s *runtime.Scope, name string, info fs.FileInfo) error {
	key, stamp := s.NextFileKey(), fmt.Sprint(info.Size(), " bytes at ", info.ModTime().UnixNano())
	if !s.Traced() {
		return s.Note(key, stamp)
	}
	noted, _ := s.Noted(key)
	return checkUnchanged(name, noted, noted == stamp)
}

// checkUnchanged fails a replay unless a file fits what the run noted of it.
func checkUnchanged(name, noted string, fits bool) error {
	switch {
	case noted == "":
		return cannotReplay("the journal does not say what %s held", name)
	case !fits:
		return cannotReplay("%s has changed since the run read it", name)
	}
	return nil
}

// traced returns a list that tells the run's tracer of its entries.
func traced[T any](s *runtime.Scope, id runtime.StepID, list runtime.List[T], entry value.Codec[T]) runtime.List[T] {
	s.Trace(runtime.ListOpened, id, nil)
	return runtime.List[T]{Len: list.Len, Each: func(reader *runtime.Scope, yield func(T) bool) error {
		return list.Each(reader, func(v T) bool {
			s.Trace(runtime.EntryRead, id, entry.Append(nil, v))
			return yield(v)
		})
	}}
}

// readStandIn returns what the run's FileStandIn gives in the place of a file.
func readStandIn[T any](s *runtime.Scope, id runtime.StepID, codec value.Codec[T]) (v T, err error) {
	text, err := s.Run().FileStandIn(s.Step(id))
	if err != nil {
		return v, err
	}
	return value.Decode(text, codec.Decode)
}
