package travel

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/codec/table"
	"github.com/polyad-go/polyad/tensorio"
)

// longestStop is the pause after which a trip's id stands for another trip, as in
// files that were joined end to end.
const longestStop = hour

// ReadTrips reads a table with a row for each link that a trip passed, in any
// order. A trip is the rows that share an id and a vehicle, with no pause of over
// an hour. Of the options it uses those that say how a table is written.
func ReadTrips(path string, c Columns, o tensorio.Options) (trips *Trips, err error) {
	defer pool.Recover(&err)
	defer pool.Limit(o.Threads)()
	zone, err := table.Zone(o.Zone)
	if err != nil {
		return nil, err
	}
	usual := DefaultColumns()
	err = tensorio.UseTable(path, o, func(t *table.Table) error {
		var fields []table.Field
		for _, want := range []struct {
			flag, name string
			kind       table.Kind
		}{
			{"trip", cmp.Or(c.Trip, usual.Trip), table.Labels},
			{"vehicle", cmp.Or(c.Vehicle, usual.Vehicle), table.Labels},
			{"link", cmp.Or(c.Link, usual.Link), table.Labels},
			{"enter", cmp.Or(c.Enter, usual.Enter), table.Times},
			{"seconds", cmp.Or(c.Seconds, usual.Seconds), table.Numbers},
		} {
			column, err := t.Find(want.name)
			if err != nil {
				return fmt.Errorf("`%s-column`: %w", want.flag, err)
			}
			fields = append(fields, table.Field{Column: column, Kind: want.kind, Zone: zone})
		}
		if err := t.GuessHeader(); err != nil {
			return err
		}
		columns, err := t.Read(fields...)
		if err != nil {
			return err
		}
		rows := passRows{columns[0], columns[1], columns[2], columns[3], columns[4]}
		trips, err = rows.trips()
		if err == nil {
			const enter = 3
			trips.Zone = cmp.Or(o.Zone, t.ZoneOf(fields[enter].Column))
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return trips, nil
}

type passRows struct{ trip, vehicle, link, enter, seconds table.Column }

func (r passRows) trips() (*Trips, error) {
	if err := r.check(); err != nil {
		return nil, err
	}
	order := r.order()
	t := &Trips{Links: r.link.Levels, Drivers: r.vehicle.Levels}
	passes := make([]Pass, len(order))
	first := 0
	for k, row := range order {
		passes[k] = Pass{r.link.Codes[row], r.enter.Times[row], r.seconds.Numbers[row]}
		if k+1 == len(order) || !r.continues(row, order[k+1]) {
			t.List = append(t.List, Trip{
				ID:     r.trip.Levels[r.trip.Codes[row]],
				Driver: r.vehicle.Codes[row],
				Passes: passes[first : k+1 : k+1],
			})
			first = k + 1
		}
	}
	if r.enter.Numeric && entryTimesStall(t.List) {
		return nil, errors.New("its times of entry are numbers that do not count seconds, " +
			"as a spreadsheet's days do not: save them as dates and times")
	}
	return t, t.check()
}

// entryTimesStall reports whether times of entry hardly advance while trips go on.
func entryTimesStall(trips []Trip) bool {
	const margin = 100
	var clock, driven float64
	for _, t := range trips {
		last := t.Passes[len(t.Passes)-1]
		clock += float64(last.Enter - t.Start())
		driven += t.Seconds() - last.Seconds
	}
	return margin*(clock+1) < driven
}

func (r passRows) continues(row, next int32) bool {
	return r.trip.Codes[row] == r.trip.Codes[next] && r.vehicle.Codes[row] == r.vehicle.Codes[next] &&
		float64(r.enter.Times[next]-r.enter.Times[row]) <= r.seconds.Numbers[row]+longestStop
}

// order sorts the rows by trip, vehicle and time. Ties keep the file's order.
func (r passRows) order() []int32 {
	trips := groupBy(len(r.trip.Levels), r.trip.Codes)
	for trip := range r.trip.Levels {
		slices.SortStableFunc(trips.members(trip), func(a, b int32) int {
			return cmp.Or(
				cmp.Compare(r.vehicle.Codes[a], r.vehicle.Codes[b]),
				cmp.Compare(r.enter.Times[a], r.enter.Times[b]),
			)
		})
	}
	return trips.all
}

// check refuses rows that lack anything but a vehicle.
func (r passRows) check() error {
	if r.enter.Undated {
		return errors.New("its times have no date, so it cannot be told which trips are recent")
	}
	noTrip, noLink := slices.Index(r.trip.Levels, ""), slices.Index(r.link.Levels, "")
	for row, trip := range r.trip.Codes {
		var lacks string
		switch {
		case int(trip) == noTrip:
			return fmt.Errorf("row %d of the data has no trip", row+1)
		case int(r.link.Codes[row]) == noLink:
			lacks = "link"
		case r.enter.Times[row] == table.NoTime:
			lacks = "time of entry"
		case math.IsNaN(r.seconds.Numbers[row]):
			lacks = "seconds"
		default:
			continue
		}
		return fmt.Errorf("row %d of the data, in trip %.40s, has no %s",
			row+1, strconv.Quote(r.trip.Levels[trip]), lacks)
	}
	return nil
}
