package reference_test

import (
	"math"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/reference"
	"github.com/polyad-go/polyad/tensor"
)

func labelled(rows, columns tensor.Axis, values ...float64) *tensor.Dense {
	x := testkit.Must(tensor.NewDense([]int{len(rows.Labels), len(columns.Labels)}, values))
	copy(x.Axes(), []tensor.Axis{rows, columns})
	return x
}

func labels(words ...string) tensor.Axis { return tensor.Axis{Labels: words} }

// peakTable returns a Gaussian at 350 nm as a table gives it, with numbers for labels.
func peakTable(from, to, step, width float64) *tensor.Dense {
	var axis tensor.Axis
	var values []float64
	for nm := from; nm <= to; nm += step {
		axis.Labels = append(axis.Labels, strconv.FormatFloat(nm, 'g', -1, 64))
		axis.Coords = append(axis.Coords, nm)
		values = append(values, math.Exp(-(nm-350)*(nm-350)/(2*width*width)))
	}
	return labelled(axis, labels("peak"), values...)
}

func TestATableIsMatchedByItsLabelsEitherWayRound(t *testing.T) {
	x := labelled(labels("s1", "s2", "s3"), labels("a", "b", "c"), make([]float64, 9)...)
	table := labelled(labels("c", "a", "b"), labels("one", "two", "three"), 7, 8, 9, 1, 2, 3, 4, 5, 6)
	for _, given := range []*tensor.Dense{table, testkit.Must(tensor.Permute(table, 1, 0))} {
		l, _, err := testkit.Must(reference.FromTable(given, targetOf(x))).On(targetOf(x))
		testkit.NoError(t, err)
		want := mat.NewDense(3, 3, []float64{1, 2, 3, 4, 5, 6, 7, 8, 9})
		if !slices.Equal(l.Modes(), []int{1}) || l.Names[2] != "three" || !mat.Equal(l.Profiles[1], want) {
			t.Errorf("the library is %v, in the modes %v", l.Names, l.Modes())
		}
	}
}

func TestBadTablesAreRefusedByName(t *testing.T) {
	x := labelled(labels("a", "b"), labels("s"), 1, 2)
	for words, table := range map[string]*tensor.Dense{
		`"two" has no finite value at b`:  labelled(labels("a", "b"), labels("one", "two"), 1, 2, 3, math.NaN()),
		`two references are called "one"`: labelled(labels("a", "b"), labels("one", "one"), 1, 2, 3, 4),
		"neither its 2 rows (x to y)":     labelled(labels("x", "y"), labels("one"), 1, 2),
	} {
		testkit.WantError(t, testkit.ErrorOf(reference.FromTable(table, targetOf(x))), words)
	}
}

func TestAnotherGridIsInterpolatedOnlyWhereThatIsSound(t *testing.T) {
	x := peakTable(301, 399, 2, 20)
	fit := func(table tensor.Tensor) (*reference.Result, error) {
		l := testkit.Must(reference.FromTable(table, targetOf(x)))
		return reference.Fit(t.Context(), x, l, 1, reference.Options{})
	}
	r := testkit.Must(fit(peakTable(300, 400, 5, 20)))
	testkit.Near(t, "the amount", r.Amounts.At(0, 0), 1, 0.005)
	if !testkit.Mentions(r.Warnings, "interpolated at 40 points") {
		t.Errorf("the warnings are %q", r.Warnings)
	}
	testkit.WantError(t, testkit.ErrorOf(fit(peakTable(300, 400, 25, 8))), `"peak" has mode 1 on another grid`)
	testkit.WantError(t, testkit.ErrorOf(fit(peakTable(310, 400, 5, 20))), `no values for "301"`)
}

func TestNearestGivesTheCosinesOnSharedLabels(t *testing.T) {
	own := labelled(labels("a", "b", "c"), labels("mine"), 3, -4, 100)
	table := labelled(labels("b", "a", "z"), labels("first", "second", "none"), 0, 1, 0, 2, 0, 0, 9, 9, 9)
	components := testkit.Must(reference.FromTable(own, targetOf(table)))
	n := testkit.Must(reference.Nearest(components, testkit.Must(reference.FromTable(table, components.Target()))))
	for k, want := range []reference.Match{{Reference: 1, Congruence: 0.8}, {Congruence: 0.6}, {Reference: 2}} {
		testkit.Near(t, "a reference", float64(n.Matches[0][k].Reference), float64(want.Reference), 0)
		testkit.Near(t, "its congruence", n.Matches[0][k].Congruence, want.Congruence, 1e-12)
	}
	testkit.Near(t, "the score", testkit.Must(n.Pairing()).Score, 0.8, 1e-12)
	if !testkit.Mentions(n.Warnings, "only 2 of the 3") {
		t.Errorf("the warnings are %q", n.Warnings)
	}
}
