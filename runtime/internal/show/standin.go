package show

import (
	"strings"

	"github.com/flowc-dev/flowc/runtime"
)

// standIns replaces words, which are runs of letters or of digits. A stand-in has the length and the capitals of its
// word, so a string keeps its size and its form, and an id is replaced alike wherever it stands. Stand-ins are
// numbered as their words appear, and so say nothing of them.
type standIns struct {
	byWord map[string]string // in lower case
	taken  map[string]bool
	next   map[string]int // by the first stand-in of each length
	// tools holds the names by which a model may call tools.
	tools map[string]bool
}

// newStandIns returns stand-ins that leave the words of the workflow's own literals as they are.
func newStandIns(workflow *runtime.Workflow) *standIns {
	s := &standIns{byWord: map[string]string{}, taken: map[string]bool{}, next: map[string]int{}, tools: map[string]bool{}}
	for _, text := range append([]string{"http https"}, workflow.Literals...) {
		replaceWords(strings.ToLower(text), func(word string) string {
			s.byWord[word], s.taken[word] = word, true
			return word
		})
	}
	for _, step := range workflow.Steps {
		if at := strings.LastIndexByte(step.Name, '.'); at >= 0 {
			s.tools[step.Name[at+1:]] = true
		}
	}
	return s
}

// replace returns the stand-in of a text. numbers gives that of a run of digits which is also a number, or "".
func (s *standIns) replace(text string, numbers func(digits string) string) string {
	if s.tools[text] {
		return text
	}
	return replaceWords(text, func(word string) string {
		lower := strings.ToLower(word)
		if s.byWord[lower] == "" {
			if standIn := numbers(word); standIn != "" {
				return standIn
			}
			s.byWord[lower] = s.invent(word)
		}
		if s.byWord[lower] == lower {
			return word
		}
		standIn := []byte(s.byWord[lower])
		for i := range min(len(word), len(standIn)) {
			if 'A' <= word[i] && word[i] <= 'Z' {
				standIn[i] -= 'a' - 'A'
			}
		}
		return string(standIn)
	})
}

// invent returns a stand-in that no other word has, unless all of its length are taken.
func (s *standIns) invent(word string) string {
	first, lowest, base := strings.Repeat("sample", len(word)/6+1)[:len(word)], 'a', 26
	if isDigit(word[0]) {
		first, lowest, base = "1"+strings.Repeat("0", len(word)-1), '0', 10
	}
	for {
		standIn, n := []byte(first), s.next[first]
		s.next[first]++
		for i := len(standIn) - 1; i >= 0; i, n = i-1, n/base {
			standIn[i] = byte(int(lowest) + (int(standIn[i])-int(lowest)+n)%base)
		}
		if n > 0 || !s.taken[string(standIn)] {
			s.taken[string(standIn)] = true
			return string(standIn)
		}
	}
}

func replaceWords(text string, replace func(word string) string) string {
	var out strings.Builder
	for start, end := 0, 0; start < len(text); start = end {
		inWord := isLetter
		if isDigit(text[start]) {
			inWord = isDigit
		}
		for end < len(text) && inWord(text[end]) {
			end++
		}
		if end == start {
			out.WriteByte(text[start])
			end++
		} else {
			out.WriteString(replace(text[start:end]))
		}
	}
	return out.String()
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// isLetter takes every byte outside ASCII for a part of a letter.
func isLetter(c byte) bool { return c >= 0x80 || 'a' <= c|0x20 && c|0x20 <= 'z' }
