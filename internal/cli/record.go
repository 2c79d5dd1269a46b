package cli

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// stamped returns m with what only the command knows of its origin.
func (j *fitJob) stamped(m *model.Model) *model.Model {
	stamped, run := *m, *m.Run
	stamped.Run, stamped.IndexBase, run.Command = &run, j.data.IndexBase, commandLine(j.cmd, j.replayed)
	run.United = j.input.united
	if j.hidden > 0 {
		run.Command = append(run.Command, "--test="+j.cmd.Flag("test").Value.String())
	}
	if x := j.data.Tensor; x != nil && m.Seen == nil && j.output != "" && remembered(x, run.United != nil) {
		_ = stamped.Remember(x) // side matrices may have changed the shape, and then recommend says so
	}
	return &stamped
}

// remembered reports whether a model keeps the cells of x for recommend: where
// some are left to recommend, and they do not make its file huge.
func remembered(x tensor.Tensor, network bool) bool {
	const mostCells = 1 << 22
	_, dense := x.(*tensor.Dense)
	return len(x.Values()) <= mostCells && (!dense || network || len(x.Shape()) == 2 && x.Missing() > 0)
}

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
	return m.Run != nil &&
		slices.ContainsFunc(m.Run.Command, func(word string) bool { return strings.HasPrefix(word, "--"+flag+"=") })
}

// hid reports whether a model's fit hid the cells of a test file of that name.
func hid(m *model.Model, path string) bool {
	return m.Run != nil && slices.ContainsFunc(m.Run.Command, func(word string) bool {
		hidden, ok := strings.CutPrefix(word, "--test=")
		return ok && filepath.Base(hidden) == filepath.Base(path)
	})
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
