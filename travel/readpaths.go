package travel

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/codec/table"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

// A NamedQuery is a query from a file, with its id there if it has one.
type NamedQuery struct {
	ID string
	Query
}

// ReadPaths reads a table of queries. Either it has a row for each, with the links in the
// column path, or it is like a table of trips, with a row for each link in the order
// driven. A query that has no driver or no time of departure takes that of usual.
func (e *Estimator) ReadPaths(path string, c Columns, o tensorio.Options, usual Query) (_ []NamedQuery, err error) {
	defer pool.Recover(&err)
	defer pool.Limit(o.Threads)()
	if err := e.check(); err != nil {
		return nil, err
	}
	var rows pathRows
	err = tensorio.UseTable(path, o, func(t *table.Table) error {
		if err := rows.read(t, c, o.Zone); err != nil {
			return err
		}
		return e.checkDepartures(rows.departs)
	})
	if err != nil {
		return nil, err
	}
	if rows.paths.Codes == nil {
		return rows.byTrip(usual), nil
	}
	queries := make([]NamedQuery, len(rows.paths.Codes))
	for row := range queries {
		queries[row] = rows.query(row, usual)
		queries[row].Path = e.splitPath(labelAt(rows.paths, row))
	}
	return queries, nil
}

// checkDepartures refuses numbers that cannot be seconds on the trips' clock, such as a
// spreadsheet's days, 830 for half past eight, or 20250314.
func (e *Estimator) checkDepartures(departs table.Column) error {
	const earliestTimestamp = 1e8 // in 1973
	if !departs.Numeric || e.End() < earliestTimestamp {
		return nil
	}
	for _, when := range departs.Times {
		if when != table.NoTime && when < earliestTimestamp {
			return fmt.Errorf("its departures are numbers such as %d, which do not count seconds from 1970: "+
				"write them as 08:30 or 2025-03-10 08:30", when)
		}
	}
	return nil
}

// splitPath returns the links in a cell. They are parted by commas, semicolons or bars, or
// else by spaces, and may be written as a list in brackets.
func (e *Estimator) splitPath(cell string) []string {
	if e.findLink(cell) != tensor.Unseen {
		return []string{cell}
	}
	cell = strings.Trim(cell, "[]()")
	links := strings.FieldsFunc(cell, func(c rune) bool { return strings.ContainsRune(",;|", c) })
	if len(links) == 1 && e.findLink(strings.Trim(links[0], ` '"`)) == tensor.Unseen {
		links = strings.Fields(links[0])
	}
	for k, link := range links {
		links[k] = strings.Trim(link, ` '"`)
	}
	return links
}

// pathRows holds the columns of a table of queries. Those that it lacks are empty.
type pathRows struct{ ids, paths, links, drivers, departs table.Column }

func (r *pathRows) read(t *table.Table, c Columns, zoneName string) error {
	zone, err := table.Zone(zoneName)
	if err != nil {
		return err
	}
	usual := DefaultColumns()
	var fields []table.Field
	var targets []*table.Column
	// add takes the column that the user named, or else the first with a usual name.
	add := func(target *table.Column, kind table.Kind, named string, names ...string) bool {
		names = slices.Insert(names, 0, named)
		for k, name := range names {
			if name == "" || k > 0 && !t.Has(name) {
				continue
			}
			if column, err := t.Find(name); err == nil {
				fields = append(fields, table.Field{Column: column, Kind: kind, Zone: zone})
				targets = append(targets, target)
				return true
			}
		}
		return false
	}
	hasIDs := add(&r.ids, table.Labels, c.Trip, usual.Trip, "trip_id", "path_id", "id", "name")
	hasLinks := add(&r.paths, table.Labels, "", "path", "links", "link_seq", "route") ||
		hasIDs && add(&r.links, table.Labels, c.Link, usual.Link, "link")
	if !hasLinks {
		return errors.New("it needs a column named path, with a whole path in each row, " +
			"or the columns trip and link_id, with a row for each link")
	}
	add(&r.drivers, table.Labels, c.Vehicle, usual.Vehicle, "driver", "vehicle")
	add(&r.departs, table.Times, c.Enter, usual.Enter,
		"depart", "departure", "depart_time", "departure_time", "start", "start_time", "starting_time", "time")
	if err := t.GuessHeader(); err != nil {
		return err
	}
	columns, err := t.Read(fields...)
	for k, column := range columns {
		*targets[k] = column
	}
	if err == nil && len(r.paths.Codes)+len(r.links.Codes) == 0 {
		return errors.New("it lists no paths")
	}
	return err
}

// labelAt returns "" for a column that the table lacks.
func labelAt(c table.Column, row int) string {
	if c.Codes == nil {
		return ""
	}
	return c.Levels[c.Codes[row]]
}

// query returns all that a row says but for its links.
func (r *pathRows) query(row int, usual Query) NamedQuery {
	q := Query{Driver: cmp.Or(labelAt(r.drivers, row), usual.Driver), Depart: usual.Depart}
	if r.departs.Times != nil && r.departs.Times[row] != table.NoTime {
		q.Depart = r.departs.Times[row]
	}
	return NamedQuery{labelAt(r.ids, row), q}
}

// byTrip returns a query for each id, in the order in which they first occur. If every
// link has a time of entry, a trip's links are put in that order.
func (r *pathRows) byTrip(usual Query) (queries []NamedQuery) {
	trips := groupBy(len(r.ids.Levels), r.ids.Codes)
	timed := r.departs.Times != nil && !r.departs.Undated && !slices.Contains(r.departs.Times, table.NoTime)
	done := make([]bool, len(r.ids.Levels))
	for _, id := range r.ids.Codes {
		if done[id] {
			continue
		}
		done[id] = true
		rows := trips.members(int(id))
		if timed {
			slices.SortStableFunc(rows, func(a, b int32) int {
				return cmp.Compare(r.departs.Times[a], r.departs.Times[b])
			})
		}
		q := r.query(int(rows[0]), usual)
		for _, row := range rows {
			q.Path = append(q.Path, labelAt(r.links, int(row)))
		}
		queries = append(queries, q)
	}
	return queries
}
