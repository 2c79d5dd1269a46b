package polyad

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/polyad-go/polyad/eeg"
	"github.com/polyad-go/polyad/internal/codec/table"
	"github.com/polyad-go/polyad/tensor"
)

// groupsByField takes the option for an event's field, unless it names a table or variable.
func (r *EEG) groupsByField(s *session) bool {
	info, err := os.Stat(r.Group)
	isTable := err == nil && !info.IsDir() || s.host.Tables[r.Group] != nil
	return r.Group != "" && !isTable && !strings.ContainsAny(r.Group, `:./\`)
}

// conditions returns nil unless the trials are grouped by a field.
func (r *EEG) conditions(s *session, recording *eeg.Recording) ([]string, error) {
	if !r.groupsByField(s) {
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

// listedGroups returns nil unless a file gives a group to each trial or subject of the axis.
func (r *EEG) listedGroups(s *session, members tensor.Axis, size int) ([]string, error) {
	if r.Group == "" || r.groupsByField(s) {
		return nil, nil
	}
	axis, err := r.readGroups(s, members, size)
	if err != nil {
		return nil, r.blameGroup(err)
	}
	groups := make([]string, size)
	for i := range groups {
		if axis.Titles != nil && axis.Titles[i] == "" {
			return nil, r.blameGroup(fmt.Errorf("it gives no group for %s %s", members.Name, members.Label(i)))
		}
		groups[i] = axis.Title(i)
	}
	if distinct, _ := table.Unite(groups); size > 2 && len(distinct) == size {
		err = fmt.Errorf("each %s would be a group of its own: choose a column with FILE:COLUMN", members.Name)
	}
	return groups, r.blameGroup(err)
}

// readGroups joins a file's rows to the members by a column of their names or numbers,
// and only without one by their order.
func (r *EEG) readGroups(s *session, members tensor.Axis, size int) (tensor.Axis, error) {
	numbered := members
	numbered.Labels = make([]string, size)
	for i := range size {
		numbered.Labels[i] = members.Label(i)
	}
	axis, err := s.readAxis(r.Group, r.Data.Path, numbered, size)
	if err != nil {
		axis, err = s.readAxis(r.Group, r.Data.Path, members, size)
	}
	return axis, cmp.Or(err, axis.Check(size))
}
