package cli

import (
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/polyad-go/polyad"
	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/synth"
)

// newCommand returns the command whose arguments and flags fill a request.
func newCommand(t *terminal, command polyad.Command) *cobra.Command {
	request := command.New()
	u := usages[command.Name]
	cmd := &cobra.Command{
		Use:               command.Name + " " + u.arguments,
		Aliases:           u.aliases,
		Short:             command.Purpose,
		Long:              wrap(spell.Flags(command.Description)),
		Example:           "  " + strings.Join(u.examples, "\n  "),
		ValidArgsFunction: completeExamples,
	}
	var arguments []*polyad.Option
	for _, option := range polyad.Options(request) {
		if option.Group == polyad.GroupArguments {
			arguments = append(arguments, option)
		} else {
			addFlag(cmd, option)
		}
	}
	t.addPrintFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, words []string) error {
		if err := setArguments(cmd, arguments, words); err != nil {
			return err
		}
		if u.needsOneOf != nil && !slices.ContainsFunc(u.needsOneOf, cmd.Flags().Changed) {
			return usagef("--%s is required", strings.Join(u.needsOneOf, " or --"))
		}
		if u.printsTable && !t.json && !cmd.Flags().Changed("output") {
			return t.runForTable(cmd.Context(), request)
		}
		return t.run(cmd.Context(), request)
	}
	return cmd
}

// setArguments gives each argument one word, and a list the rest.
func setArguments(cmd *cobra.Command, arguments []*polyad.Option, words []string) error {
	for _, argument := range arguments {
		taken := wordsFor(argument, words)
		if taken == 0 && argument.Required {
			return usagef("too few arguments for %q", cmd.Use)
		}
		for _, word := range words[:taken] {
			if err := argument.Set(word); err != nil {
				return usagef("%s: %w", argument.Name, err)
			}
		}
		words = words[taken:]
	}
	switch {
	case len(words) == 0:
		return nil
	case cmd.Flags().Changed("nonneg"):
		return usagef("too many arguments for %q; to list modes, write --nonneg=1,2", cmd.Use)
	}
	return usagef("the argument %q is one too many for %q", words[0], cmd.Use)
}

var shardName = regexp.MustCompile(`(?i)\.(tns|parquet|pq)`)

// wordsFor returns how many of the words are an argument's.
func wordsFor(argument *polyad.Option, words []string) int {
	isStray := func(word string) bool { return !shardName.MatchString(word) }
	switch {
	case !argument.List():
		return min(1, len(words))
	case argument.Name == "shards" && slices.ContainsFunc(words, isStray):
		return 0
	}
	return len(words)
}

// completeExamples has a shell complete the examples' names, or else files.
func completeExamples(_ *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var names []cobra.Completion
	for _, example := range synth.Examples() {
		name := "example:" + example.Name
		if len(args) == 0 && strings.HasPrefix(typed, "example") && strings.HasPrefix(name, typed) {
			names = append(names, cobra.CompletionWithDesc(name, example.Description))
		}
	}
	return names, cobra.ShellCompDirectiveDefault
}
