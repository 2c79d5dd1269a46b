package recommend

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/codec/history"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// An average is the contexts over which a list's scores are averaged.
type average struct {
	count int
	// assumed says that they are all the combinations, for want of those that occur.
	assumed bool
	// If the model is separable, expected is the mix of its predictions, and summary
	// that of its own components. They differ if it has draws.
	expected, summary mix
	// cells lists the contexts, if it is not.
	cells tensor.Cells
}

// An averager finds the average over some modes, given labels of any of them.
type averager struct {
	model *model.Model
	// modes lists those on which the model's values depend, and idle the others.
	modes, idle []int
	// occurring returns their distinct combinations in the data, or nil.
	occurring func() ([][]int32, error)

	mutex sync.Mutex
	// known holds averages that were costly to find, by the labels given.
	known map[string]*average
}

// newAverager returns the averager over all but some modes.
func newAverager(m *model.Model, seen *records, besides ...int) *averager {
	a := &averager{model: m, modes: history.ContextModes(m, besides...), known: map[string]*average{}}
	a.idle = slices.DeleteFunc(numbers.Below(len(m.Factors)), func(mode int) bool {
		return slices.Contains(a.modes, mode) || slices.Contains(besides, mode)
	})
	a.occurring = sync.OnceValues(func() ([][]int32, error) {
		columns, err := seen.combinations(a.modes)
		return a.inEverySliceToCome(columns), err
	})
	return a
}

// inEverySliceToCome repeats the contexts of a forecast's first slice in the others.
func (a *averager) inEverySliceToCome(columns [][]int32) [][]int32 {
	run := a.model.Run
	if columns == nil || run == nil || run.Continued == nil || !slices.Contains(a.modes, *run.Continued) {
		return columns
	}
	repeated := make([][]int32, len(columns))
	for step := range a.model.Shape()[*run.Continued] {
		for k, column := range columns {
			if a.modes[k] == *run.Continued {
				column = slices.Repeat([]int32{int32(step)}, len(column))
			}
			repeated[k] = append(repeated[k], column...)
		}
	}
	return repeated
}

// given returns the average over the distinct combinations of the modes that are not
// given: those that occur with the indices given or, if none does, with any.
func (a *averager) given(indices map[int]int) (*average, error) {
	wanted := slices.Repeat([]int32{tensor.Unseen}, len(a.modes))
	for k, mode := range a.modes {
		if i, ok := indices[mode]; ok {
			wanted[k] = int32(i)
		}
	}
	if !slices.Contains(wanted, tensor.Unseen) {
		return a.over(withIndices(make([][]int32, len(wanted)), wanted, 1), 1), nil
	}
	key := fmt.Sprint(wanted)
	if found := a.recall(key); found != nil {
		return found, nil
	}
	found, err := a.find(wanted)
	if err != nil {
		return nil, err
	}
	a.remember(key, found)
	return found, nil
}

func (a *averager) recall(key string) *average {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	return a.known[key]
}

func (a *averager) remember(key string, found *average) {
	const mostKnown = 1 << 12
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if len(a.known) == mostKnown {
		clear(a.known)
	}
	a.known[key] = found
}

// find returns the average over the modes in which wanted has no index.
func (a *averager) find(wanted []int32) (*average, error) {
	free := slices.DeleteFunc(numbers.Below(len(wanted)), func(k int) bool { return wanted[k] != tensor.Unseen })
	sizes := numbers.Pick(a.model.Shape(), numbers.Pick(a.modes, free))
	occurring, err := a.occurring()
	if errors.Is(err, model.ErrNoRecords) {
		name := fitting.ModeName(a.model.Axes, a.modes[free[0]])
		return nil, fmt.Errorf("without `for` on %s, scores are averaged over the contexts that occur, but %w",
			name, err)
	}
	if err != nil {
		return nil, err
	}
	var combinations [][]int32
	if occurring == nil {
		combinations, err = everyCombination(sizes)
	} else {
		combinations, err = history.Distinct(numbers.Pick(matching(occurring, wanted), free), sizes)
	}
	if err != nil {
		return nil, err
	}
	columns := make([][]int32, len(wanted))
	for at, k := range free {
		columns[k] = combinations[at]
	}
	count := len(combinations[0])
	found := a.over(withIndices(columns, wanted, count), count)
	found.assumed = occurring == nil
	return found, nil
}

// matching returns the rows that have the wanted indices, or all if none has.
func matching(columns [][]int32, wanted []int32) [][]int32 {
	rows := numbers.Below(len(columns[0]))
	for k, i := range wanted {
		if i != tensor.Unseen {
			rows = slices.DeleteFunc(rows, func(e int) bool { return columns[k][e] != i })
		}
	}
	if len(rows) == 0 {
		return columns
	}
	matches := make([][]int32, len(columns))
	for k, column := range columns {
		matches[k] = numbers.Pick(column, rows)
	}
	return matches
}

// withIndices fills the columns that are nil with their wanted index.
func withIndices(columns [][]int32, wanted []int32, count int) [][]int32 {
	for k, column := range columns {
		if column == nil {
			columns[k] = slices.Repeat(wanted[k:k+1], count)
		}
	}
	return columns
}

func everyCombination(sizes []int) ([][]int32, error) {
	count := tensor.Size(sizes)
	if count > history.FewCombinations {
		return nil, tooManyContexts(count)
	}
	cells := tensor.Cells{Index: make([][]int32, len(sizes))}
	index := make([]int, len(sizes))
	for place := range int(count) {
		cells.Append(tensor.Unravel(index, sizes, place), 0)
	}
	return cells.Index, nil
}

func tooManyContexts(count float64) error {
	return fitting.Refuse("for",
		"the other modes have %.3g combinations to average over: give a label for more of them", count)
}

// over returns the average over that many contexts, given a column for each mode.
func (a *averager) over(columns [][]int32, count int) *average {
	found := &average{count: count}
	if !isSeparable(a.model) {
		found.cells.Index = slices.Repeat([][]int32{make([]int32, count)}, len(a.model.Factors))
		found.cells.Values = make([]float64, count)
		for k, mode := range a.modes {
			found.cells.Index[mode] = columns[k]
		}
		return found
	}
	found.summary = a.mix(a.model, columns, count)
	found.expected = found.summary
	if a.model.Draws != nil {
		found.expected = a.mix(a.model.Expected(), columns, count)
	}
	return found
}

// isSeparable reports whether the contexts can be averaged once for all items.
func isSeparable(m *model.Model) bool {
	p := m.Preprocessing
	return m.Kind.IsCP() && !m.HasOverrides() && (p == nil || !p.NamesModes())
}

func (a *averager) mix(m *model.Model, columns [][]int32, count int) mix {
	common := mix{slices.Clone(m.Weights), m.Mean}
	for _, mode := range a.idle {
		common.join(rowOf(m, mode, 0))
	}
	mean := mix{weights: make([]float64, len(m.Weights))}
	one := mix{weights: make([]float64, len(m.Weights))}
	for e := range count {
		copy(one.weights, common.weights)
		one.level = common.level
		for k, mode := range a.modes {
			one.join(rowOf(m, mode, int(columns[k][e])))
		}
		floats.AddScaled(mean.weights, 1/float64(count), one.weights)
		mean.level += one.level / float64(count)
	}
	return mean
}
