package fitting

import (
	"fmt"
	"math"

	"github.com/polyad-go/polyad/internal/engine/normal"
	"github.com/polyad-go/polyad/tensor"
)

// addGraph adds a square matrix of similarities. They are made symmetric, and
// scaled so that the average row's sum is the weight.
func (c *Coupling) addGraph(side tensor.Side) error {
	err := c.check(side, 1)
	if err != nil {
		return err
	}
	mode := side.Modes[0]
	if c.Graphs[mode] != nil {
		return fmt.Errorf("%s has two matrices", ModeName(c.Tensor.Axes(), mode))
	}
	side, err = c.match(side, []int{mode, mode})
	if err != nil {
		return err
	}
	size, total := c.Tensor.Shape()[mode], 0.0
	edges := tensor.Cells{Index: make([][]int32, 2)}
	for index, v := range side.Data.All() {
		if v < 0 || math.IsInf(v, 0) {
			return fmt.Errorf("the similarity at %s is %v, but must be finite, and 0 or more",
				tensor.FormatIndex(index), v)
		}
		if v > 0 && index[0] != index[1] {
			edges.Append(index, v)
			edges.Append([]int{index[1], index[0]}, v)
			total += 2 * v
		}
	}
	if total == 0 {
		return fmt.Errorf("the matrix says of no two labels that they are alike")
	}
	if _, err := edges.Merge([]int{size, size}, tensor.Sum); err != nil {
		return err
	}
	graph := &normal.Graph{Starts: make([]int, size+1), To: edges.Index[1], Weights: edges.Values}
	for e, from := range edges.Index[0] {
		graph.Starts[from+1]++
		graph.Weights[e] *= side.Weight * float64(size) / total
	}
	for i := range size {
		graph.Starts[i+1] += graph.Starts[i]
	}
	c.Graphs[mode] = graph
	return nil
}
