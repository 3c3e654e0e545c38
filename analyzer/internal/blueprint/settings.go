package blueprint

import (
	"cmp"
	"fmt"

	"github.com/flowc-dev/flowc/analyzer/amount"
	"github.com/flowc-dev/flowc/analyzer/graph"
	"github.com/flowc-dev/flowc/analyzer/internal/blueprint/catalog"
	"github.com/flowc-dev/flowc/internal/document"
)

// settingsOf lists the choices in a module that bear on cost, under the names that Make's editor gives them.
func (s *Scenario) settingsOf(m *module) []graph.Setting {
	settings := []graph.Setting{
		{Name: graph.TypeSetting, Value: m.Title, Span: s.spanOf(m.value.Get("module"))},
		s.setting("Limit", m.field(limitFields...)),
		s.setting("Repeats", m.field("repeats")),
		s.setting("Group by", m.flag("groupBy")),
		s.setting("Steps per agent call", m.mapper.Get("modelConfig").Get("recursionLimit")),
		s.setting("Pagination", m.field("paginationType")),
	}
	switch m.Role {
	case catalog.Iterator:
		settings = append(settings, s.setting("Array", m.field("array")))
	case catalog.Matcher:
		settings = append(settings, graph.Switch("Global match", mayBeOn(m.field("global")), s.spanOf(m.field("global"))))
	case catalog.Router:
		if index, ok := m.fallback(); ok {
			settings = append(settings, graph.Setting{Name: "fallback route", Value: fmt.Sprint(index + 1), Span: s.spanOf(m.field("else"))})
		}
	}
	for i, r := range m.routes {
		if r.disabled() {
			settings = append(settings, graph.Switch(fmt.Sprintf("Disable route %d", i+1), true, s.spanOf(r.value.Get("disabled"))))
		}
	}
	if m.source != nil {
		settings = append(settings, graph.Setting{Name: "Source Module", Value: fmt.Sprintf("%q", m.source.name), Span: s.spanOf(m.parameters.Get("feeder"))})
	}
	for _, d := range directivesIn(m.onError) {
		if retriesOf([]*module{d}) == m.node.Retries && m.node.Retries > 0 {
			settings = append(settings, s.setting("Number of attempts", d.field("count")))
			break
		}
	}
	if m.node.Models != nil {
		settings = append(settings, s.tokenLimit(m))
	}
	if m.order == 0 {
		cycles := s.setting("Max number of cycles", s.metadata("scenario").Get("roundtrips"))
		cycles.Value = cmp.Or(cycles.Value, "1")
		settings = append(settings, cycles)
	}
	return settings
}

// tokenLimit returns the limit on a model's answer. An HTTP module has it in its body.
func (s *Scenario) tokenLimit(m *module) graph.Setting {
	call := m.node.Models[0]
	limit := graph.Setting{Name: "Max Tokens", Span: s.spanOf(m.field("max_tokens", "max_completion_tokens", "max_output_tokens", "data", "jsonStringBodyContent"))}
	if call.MaxOutputTokens > 0 {
		limit.Value = amount.N(call.MaxOutputTokens).String()
	}
	return limit
}

// setting shows a number alike whether it is written as one or as a string.
func (s *Scenario) setting(name string, written document.Value) graph.Setting {
	value := written.Text()
	if n, ok := constant(written); ok {
		value = amount.N(n).String()
	}
	return graph.Setting{Name: name, Value: value, Span: s.spanOf(written)}
}
