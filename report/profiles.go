package report

import (
	"fmt"
	"slices"

	"github.com/polyad-go/polyad/model"
)

// profiles overlays the samples' own profiles of each PARAFAC2 component.
func (s *subject) profiles() Section {
	const mostSamples, mostNamed = 40, 6
	if s.Profiles == nil {
		return Section{}
	}
	samples, varying := s.modes[model.SampleMode], s.modes[model.VaryingMode]
	shown, components := min(samples.size, mostSamples), min(s.Rank(), maxComponents)
	figure := Figure{
		Name:    "profiles",
		Columns: min(components, 2),
		Caption: "Each component's profile in each sample, times its amount there. The other figures of " +
			varying.name + " show the mean of these." + firstOf(components, s.Rank(), "components"),
	}
	if shown < samples.size {
		figure.Caption += fmt.Sprintf(" These are %d of the %d samples, evenly spaced.", shown, samples.size)
	}
	for r := range components {
		panel := Lines{
			Title: componentTitle(r, s.shares[0][r]),
			X:     AxisOf(varying.axis, varying.index),
			Y:     Axis{Zero: true},
		}
		for k := range shown {
			i := k * samples.size / shown
			series := s.profileOf(i, r)
			if shown <= mostNamed {
				series.Name = samples.title(i)
			}
			panel.Series = append(panel.Series, series)
		}
		figure.Panels = append(figure.Panels, panel)
	}
	return Section{"Profiles", []Block{figure}}
}

// profileOf returns a component's profile in a sample, times its amount, at the points where
// the model is not zero throughout, as it is past the sample's end.
func (s *subject) profileOf(sample, r int) (series Series) {
	profiles := s.Profile(sample)
	coords := s.modes[model.VaryingMode].axis.Coords
	amount := s.Weights[r] * s.Factors[model.SampleMode].At(sample, r)
	for j := range s.modes[model.VaryingMode].size {
		if slices.ContainsFunc(profiles.RawRowView(j), func(v float64) bool { return v != 0 }) {
			x := float64(j + 1)
			if len(coords) > 0 {
				x = coords[j]
			}
			series.X = append(series.X, x)
			series.Y = append(series.Y, amount*profiles.At(j, r))
		}
	}
	return series
}
