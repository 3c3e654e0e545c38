package value

import (
	"testing"

	"github.com/flowc-dev/flowc/runtime/internal/swar"
)

// Every text of up to eight of these characters is tried, with digits after it.
func TestShortNumbersAgreeWithAnyOthers(t *testing.T) {
	const characters = "019./e\xfa"
	var try func(text string)
	try = func(text string) {
		word := swar.Word(text+"77777777", 0)
		want, end := anyNumber(text, 0)
		if got, ok := shortNumber(word, len(text)); ok != (end == len(text) && !want.exponent) || ok && got != want {
			t.Fatalf("%q: got %v, %v; want %v up to %d", text, got, ok, want, end)
		}
		want, end = anyNumber(text+",7777777", 0)
		if got, gotEnd := scanNumber(text+",7777777", 0); gotEnd != end || end >= 0 && got != want {
			t.Fatalf("%q: got %v up to %d; want %v up to %d", text, got, gotEnd, want, end)
		}
		for i := 0; i < len(characters) && len(text) < 8; i++ {
			try(text + characters[i:i+1])
		}
	}
	for i := range len(characters) {
		try(characters[i : i+1])
	}
}
