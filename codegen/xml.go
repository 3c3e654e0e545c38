package codegen

import "github.com/flowc-dev/flowc/internal/flow/model"

// parsesXML reports whether the workflow, or one that it calls, has a filter that gives XML elements.
func (g *generator) parsesXML() bool {
	var exprs []model.Expr
	for w := range g.main.Flow.WithCallees {
		for _, v := range w.Vars {
			exprs = append(exprs, v.Value)
		}
		for _, stmt := range w.Stmts {
			exprs = append(exprs, model.ExprsOf(stmt)...)
		}
		for _, output := range w.Outputs {
			exprs = append(exprs, output.Value)
		}
	}
	for _, e := range exprs {
		for filter := range model.Find[*model.Filter](e) {
			if filter.Def.GivesXML {
				return true
			}
		}
	}
	return false
}
