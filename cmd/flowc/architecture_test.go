package main

import (
	"go/scanner"
	"go/token"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/flowc-dev/flowc/analyzer"
)

const module = "github.com/flowc-dev/flowc/"

// The groups of packages that several layers import.
const (
	core      = "grammar/source analyzer/amount analyzer/graph analyzer/finding analyzer/platform analyzer/count "
	meaning   = "grammar/source internal/flow/types internal/flow/kind internal/flow/model "
	publicAPI = core + "analyzer analyzer/config analyzer/frontend "
)

// layers lists what each package may import from this module. A pattern is a path in which "*" is one element, and
// a final "/..." takes in all below it. The first row that matches a package applies, and a package with no row fails.
var layers = []struct{ packages, mayImport string }{
	{"runtime/shared/modelprice", "runtime/shared/money"},
	// These import nothing of flowc's.
	{". docs editors grammar/source analyzer/amount runtime/shared/* internal/ahead internal/schedule internal/manual internal/flow/types", ""},

	{"grammar/...", "grammar grammar/source internal/ahead runtime/shared/duration"},
	{"analyzer/finding internal/flow/std", "grammar/source"},
	{"internal/document", "grammar/source internal/ahead"},
	{"internal/document/edit", "grammar/source analyzer/finding internal/document"},
	{"analyzer/graph", "grammar/source analyzer/amount"},
	{"analyzer/platform", "analyzer/graph runtime/shared/*"},
	{"analyzer/count", "analyzer/amount analyzer/graph analyzer/platform runtime/shared/modelprice"},
	{"analyzer/config", "grammar/source analyzer/finding analyzer/platform internal/document runtime/shared/*"},
	{"internal/modelcall", "analyzer/amount analyzer/graph internal/document runtime/shared/*"},

	// The phases of the .flow front end meet only in the model.
	{"internal/flow/kind", "internal/flow/types runtime/shared/*"},
	{"internal/flow/model internal/flow/gofunc", meaning + "analyzer/finding runtime/shared/*"},
	{"internal/flow/resolve", meaning + "grammar analyzer/finding internal/flow/gofunc internal/flow/std internal/schedule runtime/shared/*"},
	{"internal/flow/lower", meaning + "analyzer/amount analyzer/graph internal/modelcall runtime/shared/*"},

	// A front end imports neither the driver nor another front end.
	{"analyzer/frontend", core + "analyzer/config grammar internal/document/... internal/flow/model internal/flow/resolve"},
	{"analyzer/internal/cycle analyzer/internal/credential", "runtime/shared/*"},
	{"analyzer/internal/...", core + "analyzer/frontend analyzer/internal/cycle analyzer/internal/credential analyzer/internal/*/* " +
		"internal/document/... internal/schedule internal/ahead internal/modelcall runtime/shared/*"},
	{"analyzer", publicAPI + "analyzer/internal/* grammar internal/ahead internal/document internal/flow/*"},
	{"analyzer/rules analyzer/analyzertest", publicAPI + meaning + "grammar analyzer/internal/credential internal/cost runtime/shared/*"},

	{"codegen/...", core + meaning + ". analyzer/frontend grammar codegen/... internal/cost runtime/value runtime/shared/*"},

	// What follows the analysis reads the graph and its counts.
	{"internal/temporal", core + meaning + "internal/flow/lower runtime/shared/*"},
	{"internal/git internal/discover", publicAPI + "internal/document"},
	{"internal/usage/...", publicAPI + "internal/usage internal/cost internal/document internal/schedule"},
	{"internal/cost/...", publicAPI + "internal/cost internal/flow/kind internal/temporal runtime/shared/*"},
	{"internal/report/...", publicAPI + "internal/ahead internal/cost/... internal/usage internal/report/... runtime/shared/*"},
	{"internal/lsp", publicAPI + meaning + "grammar/... internal/flow/resolve internal/flow/std internal/document internal/discover internal/usage " +
		"internal/cost internal/report/words"},
	{"internal/openapi", "grammar/... analyzer/finding internal/document"},
	{"cmd/flowc", publicAPI + "analyzer/rules grammar/... codegen codegen/build docs internal/ahead internal/flow/model internal/git " +
		"internal/discover internal/usage/... internal/cost/... internal/temporal internal/report/... internal/openapi internal/lsp"},

	// The runtime is copied into generated modules, so it imports only itself. No engine imports a connector.
	{"runtime/value", "runtime/shared/duration runtime/internal/swar"},
	{"runtime/list", "runtime runtime/value runtime/internal/memory"},
	{"runtime/filter runtime/escape", "runtime/shared/pattern runtime/value runtime/list"},
	{"runtime", "runtime/value runtime/shared/* runtime/internal/*"},
	{"runtime/connector/...", "runtime runtime/value runtime/escape runtime/file runtime/shared/* runtime/internal/* runtime/connector/sql runtime/connector/web"},
	{"runtime/login", "runtime runtime/value runtime/cli runtime/internal/* runtime/connector/web/oauth"},
	{"runtime/...", "runtime runtime/* runtime/shared/* runtime/internal/*"},

	{"internal/test/...", "*/..."},
}

