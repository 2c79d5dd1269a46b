package recommend

import (
	"errors"
	"sync"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/internal/codec/history"
	"github.com/polyad-go/polyad/internal/codec/native"
	"github.com/polyad-go/polyad/model"
)

// records answers questions on the cells that a model has seen. Where those were
// deferred, it reads no more of their file than a question needs.
type records struct {
	model      *model.Model
	user, item int

	// Each of these does its work when it is first called.
	whole     func() (*model.Model, error)
	histories func() (history.Table, error)
}

func newRecords(m *model.Model, user, item int) *records {
	r := &records{model: m, user: user, item: item}
	r.whole = sync.OnceValues(func() (*model.Model, error) { return withRecords(m) })
	r.histories = sync.OnceValues(func() (history.Table, error) {
		whole, err := r.whole()
		if err != nil {
			return history.Table{}, err
		}
		return history.NewTable(whole, user, item), nil
	})
	return r
}

func isDeferred(m *model.Model) bool {
	return m.Seen == nil && m.Detached != nil && m.Detached.Deferred
}

// withRecords returns a model with whatever records it had.
func withRecords(m *model.Model) (*model.Model, error) {
	if isDeferred(m) {
		return native.ReadDeferred(m)
	}
	return m, m.CheckRecords()
}

// seenBy returns the items that a user has seen, ascending.
func (r *records) seenBy(who int) ([]int32, error) {
	if isDeferred(r.model) {
		items, err := native.ReadHistory(r.model, r.user, r.item, who)
		if !errors.Is(err, native.ErrNotIndexed) {
			return items, err
		}
	}
	table, err := r.histories()
	if err != nil {
		return nil, err
	}
	return table.Of(who), nil
}

// combinations returns a column for each of some modes, whose rows are the distinct
// combinations that occur. It returns nil if the model never knew them.
func (r *records) combinations(modes []int) ([][]int32, error) {
	sizes := numbers.Pick(r.model.Shape(), modes)
	if isDeferred(r.model) {
		columns, err := native.ReadContexts(r.model, modes)
		if err == nil {
			return history.Distinct(columns, sizes)
		}
		if !errors.Is(err, native.ErrNotIndexed) {
			return nil, err
		}
	}
	whole, err := r.whole()
	if err != nil || whole.SeenCount() == 0 {
		return nil, err
	}
	return history.Distinct(numbers.Pick(whole.Seen, modes), sizes)
}
