package parafac2

import (
	"fmt"
	"math"
	"slices"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/fitting"
	solve "github.com/polyad-go/polyad/internal/method/parafac2solve"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// Rows lists, for each sample of three-way data, the indices of the varying mode at which it has a known cell.
func Rows(x tensor.Tensor) [][]int {
	shape := x.Shape()
	rows := make([][]int, shape[model.SampleMode])
	if observed, ok := x.(*tensor.Observed); ok {
		index := observed.Cells().Index // in row-major order
		for e, i := range index[model.SampleMode] {
			row := int(index[model.VaryingMode][e])
			if own := rows[i]; len(own) == 0 || own[len(own)-1] != row {
				rows[i] = append(own, row)
			}
		}
		return rows
	}
	for i := range rows {
		rows[i] = numbers.Below(shape[model.VaryingMode])
		if dense, ok := x.(*tensor.Dense); ok {
			sample := sampleOf(dense, i)
			empty := func(row int) bool { return !slices.ContainsFunc(sample.Row(row), isKnown) }
			rows[i] = slices.DeleteFunc(rows[i], empty)
		}
	}
	return rows
}

func isKnown(v float64) bool { return !math.IsNaN(v) }

func sampleOf(x *tensor.Dense, i int) linalg.Matrix {
	length, channels := x.Shape()[model.VaryingMode], x.Shape()[model.ChannelMode]
	return linalg.Wrap(length, channels, x.Values()[i*length*channels:])
}

// layOut gives each sample a matrix of the rows at which it has data.
func (j *job) layOut() (err error) {
	x := j.Data.Tensor
	if _, sparse := x.(*tensor.Sparse); sparse {
		x, err = tensor.ToDense(x)
		if err != nil {
			return err
		}
	}
	j.rows = Rows(x)
	if err := j.checkSamples(); err != nil {
		return err
	}
	var matrices []linalg.Matrix
	switch x := x.(type) {
	case *tensor.Dense:
		matrices = j.denseSamples(x)
	case *tensor.Observed:
		matrices = j.listedSamples(x.Cells())
	}
	j.data = solve.NewData(j.Pool, matrices, j.Data.Norm, j.Data.Missing() == 0)
	return nil
}

// checkSamples refuses those that are too short for the rank, or too large for the memory.
func (j *job) checkSamples() error {
	const profileCopies = 3
	var short []int
	rows := 0.0
	for i, own := range j.rows {
		rows += float64(len(own))
		if len(own) < j.rank {
			short = append(short, i)
		}
	}
	shape, axes := j.Data.Shape(), j.Data.Axes()
	varying := fitting.ModeName(axes, model.VaryingMode)
	switch {
	case len(short) == len(j.rows) && j.projected == nil:
		return fitting.Refuse("rank", "must be at most the length of the shortest sample in %s, which is %d",
			varying, len(slices.MinFunc(j.rows, func(a, b []int) int { return len(a) - len(b) })))
	case len(short) > 0:
		return fmt.Errorf("at rank %d, each sample needs data at %s of %s, but there is less for %s; leave those out",
			j.rank, spell.Count(j.rank, "point"), varying, fitting.Labels(axes[model.SampleMode], short))
	}
	need := float64(j.rank) * (profileCopies*rows + tensor.Size(shape[:model.ChannelMode]))
	if j.Data.Missing() > 0 {
		need += 3 * rows * float64(shape[model.ChannelMode]) // a copy, and its holes' places and values
	}
	return memory.Check("the samples and their profiles", 8*need)
}

// denseSamples copies only the samples that have missing cells, other than at their ends.
func (j *job) denseSamples(x *tensor.Dense) []linalg.Matrix {
	matrices := make([]linalg.Matrix, len(j.rows))
	for i, rows := range j.rows {
		whole := sampleOf(x, i)
		matrices[i] = whole.RowRange(rows[0], rows[len(rows)-1]+1)
		if j.Data.Missing() == 0 || numbers.CountNaN(matrices[i].Data[:matrices[i].Rows*whole.Cols]) == 0 {
			continue
		}
		matrices[i] = linalg.New(len(rows), whole.Cols)
		for k, row := range rows {
			copy(matrices[i].Row(k), whole.Row(row))
		}
	}
	return matrices
}

func (j *job) listedSamples(cells tensor.Cells) []linalg.Matrix {
	matrices := make([]linalg.Matrix, len(j.rows))
	for i, rows := range j.rows {
		matrices[i] = linalg.New(len(rows), j.Data.Shape()[model.ChannelMode])
		matrices[i].Fill(math.NaN())
	}
	index := make([]int, 3)
	for e, v := range cells.Values {
		i := cells.At(e, index)[model.SampleMode]
		k, _ := slices.BinarySearch(j.rows[i], index[model.VaryingMode])
		matrices[i].Row(k)[index[model.ChannelMode]] = v
	}
	return matrices
}
