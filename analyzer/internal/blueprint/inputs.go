package blueprint

import (
	"slices"
	"strings"

	"github.com/flowc-dev/flowc/analyzer/internal/blueprint/catalog"
	"github.com/flowc-dev/flowc/analyzer/internal/blueprint/iml"
	"github.com/flowc-dev/flowc/internal/document"
)

// A reference is a place where an expression reads the output of a module.
type reference struct {
	*iml.Expr
	in document.Value // the string that holds it
}

// inputs are what some fields read.
type inputs struct {
	references []reference
	// volatile says that the fields may differ from one time to the next, even for the same bundles.
	volatile bool
}

func inputsIn(fields ...document.Value) (found inputs) {
	for _, field := range fields {
		for v := range field.All() {
			if v.Kind() != document.String || !strings.Contains(v.Text(), "{{") {
				continue
			}
			for e := range iml.Parse(v.Text()).All() {
				found.volatile = found.volatile || e.Volatile()
				if e.Kind == iml.Output {
					found.references = append(found.references, reference{e, v})
				}
			}
		}
	}
	return found
}

// readsFrom reports whether the inputs may read first, or a module that comes after it.
func (s *Scenario) readsFrom(in inputs, first *module) bool {
	return slices.ContainsFunc(in.references, func(r reference) bool {
		read := s.byID[r.Text]
		return read == nil || read.order >= first.order
	})
}

// containerFields are those in which a module names the table or folder that it works on, the narrowest first.
var containerFields = []string{"sheetId", "table", "database", "datastore", "folderId", "spreadsheetId", "base"}

// isLookup reports whether a search looks for a mapped value, such as the row with the order's number.
// A mapped limit, sheet or date range only says where to look, and leaves it a search for many.
func (s *Scenario) isLookup(m *module) bool {
	if outer := m.at.multiplier(); outer != nil && s.readsFrom(m.inputs, outer.module) {
		return true
	}
	for key, field := range m.mapper.Members() {
		if slices.Contains(limitFields, key) || slices.Contains(containerFields, key) {
			continue
		}
		tests := testsIn(field)
		if len(tests) == 0 && len(inputsIn(field).references) > 0 || slices.ContainsFunc(tests, matchesMapped) {
			return true
		}
	}
	return false
}

// testsIn returns the tests of a filter. Each has an operator "o", and the operands "a" and "b".
func testsIn(filter document.Value) (tests []document.Value) {
	for v := range filter.All() {
		if v.Get("o").Exists() {
			tests = append(tests, v)
		}
	}
	return tests
}

// matchesMapped reports whether a test looks for a mapped value, as opposed to a constant or a range.
func matchesMapped(test document.Value) bool {
	operator := test.Get("o").Text()
	isRange := strings.Contains(operator, "less") || strings.Contains(operator, "greater") || strings.Contains(operator, "not")
	return !isRange && len(inputsIn(test.Get("b")).references) > 0
}

// picksEntry reports whether a filter looks for one value among the entries of a list inside another, such as the XML
// link among the links of each record. In an outermost list, such a test usually lets many bundles through.
func (s *Scenario) picksEntry(filter document.Value, list *level) bool {
	if list == nil || list.module.Role != catalog.Iterator || list.module.at.multiplier() == nil {
		return false
	}
	return slices.ContainsFunc(testsIn(filter), func(test document.Value) bool {
		return strings.HasPrefix(test.Get("o").Text(), "text:equal") && s.readsFrom(inputsIn(test), list.module)
	})
}

// picksOne reports whether a filter is built to let one bundle through: it tests the bundle's position, looks for a
// mapped value, or catches the empty bundle of a search that found nothing.
func picksOne(filter document.Value) bool {
	return slices.ContainsFunc(testsIn(filter), func(test document.Value) bool {
		return matchesMapped(test) || test.Get("o").Text() == "notexist" ||
			slices.ContainsFunc(inputsIn(test).references, func(r reference) bool {
				return len(r.Fields) == 1 && slices.Contains([]string{"__IMTINDEX__", "__IMTLENGTH__", "i"}, r.Fields[0])
			})
	})
}
