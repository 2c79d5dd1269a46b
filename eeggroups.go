package polyad

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/condition"
	"github.com/polyad-go/polyad/eeg"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

// A groupForm is a way in which eeg's option group can be written.
type groupForm int

const (
	ungrouped      groupForm = iota
	groupedByField           // FIELD, of the events
	groupedByTable           // FILE[:COLUMN], for the trials or subjects
	groupedByMode            // MODE=FILE[:COLUMN], as in any fit
)

func (r *EEG) groupForm(s *session) groupForm {
	file, _ := tensorio.SplitPath(r.Group)
	info, err := os.Stat(file)
	switch {
	case r.Group == "":
		return ungrouped
	case err == nil && !info.IsDir() || s.host.Tables[file] != nil:
		return groupedByTable
	case strings.Contains(r.Group, "="):
		return groupedByMode
	case strings.ContainsAny(r.Group, `:./\`):
		return groupedByTable
	}
	return groupedByField
}

// conditions returns nil unless the trials are grouped by a field.
func (r *EEG) conditions(s *session, recording *eeg.Recording) ([]string, error) {
	if r.groupForm(s) != groupedByField {
		return nil, nil
	}
	conditions, err := recording.Groups(r.Group)
	return conditions, r.blameGroup(err)
}

func (r *EEG) blameGroup(err error) error {
	if err != nil {
		return fmt.Errorf("`group` %s: %w", r.Group, err)
	}
	return nil
}

// listedGroups returns nil unless a file gives a group to each trial or subject of the
// axis. Numbers name groups too, unless one stands alone, as reaction times do.
func (r *EEG) listedGroups(s *session, members tensor.Axis, size int) ([]string, error) {
	if r.groupForm(s) != groupedByTable {
		return nil, nil
	}
	column, err := r.readGroups(s, members, size)
	if err != nil {
		return nil, r.blameGroup(err)
	}
	category := condition.Category(column.Name, column.Text)
	if !r.Average && category.Check() != nil && condition.Parse(column.Name, column.Text).Levels == nil {
		r.Group = string(ModeAt(-1)) + "=" + r.Group
		return nil, nil
	}
	if i := slices.Index(column.Text, ""); i >= 0 {
		return nil, r.blameGroup(fmt.Errorf("it gives no group for %s %s", members.Name, members.Label(i)))
	}
	if size > 2 && len(category.Levels) == size {
		return nil, r.blameGroup(category.Check())
	}
	return column.Text, nil
}

// readGroups joins a file's rows to the members by a column of their names or numbers,
// and only without one by their order.
func (r *EEG) readGroups(s *session, members tensor.Axis, size int) (tensorio.Column, error) {
	numbered := members
	numbered.Labels = tensorio.LabelColumns("", members, size)[0].Text
	column, err := s.readGroups(r.Group, "", numbered, size)
	if errors.Is(err, tensorio.ErrOtherLabels) {
		return s.readGroups(r.Group, "", members, size)
	}
	return column, err
}

// addConditions has the job relate the components to the groups. Since those also serve to
// average and colour the trials, a group of one is no reason to refuse them.
func (r *EEG) addConditions(j *fitJob, prepared *eeg.Prepared) {
	if r.groupForm(j.session) == groupedByMode {
		j.Group = append(slices.Clip(j.Group), r.Group)
	}
	if prepared.Groups == nil || r.NoFit {
		return
	}
	c := prepared.Condition()
	if err := c.Check(); err != nil {
		j.warn(r.blameGroup(err).Error())
	}
	j.conditions = append(j.conditions, modeCondition{c, len(prepared.Tensor.Shape()) - 1})
}

// strengthsByMode returns the scores of the modes after time, as eeg scales and signs them.
func strengthsByMode(prepared *eeg.Prepared, components []eeg.Component) map[int]*mat.Dense {
	strengths := map[int]*mat.Dense{}
	for k := range components[0].Strengths {
		strengths[prepared.TimeMode+1+k] = eeg.Strengths(components, k)
	}
	return strengths
}
