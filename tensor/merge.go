package tensor

import (
	"cmp"
	"fmt"
	"math"
	"slices"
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
	combine, ok := combiners[cmp.Or(rule, Sum)]
	if !ok {
		return 0, fmt.Errorf("there is no rule %q for repeated cells: use sum, mean, min, max, first or last", rule)
	}
	if err := CheckShape(shape); err != nil {
		return 0, err
	}
	if err := c.check(shape); err != nil {
		return 0, err
	}
	first := c.firstNotAbove(0)
	if first >= 0 && c.firstNotAbove(-1) >= 0 {
		if err := c.sort(shape); err != nil {
			return 0, err
		}
		first = c.firstNotAbove(0)
	}
	if first < 0 {
		return 0, nil
	}
	n := c.Len()
	c.combineFrom(first-1, combine)
	return n - c.Len(), nil
}

// step returns a number with the sign of cell e's position less the one before.
func (c Cells) step(e int) int32 {
	for _, index := range c.Index {
		if d := index[e] - index[e-1]; d != 0 {
			return d
		}
	}
	return 0
}

// firstNotAbove returns the first cell whose step is at most limit, or −1.
func (c Cells) firstNotAbove(limit int32) int {
	return firstIn(c.Len(), func(lo, hi int) int {
		for e := max(lo, 1); e < hi; e++ {
			if c.step(e) <= limit {
				return e - lo
			}
		}
		return -1
	})
}

// combineFrom joins the runs of equal positions in sorted cells, from lo on.
func (c *Cells) combineFrom(lo int, combine func(sofar, v, n float64) float64) {
	kept := lo
	for hi := lo; lo < len(c.Values); lo = hi {
		value, known := math.NaN(), 0.0
		for ; hi == lo || hi < len(c.Values) && c.step(hi) == 0; hi++ {
			if v := c.Values[hi]; !math.IsNaN(v) {
				if known++; known > 1 {
					v = combine(value, v, known)
				}
				value = v
			}
		}
		c.move(kept, lo, value)
		kept++
	}
	c.truncate(kept)
}

// drop removes, in place, the cells whose value is unwanted.
func (c *Cells) drop(unwanted func(float64) bool) {
	kept := firstIn(len(c.Values), func(lo, hi int) int { return slices.IndexFunc(c.Values[lo:hi], unwanted) })
	if kept < 0 {
		return
	}
	for e := kept + 1; e < len(c.Values); e++ {
		if !unwanted(c.Values[e]) {
			c.move(kept, e, c.Values[e])
			kept++
		}
	}
	c.truncate(kept)
}

func (c *Cells) move(to, from int, value float64) {
	for _, index := range c.Index {
		index[to] = index[from]
	}
	c.Values[to] = value
}

func (c *Cells) truncate(n int) {
	for mode := range c.Index {
		c.Index[mode] = c.Index[mode][:n]
	}
	c.Values = c.Values[:n]
}
