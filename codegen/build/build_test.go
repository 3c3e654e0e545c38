package build

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/flowc-dev/flowc/internal/test/testtool"
)

// printing returns a program that prints an expression, given the imports that it needs.
func printing(expression string, imports ...string) Program {
	var source strings.Builder
	source.WriteString("package main\n\n")
	for _, path := range imports {
		fmt.Fprintf(&source, "import %q\n", path)
	}
	fmt.Fprintf(&source, "\nfunc main() { print(%s) }\n", expression)
	return Program{Files: map[string][]byte{"main.go": []byte(source.String())}}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func put(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		must(t, writeFiles(dir, map[string][]byte{name: []byte(content)}))
	}
}

func output(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	command := exec.Command(program, args...)
	command.Dir, command.Env = dir, append(os.Environ(), "GOPROXY=off", "CGO_ENABLED=0")
	out, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, out)
	}
	return string(out)
}

func TestModuleHoldsOnlyTheRuntimeItImports(t *testing.T) {
	files, err := layout{Program: printing("value.KindInt", bundlePrefix+"runtime/value")}.files("example.com/w", t.TempDir())
	must(t, err)
	folders := map[string]bool{}
	for name, content := range files {
		folders[filepath.ToSlash(filepath.Dir(name))] = true
		if strings.HasSuffix(name, "_test.go") || bytes.Contains(content, []byte(`"`+bundlePrefix)) {
			t.Errorf("%s is a test, or still imports flowc", name)
		}
	}
	if diff := cmp.Diff([]string{".", "runtime/internal/swar", "runtime/shared/duration", "runtime/value"}, slices.Sorted(maps.Keys(folders))); diff != "" {
		t.Error(diff)
	}
}

func TestWrittenModuleBuildsOfflineInsideAWorkspace(t *testing.T) {
	testtool.SkipIfShort(t)
	root := t.TempDir()
	put(t, root, map[string]string{"go.work": "go 1.26\n\nuse ./other\n", "other/go.mod": "module other\n\ngo 1.26\n"})
	dir := filepath.Join(root, "out")
	must(t, Write(t.Context(), printing("value.Int(7).Text()", bundlePrefix+"runtime/value"), dir, "sync", ""))
	// The module cache may be empty, so fetch the packages that the program imports, as any first build does.
	_, err := runGo(t.Context(), dir, []string{"GOWORK=off"}, "list", "-deps", ".")
	must(t, err)
	if got := output(t, dir, "go", "run", "-trimpath", "."); got != "7" {
		t.Errorf("got %q", got)
	}
}

func TestWriteTouchesOnlyItsOwnFiles(t *testing.T) {
	dir := t.TempDir()
	must(t, Write(t.Context(), printing("list.Inner", bundlePrefix+"runtime/list"), dir, "w", ""))
	put(t, dir, map[string]string{"notes.txt": "mine", "extra.go": "mine"})

	must(t, Write(t.Context(), printing("1"), dir, "w", ""))
	if exists(filepath.Join(dir, "runtime")) || !exists(filepath.Join(dir, "notes.txt")) {
		t.Error("the old runtime should be gone, and the user's file kept")
	}

	clashing := printing("2")
	clashing.Files["extra.go"] = []byte("package main\n")
	if err := Write(t.Context(), clashing, dir, "w", ""); err == nil || !strings.Contains(err.Error(), "extra.go was not generated") {
		t.Errorf("got %v", err)
	}
	for name, want := range map[string]string{"extra.go": "mine", "main.go": "print(1)"} {
		if got, _ := os.ReadFile(filepath.Join(dir, name)); !strings.Contains(string(got), want) {
			t.Errorf("%s holds %q", name, got)
		}
	}
}

