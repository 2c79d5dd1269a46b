// Package cluster finds groups among the indices of a mode of a fitted model:
// communities of people, types of sample, families of courses.
//
// [Mode] is the usual entry. [Hierarchy] builds the tree of any points,
// [NewConsensus] measures how far several fits agree, and [AdjustedRand]
// compares two groupings. Groups count from 0.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/model"
)

// A Method is a way to form groups.
type Method string

// The methods.
const (
	ByTree      Method = "tree"      // cut a hierarchical clustering
	ByComponent Method = "component" // each index goes to its largest weighted component
)

// A Scaling says what the tree compares.
type Scaling string

// The scalings.
const (
	// Profile scales each index's scores to unit length, so that a busy and a
	// quiet member of one community are alike.
	Profile Scaling = "profile"
	// Size leaves the scores as they are, so that level counts too.
	Size Scaling = "size"
)

// Unassigned is the group, under [ByComponent], of an index with no score.
const Unassigned = -1

// Options are the choices of [Mode]. The zero value gives the defaults.
type Options struct {
	// Groups is the number of groups: by default, the mode's rank.
	Groups int
	// By is ByComponent by default if the model is nonnegative, Groups is the
	// rank, and Linkage and Scaling are not set. Otherwise it is ByTree.
	By Method
	// Linkage is Ward by default.
	Linkage Linkage
	// Scaling is Profile by default, or Size if there is only one component.
	Scaling Scaling
}

// A Result is a grouping of a mode's indices.
type Result struct {
	// Groups holds each index's group: its component, or under ByTree a number
	// given in order of first appearance.
	Groups []int
	// Tree is nil under ByComponent.
	Tree *Tree
	// Options holds the choices made, with the defaults filled in.
	Options Options
	// Mixes has a row for each group: the mean share that each component has of its
	// members' scores, by magnitude. Under a loss of amounts those are topic proportions.
	Mixes *mat.Dense
}

// Mode groups the indices of one mode by their [model.Model.Scores] or, if the model
// [model.Model.AddsAmounts], by their [model.Model.Amounts].
func Mode(ctx context.Context, m *model.Model, mode int, options Options) (_ *Result, err error) {
	defer pool.Recover(&err)
	scores, err := scoresOf(m, mode)
	if err != nil {
		return nil, err
	}
	size, rank := scores.Dims()
	options, err = options.resolve(m, size, rank)
	if err != nil {
		return nil, err
	}
	if options.By == ByComponent {
		groups := largest(scores)
		return &Result{Groups: groups, Options: options, Mixes: mixes(scores, groups, options.Groups)}, nil
	}
	points := mat.DenseCopyOf(scores)
	if options.Scaling == Profile {
		if m.AddsAmounts() { // Hellinger's distance, under which counts have even noise
			points.Apply(func(_, _ int, v float64) float64 { return math.Sqrt(v) }, points)
		}
		toUnitRows(points)
	}
	tree, err := Hierarchy(ctx, points, options.Linkage)
	if err != nil {
		return nil, err
	}
	groups, err := tree.Cut(options.Groups)
	if err != nil {
		return nil, err
	}
	return &Result{Groups: groups, Tree: tree, Options: options, Mixes: mixes(scores, groups, options.Groups)}, nil
}

// mixes returns the mean share of each column in the rows of each group.
func mixes(scores *mat.Dense, groups []int, count int) *mat.Dense {
	sums := mat.NewDense(count, scores.RawMatrix().Cols, nil)
	for i, group := range groups {
		row := scores.RawRowView(i)
		if total := floats.Norm(row, 1); total > 0 && group != Unassigned {
			for r, v := range row {
				sums.RawRowView(group)[r] += math.Abs(v) / total
			}
		}
	}
	for group := range count {
		if members := floats.Sum(sums.RawRowView(group)); members > 0 {
			floats.Scale(1/members, sums.RawRowView(group))
		}
	}
	return sums
}

func scoresOf(m *model.Model, mode int) (*mat.Dense, error) {
	if m.AddsAmounts() {
		return m.Amounts(mode)
	}
	return m.Scores(mode)
}

func (o Options) resolve(m *model.Model, size, rank int) (Options, error) {
	shapesTree := o.Linkage != "" || o.Scaling != ""
	if o.By == "" {
		o.By = ByTree
		if (o.Groups == 0 || o.Groups == rank) && !shapesTree && nonnegative(m) {
			o.By = ByComponent
		}
	}
	switch o.By {
	case ByTree:
		return o.resolveTree(size, rank)
	case ByComponent:
		if shapesTree {
			return o, errors.New("grouping by component builds no tree, and so takes no linkage or scaling")
		}
		if o.Groups != 0 && o.Groups != rank {
			return o, fmt.Errorf("grouping by component gives %d groups, the rank, not %d", rank, o.Groups)
		}
		o.Groups = rank
		return o, nil
	}
	return o, fmt.Errorf("there is no grouping by %q: use tree or component", o.By)
}

func (o Options) resolveTree(size, rank int) (Options, error) {
	if o.Groups == 0 {
		o.Groups = min(rank, size)
	}
	if o.Linkage == "" {
		o.Linkage = Ward
	}
	switch {
	case o.Scaling == "" && rank == 1: // every profile would be the same
		o.Scaling = Size
	case o.Scaling == "":
		o.Scaling = Profile
	case o.Scaling != Profile && o.Scaling != Size:
		return o, fmt.Errorf("there is no scaling %q: use profile or size", o.Scaling)
	}
	return o, checkGroups(o.Groups, size)
}

func nonnegative(m *model.Model) bool {
	return !slices.ContainsFunc(m.Factors, func(f *mat.Dense) bool { return mat.Min(f) < 0 })
}

// largest returns the column of largest magnitude in each row.
func largest(scores *mat.Dense) []int {
	groups := slices.Repeat([]int{Unassigned}, scores.RawMatrix().Rows)
	for i := range groups {
		best := 0.0
		for r, v := range scores.RawRowView(i) {
			if math.Abs(v) > best {
				groups[i], best = r, math.Abs(v)
			}
		}
	}
	return groups
}

func toUnitRows(scores *mat.Dense) {
	for i := range scores.RawMatrix().Rows {
		row := scores.RawRowView(i)
		if norm := floats.Norm(row, 2); norm > 0 {
			for r := range row {
				row[r] /= norm
			}
		}
	}
}
