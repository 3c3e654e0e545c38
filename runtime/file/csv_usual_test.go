package file

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// No row is usual where the separator has several bytes, so that is the measure for a separator that has one.
func TestUsualRowsAreReadAsAnyOthers(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	plain := []string{"word", "a longer cell", "7", "é", "", `""`, `"a,b"`, `"a longer cell"`, "sku", "QTY", "note"}
	odd := []string{",", "\n", "\r\n", "\r", `"`, `""`, " ", "\u00a0", "\u2003", "'=", `="7"`, byteOrderMark}
	var usual int
	rows := func(text, separator string) string {
		text = strings.ReplaceAll(text, ",", separator)
		table, err := openTable(source{text: &text}, nil)
		if err != nil {
			return err.Error()
		}
		var seen strings.Builder
		line, err := table.eachRow(table.chunks.next(nil), func(line int, err error) { fmt.Fprintln(&seen, line, err) }, func(cells []string, padded bool) error {
			if fmt.Fprintf(&seen, "%q\n", cells); padded {
				usual++
			}
			return nil
		})
		return strings.ReplaceAll(fmt.Sprint(seen.String(), line, err), separator, ",")
	}
	const files = 3000
	for range files {
		end := []string{"\n", "\r\n"}[random.IntN(2)]
		text := "sep=," + end + []string{"sku,qty,note", `"sku","qty","note"`}[random.IntN(2)] + end
		for i := range 3 * 8 {
			cell := []string{plain[random.IntN(len(plain))], ""}
			if random.IntN(12) == 0 {
				cell[1] = odd[random.IntN(len(odd))]
				random.Shuffle(2, func(i, j int) { cell[i], cell[j] = cell[j], cell[i] })
			}
			text += cell[0] + cell[1] + []string{",", ",", end}[i%3]
		}
		if got, want := rows(text, ","), rows(text, "§"); got != want {
			t.Fatalf("%q:\ngot  %v\nwant %v", text, got, want)
		}
	}
	if usual < 2*files {
		t.Errorf("only %d rows were usual, so this tests little", usual)
	}
}
