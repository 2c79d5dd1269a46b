package shard_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/polyad-go/polyad/internal/base/group"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/internal/fitting/shard"
	"github.com/polyad-go/polyad/tensor"
)

func TestAFullArrayIsCutEvenlyAlongItsLongestMode(t *testing.T) {
	for _, c := range []struct{ processes, slices int }{{2, 10}, {3, 10}, {4, 4}, {5, 3}} {
		holders := make([]int, c.slices)
		group.Simulate(c.processes, func(g *group.Group) {
			plan := shard.Plan{Group: g}
			mode, first, count, err := plan.Slices([]int{2, c.slices, c.slices})
			if g.Rank() >= c.slices {
				if !errors.Is(err, shard.ErrIdle) {
					t.Errorf("%v: a process with no slice got %v", c, err)
				}
				return
			}
			even := c.slices / min(c.processes, c.slices)
			if err != nil || mode != 1 || count < even || count > even+1 {
				t.Errorf("%v: process %d has %d slices of mode %d: %v", c, g.Rank(), count, mode, err)
			}
			for i := range count {
				holders[first+i]++
			}
			_, _, _, err = plan.Slices([]int{2, c.slices, 1})
			testkit.WantError(t, err, "but the data is")
		})
		if slices.Min(holders) != 1 || slices.Max(holders) != 1 {
			t.Errorf("%v: the slices have %v holders", c, holders)
		}
	}
}

func TestEachCellIsDealtToTheHolderOfItsSlice(t *testing.T) {
	const processes, cells = 3, 300
	shape := []int{cells, 1000}
	// Cell e lies at (e, column[e]) and has the value e + 1. Most lie in the first columns.
	rng := rand.New(rand.NewPCG(1, 2))
	column := make([]int32, cells)
	for e := range column {
		column[e] = rng.Int32N(1 + rng.Int32N(1000))
	}
	holders := make([]int, cells)
	group.Simulate(processes, func(g *group.Group) {
		read := tensor.Cells{Index: make([][]int32, 2)}
		for e := g.Rank(); e < cells; e += processes {
			read.Index[0] = append(read.Index[0], int32(e))
			read.Index[1] = append(read.Index[1], column[e])
			read.Values = append(read.Values, float64(e+1))
		}
		plan := shard.Plan{Group: g}
		dealt := testkit.Must(plan.Deal(read, shape))
		testkit.Near(t, "a process's cells", float64(len(dealt.Values)), cells/processes, 5)
		ends := slices.Concat(g.Each(float64(plan.Split.First))[1:], []float64{1000})
		for k, e := range dealt.Index[0] {
			holders[e]++
			j := dealt.Index[1][k]
			if j != column[e] || dealt.Values[k] != float64(e+1) {
				t.Errorf("cell %d arrived in column %d with the value %v", e, j, dealt.Values[k])
			}
			if int(j) < plan.Split.First || float64(j) >= ends[g.Rank()] {
				t.Errorf("process %d got a cell of slice %d", g.Rank(), j)
			}
		}
		block := testkit.Must(plan.Block(testkit.Must(tensor.NewSparse(shape, dealt))))
		if !slices.Equal(block.Shape(), shape) || block.Sum() != cells*(cells+1)/2 {
			t.Errorf("the blocks do not make up the tensor")
		}
	})
	if slices.Min(holders) != 1 || slices.Max(holders) != 1 {
		t.Errorf("the cells have %v holders", holders)
	}
}
