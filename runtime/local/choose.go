package local

import (
	"errors"
	"fmt"
	"slices"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/internal/history"
)

// latestUnfinished returns the run that a bare --resume takes up. With inputs, it prefers the latest that has them.
func (j job) latestUnfinished(folder history.Folder) (history.Entry, error) {
	entries, err := folder.Entries()
	if err != nil {
		return history.Entry{}, err
	}
	var others []history.Entry
	var later []job
	for _, entry := range entries {
		run, err := entry.Read(nil)
		switch {
		case errors.Is(err, history.ErrEmpty) || err != nil && !entry.Open:
			continue
		case err != nil:
			return entry, err
		}
		its, locked := j.earlier(run)
		replaced := !entry.Open && replacedBy(later, run)
		if locked == nil {
			later = append(later, its)
		}
		if run.Finished() || replaced {
			continue
		}
		if j.inputs == nil || j.changedInputs(its, run) == nil {
			return entry, nil
		}
		others = append(others, entry)
	}
	if len(others) == 0 {
		return history.Entry{}, fmt.Errorf("there is no unfinished run to resume in %s", folder)
	}
	return others[0], nil
}

// replacedBy reports whether one of the later jobs is the run's own. A run that had written nothing lets a new one
// start, and must not then be resumed beside it.
func replacedBy(later []job, run *history.Run) bool {
	return slices.ContainsFunc(later, func(other job) bool {
		same, _ := other.matches(run)
		return same
	})
}

// checkNotReplaced fails if another run has made the writes that resuming this one would make, or is making them.
// A run that has written nothing lets others start, and whichever of them writes first has the job.
func (j job) checkNotReplaced(folder history.Folder, run *history.Run) error {
	entries, err := folder.Entries()
	for _, entry := range entries {
		began, unreadable := entry.Beginning()
		if unreadable != nil || entry.ID == run.ID || began.Trigger == Webhook {
			continue
		}
		if its, locked := j.earlier(began); locked != nil || !replacedBy([]job{its}, run) {
			continue
		}
		if other, unreadable := entry.Read(nil); unreadable == nil && takesPlace(other, run) {
			return fmt.Errorf("run %s has taken its place, with the same inputs", other.ID)
		}
	}
	return err
}

// takesPlace reports whether one run of a job has done the work of another.
func takesPlace(other, run *history.Run) bool {
	if other.Writes == 0 && other.Status != history.Running {
		return false
	}
	if other.ID > run.ID {
		return true
	}
	// An earlier run counts only if it was resumed. One that was over when this one began was meant to be repeated.
	return other.Trigger == "" && other.Status != history.Abandoned && other.Status != history.Cancelled && (!other.Finished() || other.Updated.After(run.Started))
}

// ErrFinished says that a run cannot be resumed because it has succeeded, failed for good, or been abandoned or cancelled.
var ErrFinished = errors.New("the run is finished")

type finishedError runtime.Status

func (e finishedError) Is(target error) bool { return target == ErrFinished }

func (e finishedError) Error() string {
	if runtime.Status(e) == history.Abandoned || runtime.Status(e) == history.Cancelled {
		return "it was " + string(e)
	}
	if runtime.Status(e) == runtime.StatusFailed {
		return "a fail step has ended it for good"
	}
	return "it has succeeded already"
}
