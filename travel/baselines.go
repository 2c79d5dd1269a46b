package travel

import (
	"encoding/binary"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/polyad-go/polyad/internal/base/numbers"
)

// linkMeans gives a link with no history the mean of all passes.
func linkMeans(history, trips []Trip) []float64 {
	var all weighted
	links := map[int32]weighted{}
	for _, t := range history {
		for _, p := range t.Passes {
			w := links[p.Link]
			w.add(1, p.Seconds)
			all.add(1, p.Seconds)
			links[p.Link] = w
		}
	}
	sums := make([]float64, len(trips))
	for k, t := range trips {
		for _, p := range t.Passes {
			sums[k] += links[p.Link].meanOr(all.meanOr(0))
		}
	}
	return sums
}

// byPathAndHour returns the mean and the median time of the history's trips along each
// trip's path in its hour of the day. Where there are none, it takes the time in otherwise.
func byPathAndHour(history, trips []Trip, otherwise []float64) (means, medians []float64) {
	key := func(t Trip) string {
		bytes := []byte{byte(slotOf(t.Start(), day/hour))}
		for _, p := range t.Passes {
			bytes = binary.AppendVarint(bytes, int64(p.Link))
		}
		return string(bytes)
	}
	paths := map[string][]float64{}
	for _, t := range history {
		paths[key(t)] = append(paths[key(t)], t.Seconds())
	}
	means, medians = slices.Clone(otherwise), slices.Clone(otherwise)
	for k, t := range trips {
		if times := paths[key(t)]; times != nil {
			medians[k] = numbers.Median(times)
			means[k] = stat.Mean(times, nil)
		}
	}
	return means, medians
}
