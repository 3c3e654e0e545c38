package resolve

import (
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/flowc-dev/flowc/analyzer/finding"
	"github.com/flowc-dev/flowc/grammar"
	"github.com/flowc-dev/flowc/grammar/source"
	"github.com/flowc-dev/flowc/internal/flow/model"
	"github.com/flowc-dev/flowc/internal/flow/std"
)

// MaxImportDepth is how long a chain of imports may be.
const MaxImportDepth = 64

// A loader loads each file once, however many others import it.
type loader struct {
	read   func(path string) (*source.File, error) // Options.Read
	memory *Memory
	// units holds the imported files by path, and imported holds them in the order they were finished.
	units    map[string]*unit
	imported []*unit
	open     []string // the chain of imports being resolved
	depends  []string
	// topLevel holds the configs and secrets at the top of every file.
	topLevel map[*model.Decl]*binding
}

// An importedFile is one import of a file that was found.
type importedFile struct {
	*unit
	written *grammar.String
}

// declare loads what a file imports, and declares the file's own names.
func (l *loader) declare(tree *grammar.File, syntaxErrors []grammar.Error, index bool) *unit {
	u := l.newUnit(tree)
	if index {
		u.index = &Index{unit: u}
	}
	for _, err := range syntaxErrors {
		u.errorf(ruleSyntax, err.Span, "%s", err.Message)
	}
	path := filepath.Clean(tree.Source.Name)
	l.open = append(l.open, path)
	for _, stmt := range tree.Stmts {
		if stmt, ok := stmt.(*grammar.Import); ok {
			u.importFile(stmt)
		}
	}
	l.open = l.open[:len(l.open)-1]
	u.declareAll()
	return u
}

func (l *loader) newUnit(tree *grammar.File) *unit {
	program := &model.Program{File: tree.Source}
	return &unit{
		reporter: reporter{file: tree.Source, findings: &program.Findings}, loader: l, program: program, syntax: tree,
		types: map[string]*namedType{}, actions: map[string]*action{}, workflows: map[string]*workflowState{},
		settings: map[string]*binding{}, prefixes: map[string]*prefix{}, filePrefixes: map[*source.File]string{},
		cycles: map[string]bool{}, importErrors: map[source.Span]finding.Finding{},
	}
}

func (l *loader) dependOn(path string) {
	if !slices.Contains(l.depends, path) {
		l.depends = append(l.depends, path)
	}
}

func (u *unit) importFile(stmt *grammar.Import) {
	written := stmt.Path
	imported := u.load(written)
	if stmt.Prefix.Text != "" {
		u.declarePrefix(stmt, imported)
	}
	if imported == nil {
		u.incomplete = true
		return
	}
	u.incomplete = u.incomplete || imported.incomplete
	u.index.refer(written.Span, &Symbol{Kind: FileSymbol, Name: written.Value, File: imported.file})
	if !slices.Contains(u.program.Imports, imported.program) {
		u.imports = append(u.imports, importedFile{imported, written})
	}
	for _, program := range append(slices.Clip(imported.program.Imports), imported.program) {
		if !slices.Contains(u.program.Imports, program) {
			u.program.Imports = append(u.program.Imports, program)
		}
	}
	if stmt.Prefix.Text == "" {
		adopt(u, u.types, imported.types, written)
		adopt(u, u.actions, imported.actions, written)
		adopt(u, u.workflows, imported.workflows, written)
		adopt(u, u.settings, imported.settings, written)
	}
}

// load returns the file that an import names, with its names declared. It reports a failure, and then returns nil.
func (u *unit) load(written *grammar.String) *unit {
	l, path := u.loader, written.Value
	if !std.IsName(path) {
		path = filepath.Clean(filepath.FromSlash(path))
		if !filepath.IsAbs(path) {
			path = filepath.Join(filepath.Dir(u.file.Name), path)
		}
	}
	if done := l.units[path]; done != nil {
		return done
	}
	if i := slices.Index(l.open, path); i >= 0 {
		var circle []string
		for _, file := range append(slices.Clip(l.open[i:]), path) {
			circle = append(circle, filepath.Base(file))
		}
		u.errorf(ruleRecursiveCall, written.Span, "files import each other in a circle: %s", strings.Join(circle, " → ")).
			advise("move what they share to a file of its own")
		return nil
	}
	if len(l.open) > MaxImportDepth {
		u.errorf(ruleUnknownName, written.Span, "imports are nested more than %d deep", MaxImportDepth)
		return nil
	}
	file := u.read(path, written)
	if file == nil {
		return nil
	}
	parsed := l.memory.parse(path, file)
	l.units[path] = l.declare(parsed.tree, parsed.errors, false)
	l.imported = append(l.imported, l.units[path])
	return l.units[path]
}

// read returns the text of an imported file. It reports a failure, and then returns nil.
func (u *unit) read(path string, written *grammar.String) *source.File {
	if std.IsName(written.Value) {
		file := std.File(path)
		if file == nil {
			u.errorf(ruleUnknownName, written.Span, "flowc has no library called %q; it has %s", path, strings.Join(std.Names(), ", ")).
				advise("import one of those, or a file of your own by a path that ends in .flow")
		}
		return file
	}
	u.loader.dependOn(path)
	file, err := (*source.File)(nil), fs.ErrNotExist
	if u.loader.read != nil {
		file, err = u.loader.read(path)
	}
	if err == nil {
		return file
	}
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	f := u.errorf(ruleUnknownName, written.Span, "cannot import %q: %v", written.Value, err)
	if name := std.Folder + strings.TrimSuffix(filepath.Base(path), ".flow"); std.File(name) != nil {
		f.advise("write %q for the library that flowc carries", name)
	}
	return nil
}

// reportErrorsIn repeats the first error of an imported file at the import, since it stops this file's build too.
func (u *unit) reportErrorsIn(imported *unit, written *grammar.String) {
	if len(imported.program.Findings) == 0 {
		return
	}
	first := slices.MinFunc(imported.program.Findings, func(a, b finding.Finding) int { return a.Span.Start - b.Span.Start })
	if cause, isRepeated := imported.importErrors[first.Span]; isRepeated {
		first = cause
	}
	u.importErrors[written.Span] = first
	u.errorf(first.Rule, written.Span, "in %s: %s", written.Value, first.Message).noteIn(first.File, first.Span, "the error is here")
}

// adopt brings one table of an imported file into the importer's.
func adopt[T declared](u *unit, table, imported map[string]T, written *grammar.String) {
	for _, name := range slices.Sorted(maps.Keys(imported)) {
		if earlier, taken := table[name]; !taken {
			table[name] = imported[name]
		} else if earlier.symbol() != imported[name].symbol() {
			u.duplicate(written.Span, earlier.symbol()).Fix = finding.Advise("keep this file's names apart: import %q as NAME", written.Value)
		}
	}
}