func matches(patterns, name string) bool {
	return slices.ContainsFunc(strings.Fields(patterns), func(pattern string) bool {
		pattern, below := strings.CutSuffix(pattern, "/...")
		for folder := name; ; folder = path.Dir(folder) {
			if ok, _ := path.Match(pattern, folder); ok || !below || folder == "." {
				return ok
			}
		}
	})
}

// listPackages returns, for each package of the module, the words that a template of go list gives.
func listPackages(t *testing.T, template string) map[string][]string {
	t.Helper()
	out, err := exec.Command("go", "list", "-f", "{{.ImportPath}} "+template, "../../...").Output()
	if err != nil {
		t.Fatal(err)
	}
	packages := map[string][]string{}
	for line := range strings.Lines(string(out)) {
		words := strings.Fields(line)
		name, _ := inModule(words[0])
		packages[name] = words[1:]
	}
	return packages
}

// inModule returns an import path relative to the module, in which the root package is ".".
func inModule(importPath string) (string, bool) {
	name, ok := strings.CutPrefix(importPath+"/", module)
	return path.Clean(name), ok
}

// TestLayers holds every import between packages to what docs/architecture.md says.
func TestLayers(t *testing.T) {
	for name, imports := range listPackages(t, `{{join .Imports " "}}`) {
		row := slices.IndexFunc(layers, func(layer struct{ packages, mayImport string }) bool { return matches(layer.packages, name) })
		if row < 0 {
			t.Errorf("%s is in no layer", name)
			continue
		}
		for _, importPath := range imports {
			if imported, ok := inModule(importPath); ok && !matches(layers[row].mayImport, imported) {
				t.Errorf("%s imports %s", name, imported)
			}
		}
	}
}

func TestFewPackagesArePublic(t *testing.T) {
	var public []string
	for name := range listPackages(t, "") {
		if !matches("runtime/... internal/... */internal/...", name) {
			public = append(public, name)
		}
	}
	if len(public) > 22 {
		t.Errorf("%d packages outside runtime are public: %v", len(public), public)
	}
}

// TestOnlyItsFrontendNamesAFormat looks for a format's import path or name in the strings of all other source files.
func TestOnlyItsFrontendNamesAFormat(t *testing.T) {
	packages := listPackages(t, `{{join .GoFiles " "}}`)
	for _, f := range analyzer.Frontends()[1:] { // The first is flowc's own language.
		importPath, d := reflect.TypeOf(f).PkgPath(), f.Describe()
		own, _ := inModule(importPath)
		naming := regexp.MustCompile(`^` + string(d.Format) + `$|\b` + regexp.QuoteMeta(d.Name) + `\b|^` + importPath + `\b`)
		for name, files := range packages {
			for _, file := range files {
				file = path.Join(name, file)
				if matches(own+"/... internal/test/... analyzer/frontends.go", file) {
					continue
				}
				if i := slices.IndexFunc(stringsIn(t, file), naming.MatchString); i >= 0 {
					t.Errorf("%s names %s in %q", file, d.Name, stringsIn(t, file)[i])
				}
			}
		}
	}
}

// stringsIn returns the string literals of a Go file.
func stringsIn(t *testing.T, file string) (literals []string) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("../..", file))
	if err != nil {
		t.Fatal(err)
	}
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile(file, -1, len(text)), text, nil, 0)
	for _, kind, literal := s.Scan(); kind != token.EOF; _, kind, literal = s.Scan() {
		if value, err := strconv.Unquote(literal); kind == token.STRING && err == nil {
			literals = append(literals, value)
		}
	}
	return literals
}
