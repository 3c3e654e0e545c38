package codegen

import (
	"cmp"
	"errors"
	"fmt"
	"go/format"
	"go/token"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/flowc-dev/flowc/analyzer/count"
	"github.com/flowc-dev/flowc/analyzer/frontend"
	"github.com/flowc-dev/flowc/codegen/build"
	"github.com/flowc-dev/flowc/codegen/internal/goexpr"
	"github.com/flowc-dev/flowc/codegen/internal/gotype"
	"github.com/flowc-dev/flowc/grammar/source"
	"github.com/flowc-dev/flowc/internal/cost"
	"github.com/flowc-dev/flowc/internal/flow/kind"
	"github.com/flowc-dev/flowc/internal/flow/model"
)

const runtimePath = "github.com/flowc-dev/flowc/runtime"

// Options say what to make of a workflow.
type Options struct {
	// Package names a library with a function Run. Empty makes a program.
	Package string
	// Temporal makes a program that runs on Temporal.
	Temporal bool
	// Traces makes a program that sends OpenTelemetry traces.
	Traces bool
	// Alerts lets a program post to --on-failure and --on-success even if its workflow needs no network.
	Alerts bool
	// Version is flowc's, for the program's --version.
	Version string
}

// Generate returns the Go source of a .flow workflow that has no errors. The same workflow gives the same bytes.
func Generate(workflow *frontend.Workflow, options Options) (build.Program, error) {
	if name := options.Package; name != "" && (!token.IsIdentifier(name) || name == "main" || name == "_") {
		return build.Program{}, fmt.Errorf("%q cannot be the name of a Go library", name)
	}
	if options.Temporal && options.Package != "" {
		return build.Program{}, errors.New("a library runs in its caller's process, and not on Temporal")
	}
	if options.Traces && options.Temporal {
		return build.Program{}, errors.New("--otel traces the local engine only; on Temporal, a run's history shows each of its requests")
	}
	if (options.Traces || options.Alerts) && options.Package != "" {
		return build.Program{}, errors.New("--otel and --alerts are for a program, and a library leaves those to its caller")
	}
	g, err := newGenerator(workflow)
	if err != nil {
		return build.Program{}, err
	}
	g.version = options.Version
	if err := g.checkLibrary(); options.Package != "" && err != nil {
		return build.Program{}, err
	}
	main := g.compile(workflow.Flow)
	var entryPoint string
	if options.Package != "" {
		entryPoint = g.library(main)
	} else {
		entryPoint = g.program(options)
	}
	files, err := g.files(cmp.Or(options.Package, "main"), main, entryPoint)
	return build.Program{Files: files, Actions: g.actionDirs}, err
}

// A generator writes one Go package.
type generator struct {
	// readsRequest is set once an expression has read run.request.
	readsRequest bool

	main *frontend.Workflow
	file *gotype.File
	// version is that of flowc, or "".
	version string
	// mocked says that a test answers for every action.
	mocked bool
	// configured says that some workflow has a config.
	configured bool
	// table has every statement, with those of called workflows. It becomes the program's runtime.Workflow.Steps.
	table   []entry
	charged *cost.Charged
	// priceOptional is what findPriceOptional gave.
	priceOptional map[model.Stmt]bool
	sizes         map[*model.Workflow]int // how many entries of the table each workflow takes up
	provenance    *model.Provenance
	secrecy       *goexpr.Secrecy
	// storeUpdates has the store steps of each read-modify-write: the write, and the reads that its value comes from.
	storeUpdates map[*model.Step]bool
	logins       []login

	functions  []*function
	code       []string        // their declarations
	decls      []string        // their constants and types, which stand above the first line directive
	preflights []string        // the declarations of the functions that check settings
	performed  []string        // the actions that they perform
	linked     map[string]bool // the runtime packages to import as _, for what they register, such as SQL drivers

	goActions  map[*model.Action]string
	goDecls    []string
	goPackages map[string]string // the name of each, by import path
	actionDirs []string
}

