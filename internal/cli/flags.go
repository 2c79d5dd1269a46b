package cli

import (
	"reflect"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/polyad-go/polyad"
	"github.com/polyad-go/polyad/internal/base/spell"
)

// groupKey is the annotation that holds the heading under which help lists a flag.
const groupKey = "group"

var shorthands = map[string]string{"output": "o", "rank": "r"}

// An optionValue is a request's option as a flag's value.
type optionValue struct{ *polyad.Option }

// String is empty, since an option's help states its default.
func (optionValue) String() string { return "" }

// Type is what help shows for a value that the option's own help does not name.
func (v optionValue) Type() string {
	if v.Option.Type().Kind() == reflect.Bool {
		return "bool"
	}
	return "WORD"
}

func addFlag(cmd *cobra.Command, option *polyad.Option) {
	help := spell.Flags(option.Help)
	flag := cmd.Flags().VarPF(optionValue{option}, option.Name, shorthands[option.Name], help)
	flag.NoOptDefVal = option.Bare
	setGroup(flag, option.Group)
	if option.Choices != nil {
		choices := cobra.FixedCompletions(option.Choices, cobra.ShellCompDirectiveNoFileComp)
		_ = cmd.RegisterFlagCompletionFunc(option.Name, choices) // the flag is new
	}
}

// addPrintFlags adds the flags that say how to print results.
func (t *terminal) addPrintFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.BoolVar(&t.json, "json", false, "print the result as one JSON object")
	flags.BoolVarP(&t.quiet, "quiet", "q", false, "print no summary or progress, only warnings and errors")
	setGroup(flags.Lookup("json"), polyad.GroupOutput)
	setGroup(flags.Lookup("quiet"), polyad.GroupOutput)
}

func setGroup(flag *pflag.Flag, group polyad.Group) {
	flag.Annotations = map[string][]string{groupKey: {string(group)}}
}

// flagsIn returns the flags of cmd that are in a group.
func flagsIn(cmd *cobra.Command, group polyad.Group) *pflag.FlagSet {
	set := pflag.NewFlagSet("", pflag.ContinueOnError)
	set.SortFlags = false
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if slices.Contains(flag.Annotations[groupKey], string(group)) {
			set.AddFlag(flag)
		}
	})
	return set
}
