package recommend

import (
	"math"
	"slices"
)

// Quality says how well lists hold what users went on to choose. Each figure is a
// mean over the lists, from 0 to 1.
type Quality struct {
	// Recall is the share of a list's test items that are in it.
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
	// Count is the number of distinct pairs of a user and an item or, InContext, of
	// distinct cells. It includes those with an Unseen label: such an item is missed,
	// and such a user gets the popular items.
	Count  int `json:"count"`
	Unseen int `json:"unseen"`
	// Repeated counts those left out because the model has seen their pair.
	Repeated  int  `json:"repeated"`
	InContext bool `json:"in_context,omitempty"`
	// HitAbove is the training mean for a model of ratings, and otherwise 0. Only values
	// above it are counted.
	HitAbove float64 `json:"hit_above,omitempty"`
}

// add adds the quality of a list to a sum.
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

func (q *Quality) divide(lists int) {
	q.Recall /= float64(lists)
	q.NDCG /= float64(lists)
}
