package model

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/polyad-go/polyad/internal/base/numbers"
	"github.com/polyad-go/polyad/tensor"
)

// FibreValues holds a number for some of the fibres along a mode.
type FibreValues struct {
	// Fibres ascends, and counts from 0 in row-major order of the other modes.
	Fibres []int     `json:"fibres"`
	Values []float64 `json:"values"`
}

// at returns a fibre's value, or the fallback if it has none.
func (f FibreValues) at(fibre int, fallback float64) float64 {
	if fibre >= 0 && fibre < len(f.Fibres) && f.Fibres[fibre] == fibre {
		return f.Values[fibre]
	}
	if k, found := slices.BinarySearch(f.Fibres, fibre); found {
		return f.Values[k]
	}
	return fallback
}

func (f *FibreValues) add(fibre int, value float64) {
	f.Fibres = append(f.Fibres, fibre)
	f.Values = append(f.Values, value)
}

// valid reports whether f has finite values for distinct fibres, out of so many.
func (f FibreValues) valid(fibres float64) bool {
	previous := -1
	for _, fibre := range f.Fibres {
		if fibre <= previous {
			return false
		}
		previous = fibre
	}
	return float64(previous) < fibres && len(f.Fibres) == len(f.Values) && numbers.AllFinite(f.Values)
}

// mostFibres is the most whose numbers a file's float64s hold exactly.
const mostFibres = 1 << 53

// A fibreSum is what the listed cells of one fibre come to.
type fibreSum struct {
	sum             float64
	listed, missing int
	// occurs says that some value is above 0.
	occurs bool
}

func (s *fibreSum) add(value float64, term func(float64) float64) {
	s.listed++
	if math.IsNaN(value) {
		s.missing++
		return
	}
	s.sum += term(value)
	s.occurs = s.occurs || value > 0
}

// occupiedMeans returns the mean of a term over the known cells of each fibre
// along a mode, for the fibres that have a value above 0. In sparse data the term must keep 0.
func occupiedMeans(x tensor.Tensor, mode int, term func(float64) float64) (means FibreValues) {
	_, observed := x.(*tensor.Observed)
	record := func(fibre int, s fibreSum) {
		known := x.Shape()[mode] - s.missing
		if observed {
			known = s.listed
		}
		if s.occurs {
			means.add(fibre, s.sum/float64(known))
		}
	}
	if fibres := fibreCount(x.Shape(), mode); fibres <= float64(tensor.Len(x)) {
		sums := make([]fibreSum, int(fibres))
		visitFibres(x, mode, func(values []float64, first, step int) {
			for e, v := range values {
				sums[first+e*step].add(v, term)
			}
		})
		for fibre, s := range sums {
			record(fibre, s)
		}
		return means
	}
	// Most fibres are empty. Cells that are listed are visited singly, on one thread.
	sums := map[int]fibreSum{}
	visitFibres(x, mode, func(values []float64, fibre, _ int) {
		s := sums[fibre]
		s.add(values[0], term)
		sums[fibre] = s
	})
	for _, fibre := range slices.Sorted(maps.Keys(sums)) {
		record(fibre, sums[fibre])
	}
	return means
}

// checkAmounts returns an error unless every known value can be a part of a whole.
func checkAmounts(step string, x tensor.Tensor) error {
	isBad := func(v float64) bool { return v < 0 || math.IsInf(v, 1) }
	if !slices.ContainsFunc(x.Values(), isBad) {
		return nil
	}
	for index, v := range x.All() {
		if isBad(v) {
			return fmt.Errorf("`%s` needs finite values of 0 or more, but cell %s is %g",
				step, tensor.FormatIndex(index), v)
		}
	}
	return nil
}

// normalise gives the fibres of y one total, finding what p lacks.
func (p *Preprocessing) normalise(y tensor.Tensor) error {
	mode := p.Normalise[0]
	if fibreCount(p.Shape, mode) > mostFibres {
		return fmt.Errorf("`normalise` cannot number the %.3g fibres along mode %d", fibreCount(p.Shape, mode), mode+1)
	}
	if err := checkAmounts("normalise", y); err != nil {
		return err
	}
	if p.Totals.Fibres == nil {
		p.Totals = occupiedMeans(y, mode, func(v float64) float64 { return v })
		for k := range p.Totals.Values {
			p.Totals.Values[k] *= float64(p.Shape[mode])
		}
	}
	if !numbers.AllFinite(p.Totals.Values) {
		return fmt.Errorf("`normalise`: a total is beyond %.2g", math.MaxFloat64)
	}
	if p.Total == 0 {
		if p.Totals.Fibres == nil {
			return errors.New("`normalise` needs some value above 0")
		}
		p.Total = numbers.Median(slices.Clone(p.Totals.Values))
	}
	visitFibres(y, mode, func(values []float64, first, step int) {
		for e, v := range values {
			values[e] = v / p.Totals.at(first+e*step, p.Total) * p.Total
		}
	})
	return nil
}

// takeLogRatios puts log(y) less its fibre's mean in the place of dense y
// (Aitchison 1982), finding what p lacks.
func (p *Preprocessing) takeLogRatios(y tensor.Tensor) error {
	if err := checkAmounts("clr", y); err != nil {
		return err
	}
	if p.ZeroValue == 0 {
		least := math.Inf(1)
		for _, v := range y.Values() {
			if v > 0 {
				least = min(least, v)
			}
		}
		if math.IsInf(least, 1) {
			return errors.New("`clr` needs some value above 0")
		}
		p.ZeroValue = max(least/2, math.SmallestNonzeroFloat64)
	}
	logOfZero := math.Log(p.ZeroValue)
	log := func(v float64) float64 {
		if v == 0 {
			return logOfZero
		}
		return math.Log(v)
	}
	if p.LogMeans.Fibres == nil {
		p.LogMeans = occupiedMeans(y, p.CLR[0], log)
	}
	visitFibres(y, p.CLR[0], func(values []float64, first, step int) {
		for e, v := range values {
			values[e] = log(v) - p.LogMeans.at(first+e*step, math.NaN())
		}
	})
	return nil
}

// checkCompositions returns an error unless p has what undoes its normalising and log-ratios.
func (p *Preprocessing) checkCompositions() error {
	isPositive := func(v float64) bool { return v > 0 && numbers.Finite(v) }
	for _, mode := range p.Normalise {
		whole := isPositive(p.Total) && p.Totals.valid(fibreCount(p.Shape, mode))
		if !whole || slices.ContainsFunc(p.Totals.Values, func(v float64) bool { return v <= 0 }) {
			return fmt.Errorf("the preprocessing needs positive totals of the fibres along mode %d", mode+1)
		}
	}
	for _, mode := range p.CLR {
		if !isPositive(p.ZeroValue) || !p.LogMeans.valid(fibreCount(p.Shape, mode)) {
			return fmt.Errorf("the preprocessing needs the mean logarithms of the fibres along mode %d", mode+1)
		}
	}
	return nil
}
