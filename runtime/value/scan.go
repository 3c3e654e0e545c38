package value

import (
	"math/bits"
	"unsafe"

	"github.com/flowc-dev/flowc/runtime/internal/swar"
)

// plainRun finds the first quote, backslash or control character in s from i on, and reports whether all before it is
// ASCII. It tests eight bytes at a time. For `name":12`, specialBytes sets the high bit of the fifth byte, which is bit
// 39, and 39/8 is the quote's offset.
func plainRun(s string, i int) (end int, ascii bool) {
	var seen uint64
	for ; i+8 <= len(s); i += 8 {
		w := swar.Word(s, i)
		if found := specialBytes(w); found != 0 {
			seen |= w & (found ^ (found - 1))
			return i + bits.TrailingZeros64(found)/8, seen&swar.HighBits == 0
		}
		seen |= w
	}
	for ; i < len(s) && s[i] >= ' ' && s[i] != '"' && s[i] != '\\'; i++ {
		seen |= uint64(s[i])
	}
	return i, seen&swar.HighBits == 0
}

// endOfPlain is plainRun for a text that may be read in words from any offset up to last. If it finds nothing by then,
// it returns the text's length. What it finds may lie past that.
func endOfPlain(s string, i, last int) int {
	for ; i <= last; i += 8 {
		if found := specialBytes(swar.Word(s, i)); found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	return len(s)
}

// endOfShortASCII passes over the plain ASCII among the next eight bytes. It is
// inlined, and finds the end of most keys and short strings.
func endOfShortASCII(s string, i int) int {
	if i+8 > len(s) {
		return i
	}
	w := swar.Word(s, i)
	return i + bits.TrailingZeros64(specialBytes(w)|w&swar.HighBits)/8
}

// endOfKey passes over plain ASCII a byte at a time. Keys repeat from record to
// record, so the processor predicts where each ends and runs ahead, which it
// cannot do while it waits for a count of bits.
func endOfKey(s string, i int) int {
	for uint(i) < uint(len(s)) && s[i]-'#' < 0x80-'#' && s[i] != '\\' {
		i++
	}
	return i
}

// specialBytes sets the high bit of the first byte of w that is a quote, a
// backslash or a control character. Bits above that one mean nothing.
func specialBytes(w uint64) uint64 {
	// Flipping bit 1 turns a quote into 0x20, and leaves control characters below it.
	return (((w ^ swar.EachByte*0x02) - swar.EachByte*0x21) | ((w ^ swar.EachByte*'\\') - swar.EachByte)) &^ w & swar.HighBits
}

// bytesOf gives the bytes of s, for reading only.
func bytesOf(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

// stringOf gives bytes that will never change as a string.
func stringOf(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// skipSpace gives the first position from i on that is not white space.
func skipSpace(s string, i int) int {
	for i < len(s) && s[i] <= ' ' && (s[i] == ' ' || s[i] == '\n' || s[i] == '\t' || s[i] == '\r') {
		i++
	}
	return i
}

// byteAt gives s[i], or 0 past the end.
func byteAt(s string, i int) byte {
	if uint(i) < uint(len(s)) {
		return s[i]
	}
	return 0
}
