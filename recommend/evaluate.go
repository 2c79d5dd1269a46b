package recommend

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"slices"

	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// Quality says how well lists hold what users went on to choose. Each figure is a
// mean over the users, from 0 to 1.
type Quality struct {
	// Recall is the share of a user's test items that are in the list.
	Recall float64 `json:"recall"`
	// NDCG counts a test item in place p as 1/log₂(p+1), as a share of the most
	// that a list could reach.
	NDCG float64 `json:"ndcg"`
}

// Metrics are the quality of a model's lists, beside that of lists of the items
// that most users have seen.
type Metrics struct {
	Quality
	Popularity Quality `json:"popularity"`
	Top        int     `json:"top"`
	Users      int     `json:"users"`
	// Count is the number of pairs of a user and an item. It includes those with an
	// Unseen label: such an item is missed, and such a user gets the popular items.
	Count  int `json:"count"`
	Unseen int `json:"unseen"`
	// Repeated counts the pairs left out because the model has seen them.
	Repeated int `json:"repeated"`
}

// ErrNothingNew says that no test cell could be recommended.
var ErrNothingNew = errors.New("no test cell is a positive value for an item that is new to its user")

// Evaluate makes a list for each user in the test cells, with the contexts
// averaged. Cells with a positive value, or with none, are what it should hold.
// Of the query it uses Mode, User and Top.
func Evaluate(ctx context.Context, m *model.Model, test tensor.Cells, q Query) (Metrics, error) {
	q = Query{Mode: q.Mode, User: q.User, Top: cmp.Or(q.Top, DefaultTop)}
	user, err := q.check(m)
	if err != nil {
		return Metrics{}, err
	}
	if m.Seen == nil {
		return Metrics{}, errors.New("the model does not say which cells it has seen")
	}
	s, err := newScorer(m.Real(), q.Mode, user, nil, true)
	if err := cmp.Or(err, test.CheckIndices(m.Shape())); err != nil {
		return Metrics{}, err
	}
	j := newJudge(m, user, q)
	wanted := j.collect(test)
	for users := range slices.Chunk(slices.Sorted(maps.Keys(wanted)), 32) {
		scores, err := s.scores(users)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return Metrics{}, err
		}
		for k, u := range users {
			if j.network {
				j.seen[u] = append(j.seen[u], int32(u))
			}
			j.add(scores.Row(k), j.seen[u], wanted[u])
		}
	}
	if j.Users == 0 {
		return Metrics{}, ErrNothingNew
	}
	for _, sum := range []*float64{&j.Recall, &j.NDCG, &j.Popularity.Recall, &j.Popularity.NDCG} {
		*sum /= float64(j.Users)
	}
	return j.Metrics, nil
}

// A judge sums the quality of lists.
type judge struct {
	Metrics
	user, item int
	network    bool
	seen       [][]int32
	popularity []float64
}

func newJudge(m *model.Model, user int, q Query) *judge {
	j := &judge{
		Metrics: Metrics{Top: q.Top}, user: user, item: q.Mode, network: isNetwork(m, user, q.Mode),
		seen: histories(m, user, q.Mode), popularity: make([]float64, m.Shape()[q.Mode]),
	}
	for _, i := range slices.Concat(j.seen...) {
		j.popularity[i]++
	}
	return j
}

// collect returns each known user's new items. Unseen users cannot be told apart,
// so it judges each of their cells at once, as a user of its own.
func (j *judge) collect(test tensor.Cells) map[int][]int32 {
	wanted, met := map[int][]int32{}, map[[2]int32]bool{}
	for e, u := range test.Index[j.user] {
		i := test.Index[j.item][e]
		if e < len(test.Values) && !(test.Values[e] > 0) || met[[2]int32{u, i}] {
			continue
		}
		if u == tensor.Unseen || i == tensor.Unseen {
			j.Unseen++
		} else {
			met[[2]int32{u, i}] = true
		}
		if u == tensor.Unseen {
			j.add(j.popularity, nil, []int32{i})
		} else if _, seen := slices.BinarySearch(j.seen[u], i); seen {
			j.Repeated++
		} else {
			wanted[int(u)] = append(wanted[int(u)], i)
		}
	}
	return wanted
}

func (j *judge) add(scores []float64, seen, wanted []int32) {
	j.Users, j.Count = j.Users+1, j.Count+len(wanted)
	j.Quality.add(best(scores, seen, j.Top), wanted, j.Top)
	j.Popularity.add(best(j.popularity, seen, j.Top), wanted, j.Top)
}

func (q *Quality) add(list []int, wanted []int32, top int) {
	gain, ideal := func(place int) float64 { return 1 / math.Log2(float64(place+2)) }, 0.0
	for place := range min(top, len(wanted)) {
		ideal += gain(place)
	}
	for place, i := range list {
		if slices.Contains(wanted, int32(i)) {
			q.Recall += 1 / float64(len(wanted))
			q.NDCG += gain(place) / ideal
		}
	}
}
