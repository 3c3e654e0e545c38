package main

import (
	"fmt"
	"time"
)

func init() {
	register("edit", "flowc run and flowc test after an edit, and flowc test again", afterEdits)
}

// tippingFlow takes a number, which stands for an edit.
const tippingFlow = `workflow tipping {
  input bills: [number] max 10 = [10, 20]
  step tip = set each bills { amount: item * %d / 100 }
  output tips = tip.stats.succeeded
}

test "every bill gets a tip" {
  expect run.outputs.tips == 2
}
`

func afterEdits(b *bench) {
	edits := time.Now().UnixMicro() // Go's build cache must not have seen the file
	edit := func() {
		edits++
		b.write("tipping.flow", fmt.Sprintf(tippingFlow, edits))
	}
	race := func(name, command, want string, before func()) {
		b.race(contest{
			name: name, before: before, outcome: b.printed, want: want,
			sides: []side{{name: "flowc " + command, command: []string{b.flowcPath(), command, "tipping.flow"}}},
		})
	}
	race("A run after an edit", "run", `{"tips":2}`, edit)
	race("A test after an edit", "test", "1passed,0failed", edit)
	race("The same test again", "test", "1passed,0failed", nil)
}
