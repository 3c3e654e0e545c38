package graph

import (
	"strconv"
	"strings"
)

// Few is the most entries of a list that is short by nature.
const Few = 12

// SizeHint returns the N of "flowc:max N" in a node's notes or a state's comment.
func SizeHint(note string) (int64, bool) {
	_, rest, _ := strings.Cut(note, "flowc:max")
	for word := range strings.FieldsSeq(rest) {
		most, err := strconv.ParseInt(strings.ReplaceAll(strings.TrimRight(word, ".;)"), ",", ""), 10, 64)
		return most, err == nil && most >= 0
	}
	return 0, false
}
