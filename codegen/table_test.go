package codegen_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/flowc-dev/flowc/codegen"
)

// These fields decide runtime.Workflow.Sequential.
func TestTheTableShowsWorkForASecondProcessor(t *testing.T) {
	const get = `http { url: "https://api.test" }`
	const called = "workflow called {\nstep rows = file.read { path: \"a.json\" }\noutput all = rows\n}\n"
	for statements, want := range map[string]string{
		`step a = http each [1, 2] { url: "https://api.test/{{ item }}" }`:                    "",
		`step a = http each [1, 2] parallel 2 { url: "https://api.test/{{ item }}" }`:         "Parallel: 2",
		"loop l over [1, 2] parallel 2 {\nstep a = " + get + "\n}":                            "Parallel: 2",
		"parallel {\nbranch {\nstep a = " + get + "\n}\nbranch {\nstep b = " + get + "\n}\n}": "Parallel: 2",
		"step a = call called {}": "ReadsFile: true",
	} {
		workflow := must(analyze(t, "w.flow", called+"workflow w {\n"+statements+"\n}").Workflow("w"))
		code := fmt.Sprintf("%s", must(codegen.Generate(workflow, codegen.Options{})).Files)
		for _, field := range []string{"Parallel: 2", "ReadsFile: true"} {
			if strings.Contains(code, field) != (field == want) {
				t.Errorf("%s: the table should have only %q, and is wrong about %q", statements, want, field)
			}
		}
	}
}
