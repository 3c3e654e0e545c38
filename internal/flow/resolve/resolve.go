// Package resolve gives a .flow file its meaning: it resolves names, checks types and makes every wire explicit.
// The result is a [model.Program].
//
// A workflow is read in three passes. The first follows the wires, which decide what each loop's body is. The second
// takes the statements in the order they run, and types them. The third goes backwards, and marks what is read.
//
// A file is checked whole. Of the files that it imports, only the declarations that it uses are resolved, because a
// library may have thousands.
//
// One mistake gives one finding. Whatever is in error takes the invalid type, which fits everywhere, and a file with
// errors still gives a model.
package resolve

import (
	"cmp"

	"github.com/flowc-dev/flowc/analyzer/finding"
	"github.com/flowc-dev/flowc/grammar"
	"github.com/flowc-dev/flowc/grammar/source"
	"github.com/flowc-dev/flowc/internal/flow/model"
	"github.com/flowc-dev/flowc/internal/flow/types"
)

// Options say how a file is resolved.
type Options struct {
	// Read returns an imported file. Its path is the import's, joined to the folder in the importing file's Name.
	// If Read is nil, no import is found.
	Read func(path string) (*source.File, error)
	// Index asks for Result.Index.
	Index bool
	// Memory, if set, saves parsing the imports again.
	Memory *Memory
}

// A Result is a resolved file.
type Result struct {
	*model.Program
	Syntax *grammar.File
	// Depends holds the paths of the files that the result rests on: imports at any depth, whether or not they could
	// be read, and the sources of Go actions.
	Depends []string
	// Index is nil unless Options.Index is set.
	Index *Index
}

// File parses and resolves a file and its imports.
func File(file *source.File, opts Options) *Result {
	tree, syntaxErrors := grammar.Parse(file)
	return Tree(tree, syntaxErrors, opts)
}

// Tree is File for a file that has been parsed. It leaves the tree as it is.
func Tree(tree *grammar.File, syntaxErrors []grammar.Error, opts Options) *Result {
	l := &loader{read: opts.Read, memory: cmp.Or(opts.Memory, &Memory{}), units: map[string]*unit{}, topLevel: map[*model.Decl]*binding{}}
	u := l.declare(tree, syntaxErrors, opts.Index)
	u.resolveAll()
	for _, importer := range append(l.imported, u) { // Only now are the errors in the imports known.
		for _, imported := range importer.imports {
			importer.reportErrorsIn(imported.unit, imported.written)
		}
	}
	l.memory.keepOnly(l.units)
	return &Result{Program: u.program, Syntax: u.syntax, Depends: l.depends, Index: u.index}
}

// A unit is one file being resolved.
type unit struct {
	reporter
	loader  *loader
	program *model.Program
	syntax  *grammar.File
	index   *Index

	// These hold what it declares and what it imports.
	types     map[string]*namedType
	actions   map[string]*action
	workflows map[string]*workflowState
	settings  map[string]*binding // configs, secrets and connections
	prefixes  map[string]*prefix
	// filePrefixes holds the prefix of each file that is imported with one.
	filePrefixes map[*source.File]string
	// imports holds its own, in the order written.
	imports []importedFile
	// work resolves each declaration other than a workflow, and flows holds its workflows, in the order written.
	work  []func()
	flows []*workflowState
	// incomplete is set when an import failed, so that an unknown name may be one of its own.
	incomplete bool
	// openTypes counts the named types being resolved, one for another.
	openTypes int
	// calls are those being followed, outermost first.
	calls []call
	// cycles holds the cycles of calls that have been reported.
	cycles map[string]bool
	// importErrors holds, for each import of a file with an error, the error at its source.
	importErrors map[source.Span]finding.Finding
}

// declareAll declares everything in the file and looks inside nothing, so that order does not matter.
func (u *unit) declareAll() {
	for _, stmt := range u.syntax.Stmts {
		switch stmt := stmt.(type) {
		case *grammar.TypeDecl:
			named := u.declareType(stmt.Name, stmt.Span, stmt.Type)
			u.work = append(u.work, func() { named.resolve(stmt.Name.Span) })
		case *grammar.Action:
			u.work = append(u.work, u.declareAction(stmt.Name, stmt.Params, stmt).resolve)
		case *grammar.GoAction:
			u.work = append(u.work, u.declareAction(stmt.Name, stmt.Params, stmt).resolve)
		case *grammar.Config, *grammar.Secret, *grammar.Connection:
			u.declareSetting(stmt)
		case *grammar.Workflow:
			u.flows = append(u.flows, u.declareWorkflow(stmt.Name, stmt.Span, stmt.Body))
		case *grammar.Test:
			u.addTest(stmt, u.flows)
		case *grammar.Bad:
			u.declareBroken(stmt)
		}
	}
}

// resolveAll resolves every declaration, whether or not something uses it.
func (u *unit) resolveAll() {
	for _, do := range u.work {
		do()
	}
	for _, f := range u.flows {
		f.declare()
	}
	for _, f := range u.flows {
		f.resolve()
	}
	for _, f := range u.flows {
		f.resolveTests()
	}
}

// declareBroken declares the name in a top-level statement that has a syntax error.
func (u *unit) declareBroken(bad *grammar.Bad) {
	switch bad.Keyword.Text {
	case "type":
		u.declareType(bad.Name, bad.Span, nil).typ = types.Invalid
	case "action":
		u.declareAction(bad.Name, nil, bad)
	case "workflow":
		body := cmp.Or(blockOf(bad, 0), &grammar.Block{Place: bad.Place})
		f := u.declareWorkflow(bad.Name, bad.Span, body)
		f.incomplete = len(bad.Blocks) == 0
		u.flows = append(u.flows, f)
	case "config", "secret", "connection":
		u.declareSetting(bad)
	case "test":
	default:
		u.incomplete = true
	}
}

// declare adds a name to one of a file's tables, unless it is taken.
func declare[T declared](u *unit, table map[string]T, entry T) {
	symbol := entry.symbol()
	u.index.define(symbol)
	if earlier, taken := table[symbol.Name]; taken {
		u.duplicate(symbol.NameSpan, earlier.symbol())
		earlier.symbol().redeclared = true
	} else if symbol.Name != "" {
		table[symbol.Name] = entry
	}
}
