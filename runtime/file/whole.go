package file

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/flowc-dev/flowc/runtime"
)

// Stage has the run replace path with a finished file, such as a download. If
// the run succeeds the finished file is removed, and otherwise it is left alone.
func Stage(s *runtime.Scope, path, finished string) error {
	st, err := stagingOf(s)
	if err != nil {
		return err
	}
	t, err := st.target(path, FormatOf(path))
	if err != nil {
		return err
	}
	if t.count > 0 {
		return errWrittenTwice(path)
	}
	t.whole, st.spent = finished, append(st.spent, finished)
	return nil
}

func errWrittenTwice(path string) error {
	return fmt.Errorf("%s is both downloaded and written", path)
}

// Current returns the name of a file that holds what path holds for this run:
// what the run has written there so far or, before it has, path itself.
func Current(s *runtime.Scope, path string) (string, error) {
	st, err := stagingOf(s)
	if err != nil || len(st.targets) == 0 {
		return path, err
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
		if err := st.takeSnapshot(t); err != nil {
			return "", cannot("read", path, err)
		}
		return t.snapshot, nil
	}
}

// takeSnapshot gives a target's text so far a name, unless it has one.
func (st *staging) takeSnapshot(t *target) error {
	if t.snapshot != "" {
		return nil
	}
	drafts, err := st.draftsIn(t.folder)
	if err != nil {
		return err
	}
	snapshot, err := os.CreateTemp(drafts, scratchPrefix)
	if err != nil {
		return err
	}
	if err = errors.Join(st.copyTo(snapshot, t), snapshot.Close()); err == nil {
		t.snapshot = snapshot.Name()
	}
	return err
}

func copyFile(w io.Writer, path string) error {
	opened, err := os.Open(path)
	if err != nil {
		return err
	}
	defer opened.Close()
	_, err = io.Copy(w, opened)
	return err
}
