package cluster

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// A Linkage gives the distance between two groups from those between points.
type Linkage string

// The linkages.
const (
	Single   Linkage = "single"   // the nearest pair
	Complete Linkage = "complete" // the farthest pair
	Average  Linkage = "average"  // the mean over pairs
	Ward     Linkage = "ward"     // √(2 × the rise in the sum of squares)
)

// MaxPoints is the most that a tree is built for, since the time is quadratic.
const MaxPoints = 200_000

// Hierarchy clusters the rows of a matrix by their Euclidean distances. Ward's
// linkage needs only two copies of the points; the others keep every distance, and
// are refused if those do not fit in memory.
func Hierarchy(ctx context.Context, points *mat.Dense, linkage Linkage) (_ *Tree, err error) {
	defer pool.Recover(&err)
	if _, ok := updates[linkage]; !ok && linkage != Ward {
		return nil, fmt.Errorf("there is no linkage %q: use single, complete, average or ward", linkage)
	}
	if points == nil || points.IsEmpty() {
		return nil, errors.New("there are no points to cluster")
	}
	n, _ := points.Dims()
	if n > MaxPoints {
		return nil, fmt.Errorf("a tree of %d points is above the limit of %d: group by component instead", n, MaxPoints)
	}
	scaled, unit, err := inRange(points)
	if err != nil {
		return nil, err
	}
	if linkage == Ward {
		threads := pool.NewHelper()
		defer threads.Close()
		return agglomerate(ctx, newCentroids(scaled, threads), n, unit)
	}
	distance := func(i, j int) float64 { return math.Sqrt(squaredDistance(scaled.Row(i), scaled.Row(j))) }
	groups, err := newPairs(ctx, n, linkage, distance)
	if err != nil {
		return nil, err
	}
	return agglomerate(ctx, groups, n, unit)
}

// inRange returns a copy of the points in a unit, a power of two, in which
// squares neither overflow nor vanish.
func inRange(points *mat.Dense) (scaled linalg.Matrix, unit float64, err error) {
	scaled = linalg.View(points).Clone()
	largest := floats.Norm(scaled.Data, math.Inf(1))
	if !numbers.AllFinite(scaled.Data) {
		return scaled, 0, errors.New("the points to cluster are not finite")
	}
	_, exponent := math.Frexp(largest)
	for k, v := range scaled.Data {
		scaled.Data[k] = math.Ldexp(v, 1-exponent)
	}
	return scaled, math.Ldexp(1, exponent-1), nil
}

// A space holds the groups of an agglomeration, each under one of its points.
type space interface {
	// nearest returns the first of the candidates, a aside, that is closest to a.
	nearest(a int, candidates []int) (b int, distance float64)
	// merge joins a to b, given the groups that will remain.
	merge(a, b int, remaining []int)
}

// agglomerate follows a chain of nearest neighbours until two groups are each
// other's, and merges those (Müllner 2011). It takes at most 3n searches.
func agglomerate(ctx context.Context, groups space, n int, unit float64) (*Tree, error) {
	active := numbers.Below(n)
	var chain []int
	var merges []Merge
	reach := make([]float64, n) // each link's distance from the one before
	for len(active) > 1 {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if len(chain) == 0 {
			chain, reach[active[0]] = append(chain, active[0]), math.Inf(1)
		}
		tip := chain[len(chain)-1]
		// Only a strictly shorter link extends the chain, so ties cannot loop.
		if next, distance := groups.nearest(tip, active); distance < reach[tip] && !slices.Contains(chain, next) {
			chain, reach[next] = append(chain, next), distance
			continue
		}
		a, b := min(tip, chain[len(chain)-2]), max(tip, chain[len(chain)-2])
		chain = chain[:len(chain)-2]
		place, _ := slices.BinarySearch(active, a)
		active = slices.Delete(active, place, place+1)
		groups.merge(a, b, active)
		merges = append(merges, Merge{A: a, B: b, Height: unit * reach[tip]})
	}
	return newTree(merges), nil
}
