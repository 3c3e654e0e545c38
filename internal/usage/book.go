package usage

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"sync"

	"github.com/flowc-dev/flowc/analyzer"
	"github.com/flowc-dev/flowc/analyzer/amount"
	"github.com/flowc-dev/flowc/analyzer/count"
	"github.com/flowc-dev/flowc/analyzer/graph"
	"github.com/flowc-dev/flowc/analyzer/platform"
	"github.com/flowc-dev/flowc/internal/cost"
)

// A Book finds and caches the usage file of each workflow in a workspace. It is safe for concurrent use.
type Book struct {
	// Fallback, if set, supplies what this book lacks. With --base it is the head's book, so that adding a size to the
	// usage file does not look like a change in cost.
	Fallback *Book

	workspace *analyzer.Workspace
	nearest   *analyzer.Nearest[File]
	named     func() (*File, error)

	lock sync.Mutex
	seen map[*File]*sightings
}

// NewBook returns the book that reads the usage file at path or, for "", the one nearest to each workflow.
func NewBook(workspace *analyzer.Workspace, path string) *Book {
	b := &Book{workspace: workspace, seen: map[*File]*sightings{}}
	b.nearest = &analyzer.Nearest[File]{Workspace: workspace, Name: FileName, Parse: Parse}
	if path != "" {
		b.named = sync.OnceValues(func() (*File, error) {
			text, err := workspace.Read(path)
			if errors.Is(err, fs.ErrNotExist) && b.Fallback != nil {
				return nil, nil
			} else if err != nil {
				return nil, err
			}
			return Parse(text)
		})
	}
	return b
}

// For returns the usage file that governs the file at path, or nil.
func (b *Book) For(path string) (*File, error) {
	if b.named != nil {
		return b.named()
	}
	return b.nearest.For(path)
}

// entries returns the entries that apply to a workflow. A later one overrides an earlier one.
func (b *Book) entries(g *graph.Graph) ([]*entry, error) {
	if b == nil {
		return nil, nil
	}
	file, err := b.For(g.File.Name)
	fallback, _ := b.Fallback.entries(g) // its faults are told where it is read for itself
	return append(fallback, file.entriesOf(g)...), err
}

// defaults returns those of the usage file that governs a workflow.
func (b *Book) defaults(g *graph.Graph) defaults {
	if b == nil {
		return defaults{}
	}
	d := b.Fallback.defaults(g)
	if file, _ := b.For(g.File.Name); file != nil {
		own := file.defaults
		d = defaults{cmp.Or(own.runsPerMonth, d.runsPerMonth), cmp.Or(own.listSize, d.listSize), own.tokens.or(d.tokens)}
	}
	return d
}

// Rates returns how often a workflow is said to run. Assume reports a fault in the file.
func (b *Book) Rates(g *graph.Graph) cost.Rates {
	rates := cost.Rates{ByTrigger: map[string]float64{}, Default: b.defaults(g).runsPerMonth}
	entries, _ := b.entries(g)
	for _, e := range entries {
		rates.Workflow = cmp.Or(e.runsPerMonth, rates.Workflow)
		for trigger, runs := range e.triggers {
			rates.ByTrigger[trigger] = cmp.Or(runs, rates.ByTrigger[trigger])
		}
	}
	return rates
}

// Shares is for [analyzer.Workspace.Shares]. Assume reports a fault in the file.
func (b *Book) Shares(g *graph.Graph) map[string][]float64 {
	shares := map[string][]float64{}
	entries, _ := b.entries(g)
	for _, e := range entries {
		for step, given := range e.shares {
			if len(given) > 0 {
				shares[step] = given
			}
		}
	}
	return shares
}

