package polyad

import (
	"slices"
	"strings"

	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
)

// withRecord returns m with the record of what was done to its data, and of the
// command that repeats the fit.
func (j *fitJob) withRecord(m *model.Model) *model.Model {
	run := *m.Run
	run.Treatment = j.treatment()
	run.Command = j.commandLine(j.replayed, j.hidden > 0)
	recorded := *m
	recorded.Run = &run
	recorded.IndexBase = j.data.IndexBase
	if j.data.Tensor != nil {
		fitting.Remember(&recorded, j.data.Tensor, j.data.united)
	}
	return &recorded
}

func (j *fitJob) treatment() model.Treatment {
	t := model.Treatment{Source: j.source.String(), Excluded: j.reader.Exclude, Mirrored: j.reader.Symmetric != nil}
	t.Corrections = j.data.corrections
	if j.hidden > 0 {
		t.Hidden = j.Test.String()
	}
	for _, option := range optionsOf(&j.reader.Reading).all {
		if option.Given() {
			t.AddReading(option.Name, option.Texts()...)
		}
	}
	return t
}

// commandLine returns a command that repeats a fit, or nil if that had values in memory.
// Its flags have one order and spelling, and leave out where results go, so that the
// same fit saves the same bytes. Fitting flags that were not given come from the run
// that is replayed, if there is one. The test is named if it changed the data.
func (s *session) commandLine(replayed *model.Model, withTest bool) []string {
	if len(s.host.Tables) > 0 || slices.ContainsFunc(s.options.sources(), (*Source).inMemory) {
		return nil
	}
	words := []string{"polyad", s.command}
	for _, group := range []Group{GroupArguments, GroupPreparation, GroupFitting, GroupInput} {
		for _, option := range s.options.all {
			if option.Group == group {
				words = append(words, option.flags(replayed)...)
			}
		}
	}
	for _, name := range []string{"bootstrap", "samples"} { // outputs that are part of the model
		if s.options.given(name) {
			words = append(words, s.options.find(name).flags(nil)...)
		}
	}
	if withTest {
		words = append(words, s.options.find("test").flags(nil)...)
	}
	return withoutIdleReadAs(words)
}

// flags returns the words that give an option its value on a command line.
func (o *Option) flags(replayed *model.Model) (words []string) {
	if o.Group == GroupArguments {
		return o.Texts()
	}
	prefix := "--" + o.Name + "="
	if o.Group == GroupFitting && !o.Given() && replayed != nil && replayed.Run != nil {
		isOther := func(word string) bool { return !strings.HasPrefix(word, prefix) }
		return slices.DeleteFunc(slices.Clone(replayed.Run.Command), isOther)
	}
	for _, text := range o.Texts() {
		if text != o.usual {
			words = append(words, prefix+text)
		}
	}
	return words
}
