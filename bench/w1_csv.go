package main

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
)

func init() { register("w1-csv", "transform 200,000 CSV rows", transformCSV) }

func transformCSV(b *bench) {
	b.generate("sales.csv", func(w io.Writer) { englishShop.writeCSV(w, 200_000) })
	b.race(contest{
		name: "W1: 200,000 CSV rows", maxMemory: 30 * megabyte,
		sides: []side{
			{name: "flowc", command: []string{b.compile("receivables", fmt.Sprintf(receivablesFlow, "csv", returnsSales))}},
			{name: "Go, encoding/csv", command: []string{b.handWritten("stdcsv"), "sales.csv"}, speedup: 2},
		},
		before:  func() { b.remove("owed.csv") },
		outcome: func(side) string { return digestOfFile(b.output("owed.csv")) },
	})
}

func digestOfFile(path string) string {
	return fmt.Sprintf("%x", sha256.Sum256(must(os.ReadFile(path))))
}
