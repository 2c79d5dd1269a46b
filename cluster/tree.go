package cluster

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/polyad-go/polyad/internal/base/numbers"
)

// A Tree is a hierarchical clustering of n points, laid out as SciPy's linkage
// matrix is: nodes 0 to n−1 are the points, and merge k makes node n+k.
type Tree struct {
	// Merges is in order of rising height.
	Merges []Merge
}

// A Merge joins nodes A and B, where A < B, into one of Size points.
type Merge struct {
	A, B   int
	Height float64
	Size   int
}

// newTree sorts merges that name one point of each side, and numbers the nodes.
func newTree(merges []Merge) *Tree {
	slices.SortStableFunc(merges, func(a, b Merge) int { return cmp.Compare(a.Height, b.Height) })
	t := &Tree{merges}
	sets := forest(numbers.Below(2*t.Len() - 1))
	for k, m := range merges {
		a, b := sets.root(m.A), sets.root(m.B)
		merges[k] = Merge{min(a, b), max(a, b), m.Height, t.size(a) + t.size(b)}
		sets[a], sets[b] = t.Len()+k, t.Len()+k
	}
	return t
}

// Len returns the number of points.
func (t *Tree) Len() int { return len(t.Merges) + 1 }

func (t *Tree) size(node int) int {
	if node < t.Len() {
		return 1
	}
	return t.Merges[node-t.Len()].Size
}

// Cut returns each point's group when the last groups−1 merges are undone.
// Groups are numbered in order of first appearance.
func (t *Tree) Cut(groups int) ([]int, error) {
	n := t.Len()
	if err := checkGroups(groups, n); err != nil {
		return nil, err
	}
	sets := forest(numbers.Below(2*n - 1))
	for k, m := range t.Merges[:n-groups] {
		sets[m.A], sets[m.B] = n+k, n+k
	}
	named, cut := map[int]int{}, make([]int, n)
	for i := range cut {
		root := sets.root(i)
		if _, ok := named[root]; !ok {
			named[root] = len(named)
		}
		cut[i] = named[root]
	}
	return cut, nil
}

func checkGroups(groups, points int) error {
	if groups < 1 || groups > points {
		return fmt.Errorf("the number of groups must be from 1 to %d, not %d", points, groups)
	}
	return nil
}

// Order returns the points as a dendrogram lists them.
func (t *Tree) Order() []int {
	order := make([]int, t.Len())
	for point, place := range t.starts()[:t.Len()] {
		order[place] = point
	}
	return order
}

// starts returns where each node's points begin in [Tree.Order].
func (t *Tree) starts() []int {
	starts := make([]int, 2*t.Len()-1)
	for k, m := range slices.Backward(t.Merges) {
		starts[m.A] = starts[t.Len()+k]
		starts[m.B] = starts[m.A] + t.size(m.A)
	}
	return starts
}

// A forest holds disjoint sets as each node's parent.
type forest []int

func (f forest) root(node int) int {
	for f[node] != node {
		f[node] = f[f[node]]
		node = f[node]
	}
	return node
}
