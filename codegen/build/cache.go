package build

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"
)

// A Cache keeps binaries for this machine, each under a hash of all that went
// into it. Entries appear by renaming and never change, so any number of
// processes may share one.
//
// Beside the binaries it keeps shortcuts: for a request, the files that were
// read to answer it and the binary that they led to. While those files are as
// they were, nothing needs to be analysed or generated.
type Cache struct {
	dir   string
	tools string // identifies flowc, go and their settings
}

// OpenCache opens the cache in $FLOWC_CACHE, or else in the user's cache folder.
func OpenCache() (*Cache, error) {
	dir := os.Getenv("FLOWC_CACHE")
	if dir == "" {
		base, err := os.UserCacheDir()
		if err != nil {
			return nil, fmt.Errorf("no folder for compiled workflows: %w; set FLOWC_CACHE", err)
		}
		// On Windows, state is kept in "flowc" in the same folder, and must outlive the cache.
		dir = filepath.Join(base, "flowc-cache")
	}
	tools, err := identifyTools()
	return &Cache{dir: filepath.Join(dir, "binaries"), tools: tools}, err
}

func identifyTools() (string, error) {
	var facts []string
	for _, find := range []func() (string, error){os.Executable, findGo} {
		path, err := find()
		if err != nil {
			return "", err
		}
		identity, err := identify(path)
		if err != nil {
			return "", err
		}
		facts = append(facts, identity)
	}
	for _, name := range []string{"CGO_ENABLED", "GOAMD64", "GOARM", "GOARM64", "GOEXPERIMENT", "GOFIPS140", "GOFLAGS", "GOTOOLCHAIN", "GOWORK"} {
		facts = append(facts, os.Getenv(name))
	}
	return digest(facts...), nil
}

// A Generator makes a program, and records in read every file that it read or looked for.
type Generator func(read Sources) (Program, error)

// A shortcut is what a request led to the last time.
type shortcut struct {
	Binary  string
	Sources Sources
}

// Binary returns the path of the binary that generate describes. The request
// must hold all that generate depends on, other than the files that it reads.
func (c *Cache) Binary(ctx context.Context, request []string, generate Generator) (string, error) {
	entry := filepath.Join(c.dir, digest(c.tools, digest(request...))+".json")
	if binary, ok := c.follow(entry); ok {
		return binary, nil
	}
	read := Sources{}
	program, err := generate(read)
	if err != nil {
		return "", err
	}
	laidOut, err := layOut(ctx, program)
	if err != nil {
		return "", err
	}
	actions := look(laidOut.user.sources)
	binary, err := c.build(ctx, laidOut, actions)
	if err != nil {
		return "", err
	}
	maps.Copy(read, actions)
	if record, err := json.Marshal(shortcut{filepath.Base(binary), read}); err == nil {
		// Without its shortcut, the next run is only slower.
		_ = publish(entry, func(draft string) error { return os.WriteFile(draft, record, 0o600) })
	}
	return binary, nil
}

// follow returns the binary that a shortcut leads to, if it still holds.
func (c *Cache) follow(entry string) (string, bool) {
	var known shortcut
	record, err := os.ReadFile(entry)
	if err != nil || json.Unmarshal(record, &known) != nil || len(known.Sources) == 0 {
		return "", false
	}
	binary := filepath.Join(c.dir, known.Binary)
	return binary, known.Sources.unchanged() && use(binary) && use(entry)
}

// build returns the program's binary, and compiles it unless the cache has it.
func (c *Cache) build(ctx context.Context, l layout, actions Sources) (string, error) {
	facts := []string{c.tools, fmt.Sprint(actions)}
	for _, name := range slices.Sorted(maps.Keys(l.Files)) {
		facts = append(facts, name, string(l.Files[name]))
	}
	binary := filepath.Join(c.dir, digest(facts...)+".exe") // Windows needs the suffix; others ignore it
	if use(binary) {
		return binary, nil
	}
	if err := os.MkdirAll(c.dir, 0o700); err != nil {
		return "", fmt.Errorf("no folder for compiled workflows: %w; set FLOWC_CACHE", err)
	}
	trim(c.dir, time.Now(), maxCacheSize)
	return binary, publish(binary, func(draft string) error {
		if err := l.compile(ctx, draft, []string{"GOOS=" + runtime.GOOS, "GOARCH=" + runtime.GOARCH}); err != nil {
			return err
		}
		if !actions.unchanged() {
			return errors.New("the source of a Go action changed while it was compiled: run again")
		}
		return nil
	})
}

// publish has write make a file under another name, and renames it to path.
func publish(path string, write func(draft string) error) error {
	draft := path + "." + rand.Text()
	defer os.Remove(draft)
	if err := write(draft); err != nil {
		return err
	}
	// Windows cannot replace a binary that another process has published and is running.
	if err := os.Rename(draft, path); err != nil && !exists(path) {
		return err
	}
	return nil
}
