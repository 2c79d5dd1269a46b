package anomaly

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// amongSilences judges runs of empty fibres along the time mode.
//
// A model can explain a silence by the sender's own components, so here the sender is
// expected to keep its share of each slice's events: the lesser of those just before and
// just after. A run is named by its fibre of which most is expected.
func (c *comparison) amongSilences(p *partition, observed []float64, along int) (found []Anomaly) {
	const reach, leastExpected = 2, 15
	size, stride := p.shape[along], 1
	for _, later := range p.shape[along+1:] {
		stride *= later
	}
	totals := make([]float64, size)
	for place, key := range p.keys {
		totals[key/stride%size] += observed[place]
	}
	holed := map[int]bool{}
	for _, place := range p.assign(c.holes) {
		holed[p.keys[place]] = true
	}
	at := func(key int) float64 {
		if place, listed := p.places[key]; listed && place < len(observed) {
			return observed[place]
		}
		return 0
	}
	share := func(origin, from, to int) (events float64) {
		from, to = max(from, 0), min(to, size)
		for t := from; t < to; t++ {
			events += at(origin + t*stride)
		}
		return events / floats.Sum(totals[from:to])
	}
	var runs []Anomaly
	var deviations []float64
	for place, key := range p.keys[:len(observed)] {
		before := key / stride % size
		origin := key - before*stride
		after := before + 1
		for observed[place] > 0 && after < size && at(origin+after*stride) == 0 && !holed[origin+after*stride] {
			after++
		}
		if after == before+1 || after == size || holed[origin+after*stride] {
			continue
		}
		usual := min(share(origin, before+1-reach, before+1), share(origin, after, after+reach))
		silent := totals[before+1 : after]
		run := Anomaly{Where: p.where(place), Expected: usual * floats.Max(silent), Reason: Silent}
		run.Where[along] = before + 1 + floats.MaxIdx(silent)
		runs = append(runs, run)
		deviations = append(deviations, math.Sqrt(2*run.Expected*math.Sqrt(float64(len(silent)))))
	}
	// The bar is lower than for other places, since sound data has no such runs to raise by chance.
	t := fitTail(deviations, 0)
	for k, run := range runs {
		run.Score = t.score(deviations[k])
		if run.Score > 0 && run.Expected >= leastExpected {
			found = append(found, run)
		}
	}
	return found
}
