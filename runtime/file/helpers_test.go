package file_test

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/file"
	"github.com/flowc-dev/flowc/runtime/value"
)

// The steps of the workflow that the tests pretend to be.
const (
	once runtime.StepID = iota
	repeated
)

// A notebook is an engine that keeps notes and log lines.
type notebook struct {
	runtime.Engine
	notes map[string]string
	log   []string
	dir   string // the run's own folder
}

func (n *notebook) Perform(effect *runtime.Effect) (runtime.Reply, error) {
	return effect.Action.Attempt(context.Background(), runtime.Attempt{RunDir: n.dir}, effect.Request)
}

func (n *notebook) Note(key, text string) error {
	if n.notes != nil {
		n.notes[key] = text
	}
	return nil
}

func (n *notebook) Noted(key string) (string, bool) { text, ok := n.notes[key]; return text, ok }

func (n *notebook) Observe(event runtime.Event) error {
	n.log = append(n.log, event.Message)
	return nil
}

// A trial is a run's setting. With notes, the workflow is durable.
type trial struct {
	runtime.Options
	notebook
	actions []runtime.Performer
	// noSecret leaves out the secret that a run otherwise has.
	noSecret bool
}

// run returns the message with which a run of body fails, or "".
func (r *trial) run(body func(s *runtime.Scope) error) string {
	workflow := &runtime.Workflow{File: "w.flow", Steps: []runtime.Step{{Name: "once", Runs: runtime.Bounds{Max: runtime.AtMost(1)}}, {Name: "repeated", Kind: "file.write", WritesFile: true}}}
	workflow.Actions = r.actions
	if r.notes != nil {
		workflow.Steps = append(workflow.Steps, runtime.Step{Kind: "wait", Pauses: true})
	}
	r.Secrets = runtime.NewSecrets(func(string) (string, bool) { return "hunter2-hunter2", true }, "TOKEN")
	if r.noSecret {
		r.Secrets = runtime.NewSecrets(os.LookupEnv)
	}
	_, err := runtime.NewRun(workflow, r.Options).Execute(&r.notebook, func(s *runtime.Scope) ([]byte, error) { return nil, body(s) })
	if placed, ok := errors.AsType[*runtime.Error](err); ok {
		return placed.Message
	} else if err != nil {
		return err.Error()
	}
	return ""
}

func run(body func(s *runtime.Scope) error) string { return new(trial).run(body) }

// folder makes a new working folder with the given files.
func folder(t testing.TB, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, content := range files {
		check(t, os.WriteFile(name, []byte(content), 0o666))
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// expectFiles checks all that is in the working folder. A folder is listed with a slash.
func expectFiles(t *testing.T, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	check(t, filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == "." {
			return err
		}
		content, _ := os.ReadFile(path)
		if entry.IsDir() {
			path += "/"
		}
		got[filepath.ToSlash(path)] = string(content)
		return nil
	}))
	expect(t, got, want)
}

func expect[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// rowOf returns the codec of an object type written as "sku:string qty:int?".
func rowOf(fields string) value.Codec[value.Value] {
	codec := value.AnyCodec()
	for _, written := range strings.Fields(fields) {
		name, typ, _ := strings.Cut(written, ":")
		field := value.Field{Name: name}
		typ, field.Optional = strings.CutSuffix(typ, "?")
		for field.Kind.String() != typ {
			field.Kind++
		}
		codec.Kind, codec.Fields = value.KindObject, append(codec.Fields, field)
	}
	return codec
}

// rows reads a file as a list, and returns its entries and its fault, with ' for ".
func rows(s *runtime.Scope, path, fields string) (string, error) {
	list, err := file.Read(s, once, path, "", rowOf(fields))
	if err != nil {
		return "", err
	}
	entries, err := list.Collect(s)
	text := value.List(entries).String()
	return strings.ReplaceAll(text[1:len(text)-1], `"`, "'"), err
}

// write writes values, given as JSON with ' for ".
func write(s *runtime.Scope, path string, values ...string) error {
	return writeWith(file.Write[value.Value], s, path, values)
}

// add is write with append: true.
func add(s *runtime.Scope, path string, values ...string) error {
	return writeWith(file.Append[value.Value], s, path, values)
}

type writer func(*runtime.Scope, runtime.StepID, string, file.Format, value.Codec[value.Value], value.Value) error

func writeWith(step writer, s *runtime.Scope, path string, values []string) error {
	for _, text := range values {
		v, err := value.Parse(strings.ReplaceAll(text, "'", `"`))
		if err == nil {
			err = step(s, repeated, path, "", value.AnyCodec(), v)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
