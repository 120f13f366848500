package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// choices has the words that a flag takes, by its name or, where commands differ, by the command's and its own.
var choices = map[string]string{
	"at-end":         "flush stop",
	"element":        "auto document",
	"format":         "trig nquads jsonld ndjsonld",
	"diff format":    "text json",
	"explain format": "text dot",
	"query format":   "table json csv tsv trig nquads jsonld",
	"run format":     "table json csv tsv trig nquads jsonld",
	"input-format":   "trig turtle nquads ntriples jsonld ndjsonld jsonl json csv tsv",
	"log-format":     "text json",
	"log-level":      "debug info warn error",
	"on-error":       "error skip",
	"on-late":        "error drop",
	"time-unit":      "ns us ms s m h",
	"untimed":        "error skip static",
}

// loading says how each shell takes its script.
var loading = map[string]string{
	"bash":       "  source <(rsp completion bash)",
	"zsh":        "  source <(rsp completion zsh)",
	"fish":       "  rsp completion fish | source",
	"powershell": "  rsp completion powershell | Out-String | Invoke-Expression",
}

// addCompletion adds rsp completion, which also knows the words that flags take.
func addCompletion(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	root.InitDefaultHelpCmd()
	for _, c := range root.Commands() {
		switch c.Name() {
		case "help":
			c.Example = "  rsp help run"
		case "completion":
			c.Example, c.Args = loading["bash"], cobra.ArbitraryArgs
			c.RunE = func(*cobra.Command, []string) error {
				return callError("this needs the name of a shell", "use bash, zsh, fish or powershell")
			}
			for _, shell := range c.Commands() {
				shell.Example = loading[shell.Name()]
			}
		}
		c.Flags().VisitAll(func(flag *pflag.Flag) {
			if words := cmp.Or(choices[c.Name()+" "+flag.Name], choices[flag.Name]); words != "" {
				// It fails only for a flag that is missing or has its words already.
				_ = c.RegisterFlagCompletionFunc(flag.Name, cobra.FixedCompletions(strings.Fields(words), cobra.ShellCompDirectiveNoFileComp))
			}
		})
	}
}
