package file

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// The splitter takes no short cuts where the separator has several bytes, so that is the measure for one that has one.
func TestUsualCellsAreSplitAsAnyOthers(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	parts := []string{",", ",", ",", ",", "\n", "\r\n", "\r", `"`, `""`, `"a,b"`, `"a longer cell"`, "word", "a longer cell", "7", " ", "é", "\u00a0", "\u2003", "'=", `="7"`, byteOrderMark}
	rows := func(text, separator string, in dialect, maxCells int) (all []string) {
		in.separator = separator
		for s := (splitter{dialect: in, text: strings.ReplaceAll(text, ",", separator), maxCells: maxCells}); s.text != ""; {
			err := s.next()
			row := fmt.Sprintf("%q %v", s.cells, []any{err, s.width, s.line, s.lines, s.firstQuoted, s.lastQuoted, s.startsFile})
			all = append(all, strings.ReplaceAll(row, separator, ","))
		}
		return all
	}
	for range 20_000 {
		var text strings.Builder
		for range random.IntN(60) {
			text.WriteString(parts[random.IntN(len(parts))])
		}
		in, maxCells := dialect{padded: random.IntN(2) == 0, crlf: random.IntN(2) == 0}, 1+random.IntN(8)
		if got, want := rows(text.String(), ",", in, maxCells), rows(text.String(), "§", in, maxCells); fmt.Sprint(got) != fmt.Sprint(want) {
			t.Fatalf("%q:\ngot  %v\nwant %v", text.String(), got, want)
		}
	}
}
