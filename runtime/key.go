package runtime

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/flowc-dev/flowc/runtime/internal/disk"
)

// KeyVariable holds the key that the records of runs are encrypted with, in place of a key file.
const KeyVariable = "FLOWC_STATE_KEY"

// NewCipher returns AES-256-GCM under a key of any length, with a random nonce in each message.
func NewCipher(key string) (cipher.AEAD, error) {
	sum := sha256.Sum256([]byte(strings.TrimSpace(key)))
	block, err := aes.NewCipher(sum[:])
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

// KeyIn reads a key file, which the first process to need it makes.
func KeyIn(path string) (string, error) {
	if key, err := os.ReadFile(path); !errors.Is(err, fs.ErrNotExist) {
		return string(key), err
	}
	if err := disk.MakeDir(filepath.Dir(path)); err != nil {
		return "", err
	}
	lock, err := disk.OpenLocked(path+".lock", nil)
	if err != nil {
		return "", err
	}
	defer lock.Close()
	if key, err := os.ReadFile(path); !errors.Is(err, fs.ErrNotExist) {
		return string(key), err
	}
	key := rand.Text() + "\n"
	return key, disk.Replace(path, []byte(key))
}
