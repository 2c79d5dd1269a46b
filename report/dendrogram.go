package report

import (
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/polyad-go/polyad/cluster"
)

const (
	treeDepth   = 44 // points
	stripDepth  = 5
	maxBranches = 600 // the merges, from the root, that are shown
)

// drawTree draws a dendrogram, if there is one, on a strip of the leaves'
// colours. At places a leaf's position, from 1, and a distance from the cells.
func drawTree(c draw.Canvas, tree *cluster.Tree, colors []Color, at func(place float64, height vg.Length) vg.Point) {
	if tree == nil || tree.Len() < 2 {
		return
	}
	type node struct {
		place  float64
		height vg.Length
	}
	n, order := tree.Len(), tree.Order()
	base := vg.Length(1)
	if colors != nil {
		drawStrip(c, order, colors, at)
		base += stripDepth
	}
	nodes := make([]node, n, 2*n-1)
	for place, leaf := range order {
		nodes[leaf] = node{float64(place + 1), base}
	}
	var path vg.Path
	tallest := max(tree.Merges[n-2].Height, math.SmallestNonzeroFloat64)
	for k, merge := range tree.Merges {
		a, b := nodes[merge.A], nodes[merge.B]
		joint := node{(a.place + b.place) / 2, base + vg.Length(merge.Height/tallest)*(treeDepth-1-base)}
		nodes = append(nodes, joint)
		if n-k <= maxBranches {
			branch := polyline(
				at(a.place, a.height),
				at(a.place, joint.height),
				at(b.place, joint.height),
				at(b.place, b.height),
			)
			path = append(path, branch...)
		}
	}
	stroke(c, ink, 0.4, path)
}

// drawStrip fills one block for each run of leaves of one colour.
func drawStrip(c draw.Canvas, order []int, colors []Color, at func(place float64, height vg.Length) vg.Point) {
	step := 1 + len(order)/imageSide
	for first, end := 0, 0; first < len(order); first = end {
		shade := colors[order[first]]
		for end < len(order) && colors[order[end]] == shade {
			end = min(end+step, len(order))
		}
		fill(c, shade.or(0), vg.Rectangle{Min: at(float64(first)+0.5, 1), Max: at(float64(end)+0.5, stripDepth)}.Path())
	}
}
