package blueprint

import (
	"cmp"
	"fmt"
	"iter"
	"path/filepath"
	"strings"

	"github.com/flowc-dev/flowc/analyzer/finding"
	"github.com/flowc-dev/flowc/analyzer/internal/blueprint/catalog"
	"github.com/flowc-dev/flowc/grammar/source"
	"github.com/flowc-dev/flowc/internal/document"
)

// read returns the scenario of one blueprint. taken holds the names of the file's other scenarios.
func read(file *source.File, w wrapping, taken map[string]bool) *Scenario {
	s := &Scenario{wrapping: w, file: file, byID: map[string]*module{}, orphans: map[string]bool{}, stepNames: map[string]bool{}}
	s.name = unique(taken, cmp.Or(strings.TrimSpace(w.member("name").Text()), strings.TrimSuffix(filepath.Base(file.Name), ".json")))
	s.flow = s.readFlow(w.blueprint().Get("flow"))
	s.setReach(s.flow, len(s.modules))
	for loose := range s.metadata("designer").Get("orphans").All() {
		if loose.Get("module").Exists() {
			s.orphans[loose.Get("id").Text()] = true
		}
	}
	s.readNotes()
	for _, m := range s.modules {
		if source := s.byID[m.parameters.Get("feeder").Text()]; source != nil && source.precedes(m) {
			m.source, source.isSource = source, true
		}
	}
	return s
}

func (s *Scenario) metadata(key string) document.Value { return s.blueprint().Get("metadata").Get(key) }

// unique takes and returns name, with a number after it if it is taken already.
func unique(taken map[string]bool, name string) string {
	for base, n := name, len(taken)+1; taken[name]; n++ {
		name = fmt.Sprintf("%s (%d)", base, n)
	}
	taken[name] = true
	return name
}

func (s *Scenario) readFlow(list document.Value) (flow []*module) {
	for entry := range s.entries(list, "modules") {
		if entry.Get("module").Text() == "" {
			s.malformed(entry, `this entry of a flow has no "module", such as "http:MakeRequest"`)
			continue
		}
		flow = append(flow, s.readModule(entry))
	}
	return flow
}

// entries yields the items of a list that may be left out, and reports a value that is no list.
func (s *Scenario) entries(list document.Value, of string) iter.Seq[document.Value] {
	if list.Kind() == document.Array {
		return list.Children()
	}
	if filled(list).Exists() {
		s.malformed(list, fmt.Sprintf("%q must be a list of %s", list.Key(), of))
	}
	return document.Value{}.Children()
}

func (s *Scenario) malformed(v document.Value, message string) {
	start := s.spanOf(v).Start
	s.partial = true
	s.findings = append(s.findings, finding.Finding{
		Rule: "syntax", Severity: finding.Error, File: s.file, Workflow: s.name,
		Span: source.Span{Start: start, End: start + 1}, Message: message,
	})
}

func (s *Scenario) readModule(v document.Value) *module {
	m := &module{
		id: v.Get("id").Text(), kind: v.Get("module").Text(), order: len(s.modules),
		value: v, mapper: v.Get("mapper"), parameters: v.Get("parameters"),
	}
	m.Module = catalog.Lookup(m.kind)
	if filled(m.parameters.Get("feeder")).Exists() {
		m.Role = catalog.Aggregator
	}
	if filled(v.Get("filter").Get("conditions")).Exists() {
		m.filter = v.Get("filter")
	}
	s.nameModule(m)
	s.register(m)
	m.inputs = inputsIn(m.mapper, m.parameters, v.Get("flags")) // Its filter is not among its own fields.
	m.onError = s.readFlow(v.Get("onerror"))
	for _, key := range []string{"routes", "branches", "tools"} {
		for entry := range s.entries(v.Get(key), key) {
			if entry.Kind() != document.Object || entry.Get("module").Exists() {
				s.malformed(entry, fmt.Sprintf(`each entry of %q must be an object with a "flow"`, key))
			}
			m.routes = append(m.routes, route{entry, s.readFlow(entry.Get("flow"))})
		}
	}
	return m
}

// nameModule names a module by its label. A note for flowc at the end of the label is no part of the name.
func (s *Scenario) nameModule(m *module) {
	label := m.value.Get("metadata").Get("designer").Get("name")
	name, _, _ := strings.Cut(label.Text(), "flowc:")
	name = strings.TrimRight(strings.Join(strings.Fields(name), " "), " ([-,;")
	m.note, m.span = label.Text(), s.spanOf(label)
	if name == "" {
		name, m.span = m.kind+" #"+m.id, s.spanOf(m.value.Get("module"))
	} else if s.stepNames[name] {
		name += " #" + m.id
	}
	m.name = unique(s.stepNames, name)
}

func (s *Scenario) register(m *module) {
	s.modules = append(s.modules, m)
	switch first := s.byID[m.id]; {
	case m.id == "":
	case first == nil:
		s.byID[m.id] = m
	default:
		s.findings = append(s.findings, finding.Finding{
			Rule: "duplicate-name", Severity: finding.Error, File: s.file, Workflow: s.name, Step: m.name,
			Span:    s.spanOf(m.value.Get("id")),
			Message: fmt.Sprintf("%q has the ID %s, and so has %q, so a mapping cannot tell them apart", m.name, m.id, first.name),
			Related: []finding.Related{moduleNote(first, "this has the ID first")},
			Fix:     finding.Advise("give it an ID that no other module has, and use that in the mappings that read it"),
		})
	}
}

// setReach tells the modules of a flow how far their bundles can go: to the module of that order.
func (s *Scenario) setReach(flow []*module, reach int) {
	for _, m := range flow {
		m.reach = reach
		s.setReach(m.onError, lastOrder(m.onError))
		for _, r := range m.routes {
			if m.Role == catalog.IfElse && r.merges() {
				s.setReach(r.flow, reach)
			} else {
				s.setReach(r.flow, lastOrder(r.flow))
			}
		}
	}
}

// lastOrder returns the greatest order of the modules in a flow, or -1.
func lastOrder(flow []*module) int {
	if len(flow) == 0 {
		return -1
	}
	last := flow[len(flow)-1]
	order := max(last.order, lastOrder(last.onError))
	for _, r := range last.routes {
		order = max(order, lastOrder(r.flow))
	}
	return order
}

// merges reports whether the bundles of an If-else's branch go on to the modules after the If-else.
func (r route) merges() bool { return r.value.Get("merge").Text() != "false" }

func (r route) disabled() bool { return r.value.Get("disabled").IsTrue() }
