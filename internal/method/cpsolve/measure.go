package cpsolve

import (
	"math"

	"github.com/polyad-go/polyad/internal/engine/driver"
	"github.com/polyad-go/polyad/internal/engine/linalg"
)

// Measure returns the report on some factors, cell by cell where that can be done.
func (pr *Problem) Measure(factors []linalg.Matrix) driver.Report {
	return pr.measure(pr.newPoint(factors, Direct))
}

func (pr *Problem) measure(at Point) driver.Report {
	squared, exact := pr.Terms[0].SquaredError(pr.own(at, pr.Terms[0]))
	squared = pr.Split.All().Total(squared)
	noise := expansionNoise(at.of(pr.Terms[0]))
	if exact {
		noise = 0.4 * math.Sqrt(squared*rounding*noise)
	}
	report := pr.report(at, squared, noise)
	for _, t := range pr.Terms[1:] {
		side, _ := t.SquaredError(at.of(t))
		report.Objective += side
	}
	return report
}

// rounding is the relative error of a sum that passes through a few products.
const rounding = 1e-15

// expansionNoise is the rounding error of ‖X‖² − 2⟨X,M⟩ + ‖M‖².
func expansionNoise(at Point) float64 {
	_, magnitude := at.squaredNorm()
	return rounding * max(1, magnitude)
}

// estimate returns the report on a point whose squared error has come free,
// from that expansion. Where the rounding error would hide the gain over the
// objective before, it measures the point afresh.
func (pr *Problem) estimate(at Point, squared, before float64) driver.Report {
	report := pr.report(at, squared, expansionNoise(at))
	blurred := min(math.Abs(before-report.Objective), squared) < 1000*report.Noise
	if blurred && report.Noise > 0.1*pr.Tol*report.Objective && pr.Terms[0].Exact() {
		return pr.measure(at)
	}
	return report
}

func (pr *Problem) report(at Point, squared, noise float64) driver.Report {
	squared = max(squared, 0)
	if squared == 0 && noise >= rounding {
		squared = noise / 100 // too small to tell, which is not to say exact
	}
	return driver.Report{Objective: squared + pr.penalty(at), Error: math.Sqrt(squared), Noise: noise}
}
