package cli

import (
	"context"
	"errors"
	"flag"

	"github.com/flowc-dev/flowc/runtime/internal/show"
	"github.com/flowc-dev/flowc/runtime/local"
)

func setUpShow(app *App, flags *flag.FlagSet) func(context.Context, []string) error {
	asJSON := flags.Bool("json", false, "print JSON")
	asHTML := flags.Bool("html", false, "print one web page, with a pager for the items")
	asTest := flags.Bool("as-test", false, "print a test block with the run's inputs and replies, in which data is replaced")
	realData := flags.Bool("real-data", false, "with --as-test, leave the data as it is")
	noReplay := flags.Bool("no-replay", false, "show only what the journal holds, and read none of the run's files")
	var filter show.Filter
	flags.BoolVar(&filter.Failed, "failed", false, "show only the items that failed")
	flags.StringVar(&filter.Item, "item", "", "show only this `ITEM`, such as order:17, with all its steps")
	flags.IntVar(&filter.From, "from", 0, "leave out the first `N` items")
	flags.IntVar(&filter.Limit, "limit", 1000, "show at most `N` items, and failed ones besides (default: 1000)")
	return func(ctx context.Context, args []string) error {
		switch {
		case *realData && !*asTest:
			return errors.New("--real-data goes with --as-test")
		case *asTest && (*asJSON || *asHTML || *noReplay || filter.Failed || filter.Item != ""):
			return errors.New("--as-test makes a test of the whole run, and takes none of --json, --html, --no-replay, --failed and --item")
		}
		config, err := app.Config()
		if err != nil {
			return err
		}
		entry, err := local.Find(app.Workflow, args[0], config)
		if err != nil {
			return err
		}
		var details *show.Details
		switch {
		case *asTest:
			return show.WriteTest(ctx, app.Stdout, app.Workflow, entry, config, *realData)
		case *noReplay:
			details, err = show.Read(entry, filter, config.Secrets(app.Workflow))
		default:
			details, err = show.Replay(ctx, app.Workflow, entry, filter, config)
		}
		switch {
		case err != nil:
			return err
		case *asJSON:
			return encodeJSON(app.Stdout, details, "  ")
		case *asHTML:
			return details.WriteHTML(app.Stdout)
		}
		return details.WriteText(app.Stdout)
	}
}
