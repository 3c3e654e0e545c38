package value

import (
	"cmp"
	"unsafe"
)

// blockSize is how much memory the copies from neighbouring texts share, and so
// about how much stays in memory for each value that a workflow keeps.
const blockSize = 3 << 10

// Padding is how much memory must follow a text for it to be read a word at a time up to its end. What that memory
// holds makes no difference.
const Padding = 2 * gapSize

// DecodeBytes reads a whole JSON text of valid UTF-8 that the caller is going to overwrite. It copies the text or, if only some
// fields of it are ever read, just their strings: most of a streamed file then never reaches the heap. It is quickest
// if the text has [Padding] bytes of spare capacity.
func (c *Codec[T]) DecodeBytes(d *Decoder, text []byte, v *T) error {
	return c.decodeBorrowed(d, nil, text, v)
}

// decodeBorrowed reads a row with the given header or, with none, JSON.
func (c *Codec[T]) decodeBorrowed(d *Decoder, header *Header, text []byte, v *T) error {
	d.borrow(Record{stringOf(text), header}, cap(text)-len(text) >= Padding)
	if !c.partial {
		d.copyText()
	}
	if err := c.Decode(d, v); err != nil {
		return err
	}
	return d.End()
}

// borrow starts on a text of valid UTF-8 that is going to be overwritten.
func (d *Decoder) borrow(text Record, padded bool) {
	d.resetTo(text)
	d.borrowed, d.valid, d.padded = true, true, padded
}

// Borrow is [Parse] with no allocations, for many texts in turn that are to be written in another format. The value is
// valid only until the text changes or d is used again.
func (d *Decoder) Borrow(text []byte) (Value, error) {
	d.tree.reuse()
	d.Reset(stringOf(text))
	d.forWriting = true
	v, err := d.value()
	return v, cmp.Or(err, d.End())
}

// copyText switches from a borrowed text to a copy of it. It must be called before anything other than a string value
// keeps a part of the text.
func (d *Decoder) copyText() {
	if d.borrowed {
		d.text, d.borrowed, d.padded = d.copyOf(d.text), false, true
	}
}

// stable returns a part of the text that is safe to keep, copying it if the text is borrowed.
func (d *Decoder) stable(part string) string {
	if d.borrowed {
		return d.copyOf(part)
	}
	return part
}

// stablePadded is stable for a string with no escapes, which it also makes valid UTF-8. There must be gapSize bytes of
// memory from the string's start on: most strings are shorter than that, and are copied with one move.
func (d *Decoder) stablePadded(part string) string {
	switch {
	case !d.valid:
		return ValidUTF8(part)
	case !d.borrowed:
		return part
	case len(part) > gapSize || len(part) == 0 || len(d.block)-d.filled < gapSize+Padding:
		return d.copyOf(part)
	}
	to := (*[gapSize]byte)(d.block[d.filled:])
	*to = *(*[gapSize]byte)(unsafe.Pointer(unsafe.StringData(part)))
	d.filled += len(part)
	return unsafe.String(&to[0], len(part))
}

// copyOf returns a copy that is followed by Padding.
func (d *Decoder) copyOf(part string) string {
	if len(part)+Padding > len(d.block)-d.filled {
		if len(part) > blockSize/4 {
			return stringOf(append(make([]byte, 0, len(part)+Padding), part...))
		}
		d.block, d.filled = make([]byte, blockSize), 0
	}
	start := d.filled
	d.filled += copy(d.block[start:], part)
	return stringOf(d.block[start:d.filled])
}
