package cluster

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/polyad-go/polyad/internal/base/memory"
	"github.com/polyad-go/polyad/internal/base/pool"
)

// updates holds the Lance-Williams formulas: the distance to the union of two
// groups, from the distance to each and the first one's share of the points.
var updates = map[Linkage]func(x, y, share float64) float64{
	Single:   func(x, y, _ float64) float64 { return min(x, y) },
	Complete: func(x, y, _ float64) float64 { return max(x, y) },
	Average:  func(x, y, share float64) float64 { return y + share*(x-y) },
}

// pairs is a space that keeps the distance between every two groups.
type pairs struct {
	below  []float64 // the strict lower triangle, row by row
	sizes  []float64
	update func(x, y, share float64) float64
}

func newPairs(ctx context.Context, n int, linkage Linkage, distance func(i, j int) float64) (*pairs, error) {
	if err := memory.Check(fmt.Sprintf("%s linkage of %d points", linkage, n), 4*float64(n)*float64(n)); err != nil {
		return nil, err
	}
	p := &pairs{memory.Make[float64](n * (n - 1) / 2), slices.Repeat([]float64{1}, n), updates[linkage]}
	// Each task takes a short row with a long one, and so costs the same.
	pool.For((n+1)/2, 10*float64(n), func(lo, hi int) {
		for k := lo; k < hi && ctx.Err() == nil; k++ {
			for _, i := range [2]int{k, n - 1 - k} {
				for j := range i {
					*p.at(i, j) = distance(i, j)
				}
			}
		}
	})
	return p, ctx.Err()
}

func (p *pairs) at(a, b int) *float64 {
	i, j := max(a, b), min(a, b)
	return &p.below[i*(i-1)/2+j]
}

func (p *pairs) nearest(a int, candidates []int) (int, float64) {
	best, least := -1, math.Inf(1)
	for _, b := range candidates {
		if b != a && *p.at(a, b) < least {
			best, least = b, *p.at(a, b)
		}
	}
	return best, least
}

func (p *pairs) merge(a, b int, remaining []int) {
	p.sizes[b] += p.sizes[a]
	share := p.sizes[a] / p.sizes[b]
	for _, c := range remaining {
		if c != b {
			*p.at(b, c) = p.update(*p.at(a, c), *p.at(b, c), share)
		}
	}
}
