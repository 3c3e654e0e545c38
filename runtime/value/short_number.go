package value

import (
	"math/bits"

	"github.com/flowc-dev/flowc/runtime/internal/swar"
)

// Most numbers in a file fit in a word, but differ in length. A loop over their digits would end where the processor does
// not expect it to, so these functions work on the whole word. Its lowest byte is the first of the text.

// numberLength returns the length of a number with no sign and no exponent at the start of a word. That is 0 unless it is
// known to end within the word. The number may still be misspelled.
func numberLength(word uint64) int {
	outside := ((word - swar.EachByte*'.') | (word + swar.EachByte*(0x7F-'9'))) & swar.HighBits // the first byte that is not from . to 9
	length := bits.TrailingZeros64(outside) / 8 % 8
	if byte(word>>(8*length))|0x20 == 'e' {
		return 0
	}
	return length
}

// shortNumber reads the first 1 to 8 bytes of a word, if they are a JSON number with no sign and no exponent. For "12.5":
//
//	0 0 0 0 1 2 . 5    the values of the digits, moved to the end
//	0 0 0 0 0 1 2 5    the point squeezed out
//	  0   0   1  25    each pair joined, then each two of those, and then both halves
func shortNumber(word uint64, length int) (n numberParts, ok bool) {
	digits := (word ^ swar.EachByte*'0') << (8 * uint(8-length) % 64)
	n.digits = length
	if point := ((digits + swar.EachByte*(0x7F-9)) | digits) & swar.HighBits >> 7; point != 0 { // 1 in each byte that is no digit
		n.digits, n.decimals = length-1, 7-bits.TrailingZeros64(point)/8
		if point&(point-1) != 0 || digits&(point*0xFF) != point*('.'^'0') || n.decimals == 0 || n.decimals == n.digits {
			return n, false
		}
		digits = digits&(point-1)<<8 | digits&^(point<<8-1)
	}
	digits = digits * (10<<8 + 1) >> 8 & 0x00FF00FF00FF00FF
	digits = digits * (100<<16 + 1) >> 16 & 0x0000FFFF0000FFFF
	n.mantissa = int64(digits * (10000<<32 + 1) >> 32)
	return n, byte(word) != '0' || n.digits-n.decimals == 1
}
