package asl

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/flowc-dev/flowc/analyzer/finding"
	"github.com/flowc-dev/flowc/analyzer/frontend"
	"github.com/flowc-dev/flowc/analyzer/graph"
	"github.com/flowc-dev/flowc/grammar/source"
	"github.com/flowc-dev/flowc/internal/ahead"
	"github.com/flowc-dev/flowc/internal/document"
)

// templateLevels is how many folders, from a definition's own upwards, may hold the template or Terraform file that deploys it.
const templateLevels = 3

// A Library reads machines, and the other files that they rest on: a definition that a template names, the template
// that names a definition, and the machines that a Task starts. It is safe for concurrent use.
type Library struct {
	frontend.Files

	catalogs  ahead.Memo[string, *catalog] // by path
	deployers ahead.Memo[string, []string] // by folder
}

// load adds to result the machines of its file, and what is wrong with their definitions. root is the file as a
// document, if it is one.
func (l *Library) load(result *frontend.Result, own *catalog, root document.Value) {
	file := result.File
	r := loader{Library: l, lowered: map[*deployment]*Workflow{}}
	deployments := own.deployments
	if isDefinition(root) {
		if d := r.deploymentOf(file.Name); d != nil {
			deployments, r.open = []*deployment{d}, definitionAt(file, root)
		}
	}
	for _, d := range deployments {
		if w := r.workflow(d); w != nil {
			loaded := &frontend.Workflow{Graph: w.Graph, Native: w}
			if twin := r.deploymentOf(d.path()); twin != nil && w.file != file {
				loaded.Standalone = twin.name == d.name && twin.file.Name == filepath.Clean(file.Name)
			}
			result.Workflows = append(result.Workflows, loaded)
			result.Findings = append(result.Findings, w.Findings...)
		} else if _, fault := r.definition(d); fault != nil {
			result.Findings = append(result.Findings, *fault)
		}
	}
	result.Dependencies = frontend.Dependencies{Paths: r.consulted, CoverCalls: true}
}

// catalog returns the machines of the file at path. One that cannot be read has none; it is reported where it is checked.
func (l *Library) catalog(path string) *catalog {
	return l.catalogs.Get(path, func() *catalog {
		file, err := l.Read(path)
		if err != nil {
			return &catalog{}
		}
		if isTerraform(path) {
			c, _ := terraformCatalog(file)
			return c
		}
		root, _ := Parse(file)
		return catalogOf(file, root)
	})
}

// deployersIn returns the paths of the files in a folder that may deploy a definition.
func (l *Library) deployersIn(folder string) []string {
	return l.deployers.Get(folder, func() (paths []string) {
		names, _ := l.ReadDir(folder) // a folder that is not there has none
		names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !isTerraform(name) })
		for _, name := range append([]string{"template.yaml", "template.yml", "template.json"}, names...) {
			paths = append(paths, filepath.Join(folder, name))
		}
		return paths
	})
}

// deploymentOf returns what the nearest SAM template or Terraform file says of the definition at path, or nil.
func (r *loader) deploymentOf(path string) *deployment {
	if path == "" {
		return nil
	}
	folder := filepath.Dir(path)
	for range templateLevels {
		for _, deployer := range r.deployersIn(folder) {
			for _, d := range r.consult(deployer).deployments {
				if d.path() == filepath.Clean(path) {
					return d
				}
			}
		}
		folder = filepath.Join(folder, "..")
	}
	return nil
}

// document parses the input. Only a file that is not plain JSON or YAML is parsed again, more leniently.
func (l *Library) document(in *frontend.Input) (document.Value, *document.Error) {
	file := in.File
	if root, err := in.Document(); err == nil || !Resembles(file.Text) {
		fault, _ := errors.AsType[*document.Error](err)
		return root, fault
	}
	root, fault := Parse(file)
	if fault != nil && (&loader{Library: l}).deploymentOf(file.Name) != nil {
		return parseDeployed(file)
	}
	return root, fault
}

// parseDeployed reads a definition that a template names. CloudFormation takes YAML there whatever the file's name,
// which allows JSON a comma before a closing bracket.
func parseDeployed(file *source.File) (document.Value, *document.Error) {
	root, fault := Parse(file)
	if fault != nil {
		if lenient, err := document.ParseYAML(file.Text); err == nil && isDefinition(lenient) {
			return lenient, nil
		}
	}
	return root, fault
}

