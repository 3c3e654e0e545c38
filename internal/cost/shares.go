package cost

import (
	"cmp"
	"slices"

	"github.com/flowc-dev/flowc/analyzer/amount"
	"github.com/flowc-dev/flowc/analyzer/count"
	"github.com/flowc-dev/flowc/analyzer/graph"
)

// A Share is the part of a run's money that goes to one model or service.
type Share struct {
	Name string
	// Nanos is in billionths of a dollar. Each share takes the branch that costs it most, so the shares can add up to
	// more than the run's money.
	Nanos amount.Amount
}

// StepNanos returns what all the runs of a step cost, without its body, in billionths of a dollar.
// It is zero for a step with no price.
func (r *Run) StepNanos(step *count.Step) amount.Amount {
	c := r.charges[step]
	return step.Runs.Times(c.perRun).Plus(step.Passes.Times(c.perPass))
}

// ByModel returns the money for the tokens of each model that has a price, the typically costliest first.
func (r *Run) ByModel() []Share {
	return r.shares(func(step *count.Step, add func(string, charge)) {
		for i, perRun := range r.charges[step].models {
			add(step.Models[i].Model, charge{perRun: perRun})
		}
	})
}

// ByService returns the money for the steps that call each service, the typically costliest first.
// What steps that call no service cost is left out.
func (r *Run) ByService() []Share {
	return r.shares(func(step *count.Step, add func(string, charge)) {
		if node := step.Node; node.Class == graph.Action {
			add(serviceOf(node), r.charges[step])
		}
	})
}

// shares measures the money under each name. divide calls add for each part of a step's charge.
func (r *Run) shares(divide func(step *count.Step, add func(name string, part charge))) []Share {
	var shares []Share
	parts := map[string]map[*count.Step]charge{}
	for _, step := range r.counts.Steps {
		divide(step, func(name string, part charge) {
			if part.perRun.IsZero() && part.perPass.IsZero() {
				return
			}
			if parts[name] == nil && len(shares) >= maxCategories {
				name = "other"
			}
			if parts[name] == nil {
				parts[name], shares = map[*count.Step]charge{}, append(shares, Share{Name: name})
			}
			sum := parts[name][step]
			parts[name][step] = charge{perRun: sum.perRun.Plus(part.perRun), perPass: sum.perPass.Plus(part.perPass)}
		})
	}
	for i := range shares {
		charges := parts[shares[i].Name]
		shares[i].Nanos = measureKnown(r.counts, amount.Zero, func(step *count.Step) (perRun, perPass amount.Amount) {
			return charges[step].perRun, charges[step].perPass
		})
	}
	slices.SortStableFunc(shares, func(a, b Share) int { return cmp.Compare(b.Nanos.Typical(), a.Nanos.Typical()) })
	return shares
}

// Calls are measured as [Run.shares] measures money, so the Nanos of each share here are its calls.

// callsByService returns the requests of the run to each service.
func (r *Run) callsByService() []Share {
	return r.shares(func(step *count.Step, add func(string, charge)) {
		if node := step.Node; node.Class == graph.Action && !node.Hidden && !node.Local {
			add(serviceOf(node), charge{perRun: step.Operations})
		}
	})
}

// callsByModel returns the calls of the run to each model whose name is known.
func (r *Run) callsByModel() []Share {
	return r.shares(func(step *count.Step, add func(string, charge)) {
		for _, call := range step.Models {
			if call.Model != "" {
				add(call.Model, charge{perRun: call.Times})
			}
		}
	})
}
