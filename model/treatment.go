package model

import (
	"path/filepath"
	"slices"
	"strings"
)

// A Treatment records what was done to the data between its source and the fit.
// [Preprocessing] holds what was done to the values.
type Treatment struct {
	// Source is the path of the data, or what data in memory was called.
	Source string `json:"source,omitempty"`
	// Reading holds the options by which it was read, each with its values as typed.
	Reading map[string][]string `json:"reading,omitempty"`
	// Excluded lists the slices that were left out, as MODE=LABELS.
	Excluded []string `json:"excluded,omitempty"`
	// Mirrored says that the links between the run's united modes count in both directions.
	Mirrored bool `json:"mirrored,omitempty"`
	// Hidden names the source of the test cells, if the data had some and they were hidden.
	Hidden string `json:"hidden,omitempty"`
	// Corrections is nil unless a field's command made the data from an instrument's readings.
	Corrections *Corrections `json:"corrections,omitempty"`
}

// Corrections record how an instrument's readings became the data, so that new samples
// can be corrected alike.
type Corrections struct {
	// Command is the one that corrected them, such as "eem".
	Command string `json:"command"`
	// Options holds its options, each with its values as typed.
	Options map[string][]string `json:"options,omitempty"`
	// Curves holds, by option, the coordinates and values that a file of factors gave.
	Curves map[string][2][]float64 `json:"curves,omitempty"`
	// FromArray says that the readings were one array, and not the instrument's files.
	FromArray bool `json:"from_array,omitempty"`
	// Steps says what was done, in order. Files of the first release do not have it.
	Steps []string `json:"steps,omitempty"`
}

// Treatment returns the record of what was done to the model's data, which may be empty.
func (m *Model) Treatment() Treatment {
	if m.Run == nil {
		return Treatment{}
	}
	return m.Run.Treatment
}

// AddReading records values of an option by which the data was read.
func (t *Treatment) AddReading(option string, values ...string) {
	if t.Reading == nil {
		t.Reading = map[string][]string{}
	}
	t.Reading[option] = append(t.Reading[option], values...)
}

// readingFlags are those that said how to read data in files of the first release.
var readingFlags = strings.Fields(`var shape index-base absent missing repeats modes value same-labels symmetric
	exclude ignore header row-labels sheet encoding zone date-order decimal axis`)

// TreatmentOf derives the record from a run's command, which is all that files of
// the first release keep: polyad, the command's name, its arguments, and then each
// flag as --NAME=VALUE.
func TreatmentOf(command []string) (t Treatment) {
	if len(command) < 3 {
		return t
	}
	t.Source = command[2]
	flags := map[string][]string{}
	for _, word := range command[3:] {
		flag, value, _ := strings.Cut(word, "=")
		name, isFlag := strings.CutPrefix(flag, "--")
		switch {
		case isFlag && name == "test":
			t.Hidden = value
		case isFlag && slices.Contains(readingFlags, name):
			t.AddReading(name, value)
		case isFlag:
			flags[name] = append(flags[name], value)
		}
	}
	if command[1] == "eem" {
		fromArray := slices.Contains([]string{".npy", ".npz", ".mat"}, filepath.Ext(t.Source))
		t.Corrections = &Corrections{Command: command[1], Options: flags, FromArray: fromArray}
	}
	t.Excluded = t.Reading["exclude"]
	t.Mirrored = t.Reading["symmetric"] != nil
	return t
}
