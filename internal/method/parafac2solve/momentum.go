package parafac2solve

import "github.com/polyad-go/polyad/internal/engine/driver"

// A momentum says how far to extrapolate a step. It grows as Nesterov's does, and begins again
// when the objective rises (O'Donoghue and Candès 2015).
type momentum struct {
	// streak counts the sweeps since then.
	streak    int
	objective float64
}

// share is the part of the last step to add to it.
func (m *momentum) share() float64 { return float64(m.streak) / float64(m.streak+3) }

// note takes the report on a sweep, and returns it with a verdict if the extrapolation failed.
func (m *momentum) note(report driver.Report) driver.Report {
	if m.streak > 0 && report.Objective > m.objective+rounding {
		m.streak = 0
		report.Verdict = driver.Unsettled
	} else {
		m.streak++
	}
	m.objective = report.Objective
	return report
}
