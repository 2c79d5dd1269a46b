package cluster_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/cluster"
	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/synth"
	"github.com/polyad-go/polyad/tensor"
)

func identity(n int) *mat.Dense {
	return mat.DenseCopyOf(mat.NewDiagDense(n, slices.Repeat([]float64{1}, n)))
}

// communities has two kinds of row, each with a quiet and a busy member.
func communities() *mat.Dense { return mat.NewDense(4, 2, []float64{1, .1, .1, 1, 30, 2, 1, 9}) }

func TestProfilesIgnoreLevelAndSizesDoNot(t *testing.T) {
	core := testkit.Must(tensor.NewDense([]int{2, 2}, []float64{0, 1, 1, 0}))
	cp := testkit.Must(model.NewCP(nil, communities(), identity(2)))
	tucker := testkit.Must(model.NewTucker(core, communities(), identity(2)))
	for _, m := range []*model.Model{cp, tucker} {
		for scaling, want := range map[cluster.Scaling][]int{"": {0, 1, 0, 1}, cluster.Size: {0, 0, 1, 0}} {
			got := testkit.Must(cluster.Mode(t.Context(), m, 0, cluster.Options{By: cluster.ByTree, Scaling: scaling}))
			if !slices.Equal(got.Groups, want) {
				t.Errorf("%s, scaling %q: got %v, want %v", m.Kind, scaling, got.Groups, want)
			}
		}
		if !mat.Equal(m.Factors[0], communities()) {
			t.Error("the model was changed")
		}
	}
}

