package recommend

import (
	"maps"
	"slices"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/codec/history"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// Modes guesses the modes of the users and of the items: the first two that are
// not times.
func Modes(axes []tensor.Axis) (user, item int) {
	modes := history.TimesLast(axes)
	return modes[0], modes[1]
}

// findModes returns the modes of the users and of the items.
func (o Options) findModes(m *model.Model) (user, item int, err error) {
	given, err := findAll(m.Axes, "for", o.Given)
	if err != nil {
		return 0, 0, err
	}
	taken := slices.Collect(maps.Keys(given))
	if o.User != "" {
		user, err = tensor.Find(m.Axes, o.User)
		if err != nil {
			return 0, 0, fitting.Blame("user", err)
		}
		taken = append(taken, user)
	}
	item = itemMode(m, taken)
	if o.Item != "" {
		item, err = tensor.Find(m.Axes, o.Item)
		if err != nil {
			return 0, 0, fitting.Blame("mode", err)
		}
	}
	if o.User == "" {
		user = userMode(m, item, taken)
	}
	return user, item, nil
}

// findAll returns the names of some modes, by mode.
func findAll(axes []tensor.Axis, option string, names []string) (map[int]string, error) {
	found := map[int]string{}
	for _, name := range names {
		mode, err := tensor.Find(axes, name)
		if err != nil {
			return nil, fitting.Blame(option, err)
		}
		if _, twice := found[mode]; twice {
			return nil, fitting.Refuse(option, "%s is given twice", fitting.ModeName(axes, mode))
		}
		found[mode] = name
	}
	return found, nil
}

// itemMode guesses the mode to rank: that of the items, unless it is taken.
func itemMode(m *model.Model, taken []int) int {
	user, item := Modes(m.Axes)
	for _, mode := range append([]int{item, user}, numbers.Below(len(m.Axes))...) {
		if !slices.Contains(taken, mode) {
			return mode
		}
	}
	return item
}

// userMode guesses the mode of the users, preferring one that is given.
func userMode(m *model.Model, item int, given []int) int {
	others := slices.DeleteFunc(history.TimesLast(m.Axes), func(mode int) bool { return mode == item })
	if k := slices.IndexFunc(others, func(mode int) bool { return isNetwork(m, mode, item) }); k >= 0 {
		return others[k]
	}
	first := others[0]
	largest := others[0]
	shape := m.Shape()
	for _, mode := range others {
		if m.Axes[mode].Bin == "" && shape[mode] > shape[largest] {
			largest = mode
		}
	}
	// A context that comes first has far fewer labels than there are users.
	const fewLabels = 8
	if slices.Contains(given, first) == slices.Contains(given, largest) {
		if shape[first] < fewLabels && shape[largest] > fewLabels*shape[first] {
			return largest
		}
	} else if slices.Contains(given, largest) {
		return largest
	}
	return first
}

// isNetwork reports whether two modes are the same things, as senders and
// receivers are. Users and items that are merely numbered alike show that by
// ratings on the diagonal.
func isNetwork(m *model.Model, a, b int) bool {
	if m.Run.Unites(a, b) && m.Shape()[a] == m.Shape()[b] {
		return true
	}
	if !haveSameLabels(m, a, b) {
		return false
	}
	for e := 0; m.Seen != nil && !m.ZerosKnown && e < len(m.Seen[a]); e++ {
		if m.Seen[a][e] == m.Seen[b][e] {
			return false
		}
	}
	return true
}

func haveSameLabels(m *model.Model, a, b int) bool {
	return len(m.Axes[a].Labels) > 0 && slices.Equal(m.Axes[a].Labels, m.Axes[b].Labels)
}

// mayBeNetwork reports whether isNetwork would look at the seen cells of any two modes.
func mayBeNetwork(m *model.Model) bool {
	for a := range m.Axes {
		for b := range a {
			if !m.ZerosKnown && haveSameLabels(m, a, b) {
				return true
			}
		}
	}
	return false
}
