package cli

import (
	"context"
	"io"
	goruntime "runtime"
	"testing"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/internal/sample"
	"github.com/flowc-dev/flowc/runtime/local"
)

func TestOnlyASequentialRunInAProcessOfItsOwnGetsOneProcessor(t *testing.T) {
	defer goruntime.SetDefaultGOMAXPROCS()
	state := t.TempDir()
	for _, c := range []struct {
		name   string
		adjust func(*App)
		want   int
	}{
		{"one request at a time", func(*App) {}, 1},
		{"parallel 1", func(a *App) { a.Workflow.Steps[0].Parallel = 1 }, 1},
		{"parallel 2", func(a *App) { a.Workflow.Steps[0].Parallel = 2 }, 3},
		{"a file is read", func(a *App) { a.Workflow.Steps[0].ReadsFile = true }, 3},
		{"a Go action", func(a *App) { a.Workflow.GoCode = map[string]string{"price": "digest"} }, 3},
		{"no requests", func(a *App) { a.Workflow.Actions = nil }, 3},
		{"the user has chosen", func(a *App) { a.Env = sample.Env("FLOWC_STATE", state, "GOMAXPROCS", "3") }, 3},
		{"inside another program", func(a *App) { a.isMain = false }, 3},
		{"another engine, whose worker takes other runs too", func(a *App) {
			a.Start = func(context.Context, Invocation) (Session, error) {
				return local.Start(a.Workflow, local.Request{}, local.Config{Env: a.Env, Console: a.Console})
			}
		}, 3},
	} {
		goruntime.GOMAXPROCS(3)
		var got int
		app := New(sample.Workflow(func(*runtime.Scope) ([]byte, error) {
			got = goruntime.GOMAXPROCS(0)
			return []byte("{}"), nil
		}, runtime.Step{}))
		app.Stdout, app.Stderr, app.Env, app.isMain = io.Discard, io.Discard, sample.Env("FLOWC_STATE", state), true
		c.adjust(app)
		if status := app.Run(t.Context(), nil); status != ExitOK || got != c.want {
			t.Errorf("%s: exit status %d on %d processors, want %d", c.name, status, got, c.want)
		}
	}
}
