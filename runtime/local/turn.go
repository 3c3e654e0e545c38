package local

import (
	"cmp"
	"errors"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/history"
	"github.com/flowc-dev/flowc/runtime/internal/disk"
)

// takeTurn waits until no other run of the workflow is at work, if one could undo this one's update.
func (e *engine) takeTurn() (err error) {
	if !e.run.Workflow.Updates || e.claim == nil {
		return nil
	}
	folder, now := history.In(e.State, e.run.Workflow.Name), make(chan struct{})
	close(now)
	if e.turn, err = folder.Lock("turn", now); errors.Is(err, disk.ErrLocked) {
		e.say("turn", "Waiting for another run, which updates the same store or files.")
		e.turn, err = folder.Lock("turn", e.stop.Done())
	}
	if errors.Is(err, disk.ErrLocked) {
		return e.interrupted()
	}
	return runtime.Fatal(err)
}

// lendTurn gives the turn up until the function that it returns is called, which may add to err.
func (e *engine) lendTurn() (takeBack func(err *error)) {
	e.lenders++
	e.endTurn()
	return func(err *error) {
		if e.lenders--; e.lenders == 0 {
			*err = cmp.Or(*err, e.takeTurn())
		}
	}
}

func (e *engine) endTurn() {
	if e.turn != nil {
		_ = e.turn.Close() // nothing was written to it
		e.turn = nil
	}
}
