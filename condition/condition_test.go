package condition_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/combin"

	"github.com/polyad-go/polyad/condition"
	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/dev/testkit"
)

func parse(cells string) condition.Condition { return condition.Parse("x", strings.Split(cells, ",")) }

func relate(t *testing.T, cells string, scores ...float64) *condition.Relation {
	c := parse(cells)
	matrix := mat.NewDense(len(c.Values), len(scores)/len(c.Values), scores)
	return testkit.Must(condition.Relate(t.Context(), matrix, c, condition.Options{}))
}

func TestColumnsAreCategoriesOrNumbers(t *testing.T) {
	for cells, want := range map[string][]string{
		"b,a,,NA,a":       {"a", "b"},
		"none,drug,none":  {"drug", "none"},
		"1,0,1.0,None":    {"0", "1"},
		"1,2,3,NaN":       nil,
		"1,2,3,untreated": {"1", "2", "3", "untreated"},
		"3,1,2,1,2,3":     {"1", "2", "3"},
		"4,1,2,1,2,4":     nil,
		"5,7,9,Unknown":   nil,

		"a,b,Missing: Not provided,not applicable,missing teeth": {"a", "b", "missing teeth"},
	} {
		if got := parse(cells).Levels; !slices.Equal(got, want) {
			t.Errorf("%s has the levels %q", cells, got)
		}
	}
}

func TestAWordAmongNumbersIsNamed(t *testing.T) {
	if doubts := parse("0.5,2,8,n.d.").Doubts(); len(doubts) != 1 || !strings.Contains(doubts[0], `"n.d."`) {
		t.Errorf("the doubts are %q", doubts)
	}
	if doubts := parse("1,2,control").Doubts(); doubts != nil {
		t.Errorf("the doubts are %q", doubts)
	}
}

func TestConditionsWithNothingToCompareAreRefused(t *testing.T) {
	for cells, words := range map[string]string{
		"a,a,b,b,c": `1 group of one: "c"`,
		"a,a,a":     `one group "a"`,
		"a,b,c":     "a group of its own",
		",NA,":      "no value",
	} {
		testkit.WantError(t, parse(cells).Check(), words)
	}
}

func TestAUCCountsTiesAsHalves(t *testing.T) {
	// Of the six pairs, a is above b in four and level with it in one.
	effect := relate(t, "a,a,a,b,b,", 3, 5, 2, 1, 3, 100).Effects[0]
	testkit.Near(t, "the AUC", effect.Size, 4.5/6, 1e-15)
	testkit.Near(t, "b's standard error", effect.Groups[1].Error, 1, 1e-15)
	if effect.Highest != "a" {
		t.Errorf("the highest is %s", effect.Highest)
	}
}

func TestEtaSquaredIsKruskalAndWallisH(t *testing.T) {
	// The sums of ranks are 4, 6 and 11.
	h := 12.0/(6*7)*(4*4+6*6+11*11)/2 - 3*7
	testkit.Near(t, "η²", relate(t, "a,b,a,b,c,c", 1, 2, 4, 8, 16, 32).Effects[0].Size, h/5, 1e-14)
}

func TestPValuesAgreeWithEveryPermutation(t *testing.T) {
	doses := []float64{1, 2, 4, 8, 9, 11}
	r := relate(t, "1,2,4,8,9,11", 1, 5, 3, 6, 2, 1, 4, 3, 9, 4, 5, 0)
	correlation := func(order []int, component int) float64 {
		return stat.Correlation(numbers.Pick(doses, order), mat.Col(nil, component, r.Scores), nil)
	}
	for component, effect := range r.Effects {
		observed := correlation(numbers.Below(6), component)
		testkit.Near(t, "r", effect.Size, observed, 1e-14)
		exact := 0.0
		for _, order := range combin.Permutations(6, 6) {
			if max(math.Abs(correlation(order, 0)), math.Abs(correlation(order, 1))) > math.Abs(observed)-1e-12 {
				exact += 1.0 / 720
			}
		}
		testkit.Near(t, "p", effect.P, exact, 0.015)
	}
}

func TestManyComponentsDoNotRaiseTheRateOfFalseFindings(t *testing.T) {
	const studies, components = 400, 10
	random := rand.New(rand.NewPCG(1, 2))
	c := parse(strings.Repeat("a,b,c,", 7) + "a")
	rate := 0.0
	for range studies {
		scores := mat.NewDense(len(c.Values), components, nil)
		scores.Apply(func(int, int, float64) float64 { return random.ExpFloat64() }, scores)
		o := condition.Options{Permutations: 99, Seed: random.Uint64()}
		r := testkit.Must(condition.Relate(t.Context(), scores, c, o))
		if slices.ContainsFunc(r.Effects, func(e condition.Effect) bool { return e.P <= 0.05 }) {
			rate += 1.0 / studies
		}
	}
	testkit.Near(t, "the rate of false findings", rate, 0.05, 0.03)
}

func TestADeadComponentHasNoEffect(t *testing.T) {
	for cells, want := range map[string]float64{"a,a,b,b": 0.5, "1,2,3,4": 0} {
		if effect := relate(t, cells, 0, 0, 0, 0).Effects[0]; effect.Size != want || effect.P != 1 {
			t.Errorf("%s: %+v", cells, effect)
		}
	}
}
