package travel

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/internal/engine/linalg"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
)

// completed is the completed tensor, in which a link or driver that is
// [tensor.Unseen] is the average one.
type completed struct {
	*model.Model
	slots   int
	average [modes][]float64
	// trust is how much of each driver's departure from the average counts.
	trust []float64
	// reach bounds what the core and factors add to the offsets, since a product of
	// rows that were seldom seen together can be far beyond any that was observed.
	reach float64
	days  dayEffects
}

// provingTrips is after how many trips half of a driver's own row is trusted. The
// fit takes passes for independent, and so puts one trip's luck down to its driver.
const provingTrips = 4

func newCompleted(m *model.Model, fitted []Trip) completed {
	c := completed{Model: m, slots: m.Shape()[slotMode] / 2, trust: make([]float64, m.Shape()[driverMode])}
	c.reach = outlying * m.Run.DataNorm / math.Sqrt(float64(countPasses(fitted)))
	for mode, f := range m.Factors {
		c.average[mode] = linalg.ColumnMeans(linalg.View(f))
	}
	for _, t := range fitted {
		if t.Driver != tensor.Unseen {
			c.trust[t.Driver]++
		}
	}
	for d, trips := range c.trust {
		c.trust[d] = trips / (trips + provingTrips)
	}
	return c
}

func (c *completed) row(mode int, i int32) (row []float64, offset float64) {
	if i == tensor.Unseen {
		return c.average[mode], 0
	}
	return c.Factors[mode].RawRowView(int(i)), c.Offsets[mode][i]
}

// A driverSlice is the tensor's slice for one driver.
type driverSlice struct {
	*completed
	offset float64
	// core is links' components × slots' components.
	core linalg.Matrix
	// slopes says how the log time of the last link asked for changes with its
	// slot's offset, and then with each element of the slot's row.
	slopes []float64
}

func (c *completed) newDriverSlice() *driverSlice {
	ranks := c.Ranks()
	return &driverSlice{
		completed: c,
		core:      linalg.New(ranks[linkMode], ranks[slotMode]),
		slopes:    make([]float64, 1+ranks[slotMode]),
	}
}

func (d *driverSlice) setDriver(driver int32) {
	row, offset := d.row(driverMode, driver)
	trust := 0.0
	if driver != tensor.Unseen {
		trust = d.trust[driver]
	}
	d.offset = d.Mean + offset
	d.core.Zero()
	for p := range d.core.Rows {
		for q, v := range row {
			fibre := d.Core.Values()[(p*len(row)+q)*d.core.Cols:][:d.core.Cols]
			floats.AddScaled(d.core.Row(p), trust*v+(1-trust)*d.average[driverMode][q], fibre)
		}
	}
}

// seconds returns the time that history gives to a link, and sets slopes.
func (d *driverSlice) seconds(link int32, enter int64) float64 {
	row, offset := d.row(linkMode, link)
	clear(d.slopes)
	d.slopes[0] = 1
	for p, v := range row {
		for r, g := range d.core.Row(p) {
			d.slopes[1+r] += v * g
		}
	}
	slotRow, slotOffset := d.row(slotMode, int32(slotOf(enter, d.slots)))
	product := min(max(floats.Dot(d.slopes[1:], slotRow), -d.reach), d.reach)
	seconds := math.Exp(d.offset+offset+slotOffset+product) * d.days.ratio(link, enter)
	return min(max(seconds, shortestPass), longestPass)
}

// A deviation says how far a time lies from the one expected: 2(t−e)/(t+e). It is
// log(t/e) to second order, but stays within ±2, so that one long stop counts for
// little.
func deviation(seconds, expected float64) float64 {
	return 2 * (seconds - expected) / (seconds + expected)
}

// ratio returns the t/e of a deviation, which it keeps within a factor of 39.
func ratio(deviation float64) float64 {
	const limit = 1.9
	deviation = min(max(deviation, -limit), limit)
	return (2 + deviation) / (2 - deviation)
}

func square(v float64) float64 { return v * v }
