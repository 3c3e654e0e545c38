package file

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/internal/crypt"
)

// Stage has the run replace path with a finished file, such as a download. If
// the run succeeds the finished file is removed, and otherwise it is left alone.
func Stage(s *runtime.Scope, path, finished string) error {
	if s.Traced() && skipDownload(s, path, finished) {
		return nil
	}
	st := stagingOf(s)
	t, err := st.target(destination{name: path, format: FormatOf(path)})
	if err != nil {
		return err
	}
	if t.count > 0 {
		return errWrittenTwice(path)
	}
	t.whole, st.toRemove = finished, append(st.toRemove, finished)
	return nil
}

func errWrittenTwice(path string) error {
	return fmt.Errorf("%s is both downloaded and written", path)
}

// Current returns the name of a file that holds what path holds for this run:
// what the run has written there so far or, before it has, path itself.
func Current(s *runtime.Scope, path string) (string, error) {
	st := stagingOf(s)
	if len(st.targets) == 0 {
		return path, nil
	}
	where, err := st.locate(path)
	if err != nil {
		return "", cannot("read", path, err)
	}
	switch t := st.byPath[where.path]; {
	case t == nil || t.whole == "" && t.count == 0:
		return path, nil
	case t.whole != "":
		return t.whole, nil
	default:
		if err := st.takeSnapshot(s, t); err != nil {
			return "", cannot("read", path, err)
		}
		return t.snapshot, nil
	}
}

// holdsOwnText reports whether a name that Current gave is a copy of what the run has written, which is in UTF-8.
func holdsOwnText(s *runtime.Scope, name string) bool {
	return slices.ContainsFunc(stagingOf(s).targets, func(t *target) bool { return t.snapshot != "" && t.snapshot == name })
}

// takeSnapshot gives a target's text so far a name, unless it has one.
func (st *staging) takeSnapshot(s *runtime.Scope, t *target) (err error) {
	if t.snapshot != "" {
		return nil
	}
	t.snapshot, err = st.keepCopy(t.folder, func(w io.Writer) error {
		if t.appends {
			return st.copyAppended(s, w, t)
		}
		return st.copyTo(w, t)
	})
	return err
}

// copyAppended writes a file as it would be if the run's values so far were appended now.
func (st *staging) copyAppended(s *runtime.Scope, w io.Writer, t *target) error {
	if t.stream {
		return errors.New("the run has appended to it, and cannot see it as a whole until it has succeeded")
	}
	var size int64
	opened, err := os.Open(t.path)
	if err == nil {
		defer opened.Close()
		size, err = opened.Seek(0, io.SeekEnd)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	from := source{name: t.name, path: t.path}
	if _, err := checksumFile(s, &from, size); err != nil {
		return err
	}
	old := io.NewSectionReader(opened, 0, from.length.N)
	fitted, err := st.additionOf(t).plan(old)
	if err != nil {
		return err
	}
	if _, err := io.CopyN(w, old, fitted.offset); err != nil {
		return err
	}
	return fitted.write(w)
}

// keepCopy puts what content writes in an encrypted file that lasts as long as the run, and returns its name.
func (st *staging) keepCopy(folder string, content func(io.Writer) error) (string, error) {
	drafts, err := st.draftsIn(folder)
	if err != nil {
		return "", err
	}
	copied, err := os.CreateTemp(drafts, scratchPrefix+"*"+crypt.Suffix)
	if err != nil {
		return "", err
	}
	_, err = crypt.Write(copied, st.keys, content)
	if err = errors.Join(err, copied.Close()); err != nil {
		return "", err
	}
	return copied.Name(), nil
}

// keysOf returns what encrypts a run's copies of files. A run with no effects may have no state folder to keep a key
// in, and no other process reads its copies.
func keysOf(run *runtime.Run) *runtime.Secrets {
	if run.Workflow.Durable() {
		return run.Secrets
	}
	return crypt.ProcessKeys()
}

func (st *staging) copyFile(w io.Writer, path string) error {
	opened, err := crypt.Open(path, st.keys)
	if err != nil {
		return err
	}
	defer opened.Close()
	_, err = io.Copy(w, opened.Reader)
	return err
}

// Content returns the bytes of a file as this run sees it, or tooLarge if there are more than limit. As with
// file.read, a resumed run must find the file unchanged.
func Content(s *runtime.Scope, id runtime.StepID, path string, limit int64, tooLarge error) ([]byte, error) {
	if s.Run().FileStandIn != nil {
		return nil, nil
	}
	st := stagingOf(s)
	if where, err := st.locate(path); err == nil {
		// A step above that wrote no row leaves the file empty, so what an earlier run left there is out of date.
		if t := st.byPath[where.path]; t != nil && t.count == 0 && t.whole == "" && !t.appends && isAbove(s, t.declaredBy, id) {
			var empty bytes.Buffer
			err := st.copyTo(&empty, t)
			return empty.Bytes(), err
		}
	}
	from, _, err := beginRead(s, id, path, nil)
	if err != nil {
		return nil, err
	}
	content, err := from.readBytes(limit, tooLarge)
	if err != nil {
		return nil, cannot("read", path, err)
	}
	return content, nil
}

// isAbove reports whether a step, which may be nil, comes before the step id.
func isAbove(s *runtime.Scope, step *runtime.Step, id runtime.StepID) bool {
	steps := s.Run().Workflow.Steps
	for i := 0; i < len(steps) && &steps[i] != s.Step(id); i++ {
		if &steps[i] == step {
			return true
		}
	}
	return false
}
