package layout

import (
	"github.com/polyad-go/polyad/internal/kernel"
)

// shortestFibre returns the number of entries from which it pays to share a factor row
// among them. A fibre costs a mispredicted branch, and saves one operand of each entry.
func shortestFibre(rank int) int {
	const branch = 20 // nanoseconds
	return 2 + int(branch/kernel.Active.RecordCost.At(rank))
}

// fibresFrom is the number of entries below which passes are too short to be worth dividing.
const fibresFrom = 1 << 17

// withFibres divides each batch in two: the long fibres, and the rest. A fibre is the entries
// of a row that share their first other index, which lie together already.
func (s *sorted) withFibres(batches []kernel.RunBatch, rank int) []kernel.RunBatch {
	if len(s.fields) < 2 || s.starts[len(s.starts)-1] < fibresFrom {
		return batches
	}
	var divided []kernel.RunBatch
	d := divider{sorted: s, shortest: shortestFibre(rank)}
	for _, b := range batches {
		fibres, rest := d.divide(b)
		if len(fibres.Runs) > 0 {
			divided = append(divided, fibres)
		}
		if len(rest.Runs) > 0 {
			divided = append(divided, rest)
		}
	}
	return divided
}

// A divider moves the long fibres of a batch to its front.
type divider struct {
	*sorted
	shortest int
	// others holds the rest of the records meanwhile.
	others []byte
}

func (d *divider) divide(b kernel.RunBatch) (fibres, rest kernel.RunBatch) {
	fibres = kernel.RunBatch{First: b.First, Fibres: true}
	rest = kernel.RunBatch{First: b.First, Runs: b.Runs[:0]}
	d.others = d.others[:0]
	at := b.First
	for _, run := range b.Runs {
		for end := at + int(run.Count); at < end; {
			lo, hi := d.nextFibre(at, end)
			d.others = append(d.others, d.span(at, lo)...)
			if hi > lo {
				copy(d.span(rest.First, hi), d.span(lo, hi))
				fibres.Runs = append(fibres.Runs, kernel.Run{Row: run.Row, Count: uint32(hi - lo)})
				rest.First += hi - lo
				run.Count -= uint32(hi - lo)
			}
			at = hi
		}
		if run.Count > 0 {
			rest.Runs = append(rest.Runs, run)
		}
	}
	copy(d.span(rest.First, at), d.others)
	return fibres, rest
}

// nextFibre returns the first long fibre among the records first to end−1, or else end twice.
func (d *divider) nextFibre(first, end int) (lo, hi int) {
	index := func(e int) int { return d.records.Index(e, d.fields[0]) }
	for lo = first; lo+d.shortest <= end; {
		// Look back from where a long fibre would have got to. Mostly one step rules it out.
		hi = lo + d.shortest
		start, shared := hi-1, index(hi-1)
		for start > lo && index(start-1) == shared {
			start--
		}
		if start > lo {
			lo = start
			continue
		}
		for hi < end && index(hi) == shared {
			hi++
		}
		return lo, hi
	}
	return end, end
}