func TestLargestComponentCountsWeightsAndOtherModes(t *testing.T) {
	w := mat.NewDense(3, 2, []float64{5, 1, 7, 1, 0, 0})
	m := testkit.Must(model.NewNMF([]float64{1, 2}, w, mat.NewDense(2, 2, []float64{1, 0, 0, 3})))
	if got, want := testkit.Must(cluster.Mode(t.Context(), m, 0, cluster.Options{})).Groups, []int{
		1,
		0,
		cluster.Unassigned,
	}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestDefaults(t *testing.T) {
	positive := testkit.Must(model.NewCP(nil, communities(), identity(2)))
	signed := testkit.Must(model.NewCP(nil, communities(), normals(1, 9, 2)))
	single := testkit.Must(model.NewCP(nil, mat.NewDense(3, 1, []float64{1, 2, 9}), identity(1)))
	tree := func(groups int, l cluster.Linkage, s cluster.Scaling) cluster.Options {
		return cluster.Options{Groups: groups, By: cluster.ByTree, Linkage: l, Scaling: s}
	}
	for _, c := range []struct {
		m           *model.Model
		given, want cluster.Options
	}{
		{positive, cluster.Options{Groups: 2}, cluster.Options{Groups: 2, By: cluster.ByComponent}},
		{positive, cluster.Options{Groups: 3}, tree(3, cluster.Ward, cluster.Profile)},
		{positive, cluster.Options{Linkage: cluster.Single}, tree(2, cluster.Single, cluster.Profile)},
		{signed, cluster.Options{}, tree(2, cluster.Ward, cluster.Profile)},
		{single, cluster.Options{Groups: 2}, tree(2, cluster.Ward, cluster.Size)},
	} {
		if got := testkit.Must(cluster.Mode(t.Context(), c.m, 0, c.given)).Options; got != c.want {
			t.Errorf("%+v became %+v, want %+v", c.given, got, c.want)
		}
	}
	for want, options := range map[string]cluster.Options{
		"from 1 to 4":    {Groups: 5},
		"gives 2 groups": {Groups: 3, By: cluster.ByComponent},
		"builds no tree": {By: cluster.ByComponent, Linkage: cluster.Ward},
		"no grouping":    {By: "size"},
		"no scaling":     {Scaling: "unit"},
	} {
		if _, err := cluster.Mode(t.Context(), positive, 0, options); err == nil ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTreeFindsThePlantedStudentGroups(t *testing.T) {
	truth := testkit.Must(synth.Example("grades")).Truth
	planted := testkit.Must(cluster.Mode(t.Context(), truth, 0, cluster.Options{By: cluster.ByComponent}))
	for _, linkage := range linkages {
		found := testkit.Must(cluster.Mode(t.Context(), truth, 0, cluster.Options{Linkage: linkage}))
		if index := testkit.Must(cluster.AdjustedRand(found.Groups, planted.Groups)); index != 1 {
			t.Errorf("%s: the adjusted Rand index is %g", linkage, index)
		}
	}
}

var votes = [][]int{
	{0, 0, 0, 1, 1, 1, 2},
	{0, 0, 1, 1, 1, 2, 2},
	{1, 1, 1, 0, 0, 2, 2},
	{0, 0, 0, 0, 1, 1, 1},
	{2, 2, 1, 1, 1, 0, 0},
}

func voters(votes ...[]int) (models []*model.Model) {
	for _, groups := range votes {
		w := mat.NewDense(len(groups), 3, nil)
		for i, group := range groups {
			w.Set(i, group, 1)
		}
		models = append(models, testkit.Must(model.NewNMF(nil, w, identity(3))))
	}
	return models
}

func TestConsensus(t *testing.T) {
	const scipy = 0.8880428321227462 // from cophenet
	c := testkit.Must(cluster.NewConsensus(t.Context(), voters(votes...), 0))
	if c.At(0, 1) != 1 || c.At(2, 0) != 0.6 || math.Abs(c.Cophenetic-scipy) > 1e-12 {
		t.Errorf("got shares %g and %g, and the correlation %v", c.At(0, 1), c.At(2, 0), c.Cophenetic)
	}
	for _, same := range [][]int{votes[0], {1, 1, 1}, {2}} {
		if c := testkit.Must(cluster.NewConsensus(t.Context(), voters(same, same), 0)); c.Cophenetic != 1 {
			t.Errorf("fits that agree on %v have the correlation %g", same, c.Cophenetic)
		}
	}
	if _, err := cluster.NewConsensus(t.Context(), voters(votes[0], votes[1][:3]), 0); err == nil {
		t.Error("models of different sizes were accepted")
	}
}

func TestAdjustedRand(t *testing.T) {
	for _, c := range []struct {
		a, b []int
		want float64 // from scikit-learn
	}{
		{votes[0], votes[1], 0.14035087719298245},
		{[]int{0, 0, 1, 1}, []int{0, 1, 0, 1}, -0.5},
		{[]int{0, 0, 0}, []int{0, 1, 2}, 0},
		{[]int{0, 1, 2}, []int{5, 4, 3}, 1},
		{nil, nil, 1},
	} {
		if got := testkit.Must(cluster.AdjustedRand(c.a, c.b)); !(math.Abs(got-c.want) < 1e-14) {
			t.Errorf("%v and %v: got %v, want %v", c.a, c.b, got, c.want)
		}
	}
}

func TestCountsGoToTheComponentThatGivesMostOfThem(t *testing.T) {
	// The first label has 3 counts of one word from the first component, and 1 of each of 4
	// words from the second, whose squares are fewer.
	m := testkit.Must(model.NewCP(nil,
		mat.NewDense(2, 2, []float64{3, 1, 5, 0}),
		mat.NewDense(4, 2, []float64{1, 1, 0, 1, 0, 1, 0, 1}),
	))
	for loss, want := range map[string][]int{"gaussian": {0, 0}, "poisson": {1, 0}} {
		m.Run = &model.Run{Loss: loss}
		if got := testkit.Must(cluster.Mode(t.Context(), m, 0, cluster.Options{})).Groups; !slices.Equal(got, want) {
			t.Errorf("%s: the groups are %v, want %v", loss, got, want)
		}
	}
}
