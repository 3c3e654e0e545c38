package crypt_test

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/internal/crypt"
	"github.com/flowc-dev/flowc/runtime/internal/sample"
)

func keys(key string) *runtime.Secrets {
	secrets := runtime.NewSecrets(sample.Env(runtime.KeyVariable, key))
	secrets.UseState("no-such-folder")
	return secrets
}

// written returns the name and the bytes of an encrypted file that holds text.
func written(t *testing.T, text string) (string, []byte) {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "copy"+crypt.Suffix))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	size, err := crypt.Write(file, keys("right"), func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
	if err != nil || size != int64(len(text)) {
		t.Fatalf("wrote %d of %d bytes: %v", size, len(text), err)
	}
	raw, err := os.ReadFile(file.Name())
	if err != nil {
		t.Fatal(err)
	}
	return file.Name(), raw
}

func read(name, key string) (string, error) {
	file, err := crypt.Open(name, keys(key))
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(file)
	return string(text), err
}

func TestAFileOpensWithItsKeyAlone(t *testing.T) {
	for _, words := range []int{0, 1, 8192, 8193, 30000} {
		text := strings.Repeat("mandate ", words)
		name, raw := written(t, text)
		if bytes.Contains(raw, []byte("mandate")) {
			t.Errorf("%d words are readable on the disk", words)
		}
		if back, err := read(name, "right"); back != text || err != nil {
			t.Errorf("%d bytes came back as %d: %v", len(text), len(back), err)
		}
		if _, err := read(name, "wrong"); err == nil {
			t.Errorf("%d words opened with another key", words)
		}
	}
}

func TestDamageIsAnErrorAndNeverAShorterText(t *testing.T) {
	name, raw := written(t, strings.Repeat("mandate ", 30000))
	flipped := bytes.Clone(raw)
	flipped[len(raw)/2] ^= 1
	for what, damaged := range map[string][]byte{"empty": nil, "cut short": raw[:len(raw)/2], "beheaded": raw[len(raw)/2:], "changed": flipped} {
		if err := os.WriteFile(name, damaged, 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := read(name, "right"); err == nil {
			t.Errorf("a file that is %s was read", what)
		}
	}
}

// copyOf encrypts a text, and copies it from there as a run does.
func copyOf(t *testing.T, text string, to io.Writer) (int64, error) {
	t.Helper()
	name, _ := written(t, text)
	file, err := crypt.Open(name, keys("right"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	return io.Copy(to, file.Reader)
}

func TestACopyHasEveryRecordInOrder(t *testing.T) {
	var text, copied strings.Builder
	for i := range 400_000 {
		text.WriteString(strconv.Itoa(i))
	}
	if n, err := copyOf(t, text.String(), &copied); copied.String() != text.String() || n != int64(text.Len()) || err != nil {
		t.Errorf("%d of %d bytes were copied: %v", n, text.Len(), err)
	}
}

func TestAWriterThatFailsWithEOFFailsTheCopy(t *testing.T) {
	closed, to := io.Pipe()
	closed.CloseWithError(io.EOF)
	if n, err := copyOf(t, strings.Repeat("mandate ", 200_000), to); err == nil {
		t.Errorf("the copy succeeded with %d bytes", n)
	}
}
