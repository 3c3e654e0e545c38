package journal

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
)

// A Reader reads a journal's records in order, as far as the file reached when the Reader was made.
type Reader struct {
	file    io.ReaderAt
	name    string
	size    int64
	offset  int64
	in      *bufio.Reader
	payload []byte
}

// NewReader checks a file's format and returns a reader at its first record.
func NewReader(file *os.File) (*Reader, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	return newReader(file, file.Name(), info.Size())
}

// NewReaderOf is NewReader for a journal that is in memory. Errors call it name.
func NewReaderOf(name, content string) (*Reader, error) {
	return newReader(strings.NewReader(content), name, int64(len(content)))
}

func newReader(file io.ReaderAt, name string, size int64) (*Reader, error) {
	r := &Reader{file: file, name: name, size: size}
	r.in = bufio.NewReaderSize(io.NewSectionReader(file, 0, r.size), int(min(r.size, 64<<10)))
	line, err := r.in.ReadSlice('\n')
	r.offset = int64(len(line))
	version, isJournal := strings.CutPrefix(string(line), magic)
	switch {
	case string(line) == firstLine || string(line) == magic+"2\n":
		return r, nil
	case isJournal && err == nil:
		return nil, fmt.Errorf("%s has journal format %s, and this program reads format %d; build it with a newer flowc",
			name, strings.TrimSpace(version), Version)
	}
	return nil, fmt.Errorf("%s is not a journal", name)
}

// Name returns what errors call the journal.
func (r *Reader) Name() string { return r.name }

// Offset returns where the next record starts. After io.EOF, that is the end of the last whole one.
func (r *Reader) Offset() int64 { return r.offset }

// Next reads a record. It returns io.EOF after the last whole one, whatever a crash left behind it, and an error if
// a record that was durable has been damaged since.
func (r *Reader) Next() (Record, error) {
	for {
		payload, err := r.read(r.in, r.offset)
		if err != nil {
			return Record{}, err
		}
		var record Record
		if payload == nil || Kind(payload[0]) != synced && !record.decode(payload) {
			return Record{}, r.end()
		}
		r.offset += frameSize + int64(len(payload))
		if Kind(payload[0]) != synced {
			return record, nil
		}
	}
}

// Skip moves on to an offset that Offset, or a Writer's Append, once returned.
func (r *Reader) Skip(offset int64) {
	r.offset = offset
	r.in.Reset(io.NewSectionReader(r.file, offset, r.size-offset))
}

// ReadAt reads the first record at or after such an offset, from a file that has whole records up to end.
func ReadAt(file *os.File, offset, end int64) (Record, error) {
	r := Reader{file: file, name: file.Name(), size: end}
	return r.At(offset)
}

// At is ReadAt for the reader's file.
func (r *Reader) At(offset int64) (Record, error) {
	at := Reader{file: r.file, name: r.name, size: r.size, offset: offset}
	at.in = bufio.NewReaderSize(io.NewSectionReader(r.file, offset, r.size-offset), 512)
	return at.Next()
}

// Scan shows visit each remaining record with its start and end.
func (r *Reader) Scan(visit func(record Record, start, end int64)) error {
	for {
		start := r.offset
		record, err := r.Next()
		if err != nil {
			return unlessEOF(err)
		}
		visit(record, start, r.offset)
	}
}

// HasRecordAt reports whether anything but zeros has been written at an offset.
func HasRecordAt(file *os.File, offset int64) (bool, error) {
	var frame [frameSize]byte
	_, err := file.ReadAt(frame[:], offset)
	return frame != [frameSize]byte{}, unlessEOF(err)
}

// read returns the next payload, or nil if there is no whole one.
func (r *Reader) read(in *bufio.Reader, offset int64) ([]byte, error) {
	head, err := in.Peek(frameSize)
	if err != nil {
		return nil, unlessEOF(err)
	}
	length, sum := int64(binary.LittleEndian.Uint32(head)), binary.LittleEndian.Uint32(head[4:])
	if length == 0 || length > min(r.size-offset-frameSize, maxRecord) {
		return nil, nil
	}
	r.payload = slices.Grow(r.payload[:0], int(frameSize+length))[:frameSize+length]
	if _, err := io.ReadFull(in, r.payload); err != nil || checksum(r.payload[frameSize:]) != sum {
		return nil, unlessEOF(err)
	}
	return r.payload[frameSize:], nil
}

// end tells a write that a crash cut short from later damage. After a power cut, any part of what had not been flushed
// may be missing. But if a later synced record covers this offset, the data was once on disk, so it has been damaged.
func (r *Reader) end() error {
	rest := bufio.NewReader(io.NewSectionReader(r.file, r.offset, r.size-r.offset))
	for {
		_, err := rest.ReadSlice(markSize - frameSize)
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if err != nil {
			return err
		}
		following, _ := rest.Peek(markSize - 1)
		mark := append([]byte{markSize - frameSize}, following...)
		if len(mark) < markSize {
			return io.EOF
		}
		covers := int64(binary.LittleEndian.Uint64(mark[frameSize+1:]))
		if covers > r.offset && bytes.Equal(mark, appendMark(nil, covers)) {
			return r.damage()
		}
	}
}

// damage reports a damaged record, unless a process that is working on the run has written it in the meantime.
func (r *Reader) damage() error {
	again := bufio.NewReader(io.NewSectionReader(r.file, r.offset, r.size-r.offset))
	if payload, _ := r.read(again, r.offset); payload != nil {
		return io.EOF
	}
	return fmt.Errorf("%s is damaged at byte %d, so what the run did after that is unknown", r.name, r.offset)
}

func unlessEOF(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil
	}
	return err
}
