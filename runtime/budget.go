package runtime

import (
	"errors"
	"fmt"
)

// errOverTrial ends a run with --first before it passes a bound, which only a subtracted length can make it do.
var errOverTrial = Fatal(errors.New("--first has cut a loop or a list short, and a count that subtracts its length " +
	"would now do more than any full run can: leave --first out, or raise it"))

// A purse is the budget of the run, or of one call of a workflow that has its own.
type purse struct {
	budget, spent int64
	owner         string // "" for the run's
	outer         *purse
}

// charge adds price to the cost, unless that would pass a budget.
func (s *Scope) charge(price int64) error {
	if s.run.First.Set && s.run.Workflow.Cost.Max.passedBy(s.run.Cost()+price) {
		return errOverTrial
	}
	for p := s.purse; p != nil; p = p.outer {
		if price > p.budget-p.spent {
			return Fatal(fmt.Errorf("the budget of %d %s%s would be passed: %d are spent and this step costs %d",
				p.budget, s.run.Workflow.Unit, p.owner, p.spent, price))
		}
	}
	for p := s.purse; p != nil; p = p.outer {
		p.spent += price
	}
	return nil
}
