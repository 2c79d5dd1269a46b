package tensor

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/polyad-go/polyad/internal/base/pool"
)

// Repeats is a rule for combining the values given for one cell. The zero value
// means [Sum].
type Repeats string

// The rules for repeated cells.
const (
	Sum   Repeats = "sum"
	Mean  Repeats = "mean"
	Min   Repeats = "min"
	Max   Repeats = "max"
	First Repeats = "first"
	Last  Repeats = "last"
)

// combiners holds how each rule joins its result so far with the nth value.
var combiners = map[Repeats]func(sofar, v, n float64) float64{
	Sum:   func(sofar, v, _ float64) float64 { return sofar + v },
	Mean:  func(sofar, v, n float64) float64 { return (sofar*(n-1) + v) / n },
	Min:   func(sofar, v, _ float64) float64 { return min(sofar, v) },
	Max:   func(sofar, v, _ float64) float64 { return max(sofar, v) },
	First: func(sofar, _, _ float64) float64 { return sofar },
	Last:  func(_, v, _ float64) float64 { return v },
}

// Merge sorts the cells in place into row-major order and combines those that
// share a position. The result is NaN only where all of them are. It returns how
// many cells were merged away.
func (c *Cells) Merge(shape []int, rule Repeats) (repeats int, err error) {
	join, ok := combiners[cmp.Or(rule, Sum)]
	if !ok {
		return 0, fmt.Errorf("there is no rule %q for repeated cells: use sum, mean, min, max, first or last", rule)
	}
	if err := CheckShape(shape); err != nil {
		return 0, err
	}
	if err := c.check(shape); err != nil {
		return 0, err
	}
	least := c.leastStep()
	if least > 0 {
		return 0, nil
	}
	c.separate()
	if least < 0 {
		if err := c.sort(shape); err != nil {
			return 0, err
		}
	}
	n := c.Len()
	c.combine(join)
	return n - c.Len(), nil
}

// scanSteps is scan for a body that is given, for each cell from lo on, a number
// with the sign of its position less the one before. That of the first cell is 1.
func scanSteps[T any](c Cells, body func(lo int, steps []int32) T) []T {
	return scan(c.Len(), func(lo, hi int) T {
		steps := stepBuffers.Get().(*[chunkSize]int32)
		defer stepBuffers.Put(steps)
		clear(steps[:hi-lo])
		from := max(lo, 1)
		if lo == 0 {
			steps[0] = 1
		}
		for _, index := range slices.Backward(c.Index) {
			out := steps[from-lo : hi-lo]
			here, before := index[from:][:len(out)], index[from-1:][:len(out)]
			for e, step := range out {
				if d := here[e] - before[e]; d != 0 {
					step = d // compiles without a branch, which could not be predicted
				}
				out[e] = step
			}
		}
		return body(lo, steps[:hi-lo])
	})
}

var stepBuffers = sync.Pool{New: func() any { return new([chunkSize]int32) }}

// leastStep is negative if the cells are out of order, and otherwise 0 if any
// repeats.
func (c Cells) leastStep() int32 {
	return slices.Min(append(scanSteps(c, func(_ int, steps []int32) int32 { return slices.Min(steps) }), 1))
}

// combine joins the runs of equal positions in sorted cells.
func (c *Cells) combine(join func(sofar, v, n float64) float64) {
	keep := make([]bool, c.Len())
	scanSteps(*c, func(lo int, steps []int32) struct{} {
		for e, step := range steps {
			keep[lo+e] = step != 0
		}
		return struct{}{}
	})
	for e := 1; e < len(keep); e++ {
		if keep[e] {
			continue
		}
		first := e - 1
		for e < len(keep) && !keep[e] {
			e++
		}
		c.Values[first] = joinKnown(c.Values[first:e], join)
	}
	c.compact(keep)
}

func joinKnown(values []float64, join func(sofar, v, n float64) float64) float64 {
	result, known := math.NaN(), 0.0
	for _, v := range values {
		if !math.IsNaN(v) {
			known++
			if known > 1 {
				v = join(result, v, known)
			}
			result = v
		}
	}
	return result
}

// hasValue reports whether any cell's value passes a test.
func (c Cells) hasValue(test func(float64) bool) bool {
	return firstIn(len(c.Values), func(lo, hi int) int { return slices.IndexFunc(c.Values[lo:hi], test) }) >= 0
}

// drop removes, in place, the cells whose value is unwanted.
func (c *Cells) drop(unwanted func(float64) bool) {
	if !c.hasValue(unwanted) {
		return
	}
	keep := make([]bool, len(c.Values))
	for e, v := range c.Values {
		keep[e] = !unwanted(v)
	}
	c.separate()
	c.compact(keep)
}

// separate copies the indices of modes that share a slice, as a diagonal's may,
// so that they are not moved twice.
func (c Cells) separate() {
	for mode, index := range c.Index {
		if slices.ContainsFunc(c.Index[:mode], func(other []int32) bool { return &other[0] == &index[0] }) {
			c.Index[mode] = clone(index)
		}
	}
}

// compact removes, in place, the cells that are not marked to keep.
func (c *Cells) compact(keep []bool) {
	from := slices.Index(keep, false)
	if from < 0 {
		return
	}
	pool.For(len(c.Index)+1, float64(len(keep)-from), func(lo, hi int) {
		for column := lo; column < hi; column++ {
			if column < len(c.Index) {
				c.Index[column] = compact(c.Index[column], keep, from)
			} else {
				c.Values = compact(c.Values, keep, from)
			}
		}
	})
}

func compact[T any](column []T, keep []bool, from int) []T {
	kept := from
	for e := from; e < len(keep); e++ {
		column[kept] = column[e]
		if keep[e] {
			kept++
		}
	}
	return column[:kept]
}
