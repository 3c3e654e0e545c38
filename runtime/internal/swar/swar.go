// Package swar holds what it takes to test eight bytes of a text at once, as one word ("SIMD within a register").
package swar

import (
	"encoding/binary"
	"unsafe"
)

const (
	// EachByte times a character is a word with that character in each byte.
	EachByte = 0x0101010101010101
	// HighBits has the high bit of each byte, where a test leaves its result.
	HighBits = 0x80 * EachByte
)

// Word reads the eight bytes from i on in one load, with the first as its lowest. The caller has checked that they are
// in the text, or in padding after it.
func Word(text string, i int) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(unsafe.Pointer(unsafe.StringData(text)), i))[:])
}
