package manual

import (
	"strings"

	"github.com/spf13/pflag"
)

// Flag returns how a flag is written, and a sentence in Markdown on what it does.
func Flag(flag *pflag.Flag) (written, does string) {
	value, does := pflag.UnquoteUsage(flag)
	written = strings.TrimSpace("--" + flag.Name + " " + value)
	if flag.Shorthand != "" {
		written = "-" + flag.Shorthand + ", " + written
	}
	if value != "" && flag.DefValue != "" && flag.DefValue != "[]" {
		does += " (default: `" + flag.DefValue + "`)"
	}
	return written, strings.ToUpper(does[:1]) + does[1:] + "."
}
