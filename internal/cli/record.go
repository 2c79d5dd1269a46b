package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/polyad-go/polyad/model"
)

// commandLine returns a command that repeats a fit. Its flags have one order
// and spelling, and leave out where results go, so that the same fit saves the
// same bytes. Fitting flags that were not given come from the run being
// replayed, if there is one.
func commandLine(cmd *cobra.Command, replayed *model.Model) []string {
	var earlier []string
	if replayed != nil && replayed.Run != nil {
		earlier = replayed.Run.Command
	}
	words := slices.Concat(strings.Fields(cmd.CommandPath()), cmd.Flags().Args())
	for _, g := range []flagGroup{groupPrepare, groupFitting, groupInput} {
		g.of(cmd).VisitAll(func(f *pflag.Flag) {
			prefix := "--" + f.Name + "="
			for _, value := range givenValues(f) {
				words = append(words, prefix+value)
			}
			for _, word := range earlier {
				if g == groupFitting && !f.Changed && strings.HasPrefix(word, prefix) {
					words = append(words, word)
				}
			}
		})
	}
	return words
}

// ranWith reports whether the command that fitted a model had a flag.
func ranWith(m *model.Model, flag string) bool {
	return m.Run != nil && slices.ContainsFunc(m.Run.Command, func(word string) bool { return strings.HasPrefix(word, "--"+flag+"=") })
}

// givenValues returns what to type, once for each, to give a flag its value.
func givenValues(f *pflag.Flag) []string {
	text := f.Value.String()
	list, isList := f.Value.(pflag.SliceValue)
	switch {
	case !f.Changed || text == f.DefValue && text != "0": // a default of 0 stands for none
		return nil
	case f.Value.Type() == "stringArray":
		return list.GetSlice()
	case isList:
		return []string{text[1 : len(text)-1]} // without the brackets
	}
	return []string{text}
}
