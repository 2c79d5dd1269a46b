package report

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/tensor"
)

// core shows the first slices of a Tucker core, and lists its largest entries.
func (s *subject) core() Section {
	if !s.Kind.HasCore() {
		return Section{}
	}
	ranks, values := s.Ranks(), s.Core.Values()
	count := int(tensor.Size(ranks[2:]))
	shown := min(count, rowsPerFigure)
	reach := floats.Norm(values, math.Inf(1))
	figure := Figure{
		Name: "core",
		Caption: "The core, which says how strongly the components of the modes interact." + firstOf(shown, count,
			"slices"),
	}
	for k := range shown {
		slice := mat.NewDense(ranks[0], ranks[1], nil)
		slice.Apply(func(i, j int, _ float64) float64 { return values[(i*ranks[1]+j)*count+k] }, slice)
		panel := HeatMap{
			X:      Axis{Title: s.modes[1].name + " component"},
			Y:      Axis{Title: s.modes[0].name + " component"},
			Z:      Axis{Min: -reach, Max: reach},
			Values: slice,
		}
		for n, r := range tensor.Unravel(make([]int, len(ranks)-2), ranks[2:], k) {
			panel.Title += fmt.Sprintf("%s component %d ", s.modes[n+2].name, r+1)
		}
		figure.Panels = append(figure.Panels, panel)
	}
	table := Table{
		Caption: "The largest entries, with their shares of the core's sum of squares.",
		Header:  []string{"Components", "Value", "Share", "Running total"},
	}
	norm, total := s.Core.Norm(), 0.0
	for _, e := range numbers.Leading(mat.NewDense(len(values), 1, values), 1, leaders)[0] {
		share := (values[e] / norm) * (values[e] / norm)
		total += share
		index := tensor.Unravel(make([]int, len(ranks)), ranks, e)
		row := []string{tensor.FormatIndex(index), Number(values[e]), percent(share), percent(total)}
		table.Rows = append(table.Rows, row)
	}
	return Section{"Core", []Block{figure, table}}
}
