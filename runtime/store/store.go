// Package store is the store step: values that outlive a run.
//
// Each key is a file in the state folder, so any number of processes can share a store, and it takes no memory.
// A file holds a line that names the format, a line with the quoted key and its writer, and the value as JSON,
// secrets sealed.
package store

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/internal/disk"
)

const (
	magic   = "flowc store "
	version = "1"
	null    = "null"
)

// A Request reads or writes a key. Either way, the step gives the key's value, which is null if it has none.
type Request struct {
	Key string `json:"key"`
	// Value is JSON. Without it the key is read, and null removes the key.
	Value json.RawMessage `json:"value,omitempty"`
	// Updates says that this is a read from which the key's next value is worked out, or the write of that value.
	Updates bool `json:"-"`

	// Do sets these. Run and ID name the request, and Strand is the path of its strand.
	Run, ID, Strand string `json:",omitempty"`
	// Seen is the digest of the value that a write expects to replace, if it expects any.
	Seen string `json:",omitempty"`
}

// Action performs a Request.
var Action = &runtime.Action[Request]{Name: "store", Plan: plan, Perform: perform}

func plan(request Request) runtime.Plan {
	if request.Value == nil {
		return runtime.Plan{Access: runtime.Read, Summary: "read key " + request.Key}
	}
	return runtime.Plan{Access: runtime.KeyedWrite, Summary: "write key " + request.Key, Detail: string(request.Value)}
}

func perform(ctx context.Context, attempt runtime.Attempt, request Request) (runtime.Reply, error) {
	if attempt.StateDir == "" {
		return runtime.Reply{}, errors.New("the store needs a state folder")
	}
	name := digest([]byte(request.Key))
	path := filepath.Join(attempt.StateDir, "store", name)
	current := func() (Entry, error) { return read(path, attempt.Secrets) }
	if request.Value == nil {
		entry, err := current()
		return runtime.Reply{Body: entry.Value}, err
	}
	lock, err := lockKey(ctx, attempt.StateDir, name)
	if err != nil {
		return runtime.Reply{}, err
	}
	defer lock.Close()
	if err := request.Check(current); err != nil {
		return runtime.Reply{}, err
	}
	return runtime.Reply{Body: request.Value}, write(path, request, attempt.Secrets)
}

// lockKey keeps other writers from a key until the file is closed. Keys share 256 locks.
func lockKey(ctx context.Context, state, name string) (*os.File, error) {
	dir := filepath.Join(state, "locks")
	if err := disk.MakeDir(dir); err != nil {
		return nil, err
	}
	return disk.OpenLocked(filepath.Join(dir, name[:2]), ctx.Done())
}

func digest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

func read(path string, secrets *runtime.Secrets) (Entry, error) {
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Entry{Value: []byte(null)}, nil
	}
	if err != nil {
		return Entry{}, err
	}
	lines := strings.SplitN(string(content), "\n", 3)
	found, ok := strings.CutPrefix(lines[0], magic)
	switch {
	case ok && found != version:
		return Entry{}, fmt.Errorf("%s has store format %s, and this program reads format %s; build it with a newer flowc", path, found, version)
	case !ok || len(lines) < 3:
		return Entry{}, fmt.Errorf("%s is not an entry of a store", path)
	}
	_, writer, _ := strings.Cut(lines[1], "\t")
	value, err := secrets.Unseal(strings.TrimSuffix(lines[2], "\n"))
	return Entry{[]byte(value), writer}, err
}

func write(path string, request Request, secrets *runtime.Secrets) error {
	if err := disk.MakeDir(filepath.Dir(path)); err != nil {
		return err
	}
	if string(request.Value) != null {
		value, err := secrets.Lock(string(request.Value))
		if err != nil {
			return err
		}
		key := strconv.Quote(secrets.Mask(request.Key))
		return disk.Replace(path, []byte(magic+version+"\n"+key+"\t"+request.Writer()+"\n"+value+"\n"))
	}
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return disk.SyncDir(filepath.Dir(path))
}
