package recommend

import (
	"errors"
	"sync"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/internal/fitting"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// Options say what a recommender ranks. Modes go by name, or by number from 1.
type Options struct {
	// Item is the mode that is ranked. By default it is the second that is not a time.
	Item string
	// User is the mode of the users. By default it is the one that has the items' own
	// labels, as in a network, or else the first or the largest that is not a time.
	User string
	// Given lists the modes whose labels requests will give, if those defaults are to
	// allow for that: the items are then none of them, and the users one of them.
	Given []string
	// Threads, for [Recommender.All] and [Recommender.Evaluate], is one for each CPU by default.
	Threads int
}

// A Recommender makes lists from a model. It is safe for concurrent use, and the cost
// of a list does not grow with the number of users, or of cells that the model has seen.
type Recommender struct {
	// model is real, and expected has its draws for components.
	model, expected *model.Model
	user, item      int
	threads         int
	network         bool
	labels          []*model.Labels
	records         *records
	// contexts averages for one user, and contextsAndUsers for none.
	contexts, contextsAndUsers *averager

	// Each of these does its work when it is first called.
	scales      func() []float64
	allItems    func() candidates
	populations func() populations
	directions  func() linalg.Matrix
}

// New prepares a recommender. It keeps the model, which must not change afterwards.
// If the model's records were deferred, each list reads its part of their file.
func New(m *model.Model, o Options) (_ *Recommender, err error) {
	defer pool.Recover(&err)
	defer pool.Limit(o.Threads)()
	m, err = checked(m)
	if err != nil {
		return nil, err
	}
	user, item, err := o.findModes(m)
	if err != nil {
		return nil, err
	}
	r, err := newRecommender(m, user, item, o.Threads)
	if err != nil || m.Seen == nil {
		return r, err
	}
	// What takes a pass over the seen cells is not left to the first request.
	if _, err := r.records.histories(); err != nil {
		return nil, err
	}
	_, err = r.contexts.given(nil)
	return r, err
}

// Modes returns those of the users and of the items, counting from 0.
func (r *Recommender) Modes() (user, item int) { return r.user, r.item }

// checked returns a valid model, with the records that tell its modes' roles or change its values.
func checked(m *model.Model) (*model.Model, error) {
	if m == nil {
		return nil, errors.New("there is no model")
	}
	if err := m.Validate(); err != nil {
		return nil, err
	}
	if isDeferred(m) && (mayBeNetwork(m) || m.LostOverrides()) {
		return withRecords(m)
	}
	return m, nil
}

func newRecommender(m *model.Model, user, item, threads int) (*Recommender, error) {
	if m.Kind == model.PARAFAC2 {
		return nil, errors.New("a PARAFAC2 model makes no recommendations")
	}
	if tensor.CheckMode(user, len(m.Factors)) != nil || user == item {
		return nil, fitting.Refuse("user", "must be one of the modes that are not ranked")
	}
	if err := fitting.NotNegative("threads", threads); err != nil {
		return nil, err
	}
	r := &Recommender{
		model:   m.Real(),
		user:    user,
		item:    item,
		threads: threads,
		network: isNetwork(m, user, item),
		records: newRecords(m, user, item),
	}
	unbounded := *r.model.Expected()
	unbounded.Bounds = nil // or the best items would tie
	r.expected = &unbounded
	for mode := range m.Factors {
		r.labels = append(r.labels, m.Labels(mode))
	}
	r.contexts = newAverager(r.model, r.records, user, item)
	r.contextsAndUsers = newAverager(r.model, r.records, item)
	r.scales = sync.OnceValue(func() []float64 { return balancingScales(r.expected, item) })
	r.allItems = sync.OnceValue(func() candidates { return r.newCandidates(r.everyItem()) })
	r.populations = sync.OnceValue(r.newPopulations)
	r.directions = sync.OnceValue(r.itemDirections)
	return r, nil
}
