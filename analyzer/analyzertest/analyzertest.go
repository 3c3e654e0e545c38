// Package analyzertest tests rules and counts against .flow files that carry what is expected in comments.
//
// A comment at the end of a line holds notes, parted by ";":
//
//	want RULE [error|warning] ["part of the message or fix"] [=> what the fix writes]
//	runs 0..50     of the statement on that line; "1.." has no bound
//	passes 3       of the loop on that line
//	total 1..601   of the workflow that starts on that line
//
// A finding with no note fails the test, so each file also holds the near misses that must stay silent.
package analyzertest

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/flowc-dev/flowc/analyzer"
	"github.com/flowc-dev/flowc/analyzer/amount"
	"github.com/flowc-dev/flowc/analyzer/finding"
)

// Run checks each file that matches pattern with the rules, in a subtest of its own.
func Run(t *testing.T, pattern string, rules ...*analyzer.Analyzer) {
	t.Helper()
	paths, _ := filepath.Glob(filepath.FromSlash(pattern))
	if len(paths) == 0 {
		t.Fatalf("no file matches %s", pattern)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			result, err := (&analyzer.Workspace{Rules: rules}).Load(path)
			if err != nil {
				t.Fatal(err)
			}
			checkFindings(t, result)
			checkCounts(t, result)
		})
	}
}

var (
	wantNote  = regexp.MustCompile(`[#;] want ([a-z-]+)(?: (error|warning))?(?: "([^"]*)")?(?: => ([^;\s]+))?`)
	countNote = regexp.MustCompile(`[#;] (runs|passes|total) ([0-9.]+)`)
)

// eachNote calls check with the line and the parts of each note of one form.
func eachNote(result *analyzer.Result, form *regexp.Regexp, check func(line int, parts []string)) {
	for line := 1; line <= result.File.LineCount(); line++ {
		for _, parts := range form.FindAllStringSubmatch(result.File.Slice(result.File.Line(line)), -1) {
			check(line, parts)
		}
	}
}

func checkFindings(t *testing.T, result *analyzer.Result) {
	left := slices.Clone(result.Findings)
	eachNote(result, wantNote, func(line int, parts []string) {
		rule, severity, text, fix := parts[1], finding.Severity(parts[2]), parts[3], parts[4]
		i := slices.IndexFunc(left, func(f finding.Finding) bool {
			return f.File.LineOf(f.Span.Start) == line && f.Rule == rule &&
				(severity == "" || f.Severity == severity) && (strings.Contains(f.Message, text) || f.Fix != nil && strings.Contains(f.Fix.Message, text))
		})
		if i < 0 {
			t.Errorf("line %d: no such finding: %s", line, parts[0][2:])
			return
		}
		if written := append(left[i].Edits(), finding.Edit{})[0].Text; written != fix {
			t.Errorf("line %d: the fix writes %q, want %q", line, written, fix)
		}
		left = slices.Delete(left, i, i+1)
	})
	for _, f := range left {
		t.Errorf("line %d: unexpected %s: %s [%s]", f.File.LineOf(f.Span.Start), f.Severity, f.Message, f.Rule)
	}
}

func checkCounts(t *testing.T, result *analyzer.Result) {
	type place struct {
		line int
		what string
	}
	counts := map[place]amount.Amount{}
	for _, workflow := range result.Workflows {
		counts[place{result.File.LineOf(workflow.Graph.Span.Start), "total"}] = workflow.Counts.Total
		for _, step := range slices.Backward(workflow.Counts.Steps) {
			if step.Call == nil && !step.Node.Hidden {
				counts[place{step.Line(), "runs"}], counts[place{step.Line(), "passes"}] = step.Runs, step.Passes
			}
		}
	}
	asInNotes := strings.NewReplacer(",", "", amount.Unbounded.String(), "")
	eachNote(result, countNote, func(line int, parts []string) {
		if got, ok := counts[place{line, parts[1]}]; !ok || asInNotes.Replace(got.String()) != parts[2] {
			t.Errorf("line %d: %s %s (%s), want %s", line, parts[1], got, got.Formula(), parts[2])
		}
	})
}
