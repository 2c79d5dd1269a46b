package polyad

import (
	"fmt"
	"slices"

	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/internal/distributed"
	"github.com/polyad-go/polyad/tensor"
)

// A holdOut is the cells on which a fit is tested.
type holdOut struct {
	test *tensor.Cells
	// testKeys tells apart the labels of the test cells that the data lacks, or is nil.
	testKeys map[int][]int32
	// ranksClicks says that the test cells of sparse data are ranked, and need no values.
	ranksClicks bool
	// hidden counts the test cells that the data had, and the fit does not see.
	hidden int
}

func (j *fitJob) hasClicks() bool {
	return distributed.Is[*tensor.Sparse](j.data.Tensor) && j.ranksClicks
}

// readTest reads the test cells as the data was read.
func (j *fitJob) readTest() error {
	if !j.Test.given() {
		return nil
	}
	o, err := j.reader.companionOptions(j.Test, j.data)
	if err != nil {
		return err
	}
	o.CountRows = j.reader.countsEvents()
	file, err := j.loadTestCells(j.Test, o)
	if err != nil {
		return err
	}
	cells := file.Cells
	if j.hasClicks() && cells.Values == nil {
		cells.Values = slices.Repeat([]float64{1}, cells.Len())
	}
	if !slices.ContainsFunc(cells.Values, isKnown) {
		return fmt.Errorf("%s has no values to score", j.Test)
	}
	if j.data.oneWay != nil {
		cells, err = tensor.SumMirrors(j.data.oneWay, cells, j.data.united)
		if err != nil {
			return err
		}
	}
	j.test, err = j.data.narrowCells(cells)
	if err == nil && j.reader.awaitsTest && len(j.reader.MinCells) > 0 {
		j.reader.awaitsTest = false
		if err := j.filterRareWithoutTest(); err != nil {
			return err
		}
		j.test, err = j.data.narrowCells(cells)
	}
	if err == nil && j.data.oneWay == nil && j.test.Len() == file.Len() {
		j.testKeys = file.Keys
	}
	return err
}

// hidesTest reports whether there are test cells that the data may have too.
func (j *fitJob) hidesTest() bool {
	return j.test != nil && (j.reader.Symmetric != nil || !j.testsOtherEvents())
}

// hideTest makes the test cells missing from the data, with their mirror cells.
func (j *fitJob) hideTest() error {
	if !j.hidesTest() {
		return nil
	}
	*j.test = j.test.Filter(func(_ []int, value float64) bool { return isKnown(value) })
	rest, err := j.withoutTest()
	if err == nil && !distributed.Contains(rest, isEntryOf(j.data.Tensor)) {
		rest, err = j.withoutOtherCells()
	}
	if err != nil {
		return err
	}
	j.data.Tensor = rest
	if j.hidden > 0 {
		j.notef("Hid %s of the data from the fit, for `test`.", spell.Count(j.hidden, "cell"))
	}
	return nil
}

// withoutOtherCells is withoutTest for a test that is the whole truth, of which the
// data is a part. It keeps only the test cells that the data lacks.
func (j *fitJob) withoutOtherCells() (tensor.Tensor, error) {
	x := j.data.Tensor
	isEntry := isEntryOf(x)
	*j.test = filterByData(*j.test, x, func(_, held float64) bool { return !isEntry(held) })
	if j.test.Len() == 0 {
		return nil, fmt.Errorf("`test`: %s has all of the data's cells, which leaves none to fit; "+
			"predict scores a model on any cells", j.Test)
	}
	j.notef("%s has all of the data's cells, so only its other %s will be scored.",
		j.Test, spell.Count(j.test.Len(), "cell"))
	return j.withoutTest()
}

// testsOtherEvents reports whether the test file adds to the data's cells rather
// than repeats them: the same cell has other events in another week. Of clicks,
// one that is still to come is a zero like any other, and one seen before is not scored.
func (j *fitJob) testsOtherEvents() bool {
	recounted := func(count, held float64) bool { return held != count }
	return j.hasClicks() || j.reader.countsEvents() && filterByData(*j.test, j.data.Tensor, recounted).Len() > 0
}

// withoutTest returns the data less the test cells, and counts those that it had.
func (j *fitJob) withoutTest() (tensor.Tensor, error) {
	x, cells := j.data.Tensor, *j.test
	if j.reader.Symmetric != nil {
		cells = cells.Mirrored(j.data.united)
	}
	cells = filterByData(cells, x, func(_, held float64) bool { return isKnown(held) })
	j.hidden = cells.Len()
	if j.hidden == 0 {
		return x, nil
	}
	repeats, err := cells.Merge(x.Shape(), tensor.First)
	if err != nil {
		return nil, err
	}
	j.hidden -= repeats
	return distributed.Hide(x, cells)
}

// filterByData returns the cells that are wanted, given each one's value and the one that x
// holds there, which is NaN for a label that x lacks.
func filterByData(cells tensor.Cells, x tensor.Tensor, wanted func(value, held float64) bool) tensor.Cells {
	held, e := distributed.ValuesAt(x, cells), -1
	return cells.Filter(func(_ []int, value float64) bool {
		e++
		return wanted(value, held[e])
	})
}

// isEntryOf returns whether a value of x is known and, if x is sparse, not zero.
func isEntryOf(x tensor.Tensor) func(float64) bool {
	sparse := distributed.Is[*tensor.Sparse](x)
	return func(v float64) bool { return isKnown(v) && (v != 0 || !sparse) }
}
