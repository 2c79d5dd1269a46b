package kg_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/kg"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// visits has twelve people, each of whom visits one town in January and another in February,
// on two days in three. Its dates are day first, so they do not sort as text.
func visits() (training, test tensor.Tensor) {
	var lines [2][]string
	for person := range 12 {
		for day := range 59 {
			date := time.Date(2021, time.January, 1+day, 0, 0, 0, 0, time.UTC)
			town := (person + 2*int(date.Month())) % 5
			part := 0
			if (person+day)%3 == 0 {
				part = 1
			}
			lines[part] = append(lines[part], fmt.Sprintf("p%d visits t%d %s", person, town, date.Format("2/1/2006")))
		}
		lines[0] = append(lines[0], fmt.Sprintf("p%d knows p%d NA", person, (person+1)%12))
	}
	return triples(lines[0]...), triples(lines[1]...)
}

var visitOptions = kg.Options{Rank: 12, N3: 0.005, Tol: kg.NoTol, MaxIter: 25, Threads: 1}

var visitsModel = sync.OnceValue(func() *model.Model {
	training, _ := visits()
	return testkit.Must(kg.Fit(context.Background(), training, visitOptions)).Model
})

func TestAnswersChangeWithTime(t *testing.T) {
	m := reread(t, visitsModel())
	_, test := visits()
	if got := testkit.Must(kg.Evaluate(t.Context(), m, test, kg.EvaluateOptions{})); got.Hits1 < 0.45 {
		t.Errorf("got %+v, want nearly every tail first", got)
	}
	for when, want := range map[string]string{
		"2021-01-10": "t2", "Feb 20, 2021": "t4", "20210220": "t4", "1999-01-01": "t2", "2030-01-01 12:00": "t4",
	} {
		q := kg.Query{Head: "p0", Relation: "visits", Time: when, Top: 1}
		if got := testkit.Must(kg.Ask(m, q))[0]; got.Entity != want || got.Probability < 0.6 {
			t.Errorf("at %s: got %+v, want %s", when, got, want)
		}
		if outside := !strings.Contains(when, "2021"); outside != (kg.TimeWarning(m, q) != "") {
			t.Errorf("at %s, the warning is %q", when, kg.TimeWarning(m, q))
		}
	}
	// p4 and p9 visit the same towns, so either may come first.
	got := testkit.Must(kg.ScoreQuery(m, kg.Query{Head: "p3", Relation: "knows", Tail: "p4"}))
	if got.TailRank > 2 || !got.Known {
		t.Errorf("an undated fact: got %+v", got)
	}
}

func TestTimesWithoutARowFollowTheOthers(t *testing.T) {
	m := visitsModel()
	score := func(when string) float64 {
		return testkit.Must(kg.ScoreQuery(m, kg.Query{Head: "p0", Relation: "visits", Tail: "t2", Time: when})).Score
	}
	days := m.Axes[3].Labels[:59]
	mean := 0.0
	for _, day := range days {
		mean += score(day) / float64(len(days))
	}
	for when, want := range map[string]float64{
		"":                 mean,
		"2021-01-31 06:00": 0.75*score("2021-01-31") + 0.25*score("2021-02-01"),
		"2022-01-01":       score("2021-02-28"),
	} {
		if got := score(when); math.Abs(got-want) > 1e-4 {
			t.Errorf("at %q the score is %v, want %v", when, got, want)
		}
	}
}

func TestDatedScoresAreTheModelsValues(t *testing.T) {
	m := visitsModel()
	whole, entities := testkit.Must(m.Dense()), m.Axes[0].Labels
	q := kg.Query{Head: entities[2], Relation: m.Axes[1].Labels[1], Time: m.Axes[3].Labels[40]}
	for _, a := range testkit.Must(kg.Ask(m, q)) {
		if want := whole.At(2, 1, slices.Index(entities, a.Entity), 40); math.Abs(a.Score-want) > 1e-4 {
			t.Errorf("%s scores %v, want %v", a.Entity, a.Score, want)
		}
	}
}

