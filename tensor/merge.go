package tensor

import (
	"cmp"
	"slices"
)

// Merge sorts the cells in place into row-major order and combines those that
// share a position. It returns how many cells were merged away.
func (c *Cells) Merge(shape []int, rule Repeats) (repeats int, err error) {
	if err := c.check(shape); err != nil {
		return 0, err
	}
	order := make([]int, c.Len())
	for e := range order {
		order[e] = e
	}
	compare := func(a, b int) int {
		for _, index := range c.Index {
			if d := cmp.Compare(index[a], index[b]); d != 0 {
				return d
			}
		}
		return 0
	}
	slices.SortStableFunc(order, compare)
	var kept []int
	values := []float64{}
	for lo, hi := 0, 0; lo < len(order); lo = hi {
		sum := 0.0
		for ; hi < len(order) && compare(order[lo], order[hi]) == 0; hi++ {
			sum += c.Values[order[hi]]
		}
		if rule == Mean {
			sum /= float64(hi - lo)
		}
		kept, values = append(kept, order[lo]), append(values, sum)
	}
	for mode := range c.Index {
		c.Index[mode] = pick(c.Index[mode], kept)
	}
	c.Values = values
	return len(order) - len(kept), nil
}

// drop removes, in place, the cells whose value is unwanted.
func (c *Cells) drop(unwanted func(float64) bool) {
	n := slices.IndexFunc(c.Values, unwanted)
	if n < 0 {
		return
	}
	for e := n + 1; e < len(c.Values); e++ {
		if !unwanted(c.Values[e]) {
			for _, index := range c.Index {
				index[n] = index[e]
			}
			c.Values[n] = c.Values[e]
			n++
		}
	}
	for mode := range c.Index {
		c.Index[mode] = c.Index[mode][:n]
	}
	c.Values = c.Values[:n]
}
