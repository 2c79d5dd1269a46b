package report

import (
	"slices"
)

func (s *subject) convergence() Section {
	if s.Run == nil || len(s.Run.History) < 3 {
		return Section{}
	}
	history := s.Run.History
	gaps := make([]float64, len(history)-1)
	for k := range gaps {
		gaps[k] = history[k] - history[len(gaps)]
	}
	sweeps := Axis{Title: "sweep"}
	return Section{"Convergence", []Block{Figure{
		Name:      "convergence",
		RowHeight: 1.9,
		Caption:   "The objective after each sweep of the best start, and how far it then lay above its final value.",
		Panels: []Panel{
			Lines{
				X:      sweeps,
				Y:      Axis{Title: "relative objective", Log: slices.Min(history) > 0},
				Series: []Series{{Y: history}},
			},
			Lines{X: sweeps, Y: Axis{Title: "above the last", Log: true}, Series: []Series{{Y: gaps}}},
		},
	}}}
}
