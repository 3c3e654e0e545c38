// Package journal is the file in which one run is recorded: a line that names the format, then checksummed records.
//
// A record is its payload's length and CRC-32C, each four bytes and little-endian, and then the payload: the kind
// in one byte, and the fields of [Record] in order, numbers as varints and texts with their length before them.
// Zeros may follow the last record. docs/durability.md has the rules for changing the format.
package journal

import (
	"encoding/binary"
	"hash/crc32"
)

// Version is the format that this package writes. It differs from version 1 only in that a record's texts may be
// encrypted, so that is read as it is.
const Version = 2

const (
	magic     = "flowc journal "
	firstLine = magic + "2\n"
	frameSize = 8
	maxRecord = 1 << 30
)

// A Kind says what a record is about.
type Kind byte

// The kinds of record. Their numbers are part of the format.
const (
	// Began is the first record. Body describes the run.
	Began Kind = 1
	// Inputs holds the inputs in Body.
	Inputs Kind = 2
	// Resumed starts each later sitting.
	Resumed Kind = 3
	// Sending comes before each attempt at a write. Code is Unkeyed, or how many milliseconds the write's key
	// lasts, with 0 meaning for ever.
	Sending Kind = 4
	// Done is an effect's reply. Code is its status.
	Done Kind = 5
	// Failed is an attempt's failure. Body is the message, and Code says what became of the request.
	Failed Kind = 6
	// Note is a fact, with its key in ID and its value in Body.
	Note Kind = 7
	// Pass is the end of a pass. Summary is its status, and Body its result or error.
	Pass Kind = 8
	// Asked is an approval's question, in Summary.
	Asked Kind = 9
	// Ended closes a sitting. Summary is the run's status, Body the report and Header the outputs.
	Ended Kind = 10

	// synced says that everything before an offset was durable when it was written. It has only that field.
	synced Kind = 0xFF
)

// The codes of Sending and Failed records.
const (
	// Unkeyed marks a write that has no idempotency key.
	Unkeyed = -1
	// NotTaken marks a failure that left nothing behind, such as a 429.
	NotTaken = 0
	// Refused marks the service's final no.
	Refused = 1
	// Errored marks a failure on the service's side, such as a 500.
	Errored = 2
	// Unsure marks a request that was sent and not answered.
	Unsure = 3
)

// A Record is one entry. Each kind uses the fields that it needs.
type Record struct {
	Kind    Kind
	Time    int64 // in milliseconds since 1970
	Step    int64
	Code    int64
	Retries int64
	ID      string
	Summary string
	Body    string
	Header  string
	Next    string
}

func (r *Record) numbers() [4]*int64 { return [...]*int64{&r.Time, &r.Step, &r.Code, &r.Retries} }

func (r *Record) texts() [5]*string {
	return [...]*string{&r.ID, &r.Summary, &r.Body, &r.Header, &r.Next}
}

func (r *Record) append(buffer []byte) []byte {
	start := len(buffer)
	buffer = append(append(buffer, make([]byte, frameSize)...), byte(r.Kind))
	for _, number := range r.numbers() {
		buffer = binary.AppendVarint(buffer, *number)
	}
	for _, text := range r.texts() {
		buffer = append(binary.AppendUvarint(buffer, uint64(len(*text))), *text...)
	}
	frame(buffer[start:])
	return buffer
}

// decode reads a payload, and reports whether it was well formed. Fields that a later release adds are ignored.
func (r *Record) decode(payload []byte) bool {
	r.Kind = Kind(payload[0])
	whole, at := string(payload), 1
	for _, number := range r.numbers() {
		value, size := binary.Varint(payload[at:])
		if size <= 0 {
			return false
		}
		*number, at = value, at+size
	}
	for _, text := range r.texts() {
		length, size := binary.Uvarint(payload[at:])
		if size <= 0 || length > uint64(len(payload)-at-size) {
			return false
		}
		at += size + int(length)
		*text = whole[at-int(length) : at]
	}
	return true
}

const markSize = frameSize + 1 + 8

// appendMark appends a synced record.
func appendMark(buffer []byte, offset int64) []byte {
	buffer = append(append(buffer, make([]byte, frameSize)...), byte(synced))
	buffer = binary.LittleEndian.AppendUint64(buffer, uint64(offset))
	frame(buffer[len(buffer)-markSize:])
	return buffer
}

// frame fills in the length and checksum at the start of a record.
func frame(record []byte) {
	binary.LittleEndian.PutUint32(record, uint32(len(record)-frameSize))
	binary.LittleEndian.PutUint32(record[4:], checksum(record[frameSize:]))
}

func checksum(payload []byte) uint32 {
	return crc32.Checksum(payload, crc32.MakeTable(crc32.Castagnoli))
}
