package codegen

import (
	"slices"
	"strings"

	"github.com/flowc-dev/flowc/analyzer/model"
)

// eachStep yields the steps of the workflow and of those that it calls.
func (g *generator) eachStep(yield func(*model.Step) bool) {
	for _, e := range g.table {
		if step, ok := e.stmt.(*model.Step); ok && !yield(step) {
			return
		}
	}
}

// writes reports whether some step may change something outside the run, other than its files.
func (g *generator) writes() bool {
	for step := range g.eachStep {
		if step.Writes && isJournaled(step) && step.Kind.Name != "download" {
			return true
		}
	}
	return false
}

// updates reports whether the workflow may read a key of the store, or a file, and also write it.
func (g *generator) updates() bool {
	type access struct {
		field, name string
		writes      bool
	}
	seen := map[access]bool{}
	for step := range g.eachStep {
		field := map[string]string{"store": "key", "file.read": "path", "file.write": "path"}[step.Kind.Name]
		if field == "" {
			continue
		}
		a := access{field, nameOf(step.Field(field)), step.Writes}
		if seen[a] = true; seen[access{a.field, a.name, !a.writes}] {
			return true
		}
	}
	return false
}

// nameOf returns the text of a key or a path, with a * for each value in it but a declared one.
func nameOf(e model.Expr) string {
	switch e := model.Unconverted(e).(type) {
	case *model.Const:
		return model.LeadingText(e)
	case *model.DeclRef:
		if e.Decl.Role != model.Param {
			return "*" + e.Decl.Name
		}
	case *model.Template:
		var name strings.Builder
		for _, piece := range e.Pieces {
			if name.WriteString(piece.Text); piece.Value != nil {
				name.WriteString(nameOf(piece.Value))
			}
		}
		return name.String()
	}
	return "*"
}

// mayShift reports whether a list's pages may be by position, and the workflow may move entries between them.
func (g *generator) mayShift(list *model.Step) bool {
	if list.Kind.Name != "http.list" || list.Field("cursor") != nil {
		return false
	}
	for step := range g.eachStep {
		if step.Writes && !slices.Contains([]string{"file.write", "download", "store", "email", "slack"}, step.Kind.Name) {
			return true
		}
	}
	return false
}