func TestCacheNeverGivesAStaleBinary(t *testing.T) {
	testtool.SkipIfShort(t)
	t.Setenv("FLOWC_CACHE", t.TempDir())
	t.Setenv("GOOS", "plan9") // a cached binary is for this machine
	dir := t.TempDir()
	put(t, dir, map[string]string{
		"word":                    "a",
		"app/go.mod":              "module example.com/app/v2\n\ngo 1.22\n\nrequire example.com/lib v0.0.0\n\nreplace example.com/lib => ../lib\n",
		"app/internal/act/act.go": "package act\n\nimport \"example.com/lib\"\n\nvar Word = lib.Word\n",
		"lib/go.mod":              "module example.com/lib\n\ngo 1.22\n",
		"lib/lib.go":              "package lib\n\nconst Word = \"1\"\n",
	})
	generated := 0
	generate := func(read Sources) (Program, error) {
		generated++
		var words []byte
		for _, name := range []string{"word", "settings"} {
			content, err := os.ReadFile(filepath.Join(dir, name))
			read.Saw(filepath.Join(dir, name), content, err)
			words = append(words, content...)
		}
		program := printing(fmt.Sprintf("%q + act.Word", words), "example.com/app/v2/internal/act")
		program.Actions = []string{filepath.Join(dir, "app/internal/act")}
		return program, nil
	}
	cache, err := OpenCache()
	must(t, err)
	for _, step := range []struct {
		why       string
		change    map[string]string
		want      string
		generated int
	}{
		{"first run", nil, "a1", 1},
		{"nothing changed", nil, "a1", 1},
		{"an unrelated file appeared", map[string]string{"app/internal/act/out.csv": ""}, "a1", 1},
		{"a source changed", map[string]string{"word": "b"}, "b1", 2},
		{"a missing source appeared", map[string]string{"settings": "!"}, "b!1", 3},
		{"an action's dependency changed", map[string]string{"lib/lib.go": "package lib\n\nconst Word = \"2\"\n"}, "b!2", 4},
		{"an action gained a file", map[string]string{"app/internal/act/more.go": "package act\n\nfunc init() { Word = \"3\" }\n"}, "b!3", 5},
	} {
		put(t, dir, step.change)
		binary, err := cache.Binary(t.Context(), []string{"request"}, generate)
		must(t, err)
		if got := output(t, dir, binary); got != step.want || generated != step.generated {
			t.Errorf("%s: printed %q after %d generations, want %q after %d", step.why, got, generated, step.want, step.generated)
		}
	}
}

func TestCacheIsSharedSafely(t *testing.T) {
	testtool.SkipIfShort(t)
	t.Setenv("FLOWC_CACHE", t.TempDir())
	cache, err := OpenCache()
	must(t, err)
	binaries := make([]string, 3)
	var builders sync.WaitGroup
	for i := range binaries {
		builders.Go(func() {
			var err error
			binaries[i], err = cache.Binary(t.Context(), nil, func(Sources) (Program, error) { return printing("42"), nil })
			if err != nil {
				t.Error(err)
			}
		})
	}
	builders.Wait()
	entries, _ := os.ReadDir(cache.dir)
	if len(slices.Compact(binaries)) != 1 || len(entries) != 2 || output(t, "", binaries[0]) != "42" {
		t.Errorf("binaries %v, entries %v", binaries, entries)
	}
}

func TestTrim(t *testing.T) {
	dir, now := t.TempDir(), time.Now()
	for name, unused := range map[string]time.Duration{
		"running": time.Minute, "just used": 2 * time.Minute, "yesterday": 24 * time.Hour, "last week": 168 * time.Hour, "last year": 8760 * time.Hour,
	} {
		put(t, dir, map[string]string{name: "0123456789"})
		must(t, os.Chtimes(filepath.Join(dir, name), now, now.Add(-unused)))
	}
	for _, step := range []struct {
		maxSize int64
		want    string
	}{{100, "just used/last week/running/yesterday/"}, {30, "just used/running/yesterday/"}, {0, "just used/running/"}} {
		trim(dir, now, step.maxSize)
		if got, _ := namesIn(dir, ""); string(got) != step.want {
			t.Errorf("at %d bytes: kept %s, want %s", step.maxSize, got, step.want)
		}
	}
}
