package report

import (
	"context"
	"slices"
	"strconv"
)

// members returns the modes that list the nodes of a network: two with the same
// labels, or one whose factor another repeats. It is nil for other data.
func (s *subject) members() []mode {
	for n, m := range s.modes {
		for _, o := range s.modes[:n] {
			switch {
			case s.continuous(m) || s.continuous(o):
			case m.repeats(o):
				return []mode{o}
			case s.Run.Unites(m.index, o.index), sameLabels(m, o):
				return []mode{o, m}
			}
		}
	}
	return nil
}

func sameLabels(m, o mode) bool {
	return len(m.axis.Labels) > 0 && slices.Equal(m.axis.Labels, o.axis.Labels)
}

func (s *subject) continuous(m mode) bool { return len(s.Axes[m.index].Coords) > 0 || m.axis.Bin != "" }

// network reads the components of a CP model of a network as communities.
func (s *subject) network(ctx context.Context) Section {
	members := s.members()
	if members == nil || !s.Kind.IsCP() {
		return Section{}
	}
	shown := min(s.Rank(), maxListed)
	table := Table{
		Caption: "Each component as a community. Members are those whose largest weighted loading it has." + firstOf(
			shown,
			s.Rank(), "components",
		),
		Header: []string{"Component", "Members"},
	}
	counts := map[int]int{}
	for _, group := range largestComponents(ctx, s.Model, members[0].index) {
		counts[group]++
	}
	for r := range shown {
		table.Rows = append(table.Rows, []string{strconv.Itoa(r + 1), strconv.Itoa(counts[r])})
	}
	for _, m := range members {
		table.addHighest("Most influential as "+m.name, m, 8/len(members))
	}
	if len(members) == 1 {
		table.Header[2] = "Most influential"
	}
	blocks := []Block{table}
	first := members[0]
	for _, m := range s.modes {
		hasNodes := m.index == first.index || m.repeats(first) || s.Run.Unites(m.index, first.index) ||
			sameLabels(m, first)
		if !hasNodes {
			blocks = append(blocks, Figure{
				Name:    "activity " + m.name,
				Caption: "The activity of each community by " + m.name + ".",
				Panels:  []Panel{m.overview()},
			})
		}
	}
	return Section{"Communities", blocks}
}
