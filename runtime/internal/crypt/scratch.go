// Package crypt encrypts the files in which a run keeps text while it works: downloads, long lists, and what it has
// written but not yet committed.
//
// Such a file is a sequence of records. Each is a four-byte length and then AES-GCM ciphertext, which is bound to the
// record's offset. Every file has a random key of its own.
package crypt

import (
	"crypto/cipher"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"io"
	"os"
	goruntime "runtime"
	"slices"

	"github.com/flowc-dev/flowc/runtime"
)

const (
	// maxRecord is the most text in one record. A reader holds one or two in memory. Each is one write, and large writes
	// are quicker, so this leaves room for all that a run spills at once.
	maxRecord  = 512 << 10
	lengthSize = 4
)

var errDamaged = errors.New("the run's encrypted copy is damaged")

// A Scratch encrypts the text that is appended to a file. Its key is only in memory, so what a killed process leaves
// on the disk cannot be read by anyone.
type Scratch struct {
	file   *os.File
	key    string
	aead   cipher.AEAD
	size   int64
	record []byte
}

// An Extent is the stretch of a file that holds a text. Two that touch can be joined into one.
type Extent struct{ Offset, Length int64 }

// NewScratch takes an empty file, which the caller closes.
func NewScratch(file *os.File) (*Scratch, error) {
	key := rand.Text()
	aead, err := runtime.NewCipher(key)
	return &Scratch{file: file, key: key, aead: aead}, err
}

// NewTemp returns a Scratch in a new file, which is named as by os.CreateTemp. The file loses its name at once wherever
// the system allows that, so even a killed process leaves nothing behind.
func NewTemp(folder, pattern string) (*Scratch, error) {
	file, err := os.CreateTemp(folder, pattern)
	if err != nil {
		return nil, err
	}
	if os.Remove(file.Name()) != nil { // Windows keeps the name of an open file
		goruntime.AddCleanup(file, func(name string) { _ = os.Remove(name) }, file.Name())
	}
	return NewScratch(file)
}

// Discard closes and removes the file of a Scratch from NewTemp. A nil Scratch has none.
func (s *Scratch) Discard() {
	if s != nil && s.file.Close() == nil {
		_ = os.Remove(s.file.Name())
	}
}

// Append adds text at the end of the file, and returns where it is.
func (s *Scratch) Append(text []byte) (Extent, error) {
	start := s.size
	for part := range slices.Chunk(text, maxRecord) {
		s.record = binary.BigEndian.AppendUint32(s.record[:0], uint32(len(part)+s.aead.Overhead()))
		s.record = s.aead.Seal(s.record, nil, part, position(s.size))
		if _, err := s.file.WriteAt(s.record, s.size); err != nil {
			return Extent{}, err
		}
		s.size += int64(len(s.record))
	}
	return Extent{start, s.size - start}, nil
}

// Reader returns the text of an extent.
func (s *Scratch) Reader(e Extent) io.Reader {
	return &reader{file: s.file, aead: s.aead, next: e.Offset, end: e.Offset + e.Length}
}

func position(offset int64) []byte { return binary.BigEndian.AppendUint64(nil, uint64(offset)) }

type reader struct {
	file      *os.File
	aead      cipher.AEAD
	next, end int64
	record    []byte
	unread    []byte
}

func (r *reader) Read(p []byte) (int, error) {
	if err := r.fill(); err != nil {
		return 0, err
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

// WriteTo decrypts each record while the one before it is being written. It also spares io.Copy a buffer of its own,
// which counts when a run writes thousands of small files.
func (r *reader) WriteTo(w io.Writer) (written int64, err error) {
	var spare []byte
	for err = r.fill(); err == nil; {
		text, filled := r.unread, make(chan error, 1)
		r.unread, r.record, spare = nil, spare, r.record
		if r.next < r.end {
			go func() { filled <- r.fill() }()
		} else {
			filled <- io.EOF
		}
		n, failure := w.Write(text)
		written, err = written+int64(n), <-filled
		if failure != nil {
			return written, failure
		}
	}
	if errors.Is(err, io.EOF) {
		return written, nil
	}
	return written, err
}

// fill decrypts the next record, once the last one has been read.
func (r *reader) fill() (err error) {
	if len(r.unread) > 0 {
		return nil
	}
	if r.next >= r.end {
		return io.EOF
	}
	var prefix [lengthSize]byte
	if err := readAt(r.file, prefix[:], r.next); err != nil {
		return err
	}
	length := int(binary.BigEndian.Uint32(prefix[:]))
	if length < 0 || length > maxRecord+r.aead.Overhead() {
		return errDamaged
	}
	r.record = slices.Grow(r.record[:0], length)[:length]
	if err := readAt(r.file, r.record, r.next+lengthSize); err != nil {
		return err
	}
	if r.unread, err = r.aead.Open(r.record[:0], nil, r.record, position(r.next)); err != nil {
		return errDamaged
	}
	r.next += int64(lengthSize + length)
	return nil
}

// readAt fills p. It never returns io.EOF, which a caller would take for the end of the text.
func readAt(file *os.File, p []byte, offset int64) error {
	_, err := file.ReadAt(p, offset)
	if errors.Is(err, io.EOF) {
		return errDamaged
	}
	return err
}
