package kg_test

import (
	"math"
	"testing"

	"github.com/polyad-go/polyad/internal/dev/testkit"
	"github.com/polyad-go/polyad/kg"
)

func TestFactsAreScoredFromBothSides(t *testing.T) {
	facts := []kg.Fact{
		{Head: "e", Relation: "likes", Tail: "b"},
		{Head: "z", Relation: "likes", Tail: "b"},
		{Head: "e", Relation: "likes", Tail: "a"},
	}
	got := testkit.Must(kg.Score(t.Context(), byHand(), facts, 0))
	// b ties with c, and a is a known answer. The fact scores 3 for its tail and −1 for its head.
	e := math.Exp
	if s := got[0]; s.Score != 1 || s.TailRank != 2 || s.HeadRank != 1 || s.Known ||
		math.Abs(s.TailProbability-e(3)/(e(4)+2*e(3)+e(2)+e(1))) > 1e-9 ||
		math.Abs(s.HeadProbability-e(-1)/(e(-4)+2*e(-3)+e(-2)+e(-1))) > 1e-9 {
		t.Errorf("got %+v", s)
	}
	if !got[1].Unseen || !got[2].Known {
		t.Errorf("got %+v", got)
	}
	if one := testkit.Must(kg.ScoreQuery(byHand(), kg.Query{Head: "E", Relation: "likes", Tail: "b"})); one != got[0] {
		t.Errorf("alone it has %+v, want %+v", one, got[0])
	}
}

func TestTheRelationBetweenTwoEntitiesIsFound(t *testing.T) {
	for want, q := range map[string]kg.Query{
		"knows":  {Head: "p1", Tail: "p2"},
		"visits": {Head: "p0", Tail: "t4", Time: "2021-02-15"}, // a day that training lacks for p0
	} {
		answers := testkit.Must(kg.Ask(visitsModel(), q))
		a := answers[0]
		if len(answers) != 2 || a.Relation != want || a.Probability < 0.6 || a.Known != (q.Time == "") {
			t.Errorf("%+v: got %+v", q, answers)
		}
	}
}
