package cluster

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/polyad-go/polyad/internal/linalg"
	"github.com/polyad-go/polyad/internal/memory"
)

// centroids is the space of Ward's linkage, in which groups of sizes p and q
// lie √(2pq/(p+q)) times as far apart as their means.
type centroids struct {
	means linalg.Matrix
	sizes []float64
}

func newCentroids(points linalg.Matrix) *centroids {
	return &centroids{points, slices.Repeat([]float64{1}, points.Rows)}
}

func (c *centroids) nearest(a int, candidates []int) (int, float64) {
	best, least := -1, math.Inf(1)
	mean, p := c.means.Row(a), c.sizes[a]
	for _, b := range candidates {
		q := c.sizes[b]
		if d := squaredDistance(mean, c.means.Row(b)) * (2 * p * q / (p + q)); d < least && b != a {
			best, least = b, d
		}
	}
	return best, math.Sqrt(least)
}

func (c *centroids) merge(a, b int, _ []int) {
	c.sizes[b] += c.sizes[a]
	share, mean := c.sizes[a]/c.sizes[b], c.means.Row(b)
	for r, v := range c.means.Row(a) {
		mean[r] += share * (v - mean[r])
	}
}

func squaredDistance(x, y []float64) (sum float64) {
	y = y[:len(x)]
	for r, v := range x {
		sum += (v - y[r]) * (v - y[r])
	}
	return sum
}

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
	for i := 0; i < n && ctx.Err() == nil; i++ {
		for j := range i {
			*p.at(i, j) = distance(i, j)
		}
	}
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