// Assume is for [analyzer.Workspace.Assume]. A max is taken only for a size that nothing else bounds,
// so that it never narrows what a workflow enforces; a typical value is taken for any.
func (b *Book) Assume(g *graph.Graph) (func(amount.Size) amount.Size, error) {
	entries, err := b.entries(g)
	if err != nil {
		return nil, err
	}
	given, defaults := map[string]size{}, b.defaults(g)
	for _, e := range entries {
		for name, s := range e.sizes {
			given[name] = size{typical: cmp.Or(s.typical, given[name].typical), max: cmp.Or(s.max, given[name].max)}
		}
	}
	open := map[string]bool{}
	if slices.ContainsFunc(entries, func(e *entry) bool { return len(e.mentions) > 0 }) {
		counts, err := b.countWithoutUsage(g)
		if err != nil {
			return nil, err
		}
		sizes := SizesOf(counts)
		b.markSeen(g, namesIn(g, counts, sizes))
		addTokens(given, entries, counts)
		for _, s := range sizes {
			open[s.Name] = open[s.Name] || s.Open
		}
	} else {
		b.markSeen(g, nil)
		if defaults.listSize == 0 && defaults.tokens == (Tokens{}) {
			return nil, nil
		}
	}
	return func(s amount.Size) amount.Size {
		assumed := given[s.Name]
		if assumed.max > 0 && (s.Assumed || open[s.Name] && !s.Max.Bounded()) {
			s.Max, s.Assumed = slices.MaxFunc([]amount.Number{s.Min, amount.N(assumed.max)}, amount.Number.Cmp), true
		}
		s.Typical, s.Guess = cmp.Or(assumed.typical, s.Typical), cmp.Or(defaults.tokens.of(s), s.Guess, defaults.listSize)
		return s
	}, nil
}

// AssumeForeign is Assume for other tools' files only. A .flow file is checked against the limits that it enforces.
func (b *Book) AssumeForeign(g *graph.Graph) (func(amount.Size) amount.Size, error) {
	if g.Compiled {
		return nil, nil
	}
	return b.Assume(g)
}

// countWithoutUsage counts a workflow without the usage file. It needs the platform, which may cap a loop's passes.
func (b *Book) countWithoutUsage(g *graph.Graph) (*count.Counts, error) {
	settings, err := b.workspace.Config(g.File.Name)
	if err != nil {
		return nil, err
	}
	on := cmp.Or(settings.Platform(cmp.Or(b.workspace.Platform, g.Platform)), platform.Builtin(platform.Native))
	return count.Count(g, count.Options{Platform: on}), nil
}

// A Size is a quantity, such as a list's length, that a workflow's counts depend on.
type Size struct {
	amount.Size
	// Open marks a size that leaves some count unbounded.
	Open bool
	// Priced marks a size that a cost, a number of requests or a loop's passes depend on.
	Priced bool
}

// SizesOf returns the sizes in the counts of a workflow's steps, the priced ones first.
func SizesOf(counts *count.Counts) []Size {
	type visit struct {
		amount.Amount
		open bool
	}
	var sizes []Size
	index, visited := map[string]int{}, map[visit]bool{}
	var walk func(a amount.Amount, open bool)
	walk = func(a amount.Amount, open bool) {
		v := visit{a, open && !a.Bounded()}
		if a.Op() == amount.OpRange || visited[v] {
			return
		}
		visited[v] = true
		for _, operand := range a.Operands() {
			walk(operand, v.open)
		}
		if a.Op() != amount.OpSize {
			return
		}
		i, known := index[a.Size().Name]
		if !known {
			i, index[a.Size().Name], sizes = len(sizes), len(sizes), append(sizes, Size{Size: a.Size()})
		}
		sizes[i].Open = sizes[i].Open || v.open
	}
	for _, step := range counts.Steps {
		if !step.Node.Hidden {
			if !step.Graph.Compiled && !step.Runs.IsZero() {
				walk(step.PassesUncapped, true) // Another tool's cap is only a safeguard, and leaves the size open.
			}
			walk(step.Passes, true)
			walk(step.Cost, true)
		}
	}
	for _, step := range counts.Steps {
		if !step.Node.Requests.IsZero() {
			walk(step.Requests(), true)
		}
		for _, call := range step.Models {
			walk(step.Runs.Times(call.Times), true)
		}
	}
	for i := range sizes {
		sizes[i].Priced = true
	}
	for _, step := range counts.Steps {
		walk(step.Runs, !step.Node.Hidden)
	}
	return sizes
}
