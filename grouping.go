package polyad

import (
	"strings"

	"github.com/polyad-go/polyad/cluster"
	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

// A grouping is the result of a Cluster request. Each score is nil unless it applies.
type grouping struct {
	*cluster.Result
	axis                     tensor.Axis
	labels                   []string
	cophenetic, adjustedRand *float64
}

// score compares the groups with the classes that are known.
func (g *grouping) score(classes []string) {
	var groups []int
	var known []string
	for i, class := range classes {
		if class != "" {
			groups, known = append(groups, g.Groups[i]), append(known, class)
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

func (g *grouping) describe(p *page) {
	how := "largest weighted component"
	switch {
	case g.cophenetic != nil:
		how = "consensus"
	case g.Options.Scaling == cluster.Profile:
		how = string(g.Options.Linkage) + " linkage of the profiles"
	case g.Tree != nil:
		how = string(g.Options.Linkage) + " linkage of the scores"
	}
	p.linef("%s in %s, by %s.", spell.Count(len(g.labels), "label"), spell.Count(g.Options.Groups, "group"), how)
	if g.cophenetic != nil {
		p.linef("Cophenetic correlation %.4f.", *g.cophenetic)
	}
	if g.adjustedRand != nil {
		p.linef("Adjusted Rand index %.4f.", *g.adjustedRand)
	}
	p.gap()
	p.row("Group", "Size", "First members")
	names := tensor.Axis{Labels: g.labels, Titles: g.axis.Titles}
	for group, members := range g.members()[:min(g.Options.Groups, shownComponents)] {
		var first []string
		for _, i := range members[:min(len(members), shownLabels)] {
			first = append(first, shorten(names.Title(i)))
		}
		p.row(group+1, len(members), strings.Join(first, ", "))
	}
}