// Parse is [document.Parse], and also reads a machine whose placeholders keep it from being JSON or YAML.
func Parse(file *source.File) (document.Value, *document.Error) {
	root, err := document.Parse(file)
	if err != nil && Resembles(file.Text) {
		if mended := repairPlaceholders(file.Text); mended != file.Text {
			root, err = document.Parse(source.NewFile(file.Name, mended))
		}
	}
	fault, _ := errors.AsType[*document.Error](err)
	return root, fault
}

// A loader lowers the machines of one file, and those that they start, each once.
type loader struct {
	*Library
	open      definition // the file that is being checked, where a template names it
	lowered   map[*deployment]*Workflow
	consulted []string
}

// consult is catalog, for a file on which the reading then rests.
func (r *loader) consult(path string) *catalog {
	r.consulted = append(r.consulted, path)
	return r.catalog(path)
}

// workflow returns nil where the definition is not available.
func (r *loader) workflow(d *deployment) *Workflow {
	w, known := r.lowered[d]
	if known {
		return w
	}
	r.lowered[d] = nil
	if text, _ := r.definition(d); isDefinition(text.root) {
		w = newWorkflow(readMachine(d, text))
		r.lowered[d] = w // before it is filled in, since it may start itself
		w.callee = func(s *State) *graph.Graph { return r.callee(w, s) }
		w.lower()
	}
	return w
}

func (r *loader) definition(d *deployment) (definition, *finding.Finding) {
	file, path := d.file, d.path()
	var text definition
	var fault *document.Error
	switch {
	case isDefinition(d.written):
		return definitionAt(file, d.written), nil
	case d.written.Exists() || d.embedded != nil:
		e := d.embedded
		if e == nil {
			e = &embedding{file: file}
			e.add(d.written)
		}
		if !Resembles(string(e.text)) {
			return text, nil
		}
		text, fault = e.parse(d.written.Span())
	case path == "":
	case r.open.file != nil && filepath.Clean(r.open.file.Name) == path:
		return r.open, nil
	default:
		var err error
		r.consulted = append(r.consulted, path)
		if file, err = r.Read(path); err != nil {
			return text, r.unreadable(d, err)
		}
		text = definitionAt(file, document.Value{})
		text.root, fault = parseDeployed(file)
	}
	if fault != nil && !document.IsDirectiveAt(file.Text, fault.Span.Start) {
		return text, &finding.Finding{Rule: "syntax", Severity: finding.Error, File: file, Span: fault.Span, Message: fault.Cause}
	}
	return text, nil
}

// unreadable returns the finding for a definition that cannot be read. There is none for a missing file with no
// near name beside it, since a build or a copy usually puts that in place.
func (r *loader) unreadable(d *deployment, err error) *finding.Finding {
	fix := finding.Advise("give its path from the template's folder")
	if errors.Is(err, fs.ErrNotExist) {
		names, _ := r.ReadDir(filepath.Dir(d.path())) // a folder that is not there has none
		meant := finding.Nearest(filepath.Base(d.path()), slices.Values(names))
		if meant == "" {
			return nil
		}
		fix = finding.Advise("write %q, if that was meant", meant)
	}
	return &finding.Finding{
		Rule: "unknown-name", Severity: finding.Warning, File: d.file, Span: d.locationSpan, Workflow: d.name, Fix: fix,
		Message: "the definition of " + d.name + " cannot be read, so it is not checked: " + err.Error(),
	}
}

// callee returns the graph of the machine that a Task starts. It has no body where that machine is not available.
func (r *loader) callee(caller *Workflow, s *State) *graph.Graph {
	name, logical := caller.target(s)
	if name == "" {
		return &graph.Graph{Name: s.Name}
	}
	d := caller.deployment.catalog.named[name]
	if d == nil && !logical && filepath.IsLocal(name) {
		d = r.beside(caller.file.Name, name)
	}
	if d != nil {
		if w := r.workflow(d); w != nil {
			return w.Graph
		}
	}
	return &graph.Graph{Name: name}
}

// beside returns the machine in a file that is named after it, in the folder of path.
func (r *loader) beside(path, name string) *deployment {
	for _, extension := range []string{".json", ".asl.json", ".yaml", ".asl.yaml", ".yml", ".asl.yml"} {
		if d := r.consult(filepath.Join(filepath.Dir(path), name+extension)).named[name]; d != nil {
			return d
		}
	}
	return nil
}
