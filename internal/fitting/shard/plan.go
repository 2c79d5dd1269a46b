// Package shard shares a tensor out among processes as it is read: each gets
// consecutive slices of the longest mode, and about as many entries as the others.
package shard

import (
	"errors"
	"fmt"
	"slices"

	"github.com/polyad-go/polyad/internal/base/group"
	"github.com/polyad-go/polyad/internal/distributed"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/tensor"
)

// ErrIdle is the outcome for a process that gets no slice, and so has nothing to do.
var ErrIdle = errors.New("there are more processes than slices")

// A Plan says which process holds which slices. The first tensor that is read
// settles it, and later ones, such as its weights, follow. It is a tensorio.Sharer.
type Plan struct {
	// Group is the processes: once the plan is settled, those that hold a slice.
	Group *group.Group
	// Split is nil until then.
	Split *group.Split
	// cuts holds each process's first slice, and then the mode's size.
	cuts []int
}

// Place returns this process's number, from 0, and how many there are.
func (p *Plan) Place() (process, processes int) { return p.Group.Rank(), p.Group.Size() }

// Processes returns the group, with which a table's labels are settled.
func (p *Plan) Processes() *group.Group { return p.Group }

// Max replaces values by their maxima over the processes.
func (p *Plan) Max(values []float64) { p.Group.Max(values) }

// Total returns the sum of one number from each process.
func (p *Plan) Total(v float64) float64 { return p.Group.Total(v) }

// Slices returns which slices of a full array this process holds.
func (p *Plan) Slices(shape []int) (mode, first, count int, err error) {
	err = p.settle(shape, func(mode int) []float64 { return slices.Repeat([]float64{1}, shape[mode]) })
	if err == nil {
		err = p.dismiss()
	}
	if err != nil {
		return 0, 0, 0, err
	}
	return p.Split.Mode, p.Split.First, p.ownShape()[p.Split.Mode], nil
}

// Block returns the tensor that stands for the whole in a fit, given this process's
// slices of a full array or the cells that were dealt to it, which it takes over.
func (p *Plan) Block(own tensor.Tensor) (_ tensor.Tensor, err error) {
	if listed, ok := own.(fitting.Listed); ok {
		cells := listed.Cells()
		for e := range cells.Values {
			cells.Index[p.Split.Mode][e] -= int32(p.Split.First)
		}
		if _, sparse := own.(*tensor.Sparse); sparse {
			own, err = tensor.AdoptSparse(p.ownShape(), cells)
		} else {
			own, err = tensor.AdoptObserved(p.ownShape(), cells)
		}
	}
	return distributed.New(own, p.Split), err
}

// longest returns the first of the longest modes.
func longest(shape []int) int { return slices.Index(shape, slices.Max(shape)) }

// settle cuts the longest mode, given the number of entries in each of its slices.
// Every process that gets a slice gets an entry.
func (p *Plan) settle(shape []int, entries func(mode int) []float64) error {
	if p.Split != nil {
		if !slices.Equal(shape, p.Split.Shape) {
			return fmt.Errorf("it is %s, but the data is %s",
				tensor.FormatShape(shape), tensor.FormatShape(p.Split.Shape))
		}
		return nil
	}
	mode := longest(shape)
	p.cuts = cut(entries(mode), p.Group.Size())
	p.Split = &group.Split{Shape: shape, Mode: mode, First: p.cuts[min(p.Group.Rank(), len(p.cuts)-1)]}
	return nil
}

// cut returns the starts of at most n ranges with about equal sums, none of them 0,
// and then the end of the last.
func cut(counts []float64, n int) []int {
	left := 0.0
	for _, count := range counts {
		left += count
	}
	cuts, held := []int{0}, 0.0
	for i, count := range counts {
		if share := left / float64(n-len(cuts)+1); held > 0 && count > 0 && held+count/2 > share && len(cuts) < n {
			cuts = append(cuts, i)
			left -= held
			held = 0
		}
		held += count
	}
	return append(cuts, len(counts))
}

// dismiss leaves the idle processes out of the group.
func (p *Plan) dismiss() error {
	active, member := p.Group.First(len(p.cuts) - 1)
	if !member {
		return ErrIdle
	}
	p.Group, p.Split.Group = active, active
	return nil
}

func (p *Plan) ownShape() []int {
	shape := slices.Clone(p.Split.Shape)
	shape[p.Split.Mode] = p.cuts[p.Group.Rank()+1] - p.Split.First
	return shape
}
