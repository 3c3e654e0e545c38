package cost

import (
	"cmp"
	"slices"

	"github.com/flowc-dev/flowc/analyzer/amount"
	"github.com/flowc-dev/flowc/analyzer/count"
)

// A Weight ranks costs, unbounded ones too, by their leading terms: 350 × rows has Degree 1 and Times 350.
type Weight struct {
	Degree int
	Times  float64
}

// A Scale weighs the amounts of one workflow. It counts the sizes that are usually 1 as 1, since otherwise the last
// request of a chain would outweigh a loop.
type Scale struct{ usual *amount.Substitution }

// NewScale returns a scale. It is not safe for concurrent use.
func NewScale() Scale { return Scale{UsualOnes(nil)} }

// UsualOnes returns the substitution that counts as 1 each size that is usually 1, but for those named in lists.
func UsualOnes(lists map[string]bool) *amount.Substitution {
	return amount.Substitute(func(a amount.Amount) amount.Amount {
		if size := a.Size(); size.UsuallyOne() && !lists[size.Name] {
			return amount.Range(size.Min, amount.N(1))
		}
		return a
	})
}

// Weigh returns the weight of an amount's greatest value.
func (s Scale) Weigh(a amount.Amount) Weight {
	if !a.Bounded() {
		a = s.usual.Apply(a)
	}
	if a.Bounded() {
		return Weight{Times: a.Max().Float64()}
	}
	w := Weight{Degree: a.Terms().Degree()}
	for _, term := range a.Terms() {
		if times, _ := term.Times.Float64(); len(term.Of) == w.Degree {
			w.Times += times
		}
	}
	return w
}

// Cmp returns -1, 0 or 1 as w is less than, equal to or greater than other.
func (w Weight) Cmp(other Weight) int {
	return cmp.Or(cmp.Compare(w.Degree, other.Degree), cmp.Compare(w.Times, other.Times))
}

// Several reports whether the weight is more than 1.
func (w Weight) Several() bool { return w.Degree > 0 || w.Times > 1 }

// Reaches reports whether w is at least a share of a greater weight.
func (w Weight) Reaches(share float64, of Weight) bool {
	return w.Degree == of.Degree && w.Times >= share*of.Times
}

// Costliest returns up to n steps that cost anything, the most expensive first. A call of a built-in library counts as one.
func (r *Report) Costliest(n int) []*count.Step {
	var steps []*count.Step
	seen := map[*count.Step]bool{}
	for _, step := range r.Counts.Costliest(len(r.Counts.Steps)) {
		step = step.Visible()
		if seen[step] {
			continue
		}
		seen[step] = true
		if step.CallsBuiltin() {
			whole := *step
			whole.Cost, _ = r.Counts.WithLibrarySteps(step)
			step = &whole
		}
		steps = append(steps, step)
	}
	scale, weights := NewScale(), make(map[*count.Step]Weight, len(steps))
	for _, step := range steps {
		weights[step] = scale.Weigh(step.Cost)
	}
	slices.SortStableFunc(steps, func(a, b *count.Step) int { return weights[b].Cmp(weights[a]) })
	return steps[:min(n, len(steps))]
}
