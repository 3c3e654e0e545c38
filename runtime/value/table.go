package value

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strconv"
)

// A Handle finds an entry of a [Table]. Its high half is the number of a block, and its low half is an offset there,
// counted in units of entryAlignment.
type Handle uint32

const (
	entryAlignment = 4
	tableBlockSize = entryAlignment << 16
	maxTableBlocks = 1 << 16
	// maxHeaders is how many different lists of keys a table keeps. Entries with yet others are held as JSON.
	maxHeaders = math.MaxUint8
)

// A Table holds the entries of a file for the steps that need them all at once, such as a sort. It keeps only their
// text, in large blocks, and decodes an entry again when it is read. A list of entries is then a list of handles. That
// takes little more memory than the file, and has no pointers for the garbage collector to follow.
//
// An entry in a block is the number of its header (0 for JSON), the length of its text as a varint, and the text.
type Table[T any] struct {
	Decode DecodeFunc[T]

	blocks  [][]byte
	headers []*Header
	latest  int // the number of the header that was used last
	row     RowBuilder

	// A step mostly reads several fields of one entry in turn, so the last entry is kept.
	decoder Decoder
	entry   T
	entryAt Handle
	cached  bool
}

// CheckRoom fails if the table might have no room for another entry.
func (t *Table[T]) CheckRoom() error {
	const spare = 1 << 10 // One entry may be added once for each branch that holds it.
	if len(t.blocks) < maxTableBlocks-spare {
		return nil
	}
	return fmt.Errorf("the items that are held at once pass the limit of about %d GiB: filter them first, or split the file", tableBlockSize*maxTableBlocks>>30)
}

// Add adds an entry, given the text that it was read from.
func (t *Table[T]) Add(r Record) Handle {
	if r.header == nil {
		return t.add(0, r.text)
	}
	number := t.headerNumber(func(h *Header) bool { return h == r.header }, func() *Header { return r.header })
	if number == 0 {
		return t.add(0, stringOf(r.Append(nil)))
	}
	return t.add(number, r.text)
}

// AddValue adds an entry whose text was not kept.
func (t *Table[T]) AddValue(v Value) Handle {
	members, number := v.Members(), 0
	if v.kind == KindObject {
		fits := func(h *Header) bool {
			return slices.EqualFunc(h.Keys, members, func(key string, m Member) bool { return key == m.Key })
		}
		number = t.headerNumber(fits, func() *Header { return &Header{MapList(members, func(m Member) string { return m.Key })} })
	}
	if number == 0 {
		return t.add(0, JSON(v, appendWithKinds))
	}
	t.row.Start()
	for _, member := range members {
		t.row.add(member.Value, appendWithKinds)
	}
	return t.add(number, stringOf(t.row.Bytes()))
}

// appendWithKinds is [AppendValue], but writes a whole number so that it is not read back as an int, on which
// arithmetic could overflow.
func appendWithKinds(buf []byte, v Value) []byte {
	switch {
	case v.kind == KindList:
		return AppendList(buf, v.Entries(), appendWithKinds)
	case v.kind == KindObject:
		return appendMembers(buf, v.Members(), appendWithKinds)
	case v.kind != KindNumber || v.boxed || v.exact || v.float() != math.Trunc(v.float()):
		return AppendValue(buf, v)
	case math.Abs(v.float()) < powersOfTen[maxExactDigits-1]:
		return append(AppendValue(buf, v), ".0"...)
	}
	return strconv.AppendFloat(buf, v.float(), 'e', -1, 64)
}

// headerNumber returns the number of a header that fits, which it makes if need be, or 0 if there is no room for one.
func (t *Table[T]) headerNumber(fits func(*Header) bool, create func() *Header) int {
	if t.latest > 0 && fits(t.headers[t.latest-1]) {
		return t.latest
	}
	t.latest = slices.IndexFunc(t.headers, fits) + 1
	if t.latest == 0 && len(t.headers) < maxHeaders {
		t.headers = append(t.headers, create())
		t.latest = len(t.headers)
	}
	return t.latest
}

func (t *Table[T]) add(header int, text string) Handle {
	size := 1 + binary.MaxVarintLen64 + len(text) + entryAlignment + Padding
	last := len(t.blocks) - 1
	switch {
	case last < 0:
		t.blocks, last = [][]byte{nil}, 0 // The first block grows as needed, since most tables are small.
	case len(t.blocks[last])+size > tableBlockSize:
		t.blocks, last = append(t.blocks, make([]byte, 0, max(size, tableBlockSize))), last+1
	}
	block := t.blocks[last]
	handle := Handle(last<<16 | len(block)/entryAlignment)
	block = append(binary.AppendUvarint(append(block, byte(header)), uint64(len(text))), text...)
	t.blocks[last] = slices.Grow(append(block, make([]byte, -len(block)&(entryAlignment-1))...), Padding)
	return handle
}

// Record returns the text of an entry. Several goroutines may call it at once.
func (t *Table[T]) Record(h Handle) Record {
	entry := t.blocks[h>>16][int(uint16(h))*entryAlignment:]
	length, size := binary.Uvarint(entry[1:])
	r := Record{text: stringOf(entry[1+size:][:length])}
	if entry[0] > 0 {
		r.header = t.headers[entry[0]-1]
	}
	return r
}

// At returns an entry. Its strings are parts of the table.
func (t *Table[T]) At(h Handle) T {
	if !t.cached || h != t.entryAt {
		t.decoder.resetTo(t.Record(h))
		t.decoder.trusted, t.decoder.padded = true, true
		if err := t.Decode(&t.decoder, &t.entry); err != nil {
			panic("value: an entry does not fit its own type: " + err.Error())
		}
		t.entryAt, t.cached = h, true
	}
	return t.entry
}
