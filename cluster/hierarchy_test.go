package cluster_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"github.com/polyad-go/polyad/cluster"
	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/dev/testkit"
)

var linkages = []cluster.Linkage{cluster.Single, cluster.Complete, cluster.Average, cluster.Ward}

func normals(seed uint64, n, dims int) *mat.Dense {
	rng, points := rand.New(rand.NewPCG(seed, 0)), mat.NewDense(n, dims, nil)
	points.Apply(func(_, _ int, _ float64) float64 { return rng.NormFloat64() }, points)
	return points
}

func TestTreesMatchSciPy(t *testing.T) {
	want := map[cluster.Linkage][][4]float64{ // from scipy.cluster.hierarchy.linkage
		cluster.Single: {
			{2, 6, 0.98488578018, 2},
			{0, 1, 1.01980390272, 2},
			{4, 7, 1.80277563773, 3},
			{3, 8, 1.93132079158, 3},
			{9, 10, 4.49444101085, 6},
			{5, 11, 5, 7},
		},
		cluster.Complete: {
			{2, 6, 0.98488578018, 2},
			{0, 1, 1.01980390272, 2},
			{3, 8, 2.02237484162, 3},
			{4, 7, 2.19544984001, 3},
			{5, 10, 5.9640590205, 4},
			{9, 11, 9.05538513814, 7},
		},
		cluster.Average: {
			{2, 6, 0.98488578018, 2},
			{0, 1, 1.01980390272, 2},
			{3, 8, 1.9768478166, 3},
			{4, 7, 1.99911273887, 3},
			{5, 10, 5.4574619779, 4},
			{9, 11, 6.72700125019, 7},
		},
		cluster.Ward: {
			{2, 6, 0.98488578018, 2},
			{0, 1, 1.01980390272, 2},
			{3, 8, 2.20605228104, 3},
			{4, 7, 2.24870333007, 3},
			{5, 10, 6.58812062225, 4},
			{9, 11, 11.7424950703, 7},
		},
	}
	for _, unit := range []float64{1, 1e-200, 1e200} {
		points := mat.NewDense(7, 2, []float64{0, 0, 1, .2, 5, 4, .3, 2, 6, 5.5, 9, 1, 4.1, 4.4})
		points.Scale(unit, points)
		for linkage, merges := range want {
			tree := testkit.Must(cluster.Hierarchy(t.Context(), points, linkage))
			var got [][4]float64
			for _, m := range tree.Merges {
				got = append(got, [4]float64{float64(m.A), float64(m.B), m.Height / unit, float64(m.Size)})
			}
			if diff := cmp.Diff(merges, got, cmpopts.EquateApprox(1e-10, 0)); diff != "" {
				t.Errorf("%s, unit %g: %s", linkage, unit, diff)
			}
			if order := tree.Order(); linkage == cluster.Ward && !slices.Equal(order, []int{3, 0, 1, 5, 4, 2, 6}) {
				t.Errorf("the leaves are in the order %v", order)
			}
		}
	}
}

// between is the definition of each linkage.
func between(points *mat.Dense, a, b []int, linkage cluster.Linkage) float64 {
	distances := func(a, b []int) (all []float64) {
		for _, i := range a {
			for _, j := range b {
				all = append(all, floats.Distance(points.RawRowView(i), points.RawRowView(j), 2))
			}
		}
		return all
	}
	scatter := func(a []int) float64 { return floats.Dot(distances(a, a), distances(a, a)) / float64(2*len(a)) }
	switch linkage {
	case cluster.Single:
		return slices.Min(distances(a, b))
	case cluster.Complete:
		return slices.Max(distances(a, b))
	case cluster.Average:
		return stat.Mean(distances(a, b), nil)
	}
	return math.Sqrt(2 * max(0, scatter(slices.Concat(a, b))-scatter(a)-scatter(b)))
}

