package spectral

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/base/group"
	"github.com/polyad-go/polyad/internal/engine/layout"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/tensor"
)

// slicesOf returns slices lo to hi−1 of a mode, as an array and as entries.
func slicesOf(shape []int, values []float64, mode, lo, hi int) (layout.Array, layout.Entries) {
	cells, index := tensor.Cells{Index: make([][]int32, len(shape))}, make([]int, len(shape))
	for k, v := range values {
		if i := tensor.Unravel(index, shape, k)[mode]; i >= lo && i < hi {
			index[mode] -= lo
			cells.Append(index, v)
		}
	}
	own := slices.Replace(slices.Clone(shape), mode, mode+1, hi-lo)
	return layout.NewArray(own, cells.Values), layout.Entries{Shape: own, Index: cells.Index, Values: cells.Values}
}

func TestProcessesFindTheVectorsOfOne(t *testing.T) {
	const k, processes = 2, 3
	// The cut mode is shorter than the rest together, longer, or long enough for iteration.
	for _, shape := range [][]int{{4, 7, 5}, {2, 3, 20}, {150, 12, 11}, {130, 140}} {
		random, values := rand.New(rand.NewPCG(1, 2)), make([]float64, int(tensor.Size(shape)))
		for e := range values {
			values[e] = 1 + math.Sin(float64(e)) + 0.1*random.NormFloat64()
		}
		cut := slices.Index(shape, slices.Max(shape))
		for mode := range shape {
			for _, effort := range []Effort{{}, {Products: 2}} {
				whole, all := slicesOf(shape, values, cut, 0, shape[cut])
				dense, denseValues := Unfold(nil, whole, 1, mode).Leading(k, effort)
				sparse, sparseValues := SparseLeading(nil, all, mode, k, effort)
				squares, _ := Unfold(nil, whole, 1, mode).Spectrum()
				same := func(what string, got, want linalg.Matrix, gotValues, wantValues []float64) {
					if !mat.EqualApprox(linalg.Gonum(got), linalg.Gonum(want), 1e-7) ||
						!floats.EqualApprox(gotValues, wantValues, 1e-9) {
						t.Error(what, "vectors differ for", fmt.Sprint(shape, mode, effort.Products))
					}
				}
				group.Simulate(processes, func(g *group.Group) {
					lo, hi := g.Rank()*shape[cut]/processes, (g.Rank()+1)*shape[cut]/processes
					split := &group.Split{Group: g, Shape: shape, Mode: cut, First: lo}
					array, entries := slicesOf(shape, values, cut, lo, hi)
					y := UnfoldShared(nil, array, 1, split, mode)
					vectors, singular := y.Leading(k, effort)
					same("dense", vectors, dense, singular, denseValues)
					if got, _ := y.Spectrum(); !floats.EqualApprox(got[:k], squares[:k], 1e-9) {
						t.Errorf("the spectrum of %v in mode %d is %v, not %v", shape, mode, got[:k], squares[:k])
					}
					vectors, singular, err := SparseLeadingShared(nil, entries, split, mode, k, effort)
					if err != nil {
						t.Error(err)
					}
					same("sparse", vectors, sparse, singular, sparseValues)
				})
			}
		}
	}
}
