package local

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/internal/history"
	"github.com/flowc-dev/flowc/runtime/shared/duration"
)

// A job is what a run is asked to do: its inputs and configs, and the folder from which they name files. Two jobs are
// the same if these mean the same, however they are spelt.
type job struct {
	workflow        *runtime.Workflow
	secrets         *runtime.Secrets
	inputs, configs map[string]any
	dir             string // "" if the workflow names no files
}

func newJob(w *runtime.Workflow, secrets *runtime.Secrets, inputs, configs []byte) job {
	return job{workflow: w, secrets: secrets, inputs: fieldsOf(inputs), configs: fieldsOf(configs), dir: workingFolder(w)}
}

func fieldsOf(object []byte) map[string]any {
	fields, _ := decode(object).(map[string]any) // what is no object has no fields
	return fields
}

func decode(data []byte) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	_ = decoder.Decode(&value) // what is no JSON counts as null
	return value
}

// earlier returns the job of an earlier run, from the first records of its journal, ready to be compared with others.
func (j job) earlier(began *history.Run) (job, error) {
	inputs, err := j.secrets.Unseal(began.Inputs)
	if err != nil {
		return job{}, err
	}
	configs, err := j.secrets.Unseal(began.ConfigValues)
	other := job{workflow: j.workflow, secrets: j.secrets, inputs: fieldsOf([]byte(inputs)), configs: fieldsOf([]byte(configs)), dir: began.Dir}
	if began.ConfigValues != "" {
		return other, err
	}
	// Version 2 has only digests, which tell whether a config had today's value or its default.
	other.configs = map[string]any{}
	for _, param := range j.workflow.Configs {
		sum, given := began.Configs[param.Name]
		switch {
		case sum == digestOf(j.secrets, j.configs[param.Name]):
			other.configs[param.Name] = j.configs[param.Name]
		case given && sum != digest(j.secrets, []byte(param.DefaultJSON)):
			other.configs[param.Name] = sum
		}
	}
	return other, nil
}

// matches reports whether an earlier run was asked to do this job.
func (j job) matches(began *history.Run) (bool, error) {
	other, err := j.earlier(began)
	if err != nil {
		return false, err
	}
	sameFiles := !slices.ContainsFunc(j.workflow.Files, func(path string) bool { return !j.sameText(path, other, path) })
	return sameFiles && j.changedInputs(other, began) == nil && j.changedConfigs(other, began) == nil, nil
}

func (j job) changedInputs(other job, began *history.Run) []string {
	return j.changed(j.workflow.Inputs, j.inputs, other, other.inputs, began)
}

func (j job) changedConfigs(other job, began *history.Run) []string {
	return j.changed(j.workflow.Configs, j.configs, other, other.configs, began)
}

// changed returns the names of the parameters that mean something else than in an earlier run. One that an edit has
// added since is no change.
func (j job) changed(params []runtime.Param, now map[string]any, other job, before map[string]any, began *history.Run) (names []string) {
	for _, param := range params {
		// A default that is worked out in the run may be the very value that the other job spells out.
		mayBeDefault := param.Default != "" && param.DefaultJSON == "" && (now[param.Name] == nil || before[param.Name] == nil)
		if mayBeDefault || isAdded(param, before, began) {
			continue
		}
		if !j.sameValue(orDefault(now[param.Name], param), other, orDefault(before[param.Name], param)) {
			names = append(names, param.Name)
		}
	}
	return names
}

// isAdded reports whether the workflow lacked a parameter when a run began with these values.
func isAdded(param runtime.Param, values map[string]any, began *history.Run) bool {
	_, given := values[param.Name]
	return !given && (!param.Optional || began.Source != "" && !slices.Contains(began.Params, param.Name))
}

func orDefault(value any, param runtime.Param) any {
	if value == nil {
		return decode([]byte(param.DefaultJSON))
	}
	return value
}

// sameValue compares a value of this job with one of another. A field that is null is one that is left out.
func (j job) sameValue(a any, other job, b any) bool {
	switch a := a.(type) {
	case map[string]any:
		b, ok := b.(map[string]any)
		for name := range b {
			_, shared := a[name]
			ok = ok && (shared || b[name] == nil)
		}
		for name := range a {
			ok = ok && j.sameValue(a[name], other, b[name])
		}
		return ok
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, func(x, y any) bool { return j.sameValue(x, other, y) })
	case json.Number:
		b, ok := b.(json.Number)
		return ok && sameNumber(a, b)
	case string:
		b, ok := b.(string)
		return ok && j.sameText(a, other, b)
	}
	return a == b
}

func sameNumber(a, b json.Number) bool {
	m, notWhole := a.Int64()
	if n, err := b.Int64(); err == nil && notWhole == nil {
		return m == n
	}
	x, _ := a.Float64() // one that is out of range is infinite
	y, _ := b.Float64()
	return x == y
}

// sameText allows for two spellings of one time, duration or path, and for one spelling that names two files.
func (j job) sameText(a string, other job, b string) bool {
	if a != b && (sameTime(a, b) || sameDuration(a, b)) {
		return true
	}
	if j.dir == "" || other.dir == "" || a == b && j.dir == other.dir {
		return a == b
	}
	here, there := j.resolve(a), other.resolve(b)
	if same, known := sameFile(here, there); known {
		return same
	}
	return a == b || here == there
}

func sameTime(a, b string) bool {
	x, unreadable := time.Parse(time.RFC3339, a)
	y, err := time.Parse(time.RFC3339, b)
	return unreadable == nil && err == nil && x.Equal(y)
}

func sameDuration(a, b string) bool {
	x, unreadable := duration.Parse(a)
	y, err := duration.Parse(b)
	return unreadable == nil && err == nil && x == y
}

func (j job) resolve(path string) string {
	if filepath.IsAbs(path) || path == "" {
		return filepath.Clean(path)
	}
	return filepath.Join(j.dir, path)
}

// sameFile reports whether two paths lead to one file or to copies. That is known only if both exist.
func sameFile(a, b string) (same, known bool) {
	x, missing := os.Stat(a)
	y, err := os.Stat(b)
	switch {
	case missing != nil || err != nil:
		return false, false
	case os.SameFile(x, y):
		return true, true
	case !x.Mode().IsRegular() || !y.Mode().IsRegular() || x.Size() != y.Size():
		return false, true
	}
	return bytes.Equal(hashFile(a), hashFile(b)), true
}

// hashFile digests as much of a file as can be read.
func hashFile(path string) []byte {
	hash := sha256.New()
	if file, err := os.Open(path); err == nil {
		_, _ = io.Copy(hash, file)
		_ = file.Close()
	}
	return hash.Sum(nil)
}
