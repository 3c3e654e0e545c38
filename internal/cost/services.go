package cost

import (
	"cmp"
	"math/big"
	"slices"

	"github.com/flowc-dev/flowc/analyzer/amount"
	"github.com/flowc-dev/flowc/analyzer/count"
	"github.com/flowc-dev/flowc/analyzer/graph"
)

// Services says which services a run calls, and what for: "for each row: 1 model call and 2 writes".
type Services struct {
	// Groups are in rising degree, so that what is done once a run comes first.
	Groups []Group
	// TakenAsOne names the steps that may give many items and mostly give one. Groups count them as one.
	TakenAsOne []string
}

// A Group is the requests that are made for each item of some sizes. With Each set to rows and pages, they are made
// rows × pages times. With Each empty, they are made once a run.
type Group struct {
	Each []string
	Uses []Use
}

// A Use is a number of requests of one category.
type Use struct {
	Category
	// Times may be a fraction, where one request serves a batch.
	Times *big.Rat
}

// A Category is a service and a type of request to it, such as a write.
type Category struct{ Service, Unit string }

// UnknownRun is the unit of a call to a workflow that was not found. The workflow's name is used as the service.
const UnknownRun = "workflow run"

// maxCategories keeps the time linear, since each category takes a pass over the steps. Any more are shown as "other".
const maxCategories = 24

// Services returns the run's requests, by service and by what they repeat with.
func (r Run) Services() Services {
	var services Services
	lists := map[string]bool{} // a list is named after the step that gives it
	for _, step := range r.counts.Steps {
		lists[step.Node.Name] = true
	}
	// Known sizes are multiplied in. A list of an assumed length stays a symbol, as one of unknown length is.
	symbols := amount.Substitute(func(a amount.Amount) amount.Amount {
		switch size := a.Size(); {
		case size.Assumed && lists[size.Name]:
			size.Max = amount.Unbounded
			return amount.Of(size)
		case size.UsuallyOne():
			if !slices.Contains(services.TakenAsOne, size.Name) {
				services.TakenAsOne = append(services.TakenAsOne, size.Name)
			}
			return amount.Range(size.Min, amount.N(1))
		}
		return a
	})
	categories, categoryOf := categorize(r.counts.Steps)
	groups := map[string]int{}
	for _, category := range categories {
		requests := measureKnown(r.counts, amount.Zero, func(step *count.Step) (perRun, _ amount.Amount) {
			if categoryOf[step] != category {
				return amount.Zero, amount.Zero
			}
			return step.Operations, amount.Zero
		})
		for _, term := range symbols.Apply(requests).Terms() {
			i, ok := groups[term.Key()]
			if !ok {
				i, groups[term.Key()] = len(groups), len(groups)
				services.Groups = append(services.Groups, Group{Each: term.Names()})
			}
			services.Groups[i].Uses = append(services.Groups[i].Uses, Use{category, term.Times})
		}
	}
	slices.SortStableFunc(services.Groups, func(a, b Group) int { return len(a.Each) - len(b.Each) })
	return services
}

// categorize returns the categories of request that the steps make, in order, and the category of each step.
func categorize(steps []*count.Step) ([]Category, map[*count.Step]Category) {
	var categories []Category
	categoryOf := map[*count.Step]Category{}
	for _, step := range steps {
		node := step.Node
		if node.Class != graph.Action && step.Uncounted.IsZero() || node.Hidden || step.Runs.IsZero() {
			continue
		}
		category := Category{serviceOf(node), cmp.Or(node.Unit, "call")}
		if !step.Uncounted.IsZero() {
			category = Category{step.Node.Callee.Name, UnknownRun}
		}
		if len(categories) >= maxCategories && !slices.Contains(categories, category) {
			category = Category{"other", "call"}
		}
		if !slices.Contains(categories, category) {
			categories = append(categories, category)
		}
		categoryOf[step] = category
	}
	return categories, categoryOf
}

// serviceOf returns the name under which reports list a node's requests.
func serviceOf(node *graph.Node) string { return cmp.Or(node.Service, node.Host, node.Kind) }
