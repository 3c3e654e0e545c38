package build

import (
	"encoding/json"
	"fmt"
	"go/version"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"
	"golang.org/x/mod/sumdb/dirhash"

	"github.com/flowc-dev/flowc/internal/test/testtool"
)

// importing writes a module that imports some packages, and returns its folder.
func importing(t *testing.T, packages ...string) string {
	dir := t.TempDir()
	must(t, Write(t.Context(), printing("1", packages...), dir, "w", ""))
	return dir
}

func TestAModuleIsTidy(t *testing.T) {
	testtool.SkipIfShort(t)
	if *update {
		sumTable = listSums(t)
		must(t, os.WriteFile("sums.txt", []byte(sumTable), 0o666))
	}
	// Each part that brings in another package is tried beside what every workflow has, and then all of them together.
	const base = "runtime/cli"
	all, tried := publicPackages(t), outsideImports(t, base)
	choices := map[string][]string{base: {base}, "all": all}
	for _, name := range all {
		if outside := outsideImports(t, name); slices.ContainsFunc(outside, func(pkg string) bool { return !slices.Contains(tried, pkg) }) {
			choices[name], tried = []string{base, name}, append(tried, outside...)
		}
	}
	for name, folders := range choices {
		t.Run(name, func(t *testing.T) {
			var packages []string
			for _, folder := range folders {
				packages = append(packages, bundlePrefix+folder)
			}
			command := exec.CommandContext(t.Context(), "go", "mod", "tidy", "-diff")
			command.Dir = importing(t, packages...)
			if diff, err := command.CombinedOutput(); err != nil {
				t.Errorf("%v; if a dependency has changed, run go generate ./codegen/build\n%s", err, diff)
			}
		})
	}
}

// listSums works out sumTable.
func listSums(t *testing.T) string {
	bundled, err := bundledModule()
	must(t, err)
	table, roots, tested := map[string][]string{}, map[string]string{}, map[string]bool{}
	for _, pkg := range outsideImports(t, publicPackages(t)...) {
		dir, required := importing(t, pkg), neededVersions(bundled, map[string]bool{pkg: true})
		maps.Copy(roots, required)
		_, err := runGo(t.Context(), dir, nil, "mod", "tidy")
		must(t, err)
		sums, err := os.ReadFile(filepath.Join(dir, "go.sum"))
		must(t, err)
		for line := range strings.Lines(string(sums)) {
			if fields := strings.Fields(line); required[fields[0]] == "" && !strings.HasSuffix(fields[1], "/go.mod") {
				table[pkg+" tests"], tested[fields[0]] = append(table[pkg+" tests"], fields[0]), true
			}
		}
	}
	registry := registry{t, t.TempDir(), map[module.Version]published{}}
	for path, version := range roots {
		read, asked := registry.graph(module.Version{Path: path, Version: version})
		for m := range read {
			table[m.String()+"/go.mod sum"] = []string{registry.look(m).GoModSum}
			if m.Path != path || m.Version != version {
				table[path+" reads"] = append(table[path+" reads"], m.String())
			}
		}
		for _, m := range asked {
			if tested[m.Path] {
				table[path+" asks"] = append(table[path+" asks"], m.String())
				whole := registry.ask("mod", "download", "-json", m.String())
				table[m.String()+" sum"], table[m.String()+"/go.mod sum"] = []string{whole.Sum}, []string{whole.GoModSum}
			}
		}
	}
	var text strings.Builder
	for _, head := range slices.Sorted(maps.Keys(table)) {
		fmt.Fprintln(&text, head, strings.Join(slices.Sorted(slices.Values(table[head])), " "))
	}
	return text.String()
}

// A registry tells of modules, by the go command.
type registry struct {
	*testing.T
	dir   string // outside any module
	known map[module.Version]published
}

type published struct{ GoMod, Sum, GoModSum string }

func (r registry) ask(args ...string) (answer published) {
	text, err := runGo(r.Context(), r.dir, nil, args...)
	must(r.T, err)
	must(r.T, json.Unmarshal(text, &answer))
	return answer
}

// look does not download the module itself.
func (r registry) look(m module.Version) published {
	if r.known[m].GoMod == "" {
		found := r.ask("list", "-m", "-json", m.String())
		var err error
		found.GoModSum, err = dirhash.Hash1([]string{"go.mod"}, func(string) (io.ReadCloser, error) { return os.Open(found.GoMod) })
		must(r.T, err)
		r.known[m] = found
	}
	return r.known[m]
}

// graph returns the modules whose go.mod is read for a requirement, and the highest version of each that those
// require. Go stops at a go.mod for Go 1.17 or later, unless an older one has led to it.
func (r registry) graph(root module.Version) (read map[module.Version]bool, highest map[string]module.Version) {
	read, highest = map[module.Version]bool{}, map[string]module.Version{}
	var visit func(m module.Version)
	visit = func(m module.Version) {
		read[m] = true
		text, err := os.ReadFile(r.look(m).GoMod)
		must(r.T, err)
		definition, err := modfile.ParseLax("go.mod", text, nil)
		must(r.T, err)
		pruned := m == root && definition.Go != nil && version.Compare("go"+definition.Go.Version, "go1.17") >= 0
		for _, next := range definition.Require {
			if semver.Compare(next.Mod.Version, highest[next.Mod.Path].Version) > 0 {
				highest[next.Mod.Path] = next.Mod
			}
			if !pruned && !read[next.Mod] {
				visit(next.Mod)
			}
		}
	}
	visit(root)
	return read, highest
}
