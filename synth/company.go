package synth

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// company is a knowledge graph in which a person's team settles their
// colleagues, city and skills. Some true facts are left out, and a few false
// ones are put in.
func company(rng *rand.Rand) (*Problem, error) {
	const (
		people = 120
		teams  = 12
		cities = 4
		skills = 8

		// The entities are listed in that order.
		firstTeam  = people
		firstCity  = firstTeam + teams
		firstSkill = firstCity + cities

		omitted = 0.08 // the share of facts that are left out
		wrong   = 0.01 // the share of colleagues who are drawn at random
	)
	const (
		worksWith = iota
		memberOf
		livesIn
		hasSkill
		basedIn
	)
	entities := slices.Concat(codes("", "person", people).Labels, codes("", "team", teams).Labels,
		codes("", "city", cities).Labels, codes("", "skill", skills).Labels)
	relations := []string{"works_with", "member_of", "lives_in", "has_skill", "based_in"}
	shape := []int{len(entities), len(relations), len(entities)}
	rank := teams * len(relations)

	// Each component joins some heads, by one relation, to some tails.
	factors := []*mat.Dense{
		mat.NewDense(shape[0], rank, nil),
		mat.NewDense(shape[1], rank, nil),
		mat.NewDense(shape[2], rank, nil),
	}
	cells, r := tensor.Cells{Index: make([][]int32, 3)}, 0
	link := func(heads []int, relation int, tails ...int) {
		for mode, rows := range [][]int{heads, {relation}, tails} {
			for _, i := range rows {
				factors[mode].Set(i, r, 1)
			}
		}
		r++
		for _, head := range heads {
			for _, tail := range tails {
				if relation == worksWith && rng.Float64() < wrong {
					tail = rng.IntN(people)
				}
				if head != tail && rng.Float64() >= omitted {
					cells.Append([]int{head, relation, tail}, 1)
				}
			}
		}
	}
	for team, members := range slices.Collect(slices.Chunk(rng.Perm(people), people/teams)) {
		city := firstCity + team%cities
		skill := rng.Perm(skills)
		link(members, worksWith, members...)
		link(members, memberOf, firstTeam+team)
		link(members, livesIn, city)
		link(members, hasSkill, firstSkill+skill[0], firstSkill+skill[1])
		link([]int{firstTeam + team}, basedIn, city)
	}

	truth, err := model.NewCP(nil, factors...)
	if err != nil {
		return nil, err
	}
	truth.Axes = []tensor.Axis{
		{Name: "head", Labels: entities},
		{Name: "relation", Labels: relations},
		{Name: "tail", Labels: entities},
	}
	truth.Arrange(nil)
	data, err := tensor.NewSparse(shape, cells)
	if err != nil {
		return nil, err
	}
	copy(data.Axes(), truth.Axes)
	return &Problem{Data: data, Truth: truth}, nil
}
