package polyad

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/tensorio"
	"github.com/polyad-go/polyad/travel"
)

// A pathRow is a query from a file of paths, with its estimate or why it has none.
type pathRow struct {
	travel.NamedQuery
	travel.Outcome
}

// estimateFile estimates each path of the file.
func (t *travelJob) estimateFile(ctx context.Context, e *travel.Estimator, f *fitted) error {
	r := t.request
	if !r.Paths.needsReader() {
		return usagef("`paths` must be a table")
	}
	path, o := r.Paths.locate(t.files)
	named, err := e.ReadPaths(path, r.Columns, o, t.usualQuery(e))
	if err != nil {
		return err
	}
	queries := make([]travel.Query, len(named))
	for k, q := range named {
		queries[k] = q.Query
	}
	outcomes, err := e.EstimateAll(ctx, queries, r.Threads)
	if err != nil {
		return err
	}
	t.result.Details = outcomes
	rows := make([]pathRow, len(named))
	for k := range rows {
		rows[k] = pathRow{named[k], outcomes[k]}
	}
	failed := t.warnOfRows(rows, "no estimate", func(row pathRow) bool { return row.Err != nil })
	if failed == len(rows) {
		return fmt.Errorf("%s: no path has an estimate: %w", r.Paths, rows[0].Err)
	}
	t.warnOfRows(rows, "links that may not join", func(row pathRow) bool { return row.Gaps != nil })
	if slices.ContainsFunc(rows, func(row pathRow) bool { return row.Err == nil && row.High == 0 }) {
		t.warn(noInterval)
	}
	columns := pathColumns(rows)
	facts := object{"paths": len(rows), "failed": failed}
	if r.Output == "" {
		facts["estimates"] = rowFacts(columns)
	}
	f.add(facts, func(p *page) {
		p.gap()
		p.linef("Estimated %s, with %s intervals.", spell.Count(len(rows)-failed, "path"), t.intervalName())
		if r.Output == "" {
			p.columns(columns)
		}
	}, nil)
	return t.saveTable("output", "the estimates", columns)
}

// warnOfRows counts the rows that have something, and warns of the first.
func (t *travelJob) warnOfRows(rows []pathRow, what string, has func(pathRow) bool) (count int) {
	for _, row := range rows {
		if has(row) {
			count++
		}
	}
	if first := slices.IndexFunc(rows, has); first >= 0 {
		t.warnf("%s: %s for %d of %s, such as number %d: %s",
			t.request.Paths, what, count, spell.Count(len(rows), "path"), first+1, rows[first].note())
	}
	return count
}

// note says why a row has no estimate, or what casts doubt on it.
func (row pathRow) note() string {
	if row.Err != nil {
		return row.Err.Error()
	}
	var notes []string
	for _, gap := range row.Gaps {
		notes = append(notes, gap.String())
	}
	if row.Driver != "" && !row.KnownDriver {
		notes = append(notes, "unknown driver")
	}
	return strings.Join(notes, "; ")
}

func pathColumns(rows []pathRow) (columns []tensorio.Column) {
	seconds := func(name string, of func(pathRow) float64) tensorio.Column {
		return numberColumn(name, rows, func(row pathRow) float64 {
			if of(row) == 0 { // there is none
				return math.NaN()
			}
			return of(row)
		})
	}
	if slices.ContainsFunc(rows, func(row pathRow) bool { return row.ID != "" }) {
		columns = append(columns, textColumn("trip", rows, func(row pathRow) string { return row.ID }))
	}
	return append(columns,
		textColumn("path", rows, func(row pathRow) string { return strings.Join(row.Path, ";") }),
		textColumn("driver", rows, func(row pathRow) string { return row.Driver }),
		textColumn("depart", rows, func(row pathRow) string { return spellDeparture(row.Depart) }),
		seconds("seconds", func(row pathRow) float64 { return row.Seconds }),
		seconds("low", func(row pathRow) float64 { return row.Low }),
		seconds("high", func(row pathRow) float64 { return row.High }),
		textColumn("note", rows, pathRow.note),
	)
}
