package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// A bench is one workload's scratch folder and results. As in a test, any
// failure ends the workload at once; the others still run.
type bench struct {
	*options
	dir     string
	results []result
}

type failure struct{ error }

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func (b *bench) attempt(w workload) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case failure:
			err = cause
		default:
			panic(cause)
		}
	}()
	// The folder is beside the tools, since the system's temporary folder may be in memory.
	check(os.MkdirAll(b.tools, 0o777))
	b.dir = must(os.MkdirTemp(b.tools, w.name+"-"))
	if b.keep {
		log.Print("keeping ", b.dir)
	} else {
		defer os.RemoveAll(b.dir)
	}
	w.run(b)
	return nil
}

// path returns the path of a file in the workload's folder.
func (b *bench) path(name string) string { return filepath.Join(b.dir, name) }

// generate makes a file in the workload's folder.
func (b *bench) generate(name string, write func(w io.Writer)) {
	check(os.MkdirAll(filepath.Dir(b.path(name)), 0o777))
	file := must(os.Create(b.path(name)))
	buffered := bufio.NewWriter(file)
	write(buffered)
	check(buffered.Flush())
	check(file.Close())
}

func (b *bench) write(name, content string) {
	b.generate(name, func(w io.Writer) { fmt.Fprint(w, content) })
}

func (b *bench) copy(from, name string) { b.write(name, string(must(os.ReadFile(from)))) }

func (b *bench) read(name string) []byte { return must(os.ReadFile(b.path(name))) }

func (b *bench) exists(name string) bool {
	_, err := os.Stat(b.path(name))
	return err == nil
}

func (b *bench) remove(names ...string) {
	for _, name := range names {
		check(os.RemoveAll(b.path(name)))
	}
}

func (b *bench) lines(name string) int { return bytes.Count(b.read(name), []byte("\n")) }

// compile builds a workflow with flowc, and returns the binary's path.
func (b *bench) compile(name, source string) string {
	b.write(name+".flow", source)
	execute(b.dir, b.flowcPath(), "build", name+".flow", "-o", name)
	return b.path(name)
}

// execute runs a command that is part of setting up.
func execute(dir string, args ...string) {
	command := exec.Command(args[0], args[1:]...)
	command.Dir, command.Env = dir, append(os.Environ(), "CGO_ENABLED=0", "GOWORK=off")
	if output, err := command.CombinedOutput(); err != nil {
		check(fmt.Errorf("%s: %w\n%s", strings.Join(args, " "), err, output))
	}
}
