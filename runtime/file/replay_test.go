package file_test

import (
	"os"
	"testing"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/file"
	"github.com/flowc-dev/flowc/runtime/internal/crypt"
)

// A replay that is killed leaves its copies in the temporary folder.
func TestTheStateKeyDoesNotOpenAReplaysCopy(t *testing.T) {
	folder(t, nil)
	secrets := runtime.NewSecrets(os.LookupEnv)
	secrets.UseState(t.TempDir())
	workflow := &runtime.Workflow{Steps: []runtime.Step{{ReadsFile: true}, {WritesFile: true}, {Kind: "wait", Pauses: true}}}
	replay := runtime.NewRun(workflow, runtime.Options{Secrets: secrets})
	replay.Tracer = func(runtime.Trace) {}
	_, err := replay.Execute(new(notebook), func(s *runtime.Scope) ([]byte, error) {
		check(t, write(s, "a.jsonl", "1"))
		copied, err := file.Current(s, "a.jsonl")
		check(t, err)
		if opened, err := crypt.Open(copied, secrets); err == nil {
			opened.Close()
			t.Errorf("the state folder's key opens %s", copied)
		}
		text, err := rows(s, "a.jsonl", "")
		expect(t, text, "1")
		return nil, err
	})
	check(t, err)
	expectFiles(t, map[string]string{})
}
