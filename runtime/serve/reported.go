package serve

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// reportedRuns says which of a Remote's runs have been reported. A time alone would skip a run that is listed after a later
// one, so the latest maxLookBack are known by name, and the time covers only those before them.
type reportedRuns struct {
	upTo time.Time
	runs []EndedRun // the oldest first
}

func byEnd(a, b EndedRun) int { return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.ID, b.ID)) }

func (r *reportedRuns) has(run EndedRun) bool {
	_, found := slices.BinarySearchFunc(r.runs, run, byEnd)
	return found || !run.At.After(r.upTo)
}

func (r *reportedRuns) add(run EndedRun) {
	if at, found := slices.BinarySearchFunc(r.runs, run, byEnd); !found {
		r.runs = slices.Insert(r.runs, at, EndedRun{ID: run.ID, At: run.At})
	}
	if len(r.runs) > maxLookBack {
		r.upTo, r.runs = r.runs[0].At, r.runs[1:]
	}
}

// String returns a line with upTo, and then one with the time and the id of each run.
func (r *reportedRuns) String() string {
	lines := []string{r.upTo.UTC().Format(time.RFC3339Nano)}
	for _, run := range r.runs {
		lines = append(lines, run.At.UTC().Format(time.RFC3339Nano)+" "+run.ID)
	}
	return strings.Join(lines, "\n")
}

// parse undoes String.
func (r *reportedRuns) parse(text string) error {
	for line := range strings.SplitSeq(text, "\n") {
		stamp, id, isRun := strings.Cut(line, " ")
		switch at, err := time.Parse(time.RFC3339Nano, stamp); {
		case err != nil:
			return err
		case isRun:
			r.add(EndedRun{ID: id, At: at})
		default:
			r.upTo = at
		}
	}
	return nil
}
