package file_test

import (
	"os"
	"strings"
	"testing"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/file"
	"github.com/flowc-dev/flowc/runtime/value"
)

func TestAnEditThatIsMadeDuringARunIsKept(t *testing.T) {
	for edit, want := range map[string]string{"": "old!\n", "edited": "edited"} {
		folder(t, map[string]string{"a.txt": "old"})
		failure := run(func(s *runtime.Scope) error {
			s.Run().Workflow.Updates = true
			text, err := file.ReadValue(s, once, "a.txt", "", value.AnyCodec())
			check(t, err)
			if edit != "" {
				check(t, os.WriteFile("a.txt", []byte(edit), 0o666))
			}
			return file.Write(s, once, "a.txt", "", value.AnyCodec(), value.String(text.Text()+"!"))
		})
		if strings.Contains(failure, "has changed since the run read it") != (edit != "") {
			t.Errorf("with the edit %q, the run says %q", edit, failure)
		}
		expectFiles(t, map[string]string{"a.txt": want})
	}
}
