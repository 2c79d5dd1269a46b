package cluster

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// A Consensus says how far several fits agree on the groups of a mode, when
// each puts every index with its largest component (Brunet et al. 2004).
type Consensus struct {
	// Tree is the average-linkage tree of the distances 1 − [Consensus.At].
	Tree *Tree
	// Cophenetic is the correlation between those distances and the heights at
	// which the tree joins the pairs. It is 1 if the tree reproduces them, as it
	// does when all the fits agree.
	Cophenetic float64

	votes [][]int // votes[i][k] is the group of index i in model k
}

// NewConsensus compares models of the same data, such as those from several
// random starts.
func NewConsensus(ctx context.Context, models []*model.Model, mode int) (_ *Consensus, err error) {
	defer pool.Recover(&err)
	votes, err := collectVotes(ctx, models, mode)
	if err != nil {
		return nil, err
	}
	c := &Consensus{votes: votes}
	distance := func(i, j int) float64 { return 1 - c.At(i, j) }
	groups, err := newPairs(ctx, len(votes), Average, distance)
	if err != nil {
		return nil, err
	}
	c.Tree, err = agglomerate(ctx, groups, len(votes), 1)
	if err != nil {
		return nil, err
	}
	c.Cophenetic = c.Tree.cophenetic(distance)
	return c, nil
}

func collectVotes(ctx context.Context, models []*model.Model, mode int) (votes [][]int, err error) {
	if len(models) == 0 {
		return nil, errors.New("a consensus needs at least one model")
	}
	for k, m := range models {
		result, err := Mode(ctx, m, mode, Options{By: ByComponent})
		if err != nil {
			return nil, fmt.Errorf("model %d: %w", k+1, err)
		}
		if k == 0 {
			votes = make([][]int, len(result.Groups))
		}
		a, err := tensor.Align(m.Axes[mode], len(result.Groups), models[0].Axes[mode], len(votes))
		if err != nil || len(result.Groups) != len(votes) || slices.Contains(a.Places, tensor.Unseen) {
			return nil, fmt.Errorf("models 1 and %d differ in the size or the labels of mode %d", k+1, mode+1)
		}
		for i, group := range result.Groups {
			votes[a.Places[i]] = append(votes[a.Places[i]], group)
		}
	}
	return votes, nil
}

// At returns the share of the models that put indices i and j together.
func (c *Consensus) At(i, j int) float64 {
	together := 0
	for k, group := range c.votes[i] {
		if group == c.votes[j][k] {
			together++
		}
	}
	return float64(together) / float64(len(c.votes[i]))
}

// cophenetic returns the cophenetic correlation of an average-linkage tree.
// There each height is the mean of the distances that it stands for, so the
// squared correlation is the share of their variance that lies between merges.
func (t *Tree) cophenetic(distance func(i, j int) float64) float64 {
	count := func(m Merge) float64 { return float64(t.size(m.A)) * float64(t.size(m.B)) }
	var mean, between, within float64
	for _, m := range t.Merges {
		mean += m.Height * count(m) / choose2(t.Len())
	}
	order, starts := t.Order(), t.starts()
	for _, m := range t.Merges {
		between += count(m) * (m.Height - mean) * (m.Height - mean)
		for _, i := range order[starts[m.A]:][:t.size(m.A)] {
			for _, j := range order[starts[m.B]:][:t.size(m.B)] {
				d := distance(i, j) - m.Height
				within += d * d
			}
		}
	}
	if within == 0 {
		return 1
	}
	return math.Sqrt(between / (between + within))
}
