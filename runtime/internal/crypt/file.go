package crypt

import (
	"bufio"
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"sync"

	"github.com/flowc-dev/flowc/runtime"
)

// Suffix ends the name of a file that [Write] has filled. Any other file is plain text.
const Suffix = ".flowc-encrypted"

// The trailer holds the file's key, the length of its records and that of their text. It is encrypted with the run's
// key, and is followed by its own length.
const (
	trailerFormat = "%s %d %d"
	maxTrailer    = 1 << 10
)

// Write fills an empty file with what content writes, so that any process with the run's key can [Open] it. It returns
// the size of the text.
func Write(file *os.File, keys *runtime.Secrets, content func(io.Writer) error) (int64, error) {
	scratch, err := NewScratch(file)
	if err != nil {
		return 0, err
	}
	text := &appender{Scratch: scratch}
	buffered := bufio.NewWriterSize(text, 64<<10)
	if err := content(buffered); err != nil {
		return 0, err
	}
	if err := buffered.Flush(); err != nil {
		return 0, err
	}
	trailer, err := keys.Conceal(fmt.Sprintf(trailerFormat, scratch.key, scratch.size, text.written))
	if err != nil {
		return 0, err
	}
	_, err = file.WriteAt(binary.BigEndian.AppendUint32([]byte(trailer), uint32(len(trailer))), scratch.size)
	return text.written, err
}

// ProcessKeys returns a key that is lost when the process ends.
var ProcessKeys = sync.OnceValue(func() *runtime.Secrets {
	keys := runtime.NewSecrets(os.LookupEnv)
	aead, _ := runtime.NewCipher(rand.Text()) // it takes a key of any length
	keys.UseCipher(aead)
	return keys
})

type appender struct {
	*Scratch
	written int64
}

func (a *appender) Write(text []byte) (int, error) {
	if _, err := a.Append(text); err != nil {
		return 0, err
	}
	a.written += int64(len(text))
	return len(text), nil
}

// A File is a file that is open for reading, and gives plain text whether or not it is encrypted.
type File struct {
	io.Reader
	// Size is the length of the text. It is negative for what is not a regular file, such as a pipe.
	Size int64

	file    *os.File
	scratch *Scratch // nil if the file is plain
}

// Open opens a file, and decrypts it if its name ends with [Suffix].
func Open(name string, keys *runtime.Secrets) (*File, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	opened := &File{Reader: file, Size: -1, file: file}
	info, err := file.Stat()
	if err == nil && info.Mode().IsRegular() {
		opened.Size = info.Size()
	}
	if err == nil && strings.HasSuffix(name, Suffix) {
		err = opened.readTrailer(keys)
	}
	if err != nil {
		_ = file.Close()
		return nil, err
	}
	return opened, nil
}

func (f *File) readTrailer(keys *runtime.Secrets) error {
	var suffix [lengthSize]byte
	if f.Size < lengthSize {
		return errDamaged
	}
	if err := readAt(f.file, suffix[:], f.Size-lengthSize); err != nil {
		return err
	}
	length := int64(binary.BigEndian.Uint32(suffix[:]))
	if length > min(maxTrailer, f.Size-lengthSize) {
		return errDamaged
	}
	concealed := make([]byte, length)
	if err := readAt(f.file, concealed, f.Size-lengthSize-length); err != nil {
		return err
	}
	trailer, err := keys.Reveal(string(concealed))
	if err != nil {
		return err
	}
	f.scratch = &Scratch{file: f.file}
	if _, err := fmt.Sscanf(trailer, trailerFormat, &f.scratch.key, &f.scratch.size, &f.Size); err != nil {
		return errDamaged
	}
	f.scratch.aead, err = runtime.NewCipher(f.scratch.key)
	f.Reader = f.FromStart()
	return err
}

// FromStart returns another reader of a regular file's text, for a request that may be sent more than once.
func (f *File) FromStart() io.Reader {
	if f.scratch == nil {
		return io.NewSectionReader(f.file, 0, f.Size)
	}
	return f.scratch.Reader(Extent{0, f.scratch.size})
}

// Stat describes the file as it is on the disk.
func (f *File) Stat() (fs.FileInfo, error) { return f.file.Stat() }

// Close closes the file.
func (f *File) Close() error { return f.file.Close() }
