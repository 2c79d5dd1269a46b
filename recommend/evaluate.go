package recommend

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"slices"

	"github.com/polyad-go/polyad/internal/base/pool"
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
// Of the query it uses Mode, User, Top and Threads.
func Evaluate(ctx context.Context, m *model.Model, test tensor.Cells, q Query) (_ Metrics, err error) {
	defer pool.Recover(&err)
	defer pool.Limit(q.Threads)()
	q = Query{Mode: q.Mode, User: q.User, Top: cmp.Or(q.Top, DefaultTop), Threads: q.Threads}
	user, err := q.check(m)
	if err != nil {
		return Metrics{}, err
	}
	if err := m.CheckRecords(); err != nil {
		return Metrics{}, err
	}
	if m.Seen == nil {
		return Metrics{}, errors.New("the model does not say which cells it has seen")
	}
	s, err := newScorer(m.Real(), q.Mode, user, nil, true)
	if err := cmp.Or(err, test.CheckIndices(m.Shape())); err != nil {
		return Metrics{}, err
	}
	v := newEvaluation(m, user, q)
	wanted := v.collect(test)
	users := slices.Sorted(maps.Keys(wanted))
	lists, err := v.lists(ctx, s, users, q.Threads)
	if err != nil {
		return Metrics{}, err
	}
	for k, u := range users {
		v.add(lists[k].best(), v.popular(lists[k].leftOut), wanted[u])
	}
	if v.Users == 0 {
		return Metrics{}, ErrNothingNew
	}
	for _, sum := range []*float64{&v.Recall, &v.NDCG, &v.Popularity.Recall, &v.Popularity.NDCG} {
		*sum /= float64(v.Users)
	}
	return v.Metrics, nil
}

// An evaluation sums the quality of lists.
type evaluation struct {
	Metrics
	user, item int
	network    bool
	seen       [][]int32
	// byPopularity lists the items by how many users have seen them.
	byPopularity []scored
}

func newEvaluation(m *model.Model, user int, q Query) *evaluation {
	v := &evaluation{
		Metrics: Metrics{Top: q.Top}, user: user, item: q.Mode, network: isNetwork(m, user, q.Mode),
		seen: histories(m, user, q.Mode), byPopularity: make([]scored, m.Shape()[q.Mode]),
	}
	for i := range v.byPopularity {
		v.byPopularity[i].item = int32(i)
	}
	for _, i := range slices.Concat(v.seen...) {
		v.byPopularity[i].score++
	}
	slices.SortStableFunc(v.byPopularity, byScore)
	return v
}

// popular returns the list of the most popular items, but for some that are in order.
func (v *evaluation) popular(leftOut []int32) (list []scored) {
	for k := 0; k < len(v.byPopularity) && len(list) < v.Top; k++ {
		if _, out := slices.BinarySearch(leftOut, v.byPopularity[k].item); !out {
			list = append(list, v.byPopularity[k])
		}
	}
	return list
}

// lists returns the model's list for each of some users.
func (v *evaluation) lists(ctx context.Context, s *scorer, users []int, threads int) ([]shortlist, error) {
	const atOnce = 32
	lists := make([]shortlist, len(users))
	for k, u := range users {
		if v.network {
			v.seen[u] = append(v.seen[u], int32(u))
		}
		lists[k] = newShortlist(v.Top, v.seen[u])
	}
	p, errs := pool.New(threads), make([]error, (len(users)+atOnce-1)/atOnce)
	defer p.Close()
	p.Run(len(errs), func(task int) {
		lo, hi := task*atOnce, min((task+1)*atOnce, len(users))
		errs[task] = ctx.Err()
		if errs[task] == nil {
			errs[task] = s.offerAll(lists[lo:hi], users[lo:hi])
		}
	})
	return lists, cmp.Or(errs...)
}

// collect returns each known user's new items. Unseen users cannot be told apart,
// so it judges each of their cells at once, as a user of its own.
func (v *evaluation) collect(test tensor.Cells) map[int][]int32 {
	wanted, met := map[int][]int32{}, map[[2]int32]bool{}
	for e, u := range test.Index[v.user] {
		i := test.Index[v.item][e]
		if e < len(test.Values) && !(test.Values[e] > 0) || met[[2]int32{u, i}] {
			continue
		}
		if u == tensor.Unseen || i == tensor.Unseen {
			v.Unseen++
		} else {
			met[[2]int32{u, i}] = true
		}
		if u == tensor.Unseen {
			v.add(v.popular(nil), v.popular(nil), []int32{i})
		} else if _, seen := slices.BinarySearch(v.seen[u], i); seen {
			v.Repeated++
		} else {
			wanted[int(u)] = append(wanted[int(u)], i)
		}
	}
	return wanted
}

func (v *evaluation) add(list, popular []scored, wanted []int32) {
	v.Users++
	v.Count += len(wanted)
	v.Quality.add(list, wanted, v.Top)
	v.Popularity.add(popular, wanted, v.Top)
}

func (q *Quality) add(list []scored, wanted []int32, top int) {
	gain := func(place int) float64 { return 1 / math.Log2(float64(place+2)) }
	ideal := 0.0
	for place := range min(top, len(wanted)) {
		ideal += gain(place)
	}
	for place, s := range list {
		if slices.Contains(wanted, s.item) {
			q.Recall += 1 / float64(len(wanted))
			q.NDCG += gain(place) / ideal
		}
	}
}
