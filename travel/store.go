package travel

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/codec/table"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

var (
	errNoTrips = errors.New("the model is not one of travel times, as the command travel saves it in .npz")
	errDamaged = errors.New("the model's trips are damaged")
)

// A model keeps its trips in two records. A row of the first holds a driver, a
// number of passes, and 1 if the trip was fitted. Those passes are the next rows
// of the second: link, time of entry and seconds.
const (
	tripsRecord   = "trips"
	passesRecord  = "passes"
	storedColumns = 3
)

// IsModel reports whether m is a model of travel times.
func IsModel(m *model.Model) bool { return m != nil && m.HadRecord(tripsRecord) }

// Remember gives a model the trips that it was fitted to, as one that was read
// without its records needs for [Open]. All of them count as history.
func Remember(m *model.Model, history *Trips) error {
	if !IsModel(m) || len(m.Axes) != modes {
		return errNoTrips
	}
	if err := history.check(); err != nil {
		return err
	}
	trips, unknown := history.renumbered(finder(m.Axes[linkMode].Labels), finder(m.Axes[driverMode].Labels))
	if len(unknown) > 0 {
		return fmt.Errorf("the model was not fitted to these trips: it lacks the links %s", table.List(unknown))
	}
	trips = byEnd(trips)
	for k := range trips {
		if trips[k].Driver == tensor.Unseen {
			return errors.New("the model was not fitted to these trips: it lacks some of their drivers")
		}
		trips[k].fitted = true
	}
	storeTrips(m, trips)
	return nil
}

// storeTrips makes some trips the model's records.
func storeTrips(m *model.Model, trips []Trip) {
	tripRows := mat.NewDense(len(trips), storedColumns, nil)
	passRows := mat.NewDense(countPasses(trips), storedColumns, nil)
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
	m.Forget()
	m.Records = map[string]*mat.Dense{tripsRecord: tripRows, passesRecord: passRows}
}

// loadTrips is the inverse of storeTrips.
func loadTrips(m *model.Model) (trips []Trip, err error) {
	if err := m.CheckRecords(); err != nil {
		return nil, err
	}
	tripRows, passRows := m.Records[tripsRecord], m.Records[passesRecord]
	sound := func(rows *mat.Dense) bool { return rows != nil && rows.RawMatrix().Cols == storedColumns }
	if !sound(tripRows) || !sound(passRows) {
		return nil, errDamaged
	}
	passes := make([]Pass, passRows.RawMatrix().Rows)
	for e := range passes {
		row := passRows.RawRowView(e)
		passes[e] = Pass{int32(row[0]), int64(row[1]), row[2]}
	}
	shape, end := m.Shape(), int64(math.MinInt64)
	for k := range tripRows.RawMatrix().Rows {
		row := tripRows.RawRowView(k)
		if !(row[1] >= 1 && row[1] <= float64(len(passes))) {
			return nil, errDamaged
		}
		n := int(row[1])
		t := Trip{Driver: int32(row[0]), Passes: passes[:n:n], fitted: row[2] == 1}
		if t.check(tensor.Unseen, shape[linkMode], shape[driverMode]) != nil || t.End() < end {
			return nil, errDamaged
		}
		trips = append(trips, t)
		passes = passes[n:]
		end = t.End()
	}
	if !slices.ContainsFunc(trips, func(t Trip) bool { return t.fitted }) {
		return nil, errDamaged
	}
	return trips, nil
}
