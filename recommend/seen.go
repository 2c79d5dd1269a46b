package recommend

import (
	"slices"

	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// Modes guesses the modes of the users and of the items: the first two that are
// not times.
func Modes(axes []tensor.Axis) (user, item int) {
	modes := timesLast(axes)
	return modes[0], modes[1]
}

func timesLast(axes []tensor.Axis) []int {
	var plain, times []int
	for mode, axis := range axes {
		if axis.Bin == "" {
			plain = append(plain, mode)
		} else {
			times = append(times, mode)
		}
	}
	return append(plain, times...)
}

// userMode guesses the mode of the users, preferring one that is given.
func userMode(m *model.Model, item int, given []int) int {
	others := slices.DeleteFunc(timesLast(m.Axes), func(mode int) bool { return mode == item })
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
	if len(m.Axes[a].Labels) == 0 || !slices.Equal(m.Axes[a].Labels, m.Axes[b].Labels) {
		return false
	}
	for e := 0; m.Seen != nil && !m.ZerosKnown && e < len(m.Seen[a]); e++ {
		if m.Seen[a][e] == m.Seen[b][e] {
			return false
		}
	}
	return true
}

// histories returns the items that each user has seen in any context, ascending.
func histories(m *model.Model, user, item int) [][]int32 {
	seen := make([][]int32, m.Shape()[user])
	for e := 0; m.Seen != nil && e < len(m.Seen[user]); e++ {
		seen[m.Seen[user][e]] = append(seen[m.Seen[user][e]], m.Seen[item][e])
	}
	for u := range seen {
		slices.Sort(seen[u])
		seen[u] = slices.Compact(seen[u])
	}
	return seen
}

// contexts returns the distinct combinations of the free modes that occur with
// the contexts given, or with any if there are none such. The given modes have
// their own index in each, and the other modes have 0.
func contexts(m *model.Model, free []int, given map[int]int, user int) (cells tensor.Cells, err error) {
	if m.Seen == nil || len(free) == 0 {
		cells, err = everyCombination(m.Shape(), free)
	} else {
		cells = occurring(m, free, given, user)
		if cells.Len() == 0 {
			cells = occurring(m, free, nil, user)
		}
	}
	if err != nil {
		return cells, err
	}
	_, err = cells.Merge(m.Shape(), tensor.First)
	for mode, i := range given {
		cells.Index[mode] = slices.Repeat([]int32{int32(i)}, cells.Len())
	}
	return cells, err
}

func occurring(m *model.Model, free []int, given map[int]int, user int) tensor.Cells {
	cells := tensor.Cells{Index: make([][]int32, len(m.Seen))}
	index := make([]int, len(m.Seen))
	for e := range m.Seen[0] {
		matches := true
		for mode, i := range given {
			matches = matches && (mode == user || int(m.Seen[mode][e]) == i)
		}
		for _, mode := range free {
			index[mode] = int(m.Seen[mode][e])
		}
		if matches {
			cells.Append(index, 0)
		}
	}
	return cells
}

func everyCombination(shape, free []int) (tensor.Cells, error) {
	const most = 1 << 20
	sizes := slices.Repeat([]int{1}, len(shape))
	for _, mode := range free {
		sizes[mode] = shape[mode]
	}
	cells := tensor.Cells{Index: make([][]int32, len(shape))}
	index := make([]int, len(shape))
	if tensor.Size(sizes) > most {
		return cells, tooManyContexts(tensor.Size(sizes))
	}
	for k := range int(tensor.Size(sizes)) {
		cells.Append(tensor.Unravel(index, sizes, k), 0)
	}
	return cells, nil
}

func tooManyContexts(count float64) error {
	return fitting.Refuse("for",
		"the other modes have %.3g combinations to average over: give a label for more of them",
		count)
}
