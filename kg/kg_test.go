package kg_test

import (
	"bytes"
	"context"
	"errors"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/kg"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/modelfile"
	"github.com/polyad-go/polyad/synth"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

func company() tensor.Tensor { return testkit.Must(synth.Example("company")).Data }

func triples(lines ...string) tensor.Tensor {
	return testkit.Must(
		tensorio.LoadTriples(
			"-", tensorio.Options{Header: tensorio.No, Stdin: strings.NewReader(strings.Join(lines, "\n"))},
		),
	).Tensor
}

func reread(t *testing.T, m *model.Model) *model.Model {
	path := filepath.Join(t.TempDir(), "model.npz")
	if err := tensorio.WriteModel(path, m); err != nil {
		t.Fatal(err)
	}
	return testkit.Must(tensorio.ReadModel(path))
}

// byHand scores the tails a to e as 4, 3, 3, 2, 1, and the heads the other way round.
func byHand() *model.Model {
	m := testkit.Must(
		model.NewCP(
			nil,
			mat.NewDense(5, 1, []float64{1, 1, 1, 1, 1}),
			mat.NewDense(2, 1, []float64{1, -1}),
			mat.NewDense(5, 1, []float64{4, 3, 3, 2, 1}),
		),
	)
	entities := tensor.Axis{Labels: []string{"a", "b", "c", "d", "e"}}
	m.Axes = []tensor.Axis{entities, {Labels: []string{"likes", "inverse of likes"}}, entities}
	m.Seen = [][]int32{{4}, {0}, {0}} // e likes a
	return m
}

func TestRanksAreFilteredAndTiesCountAgainst(t *testing.T) {
	for _, c := range []struct {
		test  []string
		known tensor.Tensor
		want  kg.Metrics
	}{
		// b ties with c, and a is a known answer: ranks 2 and 1.
		{[]string{"e likes b"}, nil, kg.Metrics{Count: 1, MRR: 0.75, Hits1: 0.5, Hits3: 1, Hits10: 1}},
		{[]string{"e likes b"}, triples("e likes c"), kg.Metrics{Count: 1, MRR: 1, Hits1: 1, Hits3: 1, Hits10: 1}},
		{[]string{"e likes b", "e likes c"}, nil, kg.Metrics{Count: 2, MRR: 1, Hits1: 1, Hits3: 1, Hits10: 1}},
		{[]string{"e likes b"}, triples("e likes b", "e likes c"),
			kg.Metrics{Count: 1, MRR: 1, Hits1: 1, Hits3: 1, Hits10: 1, InValidation: 1}},
		{[]string{"a likes d"}, nil, kg.Metrics{Count: 1, MRR: (1.0/4 + 1.0/5) / 2, Hits10: 1}},
		{[]string{"e likes a", "e likes a", "e hates a", "z likes a"}, nil,
			kg.Metrics{Count: 4, MRR: 0.5, Hits1: 0.5, Hits3: 0.5, Hits10: 0.5, Unseen: 2, InTraining: 2}},
	} {
		got := testkit.Must(kg.Evaluate(t.Context(), byHand(), triples(c.test...), kg.EvaluateOptions{Known: c.known}))
		if got != c.want {
			t.Errorf("%q: got %+v, want %+v", c.test, got, c.want)
		}
	}
}

func TestAsk(t *testing.T) {
	for query, want := range map[kg.Query]string{
		{Head: "e", Relation: "likes", Top: 2}:            "a* b",
		{Head: "E", Relation: "Likes", Top: 2, New: true}: "b c",
		{Tail: "a", Relation: "likes"}:                    "e* d b c a",

		{Head: "z", Relation: "likes"}: `the model has no entity "z"; it has "a", "b", "c", "d", "e"`,

		{Head: "a", Relation: "like"}:             `the model has no relation "like"; it has "likes"`,
		{Head: "a", Relation: "likes", Tail: "b"}: "a query has two of a head, a relation and a tail",
	} {
		answers, err := kg.Ask(byHand(), query)
		var got []string
		for _, a := range answers {
			got = append(got, a.Entity+map[bool]string{true: "*"}[a.Known])
		}
		if err != nil {
			got = []string{err.Error()}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%+v: got %q, want %q", query, got, want)
		}
	}
}

func TestLearnsThePlantedGraph(t *testing.T) {
	for _, o := range []kg.Options{{}, {Kind: model.CP, Rank: 64}, {Negatives: 8, Batch: 16}} {
		o.N3, o.Rank = 0.02, max(o.Rank, 16)
		r := testkit.Must(kg.Fit(t.Context(), company(), o))
		if r.Valid.Hits3 < 0.85 || r.Stop != model.Converged || r.HeldOut != r.Valid.Count ||
			r.Valid.InTraining+r.Valid.Unseen != 0 ||
			r.Objective != 1-r.Valid.MRR {
			t.Errorf("%+v: %s with %+v", o, r.Stop, r.Valid)
		}
		// The saved model gives the same scores to a query and as a tensor.
		m := reread(t, r.Model)
		whole, entities := testkit.Must(m.Dense()), m.Axes[0].Labels
		for _, a := range testkit.Must(kg.Ask(m, kg.Query{Head: entities[20], Relation: m.Axes[1].Labels[4]})) {
			if want := whole.At(20, 4, slices.Index(entities, a.Entity)); math.Abs(a.Score-want) > 1e-4 {
				t.Fatalf("%+v: %s scores %v, want %v", o, a.Entity, a.Score, want)
			}
		}
	}
}

func TestResumingChangesNothing(t *testing.T) {
	for _, o := range []kg.Options{
		{N3: 0.02, MaxIter: 12},
		{Kind: model.CP, Tol: kg.NoTol, MaxIter: 6, Negatives: 30},
	} {
		o.Rank, o.Threads = 8, 2
		want := testkit.Must(kg.Fit(t.Context(), company(), o))
		ctx, cancel := context.WithCancel(t.Context())
		o.Progress = func(p kg.Progress) {
			if p.Epoch == 3 {
				cancel()
			}
		}
		stopped, err := kg.Fit(ctx, company(), o)
		if !errors.Is(err, context.Canceled) || stopped.Stop != model.Interrupted || stopped.Sweeps != 3 {
			t.Fatalf("got %+v and %v", stopped, err)
		}
		o.Resume = reread(t, stopped.Model)
		got := testkit.Must(kg.Fit(t.Context(), company(), o))
		if !slices.Equal(got.History, want.History) || !mat.Equal(got.Model.Factors[1], want.Model.Factors[1]) {
			t.Errorf("the history is %v, want %v", got.History, want.History)
		}
		if _, err := kg.Fit(t.Context(), triples("a r b"), o); err == nil ||
			!strings.Contains(err.Error(), "other training") {
			t.Errorf("resuming on another graph: %v", err)
		}
	}
}

func TestTheDefaultPenaltyResumesAndDoesNoWorseThanItsFirstWeight(t *testing.T) {
	o := kg.Options{Rank: 8, Patience: 2, Threads: 1}
	want := testkit.Must(kg.Fit(t.Context(), company(), o))

	fixed := o
	fixed.MaxIter = 1
	fixed.N3 = testkit.Must(kg.Fit(t.Context(), company(), fixed)).Options.N3
	fixed.MaxIter = 0
	first := testkit.Must(kg.Fit(t.Context(), company(), fixed))
	if want.Sweeps <= first.Sweeps || !slices.Equal(want.History[:first.Sweeps], first.History) {
		t.Errorf("the history %v does not continue %v", want.History, first.History)
	}

	ctx, cancel := context.WithCancel(t.Context())
	o.Progress = func(p kg.Progress) {
		if p.Epoch == want.Sweeps-1 {
			cancel()
		}
	}
	stopped, _ := kg.Fit(ctx, company(), o)
	o.Resume = reread(t, stopped.Model)
	got := testkit.Must(kg.Fit(t.Context(), company(), o))
	if !slices.Equal(got.History, want.History) || got.Options.N3 != want.Options.N3 {
		t.Errorf("resumed, it ends at %g with %v, want %g with %v",
			got.Options.N3, got.History, want.Options.N3, want.History)
	}
}

func TestFirstEpochCanBeInterrupted(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	r, err := kg.Fit(ctx, company(), kg.Options{Rank: 4})
	if !errors.Is(err, context.Canceled) || r.Sweeps != 0 {
		t.Fatalf("got %+v and %v", r, err)
	}
	r = testkit.Must(kg.Fit(t.Context(), company(), kg.Options{Rank: 4, MaxIter: 2, Resume: reread(t, r.Model)}))
	if r.Sweeps != 2 {
		t.Errorf("the resumed fit took %d epochs", r.Sweeps)
	}
}

func TestTinyGraphKeepsAllItsFacts(t *testing.T) {
	r := testkit.Must(kg.Fit(t.Context(), triples("a r b", "b r c", "c s c"), kg.Options{}))
	if r.HeldOut != 0 || r.Valid.MRR != 1 || len(r.Warnings) != 1 {
		t.Errorf("held out %d, with %+v and warnings %q", r.HeldOut, r.Valid, r.Warnings)
	}
}

func TestRefusals(t *testing.T) {
	for want, o := range map[string]kg.Options{
		"rank:":                        {Rank: 2049},
		"score:":                       {Kind: model.Tucker},
		"n3:":                          {N3: math.NaN()},
		"batch:":                       {Batch: -1},
		"tol:":                         {Tol: 2},
		"smaller `step`":               {Step: 1e30},
		"`valid`":                      {Valid: triples("x y z")},
		"not one of a knowledge graph": {Resume: testkit.Must(synth.Example("company")).Truth},
	} {
		if _, err := kg.Fit(t.Context(), company(), o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := kg.Fit(t.Context(), testkit.Must(synth.Example("ratings")).Data, kg.Options{}); err == nil {
		t.Error("ratings were taken for a graph")
	}
}

func TestDefaultsOnUMLS(t *testing.T) {
	load := func(part string) tensor.Tensor {
		return testkit.Must(tensorio.LoadTriples(testkit.Data(t, "umls/"+part+".txt"), tensorio.Options{})).Tensor
	}
	r := testkit.Must(kg.Fit(t.Context(), load("train"), kg.Options{Valid: load("valid")}))
	got := testkit.Must(kg.Evaluate(t.Context(), r.Model, load("test"), kg.EvaluateOptions{Known: load("valid")}))
	if got.Count != 661 || got.MRR < 0.93 {
		t.Errorf("got %+v, want an MRR of 0.93 or more", got)
	}
}

func TestASharedModelAsksForItsTriples(t *testing.T) {
	whole := testkit.Must(kg.Fit(t.Context(), company(), kg.Options{Rank: 2, MaxIter: 2})).Model
	var file bytes.Buffer
	testkit.NoError(t, modelfile.Write(&file, whole))
	m := testkit.Must(modelfile.Read(&file))
	query := kg.Query{Head: "team03", Relation: "based_in"}
	testkit.NoError(t, testkit.ErrorOf(kg.Ask(m, query)))
	query.New = true
	testkit.WantError(t, testkit.ErrorOf(kg.Ask(m, query)), "`seen`")
	testkit.WantError(t, testkit.ErrorOf(kg.Evaluate(t.Context(), m, company(), kg.EvaluateOptions{})), "`seen`")
	testkit.WantError(t, kg.Remember(m, triples("x based_in y")), "not trained on")
	testkit.NoError(t, kg.Remember(m, company()))
	if got, want := testkit.Must(kg.Ask(m, query)), testkit.Must(kg.Ask(whole, query)); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
