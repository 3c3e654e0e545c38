package build

import (
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/mod/modfile"

	"github.com/flowc-dev/flowc"
	"github.com/flowc-dev/flowc/internal/test/testtool"
)

var update = flag.Bool("update", false, "rewrite indirect.txt and sums.txt")

// publicPackages returns the folders of the runtime that a workflow may import.
func publicPackages(t *testing.T) (names []string) {
	must(t, fs.WalkDir(flowc.Bundle, "runtime", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && holdsGo(name) && !strings.Contains(name, "/internal/") && !strings.Contains(name, "/testdata") {
			names = append(names, name)
		}
		return err
	}))
	return names
}

// outsideImports returns the packages of other modules that some folders of the runtime import, directly or through others.
func outsideImports(t *testing.T, names ...string) []string {
	bundled, err := bundledModule()
	must(t, err)
	tree := sourceTree{module: "all", files: map[string][]byte{}, imports: map[string]bool{}}
	for _, name := range names {
		must(t, tree.addPackage(name))
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(tree.imports)), func(pkg string) bool { return moduleOf(bundled, pkg) == "" })
}

func TestIndirectModulesAreListed(t *testing.T) {
	testtool.SkipIfShort(t)
	bundled, err := bundledModule()
	must(t, err)
	outside := outsideImports(t, publicPackages(t)...)

	needs := map[string][]string{}
	for _, system := range []string{"linux", "darwin", "windows"} {
		// -e passes over a package that is only for another system.
		args := append([]string{"list", "-e", "-f", `{{.ImportPath}} {{join .Deps " "}}`}, outside...)
		listing, err := runGo(t.Context(), ".", []string{"GOOS=" + system, "GOARCH=amd64"}, args...)
		must(t, err)
		for line := range strings.Lines(string(listing)) {
			fields := strings.Fields(line)
			for _, dependency := range fields[1:] {
				if path := moduleOf(bundled, dependency); path != "" && path != moduleOf(bundled, fields[0]) {
					needs[fields[0]] = append(needs[fields[0]], path)
				}
			}
		}
	}
	var table strings.Builder
	for _, pkg := range slices.Sorted(maps.Keys(needs)) {
		fmt.Fprintln(&table, pkg, strings.Join(slices.Compact(slices.Sorted(slices.Values(needs[pkg]))), " "))
	}
	if *update {
		must(t, os.WriteFile("indirect.txt", []byte(table.String()), 0o666))
	} else if diff := cmp.Diff(strings.ReplaceAll(indirectModules, "\r", ""), table.String()); diff != "" {
		t.Errorf("indirect.txt is out of date; run go generate ./codegen/build (-file +needed):\n%s", diff)
	}
}

func TestModuleRequiresOnlyWhatItImports(t *testing.T) {
	for imported, want := range map[string][]string{
		"strings": nil,
		bundlePrefix + "runtime/connector/sql/mysql": {"github.com/go-sql-driver/mysql", "filippo.io/edwards25519"},
	} {
		files, err := layout{Program: printing("1", imported)}.files("example.com/w", t.TempDir())
		must(t, err)
		definition, err := modfile.Parse("go.mod", files["go.mod"], nil)
		must(t, err)
		var got []string
		for _, required := range definition.Require {
			got = append(got, required.Mod.Path)
		}
		missing := slices.ContainsFunc(want, func(path string) bool { return !slices.Contains(got, path) })
		if missing || want == nil && got != nil || slices.Contains(got, "modernc.org/sqlite") || slices.Contains(got, "github.com/spf13/cobra") {
			t.Errorf("a module that imports %s requires %v", imported, got)
		}
	}
}
