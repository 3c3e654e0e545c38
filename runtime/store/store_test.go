package store

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/internal/sample"
)

const withSecret = `{"page":3,"token":"hunter2hunter2"}`

func do(t *testing.T, state, key, value string) string {
	request := Request{Key: key}
	if value != "" {
		request.Value = []byte(value)
	}
	attempt := runtime.Attempt{StateDir: state, Secrets: runtime.NewSecrets(sample.Env("KEY", "hunter2hunter2"), "KEY")}
	reply, err := Action.Perform(t.Context(), attempt, request)
	if err != nil {
		return err.Error()
	}
	return string(reply.Body)
}

func TestKeysAreIndependentText(t *testing.T) {
	state := t.TempDir()
	for _, step := range [][3]string{
		{"a", "", "null"}, {"a", "1", "1"}, {"A", "2", "2"}, {"../a\n", "[\n3]", "[\n3]"}, {"", "4", "4"},
		{"a", "", "1"}, {"../a\n", "", "[\n3]"}, {"", "", "4"},
		{"a", "null", "null"}, {"a", "null", "null"}, {"a", "", "null"}, {"A", "", "2"},
	} {
		if got := do(t, state, step[0], step[1]); got != step[2] {
			t.Errorf("key %q, value %q: got %s, want %s", step[0], step[1], got, step[2])
		}
	}
}

func TestAnUpdateThatIsSentAgainIsNotTakenForAnothers(t *testing.T) {
	attempt := runtime.Attempt{StateDir: t.TempDir(), Secrets: runtime.NewSecrets(sample.Env())}
	for _, c := range []struct {
		run, strand string
		passes      bool
	}{{"a", "0:1/", true}, {"a", "0:1/", true}, {"a", "0:10/", false}, {"b", "0:1/", false}} {
		request := Request{Key: "n", Value: []byte("1"), Seen: digest([]byte(null)), Run: c.run, Strand: c.strand, ID: c.strand + "1"}
		if _, err := Action.Perform(t.Context(), attempt, request); (err == nil) != c.passes {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

// The store in testdata was written by the first release. Every later one must read it.
func TestVersion1(t *testing.T) {
	if got := do(t, "testdata/v1", "cursor", ""); got != withSecret {
		t.Errorf("got %s", got)
	}
}

func TestAnEntryHoldsNoSecretAndNamesItsFormat(t *testing.T) {
	state := t.TempDir()
	do(t, state, "cursor", withSecret)
	files, _ := filepath.Glob(filepath.Join(state, "store", "*"))
	content, err := os.ReadFile(files[0])
	if err != nil || len(files) != 1 || strings.Contains(string(content), "hunter2") {
		t.Fatalf("%v holds %q, %v", files, content, err)
	}
	if err := os.WriteFile(files[0], []byte("flowc store 2\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if got := do(t, state, "cursor", ""); !strings.Contains(got, "has store format 2") {
		t.Errorf("got %s", got)
	}
}
