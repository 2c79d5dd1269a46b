package travel

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

var (
	errNoTrips = errors.New("the model is not one of travel times, as the command travel saves it in .npz")
	errDamaged = errors.New("the model's trips are damaged")
)

// storedColumns is the width of both [model.Model.Trips] and [model.Model.Passes].
const storedColumns = 3

// storeTrips returns a model's Trips and Passes.
func storeTrips(trips []Trip) (tripRows, passRows *mat.Dense) {
	tripRows, passRows = mat.NewDense(
		len(trips), storedColumns, nil,
	), mat.NewDense(
		countPasses(trips),
		storedColumns,
		nil,
	)
	e := 0
	for k, t := range trips {
		tripRows.SetRow(k, []float64{float64(t.Driver), float64(len(t.Passes)), 0})
		if t.fitted {
			tripRows.Set(k, 2, 1)
		}
		for _, p := range t.Passes {
			row := passRows.RawRowView(e)
			row[0], row[1], row[2] = float64(p.Link), float64(p.Enter), p.Seconds
			e++
		}
	}
	return tripRows, passRows
}

// loadTrips is the inverse of storeTrips.
func loadTrips(m *model.Model) (trips []Trip, err error) {
	if m.Passes == nil || m.Trips.RawMatrix().Cols != storedColumns || m.Passes.RawMatrix().Cols != storedColumns {
		return nil, errDamaged
	}
	passes := make([]Pass, m.Passes.RawMatrix().Rows)
	for e := range passes {
		row := m.Passes.RawRowView(e)
		passes[e] = Pass{int32(row[0]), int64(row[1]), row[2]}
	}
	shape, end := m.Shape(), int64(math.MinInt64)
	for k := range m.Trips.RawMatrix().Rows {
		row := m.Trips.RawRowView(k)
		if !(row[1] >= 1 && row[1] <= float64(len(passes))) {
			return nil, errDamaged
		}
		n := int(row[1])
		t := Trip{Driver: int32(row[0]), Passes: passes[:n:n], fitted: row[2] == 1}
		if t.check(tensor.Unseen, shape[linkMode], shape[driverMode]) != nil || t.End() < end {
			return nil, errDamaged
		}
		trips, passes, end = append(trips, t), passes[n:], t.End()
	}
	if !slices.ContainsFunc(trips, func(t Trip) bool { return t.fitted }) {
		return nil, errDamaged
	}
	return trips, nil
}
