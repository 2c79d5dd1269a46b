package report

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/cluster"
	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/distributed"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// maxClustered is the most rows, and columns, in the clustered heat map.
const maxClustered = 400

// clustered shows the matrix of an NMF with both sides in the order of a tree.
func (s *subject) clustered(ctx context.Context) (Section, error) {
	if s.Kind != model.NMF {
		return Section{}, nil
	}
	kept := [2][]int{s.modes[0].representatives(), s.modes[1].representatives()}
	var trees [2]*cluster.Tree
	var axes [2]Axis
	var colors [2][]Color
	for n, m := range s.modes {
		part := *s.Model
		part.Factors = slices.Clone(s.Factors)
		part.Factors[n] = numbers.PickRows(m.factor, kept[n])
		result, err := cluster.Mode(ctx, &part, n, cluster.Options{By: cluster.ByTree})
		if err != nil {
			return Section{}, err
		}
		trees[n] = result.Tree
		axes[n] = Axis{Title: m.name, Labels: m.titles(kept[n])}
		for _, group := range largestComponents(ctx, &part, n) {
			colors[n] = append(colors[n], cmp.Or(Color(group+1), Grey))
		}
		if len(kept[n]) < m.size {
			axes[n].Title += fmt.Sprintf(" (%d leading, of %d)", len(kept[n]), m.size)
		}
	}
	values, what, err := s.submatrix(kept[0], kept[1])
	if err != nil {
		return Section{}, err
	}
	if long := slices.Index(s.Shape(), slices.Max(s.Shape())); evenOut(values, long) {
		what += fmt.Sprintf(" (each %s scaled to a peak of 1)", []string{"row", "column"}[long])
	}
	return Section{"Clusters", []Block{Figure{
		Name: "clusters",
		Caption: fmt.Sprintf("%s, with rows and columns ordered by Ward's clustering of their component profiles. "+
			"The strips give each one's largest component. "+
			"The colour scale ends at the 98th percentile of the positive values.", what),
		Panels: []Panel{HeatMap{
			Y:            axes[0],
			X:            axes[1],
			Z:            robustRange(values.RawMatrix().Data),
			Values:       values,
			RowTree:      trees[0],
			ColumnTree:   trees[1],
			RowColors:    colors[0],
			ColumnColors: colors[1],
		}},
	}}}, nil
}

func largestComponents(ctx context.Context, m *model.Model, mode int) []int {
	result, _ := cluster.Mode(ctx, m, mode, cluster.Options{By: cluster.ByComponent}) // which every mode allows
	return result.Groups
}

// representatives returns every index, or of a long mode the leaders of each component.
func (m mode) representatives() []int {
	if m.size > maxClustered {
		leaders := numbers.Leading(m.factor, min(m.rank, maxClustered), maxClustered)
		if rows := union(leaders, maxClustered); len(rows) > 0 {
			return rows
		}
	}
	return numbers.Below(min(m.size, maxClustered))
}

// submatrix returns some cells of the data, or without data of the model.
func (s *subject) submatrix(rows, columns []int) (values *mat.Dense, what string, err error) {
	values = mat.NewDense(len(rows), len(columns), nil)
	cells := tensor.Cells{Index: make([][]int32, 2)}
	for _, i := range rows {
		for _, j := range columns {
			cells.Append([]int{i, j}, 0)
		}
	}
	if s.data != nil {
		copy(values.RawMatrix().Data, distributed.ValuesAt(s.data, cells))
		return values, "The data", nil
	}
	predicted, err := s.Predict(cells)
	copy(values.RawMatrix().Data, predicted)
	return values, "The model's values", err
}

// evenOut scales each row (mode 0) or column to a peak of 1, if the peaks differ
// so much, as those of genes do, that most would be lost on a common scale.
func evenOut(values *mat.Dense, mode int) (scaled bool) {
	const uneven = 4 // between the 10th and 90th percentiles
	rows, cols := values.Dims()
	peaks := make([]float64, []int{rows, cols}[mode])
	for k, v := range values.RawMatrix().Data {
		if at := []int{k / cols, k % cols}[mode]; math.Abs(v) > peaks[at] {
			peaks[at] = math.Abs(v)
		}
	}
	if sorted := slices.Sorted(slices.Values(peaks)); sorted[len(peaks)*9/10] <= uneven*sorted[len(peaks)/10] {
		return false
	}
	values.Apply(func(i, j int, v float64) float64 { return v / cmp.Or(peaks[[]int{i, j}[mode]], 1) }, values)
	return true
}

// robustRange keeps a few large values from washing out the rest.
func robustRange(values []float64) Axis {
	positive := slices.DeleteFunc(slices.Clone(values), func(v float64) bool { return v <= 0 || math.IsNaN(v) })
	if len(positive) == 0 {
		return Axis{}
	}
	slices.Sort(positive)
	return Axis{Max: positive[len(positive)*98/100]}
}
