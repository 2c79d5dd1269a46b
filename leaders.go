package polyad

import (
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensorio"
)

// listedLeaders is how many labels of a mode the table of leaders gives for each component.
const listedLeaders = 50

// leaderColumns lists the leading labels of every component in every mode.
func leaderColumns(m *model.Model, ranking model.Ranking) []tensorio.Column {
	var modes, labels, titles []string
	var components, places, loadings, margins []float64
	for mode, rank := range m.Ranks() {
		names := m.Labels(mode)
		distinctiveness := m.Distinctiveness(mode)
		for r, leaders := range m.Leading(mode, rank, listedLeaders, ranking) {
			for place, i := range leaders {
				modes = append(modes, modeName(m.Axes, mode))
				components = append(components, float64(r+1))
				places = append(places, float64(place+1))
				labels = append(labels, names.Label(i))
				titles = append(titles, names.Title(i))
				loadings = append(loadings, m.Factors[mode].At(i, r))
				margins = append(margins, distinctiveness.At(i, r))
			}
		}
	}
	return []tensorio.Column{
		{Name: "mode", Text: modes},
		{Name: "component", Numbers: components},
		{Name: "place", Numbers: places},
		{Name: "label", Text: labels},
		{Name: "title", Text: titles},
		{Name: "loading", Numbers: loadings},
		{Name: "distinctiveness", Numbers: margins},
	}
}

// saveLeaders makes the table of leaders, if the request asks for it.
func (s *session) saveLeaders(i Interpreting, m *model.Model) error {
	if i.Leaders == "" || !s.leads() {
		return nil
	}
	columns := leaderColumns(m, i.Leading)
	if !isPath(i.Leaders) {
		s.keepTable("leaders", columns)
		return nil
	}
	return s.saveTable("leaders", "the leading labels", columns)
}
