package report

import (
	"math"

	"github.com/polyad-go/polyad/internal/base/numbers"
)

// A span is a range of values that grows to hold them.
type span struct{ lo, hi float64 }

func emptySpan() span { return span{math.Inf(1), math.Inf(-1)} }

func (s *span) hold(values ...float64) {
	for _, v := range values {
		if numbers.Finite(v) {
			s.lo, s.hi = min(s.lo, v), max(s.hi, v)
		}
	}
}

// proper returns a span whose ends are finite and can be told apart.
func (s span) proper() span {
	const far = 1e307 // so that differences are finite
	empty := s.lo > s.hi
	s = span{min(max(s.lo, -far), far), min(max(s.hi, -far), far)}
	switch size := max(math.Abs(s.lo), math.Abs(s.hi)); {
	case empty || size < 1e-300:
		return span{0, 1}
	case s.hi-s.lo < 1e-10*size:
		return span{s.lo - 0.1*size, s.hi + 0.1*size}
	}
	return s
}

// share returns how far along the span a value lies.
func (s span) share(v float64) float64 { return (v - s.lo) / (s.hi - s.lo) }
