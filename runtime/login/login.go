// Package login adds the command login to a workflow's program. It gets a connection's refresh token through the
// user's browser, as RFC 8252 describes for native apps.
package login

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/cli/browser"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/cli"
	"github.com/flowc-dev/flowc/runtime/connector/web/oauth"
	"github.com/flowc-dev/flowc/runtime/internal/console"
	"github.com/flowc-dev/flowc/runtime/internal/token"
	"github.com/flowc-dev/flowc/runtime/value"
)

// A Connection is one whose oauth2 has an auth_url.
type Connection struct {
	// Name is what the user types.
	Name string
	// Variables names the configs and secrets that Settings reads. Signing in needs no others.
	Variables []string
	// Settings returns the fields of the oauth2.
	Settings func(s *runtime.Preflight, configs []byte) (value.Value, error)
}

// Command returns the extension that adds the command.
func Command(connections ...Connection) func(*cli.App) {
	names := value.MapList(connections, func(connection Connection) string { return connection.Name })
	listed := strings.Join(names, ", ")
	setUp := func(app *cli.App, flags *flag.FlagSet) func(context.Context, []string) error {
		c := &command{app: app}
		flags.BoolVar(&c.noBrowser, "no-browser", false, "only print the address to open")
		flags.DurationVar(&c.timeout, "timeout", 10*time.Minute, "give up after this `DURATION` (default: 10m)")
		return func(ctx context.Context, args []string) error {
			at := slices.Index(names, args[0])
			if at < 0 {
				return fmt.Errorf("there is no connection %q to sign in to; the workflow has %s", args[0], listed)
			}
			return c.run(ctx, connections[at])
		}
	}
	return func(app *cli.App) {
		app.Commands = append(app.Commands, cli.Command{
			Name: "login", Args: []string{"CONNECTION"}, Summary: "Signs in through the browser, for " + listed, Setup: setUp,
		})
	}
}

// grant works out the connection's settings from the environment.
func (c Connection) grant(app *cli.App) (grant token.Grant, err error) {
	isOther := func(name string) bool { return !slices.Contains(c.Variables, name) }
	workflow := *app.Workflow
	workflow.Secrets = slices.DeleteFunc(slices.Clone(workflow.Secrets), isOther)
	workflow.Configs = slices.DeleteFunc(slices.Clone(workflow.Configs), func(config runtime.Param) bool { return isOther(config.Name) })
	var settings value.Value
	workflow.Preflight = func(s *runtime.Preflight, _, configs []byte) (err error) {
		settings, err = c.Settings(s, configs)
		return err
	}
	if err := workflow.CheckSettings(app.Env, "", nil, false); err != nil {
		return grant, err
	}
	for _, field := range [...]string{"access_token", "service_account_key", "refresh_token"} {
		if settings.Field(field).Text() != "" {
			return grant, fmt.Errorf("connection %s has its %s set, which runs would use in place of a sign-in: unset its variable first", c.Name, field)
		}
	}
	if grant, err = oauth.ClientGrant(c.Name, settings); err == nil {
		err = grant.Check(runtime.NewSecrets(app.Env))
	}
	switch {
	case err != nil:
		return grant, fmt.Errorf("connection %s: %w", c.Name, err)
	case grant.AuthURL == "":
		return grant, fmt.Errorf("connection %s: its auth_url is empty", c.Name)
	}
	return grant, nil
}

type command struct {
	app       *cli.App
	noBrowser bool
	timeout   time.Duration
}

func (c *command) run(ctx context.Context, connection Connection) error {
	grant, err := connection.grant(c.app)
	if err != nil {
		return err
	}
	state, err := c.app.State()
	if err != nil {
		return err
	}
	receiver, err := listen(grant.RedirectURL, c.app.Console.Warn)
	if err != nil {
		return fmt.Errorf("connection %s: %w", connection.Name, err)
	}
	defer receiver.close()
	signIn := grant.SignIn(receiver.address)
	c.show(connection.Name, signIn.URL(receiver.state))
	go receiver.readPasted(c.app.Stdin)

	attempt := runtime.Attempt{StateDir: state, Secrets: runtime.NewSecrets(c.app.Env, c.app.Workflow.Secrets...)}
	waiting, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	replaced := false
	code, err := receiver.wait(waiting)
	if err == nil {
		replaced, err = signIn.Finish(waiting, attempt, code)
	} else if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("no answer came in %s. If the service objected to the redirect address, register %s with it, "+
			"or set redirect_url to the one that is registered", c.timeout, receiver.address)
	}
	switch {
	case err != nil && ctx.Err() != nil:
		return cli.Exit(cli.ExitInterrupted)
	case err != nil:
		message := attempt.Secrets.Mask(err.Error())
		receiver.conclude(page{"Not signed in", message})
		c.app.Console.Write(console.Line{Level: console.Error, Event: "login", Message: "not signed in: " + message})
		return cli.Exit(cli.ExitFailed)
	}
	receiver.conclude(page{"Signed in", "You can close this page."})
	fmt.Fprintf(c.app.Stdout, "Signed in to %s.\n", connection.Name)
	if replaced {
		fmt.Fprintln(c.app.Stdout, "This replaces the earlier sign-in, for every workflow that shares it.")
	}
	return nil
}

// show tells the user where to sign in, and opens that page.
func (c *command) show(name, address string) {
	fmt.Fprintf(c.app.Stderr, "To sign in to %s, open this address:\n\n  %s\n\n"+
		"If the browser is on another machine, it ends at a page that does not load. Paste that page's address here.\n", name, address)
	if !c.noBrowser {
		browser.Stdout, browser.Stderr = io.Discard, io.Discard
		// It may not return until the browser closes. If it fails, the user has the address.
		go func() { _ = browser.OpenURL(address) }()
	}
}
