package file

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/internal/crypt"
)

// On Temporal, a run's files may be on another machine than its worker ([runtime.Options.FilesElsewhere]). Such a run
// stages its writes in the system's temporary folder, and reaches the real files only through the effects Fetch and
// Deliver, which the engine performs where the files are.

// maxRemoteBytes is the most that one effect carries.
const maxRemoteBytes = 64 << 20

var errTooLarge = fmt.Errorf("on this engine a run may read files of up to %d MiB, and write as much in all", maxRemoteBytes>>20)

// Fetch gives the content of the file at a path.
var Fetch = &runtime.Action[string]{
	Name: "file.read", Files: true,
	Plan: func(path string) runtime.Plan { return runtime.Plan{Access: runtime.Read, Summary: "read " + path} },
	Perform: func(_ context.Context, attempt runtime.Attempt, path string) (reply runtime.Reply, err error) {
		content, err := readAtMost(path, attempt.Secrets)
		if err != nil {
			return reply, cannot("read", path, err)
		}
		reply.Body, err = json.Marshal(content)
		return reply, err
	},
}

func readAtMost(path string, keys *runtime.Secrets) ([]byte, error) {
	opened, err := crypt.Open(path, keys)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	if info, err := opened.Stat(); err == nil && info.IsDir() {
		return nil, errFolder
	}
	content, err := io.ReadAll(io.LimitReader(opened, maxRemoteBytes+1))
	if len(content) > maxRemoteBytes {
		return nil, errTooLarge
	}
	return content, err
}

// A Delivery is a file that a run has written. Its secrets are masked already.
type Delivery struct {
	Path    string
	Content []byte
	Whole   string // a finished file that is the content instead
	Trial   bool   `json:",omitzero"` // a file that exists is not replaced
	// Sheets is set for a workbook. Content is then its staged rows, since its other sheets are where the file is.
	Sheets []*Sheet `json:",omitzero"`
}

// Deliver replaces files, as a run does when it succeeds. It replies with the paths that a trial has left alone.
var Deliver = &runtime.Action[[]Delivery]{
	Name: "file.write", Files: true,
	Plan: func([]Delivery) runtime.Plan {
		return runtime.Plan{Access: runtime.KeyedWrite, Impact: runtime.Replaces, Summary: "replace the files that the run wrote"}
	},
	Perform: func(_ context.Context, attempt runtime.Attempt, files []Delivery) (runtime.Reply, error) {
		st := newStaging(nil, attempt.Secrets)
		defer st.Close()
		for _, file := range files {
			t, err := st.target(destination{name: file.Path, format: Text})
			if err != nil {
				return runtime.Reply{}, err
			}
			t.pending, t.whole = append(t.pending, file.Content...), file.Whole
			if file.Sheets != nil {
				t.format, t.sheets = XLSX, file.Sheets
			}
			st.trial = file.Trial
		}
		err := st.prepareAll()
		if err == nil {
			err = st.replace()
		}
		if err != nil {
			return runtime.Reply{}, err
		}
		spared, err := json.Marshal(st.skippedNames())
		return runtime.Reply{Body: spared}, err
	},
}

func (st *staging) isRemote() bool { return st.run != nil && st.run.FilesElsewhere }

// locate returns where a path leads. A remote file cannot be looked up, so it is treated like a stream, and no draft is
// made beside it.
func (st *staging) locate(name string) (location, error) {
	if st.replay != nil {
		return st.replay.locate(name), nil
	}
	if !st.isRemote() {
		return locate(name)
	}
	return location{name: name, path: filepath.Clean(name), folder: os.TempDir(), stream: true}, nil
}

// isRemoteFile reports whether a name that Current gave is on another machine, as all but the run's snapshots may be.
func isRemoteFile(s *runtime.Scope, name string) bool {
	return stagingOf(s).isRemote() && !holdsOwnText(s, name)
}

// fetch returns the name of a copy of a file.
func fetch(s *runtime.Scope, id runtime.StepID, path string) (string, error) {
	reply, err := Fetch.Do(s, id, path)
	if err != nil {
		return "", err
	}
	var content []byte
	if err := json.Unmarshal(reply.Body, &content); err != nil {
		return "", err
	}
	name, err := stagingOf(s).keepCopy(os.TempDir(), func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
	return name, runtime.Fatal(err)
}

// deliver sends the files that are to be replaced to where they belong, and returns those that a trial has left alone.
func (st *staging) deliver() (spared []string, err error) {
	var files []Delivery
	size := 0
	for _, t := range st.where(func(t *target) bool { return !t.appends }) {
		var content bytes.Buffer
		switch {
		case t.whole != "":
		case t.format == XLSX:
			_, err = content.ReadFrom(st.valuesOf(t))
		default:
			err = st.copyTo(&content, t)
		}
		if err != nil {
			return nil, cannot("write", t.name, err)
		}
		size += content.Len()
		if size > maxRemoteBytes {
			return nil, cannot("write", t.name, errTooLarge)
		}
		files = append(files, Delivery{Path: t.name, Content: content.Bytes(), Whole: t.whole, Trial: st.trial, Sheets: t.sheets})
	}
	if files == nil {
		return nil, nil
	}
	reply, err := Deliver.Do(st.run.Top(), st.firstWriter(), files)
	if err == nil {
		err = json.Unmarshal(reply.Body, &spared)
	}
	return spared, err
}
