package cli

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// A holdOut is the cells of --test.
type holdOut struct {
	testPath string
	test     *tensor.Cells
	// ranksClicks says that the test cells of sparse data are ranked, and need no values.
	ranksClicks bool
	// hidden counts the test cells that the data had, and the fit does not see.
	hidden int
	score  *model.Score // once there is a model
}

func (j *fitJob) clicks() bool {
	_, sparse := j.data.Tensor.(*tensor.Sparse)
	return sparse && j.ranksClicks
}

// readTest reads the cells as the data was read from dataPath.
func (j *fitJob) readTest(dataPath string) error {
	if j.testPath == "" {
		return nil
	}
	o, err := j.input.optionsFor(j.testPath, dataPath, cmp.Or(j.input.whole, j.data))
	if err != nil {
		return err
	}
	o.CountRows = j.input.countsEvents()
	cells, err := j.loadCells(j.testPath, o)
	if err != nil {
		return err
	}
	if j.clicks() && cells.Values == nil {
		cells.Values = slices.Repeat([]float64{1}, cells.Len())
	}
	if !hasKnownValue(cells) {
		return fmt.Errorf("%s has no values to score", j.testPath)
	}
	if j.input.oneWay != nil {
		cells.Cells, err = tensor.SumMirrors(j.input.oneWay, cells.Cells, j.input.united)
		if err != nil {
			return err
		}
	}
	j.test, err = j.input.narrowCells(&cells.Cells)
	return err
}

// hideTest makes the test cells missing from the data, with their mirror cells.
func (j *fitJob) hideTest() error {
	if j.test == nil || j.input.symmetric == nil && j.testsOtherEvents() {
		return nil
	}
	x := j.data.Tensor
	*j.test = choose(*j.test, func(_ []int, v float64) bool { return !math.IsNaN(v) })
	rest, err := j.withoutTest(x)
	if err == nil && !slices.ContainsFunc(rest.Values(), isEntryOf(x)) {
		// The file is the whole truth, of which the data is a part.
		*j.test = choose(*j.test, func(index []int, _ float64) bool { return !isEntryOf(x)(valueAt(x, index)) })
		if j.test.Len() == 0 {
			return fmt.Errorf(
				"--test: %s has all of the data's cells, which leaves none to fit; predict scores a model on any cells",
				j.testPath,
			)
		}
		j.notef("%s has all of the data's cells, so only its other %s will be scored.",
			j.testPath, spell.Count(j.test.Len(), "cell"))
		rest, err = j.withoutTest(x)
	}
	if err != nil {
		return err
	}
	j.data.Tensor = rest
	if j.hidden > 0 {
		j.notef("Hid %s of the data from the fit, for --test.", spell.Count(j.hidden, "cell"))
	}
	return nil
}

// testsOtherEvents reports whether the test file adds to the data's cells rather
// than repeats them: the same cell has other events in another week. Of clicks,
// one that is still to come is a zero like any other, and one seen before is not scored.
func (j *fitJob) testsOtherEvents() bool {
	recounted := func(index []int, count float64) bool { return valueAt(j.data.Tensor, index) != count }
	return j.clicks() || j.input.countsEvents() && choose(*j.test, recounted).Len() > 0
}

func (j *fitJob) withoutTest(x tensor.Tensor) (tensor.Tensor, error) {
	cells := *j.test
	if j.input.symmetric != nil {
		cells = cells.Mirrored(j.input.united)
	}
	cells = choose(cells, func(index []int, _ float64) bool { return !math.IsNaN(valueAt(x, index)) })
	j.hidden = cells.Len()
	if j.hidden == 0 {
		return x, nil
	}
	repeats, err := cells.Merge(x.Shape(), tensor.First)
	j.hidden -= repeats
	if err != nil {
		return nil, err
	}
	return tensor.Hide(x, cells)
}

// isEntryOf returns whether a value of x is known and, if x is sparse, not zero.
func isEntryOf(x tensor.Tensor) func(float64) bool {
	_, sparse := x.(*tensor.Sparse)
	return func(v float64) bool { return !math.IsNaN(v) && (v != 0 || !sparse) }
}

// valueAt is x.At, but NaN for a label that x lacks.
func valueAt(x tensor.Tensor, index []int) float64 {
	if slices.Contains(index, tensor.Unseen) {
		return math.NaN()
	}
	return x.At(index...)
}
