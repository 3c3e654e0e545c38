package codegen

import (
	"slices"
	"strings"

	"github.com/flowc-dev/flowc/analyzer/model"
	"github.com/flowc-dev/flowc/analyzer/types"
)

// steersHost reports whether data can choose the whole host of an address. seen holds what has been looked at.
func (r *run) steersHost(address model.Expr, seen map[model.Expr]bool) bool {
	if address == nil || seen[address] {
		return false
	}
	seen[address] = true
	anyOf := func(parts ...model.Expr) bool {
		return slices.ContainsFunc(parts, func(part model.Expr) bool { return r.steersHost(part, seen) })
	}
	switch e := model.Unconverted(address).(type) {
	case *model.Const:
		return false
	case *model.Choice:
		return anyOf(e.Then, e.Else)
	case *model.Binary:
		eitherLeads := e.Op == "??" || e.Type().Kind == types.ListKind
		return anyOf(e.X) || eitherLeads && anyOf(e.Y)
	case *model.Template:
		pieces := e.Pieces
		if strings.HasSuffix(pieces[0].Text, "://") && (len(pieces) < 3 || !strings.HasPrefix(pieces[2].Text, ".")) {
			pieces = pieces[1:]
		}
		return anyOf(pieces[0].Value)
	case *model.List:
		return anyOf(e.Entries...)
	case *model.LoopRef:
		return e.Part != model.Item || e.Repetition.List == nil || anyOf(e.Repetition.List)
	case *model.Field:
		given := setField(e)
		return given == nil || anyOf(given)
	case *model.DeclRef:
		if e.Decl.Role == model.Param {
			return anyOf(r.f.arguments[e.Decl])
		}
		main := r.f.main.Flow
		isPosted := main.Trigger.Kind == "webhook" && slices.Contains(main.Inputs, e.Decl)
		return isPosted || anyOf(e.Decl.Value) || anyOf(r.f.assigned[e.Decl]...)
	}
	return true
}

// setField returns what a set step gave the field that is read of it, or nil if something else is read.
func setField(field *model.Field) model.Expr {
	if ref, ok := field.X.(*model.StepRef); ok && ref.Part == model.Whole {
		if step, ok := ref.Stmt.(*model.Step); ok && step.Each == nil {
			if object, ok := model.Unconverted(step.Value).(*model.Object); ok && !object.Type().Dynamic() {
				if i := slices.IndexFunc(object.Entries, func(entry model.Entry) bool { return entry.Key == field.Name }); i >= 0 {
					return object.Entries[i].Value
				}
			}
		}
	}
	return nil
}
