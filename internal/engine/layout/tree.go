package layout

import (
	"encoding/binary"
	"slices"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/kernel"
)

// Trees projects listed entries. For each mode it holds them as a tree with that
// mode at the root and the longest other at the leaves (Smith and Karypis, Euro-Par
// 2017). A fibre's entries sum their factor rows, and each node above sums the
// outer products of its children's sums and factor rows, as one matrix product.
type Trees struct {
	pool    *pool.Pool
	shape   []int
	scale   float64
	trees   []tree
	entries int
}

type tree struct {
	others []int
	// Level 0 has a node for each row, and level k one for each pair of a parent
	// and an index in others[k−1]. The nodes of the last level are fibres.
	levels []level
	leaves sorted
}

type level struct {
	index    kernel.Records // each node's, in four bytes
	children []int          // node i has children[i] to children[i+1]−1
}

// farRows is how many rows of a factor the second-level cache does not keep, at any usual rank.
const farRows = 1 << 14

// NewTrees returns a projector, for the given modes, of the entries with each of
// some sets of values times its scale. They share their structure. A nil set is
// all ones.
func NewTrees(p *pool.Pool, e Entries, modes []int, values [][]float64, scales []float64) []*Trees {
	n := len(e.Index[0])
	all := make([]*Trees, len(values))
	for k := range all {
		all[k] = &Trees{pool: p, shape: e.Shape, scale: scales[k], trees: make([]tree, len(e.Shape)), entries: n}
	}
	leaves := Entries{Index: [][]int32{memory.Make[int32](n), memory.Make[int32](n)}, Values: memory.Make[float64](n)}
	order := memory.Make[int](n)
	spare := memory.View[int](leaves.Values)[:n] // free until the sort is done
	for _, mode := range modes {
		t := tree{others: othersBySize(e.Shape, mode)}
		leaf := t.others[len(t.others)-1]
		path := slices.Concat([]int{mode}, t.others[:len(t.others)-1])
		e.sortBy(p, path, order, spare, leaves.Index[1])
		t.levels = newLevels(p, e, path, order, leaves.Index[0], leaves.Index[1])
		e.GatherIndex(p, leaves.Index[1], leaf, order)
		fibres := &t.levels[len(path)-1]
		leaves.Shape = []int{max(1, len(fibres.children)-1), e.Shape[leaf]}
		for k, set := range values {
			if set == nil {
				linalg.Wrap(1, n, leaves.Values).Fill(1)
			} else {
				Gather(p, leaves.Values, set, order)
			}
			t.leaves = newSorted(p, leaves, 0, significantBits(p, leaves.Values), nil)
			t.leaves.starts = nil
			if e.Shape[leaf] >= farRows {
				t.leaves.records.Ahead = fetchAhead
			}
			all[k].trees[mode] = t
		}
	}
	return all
}

// newLevels builds the nodes for the modes on a path, from the entries in its
// order. It leaves each entry's fibre in node.
func newLevels(p *pool.Pool, e Entries, path, order []int, node, index []int32) []level {
	levels := make([]level, len(path))
	e.GatherIndex(p, node, path[0], order)
	nodes := e.Shape[path[0]]
	for k := range levels {
		children := make([]int, nodes+1)
		if k+1 == len(levels) {
			for _, parent := range node {
				children[parent+1]++
			}
		} else {
			e.GatherIndex(p, index, path[k+1], order)
			levels[k+1].index, nodes = branch(node, index, children[1:])
		}
		for i := range children[1:] {
			children[i+1] += children[i]
		}
		levels[k].children = children
	}
	return levels
}

// branch moves each entry from its node to that node's child for its index, and
// counts each node's children. It returns their indices and their number.
func branch(node, index []int32, counts []int) (kernel.Records, int) {
	var padding [kernel.RecordPadding]byte
	data := slices.Clone(padding[:])
	parent, child := int32(-1), int32(-1)
	for at, i := range index {
		if node[at] != parent || i != index[at-1] {
			parent, child = node[at], child+1
			counts[parent]++
			data = binary.LittleEndian.AppendUint32(data, uint32(i))
		}
		node[at] = child
	}
	return kernel.Records{Data: append(data, padding[:]...), Size: 4}, int(child + 1)
}

// Shape implements Projector.
func (x *Trees) Shape() []int { return x.shape }

// Others implements Projector.
func (x *Trees) Others(mode int) []int { return x.trees[mode].others }

// Project implements Projector.
func (x *Trees) Project(mode int, factors []linalg.Matrix, visit func(part, first int, y linalg.Matrix)) {
	walkTree(x, mode, x.scale, factors, factors, visit)
}

// work is about how many nanoseconds the first rows of a projection take.
func (t *tree) work(rows int, factors []linalg.Matrix) float64 {
	nodes := rows
	sum := 0.5 * float64(rows) * float64(Width(factors, t.others))
	for k, l := range t.levels {
		nodes = l.children[nodes]
		sum += float64(nodes) * (2 + 0.03*float64(Width(factors, t.others[k:])))
	}
	return sum
}
