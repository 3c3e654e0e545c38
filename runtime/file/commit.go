package file

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Prepare writes a whole draft of each file, on the disk where the file is.
func (st *staging) Prepare() error {
	for _, t := range st.targets {
		if t.stream {
			continue
		}
		if err := cmp.Or(st.prepare(t), st.checkVersion(t)); err != nil {
			return cannot("write", t.name, err)
		}
	}
	return nil
}

// prepare gives the draft the file's own name in a scratch folder, so that a
// name that is too long, or that this disk takes for another, fails here.
func (st *staging) prepare(t *target) (err error) {
	drafts, err := st.draftsIn(t.folder)
	if err != nil {
		return err
	}
	t.draft = filepath.Join(drafts, t.path[len(t.folder):])
	if err := os.MkdirAll(filepath.Dir(t.draft), 0o777); err != nil {
		return err
	}
	draft, err := os.OpenFile(t.draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return errors.New("the run writes another file or folder of that name")
	}
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, draft.Close()) }()
	if err := st.copyTo(draft, t); err != nil {
		return err
	}
	old, err := os.Stat(t.path)
	if err != nil {
		return nil //nolint:nilerr // there is nothing to take over from, and nothing to lose
	}
	keepOwner(draft, old)
	// Without the sync, a power cut could leave neither the old content nor the new.
	return errors.Join(draft.Chmod(old.Mode().Perm()), draft.Sync())
}

// draftsIn returns the run's scratch folder in a folder.
func (st *staging) draftsIn(folder string) (drafts string, err error) {
	if drafts = st.drafts[folder]; drafts == "" {
		drafts, err = os.MkdirTemp(folder, scratchPrefix)
		st.drafts[folder] = drafts
	}
	return drafts, err
}

// Commit makes the files what the run has written.
func (st *staging) Commit() error {
	defer st.Abort()
	if st.apart != nil {
		return st.deliver()
	}
	return st.replace()
}

// replace puts the drafts in their files' places. Streams go first, as they are likelier to fail.
func (st *staging) replace() error {
	for _, t := range st.targets {
		if !t.stream {
			continue
		}
		if err := st.send(t); err != nil {
			return cannot("write", t.name, err)
		}
	}
	for _, t := range st.targets {
		if t.stream {
			continue
		}
		err := os.MkdirAll(filepath.Dir(t.path), 0o777)
		if err == nil {
			err = os.Rename(t.draft, t.path)
		}
		if err != nil {
			return cannot("write", t.name, err)
		}
	}
	for _, path := range st.spent {
		os.Remove(path)
	}
	return nil
}

func (st *staging) send(t *target) error {
	if t.output != nil {
		return st.copyTo(t.output, t)
	}
	stream, err := os.OpenFile(t.path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(st.copyTo(stream, t), stream.Close())
}

// Abort removes the spool and the drafts.
func (st *staging) Abort() {
	st.spool.close()
	for _, drafts := range st.drafts {
		os.RemoveAll(drafts)
	}
}
