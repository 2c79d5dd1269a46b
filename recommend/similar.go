package recommend

import (
	"cmp"
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/fitting"
)

// Similar returns the items that are most like one, the nearest first. Of the request
// it uses Only, Except and Top. Each score is a cosine between rows of [model.Model.Embed].
func (r *Recommender) Similar(label string, request Request) (_ *List, err error) {
	defer pool.Recover(&err)
	item, err := r.labels[r.item].Find(label)
	if err != nil {
		return nil, fmt.Errorf("`like`: %w", err)
	}
	q, err := r.question(Request{Only: request.Only, Except: request.Except, Top: request.Top})
	if err := cmp.Or(err, r.check(q)); err != nil {
		return nil, err
	}
	directions := r.directions()
	own := directions.Row(item)
	if floats.Norm(own, 2) == 0 {
		return nil, fitting.Refuse("like", "%s has no part in any component, so nothing is like it", label)
	}
	items := q.only
	if items == nil {
		items = r.everyItem()
	}
	cosines := make([]float64, len(items))
	for k, i := range items {
		cosines[k] = max(-1, min(floats.Dot(own, directions.Row(int(i))), 1))
	}
	nearest := newShortlist(cmp.Or(q.top, DefaultTop), union(q.except, []int32{int32(item)}))
	nearest.offerEach(items, cosines)
	nearest.sort()
	list := &List{User: r.user, Unknown: q.unknown}
	for _, s := range nearest.kept {
		list.Suggestions = append(list.Suggestions, r.suggestion(int(s.item), s.score))
	}
	return list, nil
}

// itemDirections returns each item's point, scaled to norm 1 unless it is zero.
func (r *Recommender) itemDirections() linalg.Matrix {
	points, _ := r.model.Embed(r.item) // the model is valid
	directions := linalg.View(points)
	for i := range directions.Rows {
		if norm := floats.Norm(directions.Row(i), 2); norm > 0 {
			floats.Scale(1/norm, directions.Row(i))
		}
	}
	return directions
}
