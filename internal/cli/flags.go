package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// A flagGroup is a heading under which help lists flags. A model records those of
// its fit's flags that are in the groups Preparation, Fitting and Input.
type flagGroup string

const (
	groupGeneral flagGroup = "Flags"
	groupFitting flagGroup = "Fitting"
	groupInput   flagGroup = "Input"
	groupPrepare flagGroup = "Preparation"
	groupOutput  flagGroup = "Output"
)

var groups = []flagGroup{groupGeneral, groupPrepare, groupFitting, groupInput, groupOutput}

const (
	groupKey   = "group"
	choicesKey = "choices"
	outputKey  = "output"
)

// A filter says whether a command takes one of the shared flags.
type filter func(flag string) bool

func only(flags ...string) filter {
	return func(flag string) bool { return slices.Contains(flags, flag) }
}

func except(flags ...string) filter {
	return func(flag string) bool { return !slices.Contains(flags, flag) }
}

// add gives cmd those of the flags that define makes that pass the filters.
func (g flagGroup) add(cmd *cobra.Command, define func(*pflag.FlagSet), filters ...filter) {
	set := newFlagSet()
	define(set)
	cmd.Flags().SortFlags = false
	set.VisitAll(func(f *pflag.Flag) {
		if slices.ContainsFunc(filters, func(takes filter) bool { return !takes(f.Name) }) {
			return
		}
		_ = set.SetAnnotation(f.Name, groupKey, []string{string(g)}) // f is in set
		cmd.Flags().AddFlag(f)
		if words := f.Annotations[choicesKey]; words != nil {
			_ = cmd.RegisterFlagCompletionFunc(
				f.Name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp),
			) // f is new
		}
	})
}

func newFlagSet() *pflag.FlagSet {
	set := pflag.NewFlagSet("", pflag.ContinueOnError)
	set.SortFlags = false
	return set
}

// of returns the flags of cmd that are in the group.
func (g flagGroup) of(cmd *cobra.Command) *pflag.FlagSet {
	set := newFlagSet()
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		if slices.Contains(f.Annotations[groupKey], string(g)) ||
			g == groupGeneral && f.Annotations[groupKey] == nil && f.Name != "help" {
			set.AddFlag(f)
		}
	})
	return set
}

// changed returns the flags of the group that are on the command line, less some.
func (g flagGroup) changed(cmd *cobra.Command, less ...string) (flags []string) {
	g.of(cmd).VisitAll(func(f *pflag.Flag) {
		if f.Changed && !slices.Contains(less, f.Name) {
			flags = append(flags, f.Name)
		}
	})
	return flags
}

const usageTemplate = `Usage:
  {{if .HasAvailableSubCommands}}{{.CommandPath}} COMMAND{{else}}{{.UseLine}}{{end}}
{{- if .HasExample}}

Examples:
{{.Example}}{{end}}
{{- if .HasAvailableSubCommands}}

Commands:{{range .Commands}}{{if .IsAvailableCommand}}
  {{rpad .Name .NamePadding}} {{.Short}}{{end}}{{end}}

"{{.CommandPath}} COMMAND --help" says more.{{end}}
{{groupedFlags .}}`

// groupedFlags lists a command's flags under their headings.
func groupedFlags(cmd *cobra.Command) (text string) {
	for _, g := range groups {
		if set := g.of(cmd); set.HasFlags() {
			text += "\n" + string(g) + ":\n" + set.FlagUsagesWrapped(100)
		}
	}
	return strings.Replace(text, "--nonneg MODES[=all]", "--nonneg[=MODES]    ", 1) // the only way to give it a value
}

// printFlags adds the flags that say how to print results.
func (s *session) printFlags(cmd *cobra.Command) {
	groupOutput.add(cmd, func(set *pflag.FlagSet) {
		set.BoolVar(&s.json, "json", false, "print the result as one JSON object")
		set.BoolVarP(&s.quiet, "quiet", "q", false, "print no summary or progress, only warnings and errors")
	})
}

// require returns an error unless the flags were given.
func require(cmd *cobra.Command, flags ...string) error {
	for _, flag := range flags {
		if !cmd.Flags().Changed(flag) {
			return usagef("--%s is required", flag)
		}
	}
	return nil
}

// refuse returns an error if one of the flags was given.
func refuse(cmd *cobra.Command, whatTheyAreFor string, flags ...string) error {
	if k := slices.IndexFunc(flags, cmd.Flags().Changed); k >= 0 {
		return usagef("--%s is for %s", flags[k], whatTheyAreFor)
	}
	return nil
}

// given sets an option if its flag is on the command line.
func given[T any](set *pflag.FlagSet, flag string, option *T, value T) {
	if set.Changed(flag) {
		*option = value
	}
}

// reword gives shared flags the help that suits one command. A help that names a
// default takes the place of the flag's own.
func reword(cmd *cobra.Command, helps map[string]string) {
	for name, help := range helps {
		f := cmd.Flags().Lookup(name)
		f.Usage = help
		if strings.Contains(help, "(default") {
			f.DefValue = map[string]string{"int": "0", "float64": "0", "bool": "false"}[f.Value.Type()]
		}
	}
}
