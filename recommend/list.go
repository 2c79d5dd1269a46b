package recommend

import (
	"cmp"
	"context"
	"slices"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/tensor"
)

// Recommend returns the items with the highest scores, the best first.
func (r *Recommender) Recommend(request Request) (_ *List, err error) {
	defer pool.Recover(&err)
	q, err := r.question(request)
	if err != nil {
		return nil, err
	}
	return r.answer(q)
}

func (r *Recommender) answer(q question) (*List, error) {
	if err := r.check(q); err != nil {
		return nil, err
	}
	who, known := q.given[r.user]
	averager := r.contexts
	if !known && len(q.rated) == 0 {
		averager = r.contextsAndUsers
	}
	over, err := averager.given(q.given)
	if err != nil {
		return nil, err
	}
	user := profile{index: tensor.Unseen}
	if known {
		user = r.profileOf(who)
	}
	var seen []int32
	if known && (!q.includeSeen || len(q.rated) > 0) {
		seen, err = r.records.seenBy(who)
		if err != nil {
			return nil, err
		}
	}
	if len(q.rated) > 0 {
		user, err = r.foldIn(user, seen, q.rated, over)
		if err != nil {
			return nil, err
		}
		seen = union(seen, ratedItems(q.rated))
	}
	if q.includeSeen {
		seen = nil
	}
	lists := []pending{r.begin(q, user, over, seen)}
	if err := r.fill(lists, r.candidatesOf(q)); err != nil {
		return nil, err
	}
	list := r.finish(q, &lists[0], len(seen))
	r.explain(&lists[0], list.Suggestions)
	return list, nil
}

// All hands each known user's list to use, in the model's order, until that returns an
// error. The request has no user or ratings, and the scores come without their parts.
func (r *Recommender) All(ctx context.Context, request Request, use func(*List) error) (err error) {
	defer pool.Recover(&err)
	q, err := r.question(request)
	if err != nil {
		return err
	}
	if _, known := q.given[r.user]; known || len(q.rated) > 0 {
		return fitting.Refuse("all", "is for every user, so it takes no user and no ratings")
	}
	if err := r.check(q); err != nil {
		return err
	}
	over, err := r.contexts.given(q.given)
	if err != nil {
		return err
	}
	seenBy := func(int) []int32 { return nil }
	if !q.includeSeen {
		histories, err := r.records.histories()
		if err != nil {
			return err
		}
		seenBy = histories.Of
	}
	from, users := r.candidatesOf(q), r.model.Shape()[r.user]
	var lists []pending
	for first := 0; first < users; first += listsAtOnce {
		lists = lists[:0]
		for who := first; who < min(first+listsAtOnce, users); who++ {
			lists = append(lists, r.begin(q, r.profileOf(who), over, seenBy(who)))
		}
		if err := r.fillAll(ctx, lists, from); err != nil {
			return err
		}
		for k := range lists {
			if err := use(r.finish(q, &lists[k], len(seenBy(first+k)))); err != nil {
				return err
			}
		}
	}
	return nil
}

// listsAtOnce bounds the memory of the lists that are being made.
const listsAtOnce = 1 << 12

func (r *Recommender) check(q question) error {
	if _, ranked := q.given[r.item]; ranked {
		return fitting.Refuse("for", "%s is the one to be ranked", fitting.ModeName(r.model.Axes, r.item))
	}
	return fitting.NotNegative("top", q.top)
}

func (r *Recommender) candidatesOf(q question) candidates {
	if q.only == nil {
		return r.allItems()
	}
	return r.newCandidates(q.only)
}

// begin returns an empty list that leaves out some seen items.
func (r *Recommender) begin(q question, user profile, over *average, seen []int32) pending {
	leftOut := union(seen, q.except)
	if r.network && user.index != tensor.Unseen {
		leftOut = union(leftOut, []int32{int32(user.index)})
	}
	return pending{newShortlist(cmp.Or(q.top, DefaultTop), leftOut), user, over}
}

func (r *Recommender) finish(q question, filled *pending, seen int) *List {
	list := &List{
		Suggestions:     r.suggestions(filled),
		User:            r.user,
		LeftOut:         seen,
		Contexts:        filled.average.count,
		ContextsAssumed: filled.average.assumed,
		Unknown:         q.unknown,
	}
	if filled.user.index != tensor.Unseen {
		list.For = r.labels[r.user].Label(filled.user.index)
	}
	return list
}

// union returns the items of two ascending lists, ascending. It may return one of them.
func union(a, b []int32) []int32 {
	if len(b) == 0 {
		return a
	}
	both := slices.Concat(a, b)
	slices.Sort(both)
	return slices.Compact(both)
}