func newGenerator(workflow *frontend.Workflow) (*generator, error) {
	if workflow.Flow == nil {
		return nil, fmt.Errorf("%s: only a .flow file can be compiled", workflow.Graph.File.Name)
	}
	g := &generator{
		main: workflow, file: gotype.NewFile(), sizes: map[*model.Workflow]int{}, linked: map[string]bool{},
		goActions: map[*model.Action]string{}, goPackages: map[string]string{},
	}
	if workflow.Counts.CutOff {
		return nil, fmt.Errorf("%s: workflow %s cannot be compiled, since %s", workflow.Flow.File.Name, workflow.Flow.Name, count.CutOffNote)
	}
	g.table = entries(nil, workflow.Flow, "")
	addCounts(g.table, workflow.Counts)
	g.charged = cost.ChargedBy(workflow)
	g.priceOptional = g.findPriceOptional()
	g.provenance = model.NewProvenance(workflow.Flow)
	g.secrecy = g.traceSecrets()
	g.file.HasXML = g.parsesXML()
	g.storeUpdates = g.findStoreUpdates()
	g.logins = g.findLogins()
	g.file.Import("cmp", "context", "errors", runtimePath)
	for _, folder := range []string{"alert", "cli", "goaction", "list", "local", "login", "mock", "serve", "temporal", "tracing", "connector/web", "shared/money"} {
		g.file.Import(runtimePath + "/" + folder)
	}
	for w := range workflow.Flow.WithCallees {
		g.configured = g.configured || len(w.Configs) > 0
	}
	for step := range g.eachStep {
		if step.Remembers() {
			g.file.Import(runtimePath + "/store/remember")
		}
		if step.Kind.Package != "" {
			g.file.Import(runtimePath + "/" + step.Kind.Package)
		}
	}
	g.file.Names.Reserve("s", "in", "out", "got", "outcome", "config", "settings", "bind", "preflight", "Workflow", "Inputs", "Outputs", "Run", "Tests")
	return g, nil
}

func packageName(k *kind.Kind) string { return path.Base(k.Package) }

// perform notes that the workflow performs an action, and returns its name.
func (g *generator) perform(action string) string {
	if !slices.Contains(g.performed, action) {
		g.performed = append(g.performed, action)
	}
	return action
}

// goAction returns the name of the generated variable that wraps the user's Go function as a runtime.Action.
// The first call for an action declares the variable.
func (g *generator) goAction(action *model.Action) string {
	if g.goActions[action] == "" {
		function := action.Go
		if g.goPackages[function.Package] == "" {
			g.goPackages[function.Package] = g.file.Names.Local(path.Base(function.Package))
			g.actionDirs = append(g.actionDirs, filepath.Dir(function.Files[0]))
		}
		name := g.file.Names.Local(action.Name + " action")
		g.goActions[action] = name
		g.goDecls = append(g.goDecls, fmt.Sprintf("var %s = goaction.New(%q, %s.%s)\n", name, action.Name, g.goPackages[function.Package], function.Name))
	}
	return g.goActions[action]
}

// fileName returns a file's path from the folder of the main workflow, which is the same wherever that folder is.
func (g *generator) fileName(file *source.File) string {
	if file.Builtin {
		return file.Name
	}
	name, err := filepath.Rel(filepath.Dir(g.main.Flow.File.Name), file.Name)
	if err != nil {
		name = filepath.Base(file.Name)
	}
	return filepath.ToSlash(name)
}

// files returns the package: the entry points, the workflows and their types, a file each.
func (g *generator) files(pkg string, main *function, entryPoint string) (map[string][]byte, error) {
	bind := g.bind(main) + g.preflightEntry(main)
	mainFile := strings.Join(slices.Concat([]string{entryPoint, g.description(), bind}, g.preflights, g.goDecls), "\n")
	var imports []string
	for _, folder := range slices.Sorted(maps.Keys(g.linked)) {
		imports = append(imports, "_ "+strconv.Quote(runtimePath+"/"+folder))
	}
	for _, importPath := range slices.Sorted(maps.Keys(g.goPackages)) {
		imports = append(imports, g.goPackages[importPath]+" "+strconv.Quote(importPath))
	}
	sources := map[string]string{
		"main.go":     g.source(pkg, mainFile, imports),
		"workflow.go": g.source(pkg, strings.Join(slices.Concat(g.decls, g.code), "\n"), nil),
		"types.go":    g.source(pkg, g.file.TypeDecls()+"\n"+g.file.FuncDecls(), nil),
	}
	files := map[string][]byte{}
	for name, text := range sources {
		var err error
		if files[name], err = formatted(name, text); err != nil {
			return nil, err
		}
	}
	return files, nil
}

func formatted(name, text string) ([]byte, error) {
	code, err := format.Source([]byte(text))
	if err != nil {
		return nil, fmt.Errorf("flowc wrote Go that does not parse, which is a bug in flowc: %s: %w", name, err)
	}
	return code, nil
}

// source returns a Go file with the imports that its declarations use, followed by extraImports.
func (g *generator) source(pkg, declarations string, extraImports []string) string {
	var standard, others []string
	for _, importPath := range g.file.Imports(declarations) {
		if strings.HasPrefix(importPath, runtimePath) {
			others = append(others, strconv.Quote(importPath))
		} else {
			standard = append(standard, strconv.Quote(importPath))
		}
	}
	from := strings.Trim(strconv.Quote(g.fileName(g.main.Flow.File)), `"`)
	return fmt.Sprintf("// Code generated by flowc from %s. DO NOT EDIT.\n\npackage %s\n\nimport (\n%s\n\n%s\n)\n\n%s",
		from, pkg, strings.Join(standard, "\n"), strings.Join(append(others, extraImports...), "\n"), declarations)
}
