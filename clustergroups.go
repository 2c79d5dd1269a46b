package polyad

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/polyad-go/polyad/cluster"
	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/report"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

// A grouping is the result of a Cluster request. Each score is nil unless it applies.
type grouping struct {
	*cluster.Result
	axis                     tensor.Axis
	labels, classes          []string
	cophenetic, adjustedRand *float64
}

// mostGroupColumns bounds the tables of groups and of merges.
const mostGroupColumns = 5

// newGrouping returns the labels of a model's mode, with no groups yet.
func newGrouping(m *model.Model, mode int) *grouping {
	g := &grouping{axis: m.Axes[mode]}
	for i := range m.Shape()[mode] {
		g.labels = append(g.labels, m.IndexBase.Label(g.axis, i))
	}
	return g
}

// saveGroups gives the groups as the table of an option.
func (s *session) saveGroups(option string, g *grouping) error {
	if slices.Contains(g.Groups, cluster.Unassigned) {
		s.warn("some labels have no loading on any component, and are in group 0")
	}
	return s.saveTable(option, "the groups", g.columns())
}

// score compares the groups with the classes that are known.
func (g *grouping) score(classes []string) {
	g.classes = classes
	var groups []int
	var known []string
	for i, class := range classes {
		if class != "" {
			groups = append(groups, g.Groups[i])
			known = append(known, class)
		}
	}
	if known != nil {
		index, _ := cluster.AdjustedRand(groups, known) // the lengths agree
		g.adjustedRand = &index
	}
}

// numbers returns each label's group, counting from 1.
func (g *grouping) numbers() []float64 {
	counted := make([]float64, len(g.Groups))
	for i, group := range g.Groups {
		counted[i] = float64(group + 1)
	}
	return counted
}

func (g *grouping) members() [][]int {
	members := make([][]int, g.Options.Groups)
	for i, group := range g.Groups {
		if group != cluster.Unassigned {
			members[group] = append(members[group], i)
		}
	}
	return members
}

func (g *grouping) columns() []tensorio.Column {
	columns := []tensorio.Column{{Name: "label", Text: g.labels}, {Name: "group", Numbers: g.numbers()}}
	if len(g.axis.Titles) > 0 {
		columns = append(columns, tensorio.Column{Name: "title", Text: g.axis.Titles})
	}
	return columns
}

// treeColumns numbers the labels from 1 to n, and the merges from n+1.
func treeColumns(tree *cluster.Tree) []tensorio.Column {
	columns := []tensorio.Column{{Name: "node"}, {Name: "left"}, {Name: "right"}, {Name: "height"}, {Name: "size"}}
	for k, m := range tree.Merges {
		node := tree.Len() + k + 1
		for c, v := range []float64{float64(node), float64(m.A + 1), float64(m.B + 1), m.Height, float64(m.Size)} {
			columns[c].Numbers = append(columns[c].Numbers, v)
		}
	}
	return columns
}

func (g *grouping) facts() object {
	var sizes []int
	for _, members := range g.members() {
		sizes = append(sizes, len(members))
	}
	facts := object{
		"by":            g.Options.By,
		"labels":        g.labels,
		"groups":        g.numbers(),
		"sizes":         sizes,
		"cophenetic":    g.cophenetic,
		"adjusted_rand": g.adjustedRand,
	}
	if g.Tree != nil {
		facts["linkage"] = g.Options.Linkage
	}
	return facts
}

// sentences say how the groups were formed, and how good they are.
func (g *grouping) sentences() []string {
	how := "largest weighted component"
	switch {
	case g.cophenetic != nil:
		how = "consensus"
	case g.Options.Scaling == cluster.Profile:
		how = string(g.Options.Linkage) + " linkage of the profiles"
	case g.Tree != nil:
		how = string(g.Options.Linkage) + " linkage of the scores"
	}
	labels, groups := spell.Count(len(g.labels), "label"), spell.Count(g.Options.Groups, "group")
	sentences := []string{fmt.Sprintf("%s in %s, by %s.", labels, groups, how)}
	if g.cophenetic != nil {
		sentences = append(sentences, fmt.Sprintf("Cophenetic correlation %.4f.", *g.cophenetic))
	}
	if g.adjustedRand != nil {
		sentences = append(sentences, fmt.Sprintf("Adjusted Rand index %.4f.", *g.adjustedRand))
	}
	return sentences
}

func (g *grouping) firstMembers(members []int) string {
	names := tensor.Axis{Labels: g.labels, Titles: g.axis.Titles}
	var first []string
	for _, i := range members[:min(len(members), shownLabels)] {
		first = append(first, shorten(names.Title(i)))
	}
	return strings.Join(first, ", ")
}

func (g *grouping) describe(p *page) {
	for _, sentence := range g.sentences() {
		p.linef("%s", sentence)
	}
	p.gap()
	p.row("Group", "Size", "First members")
	for group, members := range g.members()[:min(g.Options.Groups, shownComponents)] {
		p.row(group+1, len(members), g.firstMembers(members))
	}
}

// sections returns the groups' part of a report.
func (g *grouping) sections() []report.Section {
	const mostGroups = 100
	table := report.Table{Header: []string{"Group", "Size"}}
	if g.Mixes != nil {
		table.Header = append(table.Header, "Main components")
	}
	if g.classes != nil {
		table.Header = append(table.Header, "Known classes")
	}
	table.Header = append(table.Header, "First members")
	if g.Options.Groups > mostGroups {
		table.Caption = fmt.Sprintf("The first %d groups", mostGroups)
	}
	for group, members := range g.members()[:min(g.Options.Groups, mostGroups)] {
		row := []string{strconv.Itoa(group + 1), strconv.Itoa(len(members))}
		if g.Mixes != nil {
			row = append(row, mainComponents(g.Mixes.RawRowView(group)))
		}
		if g.classes != nil {
			row = append(row, g.commonClasses(members))
		}
		table.Rows = append(table.Rows, append(row, g.firstMembers(members)))
	}
	text := report.Text(strings.Join(g.sentences(), " "))
	return []report.Section{{Title: "Clusters", Blocks: []report.Block{text, table}}}
}

// shownPerGroup is how many components or classes a report lists for a group.
const shownPerGroup = 3

// mainComponents lists the largest shares of a group's mix, as in "2 (71%), 5 (12%)".
func mainComponents(mix []float64) string {
	const leastShare = 0.01
	order := make([]int, len(mix))
	floats.ArgsortStable(slices.Clone(mix), order)
	var words []string
	for _, r := range slices.Backward(order) {
		if len(words) < shownPerGroup && mix[r] >= leastShare {
			words = append(words, fmt.Sprintf("%d (%.0f%%)", r+1, 100*mix[r]))
		}
	}
	return strings.Join(words, ", ")
}

// commonClasses lists the commonest known classes of some members, with their counts.
func (g *grouping) commonClasses(members []int) string {
	counts := map[string]int{}
	for _, i := range members {
		counts[g.classes[i]]++
	}
	delete(counts, "")
	classes := slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(counts[b]-counts[a], strings.Compare(a, b))
	})
	var words []string
	for _, class := range classes[:min(len(classes), shownPerGroup)] {
		words = append(words, fmt.Sprintf("%s (%d)", shorten(class), counts[class]))
	}
	return strings.Join(words, ", ")
}