// datedByHand scores the tails a, b and c as 3, 2 and 1 times the head's number, at any time.
func datedByHand() *model.Model {
	entities := tensor.Axis{Labels: []string{"a", "b", "c"}}
	rows := mat.NewDense(3, 2, []float64{3, 0, 2, 0, 1, 0})
	relations := mat.NewDense(2, 4, []float64{1, 0, 0, 0, -1, 0, 0, 0})
	times := tensor.Axis{Labels: []string{"2001", "2003", "any"}}
	return &model.Model{
		Kind:    model.TNTComplEx,
		Weights: []float64{1},
		Factors: []*mat.Dense{rows, relations, rows, mat.NewDense(3, 2, nil)},
		Axes: []tensor.Axis{
			entities, {Labels: []string{"likes", "inverse of likes"}}, entities, times,
		},
		Seen: [][]int32{{2}, {0}, {0}, {0}}, // c likes a in 2001
	}
}

func TestOnlyAnswersOfTheSameTimeAreFiltered(t *testing.T) {
	// The head c is always first. The tail b is first only if a is filtered out.
	for test, want := range map[string]float64{
		"c likes b 2001": 1, "c likes b 2002": 0.75, "c likes b 2003": 0.75, "c likes b 2000": 0.75, "c likes b": 1,
	} {
		got := testkit.Must(kg.Evaluate(t.Context(), datedByHand(), triples(test), kg.EvaluateOptions{}))
		if got.MRR != want || got.InTraining != 0 || (got.OutsideTimes == 1) != strings.HasSuffix(test, "2000") {
			t.Errorf("%s: got %+v, want an MRR of %v", test, got, want)
		}
	}
}

func TestTimestampsAreBinned(t *testing.T) {
	var lines []string
	for k := range 2000 {
		when := time.Date(2021, time.January, 1, 0, 0, 997*k, 0, time.UTC)
		lines = append(lines, fmt.Sprintf("p%d,calls,p%d,%s", k%7, k%5, when.Format(time.DateTime)))
	}
	x := triples(lines...)
	m := testkit.Must(kg.Fit(t.Context(), x, kg.Options{Rank: 2, Tol: kg.NoTol, MaxIter: 1})).Model
	if times := m.Axes[3]; times.Bin != "1d" || len(times.Labels) != 25 {
		t.Errorf("got the times %+v", times)
	}
	if got := testkit.Must(kg.Evaluate(t.Context(), reread(t, m), x, kg.EvaluateOptions{})); got.InTraining != 2000 {
		t.Errorf("the saved model places the same triples elsewhere: %+v", got)
	}
}

func TestADatedFitResumes(t *testing.T) {
	training, _ := visits()
	o := visitOptions
	ctx, cancel := context.WithCancel(t.Context())
	o.Progress = func(kg.Progress) { cancel() }
	stopped, _ := kg.Fit(ctx, training, o)
	o.Resume = reread(t, stopped.Model)
	got := testkit.Must(kg.Fit(t.Context(), training, o))
	if !mat.Equal(got.Model.Factors[3], visitsModel().Factors[3]) {
		t.Error("the resumed fit has other times")
	}
}

func TestTimesThatCannotBeUsedAreRefused(t *testing.T) {
	ask := func(m *model.Model, when string) error {
		return testkit.ErrorOf(kg.Ask(m, kg.Query{Head: "a", Relation: "likes", Time: when}))
	}
	fit := func(line string, o kg.Options) error { return testkit.ErrorOf(kg.Fit(t.Context(), triples(line), o)) }
	testkit.WantError(t, ask(byHand(), "2001"), "have no times")
	testkit.WantError(t, ask(datedByHand(), "2001-05-06"), "same kind")
	testkit.WantError(t, ask(datedByHand(), "soon"), "not a time")
	testkit.WantError(t, fit("a r b 2001", kg.Options{Kind: model.CP}), "takes no times")
	testkit.WantError(t, fit("a r b", kg.Options{Smoothness: 1}), "for facts with times")
	testkit.WantError(t, kg.Remember(datedByHand(), triples("c likes a")), "have no times")
}
