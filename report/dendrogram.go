package report

import (
	"maps"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/polyad-go/polyad/cluster"
)

// maxBranches is the number of merges, from the root, that a dendrogram shows.
const maxBranches = 600

// drawTree draws a dendrogram, if there is one, with the branches of each group
// in a colour. At places a leaf's position, from 1, and a height from 0 to 1.
func drawTree(c draw.Canvas, tree *cluster.Tree, groups int, at func(place, height float64) vg.Point) {
	if tree == nil || tree.Len() < 2 {
		return
	}
	type node struct {
		place, height float64
		color         Color
	}
	n := tree.Len()
	cut, _ := tree.Cut(min(max(groups, 1), n)) // which is in range
	nodes := make([]node, n, 2*n-1)
	for place, leaf := range tree.Order() {
		nodes[leaf] = node{place: float64(place + 1), color: Color(cut[leaf] + 1)}
	}
	paths := map[Color]vg.Path{}
	tallest := max(tree.Merges[n-2].Height, math.SmallestNonzeroFloat64)
	for k, merge := range tree.Merges {
		a, b := nodes[merge.A], nodes[merge.B]
		joint := node{(a.place + b.place) / 2, merge.Height / tallest, a.color}
		if a.color != b.color || groups < 2 {
			joint.color = Grey
		}
		if nodes = append(nodes, joint); n-k <= maxBranches {
			bracket := polyline(at(a.place, a.height), at(a.place, joint.height), at(b.place, joint.height), at(b.place, b.height))
			paths[joint.color] = append(paths[joint.color], bracket...)
		}
	}
	for _, shade := range slices.Sorted(maps.Keys(paths)) {
		stroke(c, shade.or(0), 0.6, paths[shade])
	}
}
