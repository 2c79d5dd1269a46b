package cli

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/polyad-go/polyad/tensor"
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
)

// add gives cmd the flags that define makes, but for those named in except.
func (g flagGroup) add(cmd *cobra.Command, define func(*pflag.FlagSet), except ...string) {
	set := newFlagSet()
	define(set)
	cmd.Flags().SortFlags = false
	set.VisitAll(func(f *pflag.Flag) {
		if slices.Contains(except, f.Name) {
			return
		}
		_ = set.SetAnnotation(f.Name, groupKey, []string{string(g)}) // f is in set
		cmd.Flags().AddFlag(f)
		if words := f.Annotations[choicesKey]; words != nil {
			_ = cmd.RegisterFlagCompletionFunc(f.Name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)) // f is new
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
		if slices.Contains(f.Annotations[groupKey], string(g)) || g == groupGeneral && f.Annotations[groupKey] == nil && f.Name != "help" {
			set.AddFlag(f)
		}
	})
	return set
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
	return text
}

// printFlags adds the flags that say how to print results.
func (s *session) printFlags(cmd *cobra.Command) {
	groupOutput.add(cmd, func(set *pflag.FlagSet) {
		set.BoolVar(&s.json, "json", false, "print the result as one JSON object")
		set.BoolVarP(&s.quiet, "quiet", "q", false, "print no summary or progress, only warnings and errors")
	})
}

// A choice is a flag's value that is one of a few words.
type choice[T ~string] struct {
	value *T
	words []string
}

// choiceVar defines a flag that takes one of the words, which a shell completes.
func choiceVar[T ~string](set *pflag.FlagSet, value *T, name, help string, words ...T) {
	c := choice[T]{value: value}
	for _, word := range words {
		c.words = append(c.words, string(word))
	}
	set.Var(c, name, help+": "+strings.Join(c.words, ", "))
	_ = set.SetAnnotation(name, choicesKey, c.words) // just defined
}

func (c choice[T]) String() string { return string(*c.value) }
func (c choice[T]) Type() string   { return "WORD" }

func (c choice[T]) Set(word string) error {
	if word = strings.ToLower(word); !slices.Contains(c.words, word) {
		return fmt.Errorf("the choices are %s", strings.Join(c.words, ", "))
	}
	*c.value = T(word)
	return nil
}

// shapeVar defines a flag that takes sizes, as 4,3,5 or 4x3x5.
func shapeVar(set *pflag.FlagSet, shape *[]int, name, help string) {
	set.Var((*sizes)(shape), name, help)
}

type sizes []int

func (s *sizes) String() string { return strings.ReplaceAll(tensor.FormatShape(*s), "×", ",") }
func (s *sizes) Type() string   { return "SIZES" }

func (s *sizes) Set(text string) error {
	*s = nil
	for word := range strings.SplitSeq(strings.NewReplacer("x", ",", "×", ",").Replace(text), ",") {
		size, err := strconv.Atoi(strings.TrimSpace(word))
		if err != nil || size < 1 {
			return fmt.Errorf("%q is not a whole number from 1", word)
		}
		*s = append(*s, size)
	}
	return nil
}

// findModes returns the modes that a flag lists by number or name.
func findModes(flag string, names []string, axes []tensor.Axis) ([]int, error) {
	var modes []int
	for _, name := range names {
		mode, err := tensor.Find(axes, name)
		if err != nil {
			return nil, usagef("--%s: %w", flag, err)
		}
		if slices.Contains(modes, mode) {
			return nil, usagef("--%s lists mode %d twice", flag, mode+1)
		}
		modes = append(modes, mode)
	}
	return modes, nil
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