func TestEachMergeJoinsTheNearestGroups(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n, linkage := rapid.IntRange(1, 14).Draw(t, "n"), rapid.SampledFrom(linkages).Draw(t, "linkage")
		points := normals(rapid.Uint64().Draw(t, "seed"), n, 2)
		if rapid.Bool().Draw(t, "ties") {
			points.Apply(func(_, _ int, v float64) float64 { return math.Round(v) }, points)
		}
		tree := testkit.Must(cluster.Hierarchy(t.Context(), points, linkage))
		groups := map[int][]int{}
		for i := range n {
			groups[i] = []int{i}
		}
		for k, m := range tree.Merges {
			least := math.Inf(1)
			for a := range groups {
				for b := range groups {
					if a < b {
						least = min(least, between(points, groups[a], groups[b], linkage))
					}
				}
			}
			if d := between(points, groups[m.A], groups[m.B], linkage); math.Abs(d-m.Height) > 1e-6 || d > least+1e-6 {
				t.Fatalf("merge %d has height %g, at distance %g, and the least is %g", k, m.Height, d, least)
			}
			groups[n+k] = slices.Concat(groups[m.A], groups[m.B])
			delete(groups, m.A)
			delete(groups, m.B)
			want := make([]int, n)
			for node, members := range groups {
				for _, i := range members {
					want[i] = node
				}
			}
			cut := testkit.Must(tree.Cut(len(groups)))
			if testkit.Must(cluster.AdjustedRand(cut, want)) != 1 || cut[0] != 0 || slices.Max(cut) != len(groups)-1 {
				t.Fatalf("the cut into %d is %v, want the groups of %v", len(groups), cut, want)
			}
		}
	})
}

// wardHeights merges the nearest pair of all, by the formula of Lance and Williams.
func wardHeights(points *mat.Dense) (heights []float64) {
	n, _ := points.Dims()
	d, sizes := mat.NewDense(n, n, nil), slices.Repeat([]float64{1}, n)
	d.Apply(func(i, j int, _ float64) float64 {
		return math.Pow(floats.Distance(points.RawRowView(i), points.RawRowView(j), 2), 2)
	}, d)
	for live := numbers.Below(n); len(live) > 1; {
		a, b := live[0], live[1]
		for k, i := range live {
			for _, j := range live[:k] {
				if d.At(i, j) < d.At(a, b) {
					a, b = i, j
				}
			}
		}
		heights = append(heights, math.Sqrt(d.At(a, b)))
		live = slices.DeleteFunc(live, func(i int) bool { return i == a })
		for _, c := range live {
			v := (sizes[a]+sizes[c])*d.At(a, c) + (sizes[b]+sizes[c])*d.At(b, c) - sizes[c]*d.At(a, b)
			v /= sizes[a] + sizes[b] + sizes[c]
			if c != b {
				d.Set(b, c, v)
				d.Set(c, b, v)
			}
		}
		sizes[b] += sizes[a]
	}
	return heights
}

// Far from the origin, inner products say nothing of the distances.
func TestWardIsExactOnManyPointsAnywhere(t *testing.T) {
	for _, offset := range []float64{0, 1e5, 1e8} {
		points := normals(3, 300, 5)
		floats.AddConst(offset, points.RawMatrix().Data)
		merges := testkit.Must(cluster.Hierarchy(t.Context(), points, cluster.Ward)).Merges
		for k, height := range wardHeights(points) {
			testkit.Near(t, "a height", merges[k].Height, height, 1e-6)
		}
	}
}

func TestHierarchyRefuses(t *testing.T) {
	for want, c := range map[string]struct {
		points  *mat.Dense
		linkage cluster.Linkage
	}{
		"no linkage":      {normals(1, 3, 1), "median"},
		"no points":       {nil, cluster.Ward},
		"not finite":      {mat.NewDense(2, 1, []float64{1, math.NaN()}), cluster.Ward},
		"above the limit": {mat.NewDense(cluster.MaxPoints+1, 1, nil), cluster.Ward},
	} {
		if _, err := cluster.Hierarchy(t.Context(), c.points, c.linkage); err == nil ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, linkage := range linkages {
		if _, err := cluster.Hierarchy(ctx, normals(1, 9, 2), linkage); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v after cancelling", linkage, err)
		}
	}
}

func BenchmarkHierarchy(b *testing.B) {
	for _, linkage := range []cluster.Linkage{cluster.Ward, cluster.Average} {
		for _, n := range []int{2500, 10_000} {
			points := normals(1, n, 10)
			b.Run(fmt.Sprint(linkage, "/", n), func(b *testing.B) {
				for b.Loop() {
					testkit.Must(cluster.Hierarchy(b.Context(), points, linkage))
				}
			})
		}
	}
}
