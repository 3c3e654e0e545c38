package codegen

import (
	"github.com/flowc-dev/flowc/internal/flow/kind"
	"github.com/flowc-dev/flowc/internal/flow/model"
)

// eachStep yields the steps of the workflow and of those that it calls.
func (g *generator) eachStep(yield func(*model.Step) bool) {
	for _, e := range g.table {
		if step, ok := e.stmt.(*model.Step); ok && !yield(step) {
			return
		}
	}
}

// writesBeyond reports whether some step may change something outside the run, in a way that the traits do not cover.
func (g *generator) writesBeyond(traits kind.Traits) bool {
	return g.main.Flow.HasStep(func(step *model.Step) bool { return step.WritesService || step.Writes && !step.Kind.HasAny(traits) })
}
