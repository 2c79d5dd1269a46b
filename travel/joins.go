package travel

import "fmt"

// A Gap is a step of a path from one link to another that may not join it: no trip
// takes that step, or so few that they may have skipped links.
type Gap struct {
	From string `json:"from"`
	To   string `json:"to"`
	// Trips counts those that take it.
	Trips int `json:"trips"`
}

// String names the links.
func (g Gap) String() string {
	evidence := "no trip goes"
	if g.Trips > 0 {
		evidence = fmt.Sprintf("hardly any trip (%d) goes", g.Trips)
	}
	return fmt.Sprintf("%s from %.40q to %.40q", evidence, g.From, g.To)
}

// gaps returns those of a path, whose links have those labels.
func (e *Estimator) gaps(links []int32, labels []string) (gaps []Gap) {
	for k := 1; k < len(links); k++ {
		if trips, enough := e.countTurns(links[k-1], links[k]); !enough {
			gaps = append(gaps, Gap{labels[k-1], labels[k], trips})
		}
	}
	return gaps
}

// countTurns counts the trips that go from one link straight to another, until they are
// enough: over a hundredth of those on the quieter link.
func (e *Estimator) countTurns(from, to int32) (trips int, enough bool) {
	const rare = 100
	leaving, entering := e.byLink.members(int(from)), e.byLink.members(int(to))
	for _, place := range leaving {
		next := int(place) + 1
		if next < len(e.passes) && e.passes[next].link == to && e.passes[next].trip == e.passes[place].trip {
			trips++
		}
		if trips > min(len(leaving), len(entering))/rare {
			return trips, true
		}
	}
	return trips, false
}
