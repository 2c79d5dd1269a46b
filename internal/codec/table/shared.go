package table

import (
	"cmp"
	"math"
	"slices"

	"github.com/polyad-go/polyad/internal/base/group"
)

// Processes that share a Parquet table each read consecutive groups of rows. Whatever the
// table as a whole settles, such as the order of labels or of day and month, they settle
// together. For a nil group, each of these steps changes nothing.

// Group returns the processes that each read some of the rows, or nil.
func (t *Table) Group() *group.Group { return t.options.Group }

// readerOf returns the process that reads the group of rows that begins with a row, out of so many.
func readerOf(g *group.Group, row, rows int) int {
	return int(int64(row) * int64(g.Size()) / int64(max(rows, 1)))
}

// shareLevels gives the column the levels of all processes, in the order of [Unite].
func (c *Column) shareLevels() {
	if c.group == nil {
		return
	}
	all := group.Merge(c.group, c.Levels, func(earlier, later []string) []string {
		united, _ := Unite(earlier, later)
		return united
	})
	_, places := Unite(all, c.Levels)
	c.Levels = all
	Recode(c.Codes, places[1])
}

// Either returns, for each of some questions, whether any process says yes.
func Either(g *group.Group, answers []bool) []bool {
	return group.Merge(g, answers, func(all, more []bool) []bool {
		for k, yes := range more {
			all[k] = all[k] || yes
		}
		return all
	})
}

// lastRowHere returns the place of the table's last row among this process's rows, or −1
// if another has it.
func (c *Column) lastRowHere() int {
	later := c.group.Each(float64(c.len()))[c.group.Rank()+1:]
	if slices.ContainsFunc(later, func(rows float64) bool { return rows > 0 }) {
		return -1
	}
	return c.len() - 1
}

// wholeLen counts the rows of all processes.
func (c *Column) wholeLen() int { return int(c.group.Total(float64(c.len()))) }

// firstText returns the first of the processes' texts that is not empty.
func firstText(g *group.Group, text string) string { return cmp.Or(group.Gather(g, text)...) }

// share makes s the first such cell that any process has seen.
func (s *sighting) share(g *group.Group) {
	type sent struct {
		Line int
		Cell string
	}
	for _, other := range group.Gather(g, sent{s.line, s.cell}) {
		s.merge(sighting{other.Line, other.Cell})
	}
}

// share adds the other processes' evidence.
func (p *timeParser) share(g *group.Group) {
	for _, s := range []*sighting{&p.dayFirst, &p.monthFirst, &p.either, &p.numeric, &p.dated, &p.undated} {
		s.share(g)
	}
}

// share adds the other processes' evidence.
func (p *numberParser) share(g *group.Group) {
	for mark := range p.sure {
		p.sure[mark].share(g)
		p.unsure[mark].share(g)
	}
	for _, saw := range []*bool{&p.sawWhole, &p.sawThousand, &p.sawStored, &p.sawSeconds, &p.sawPercent} {
		*saw = g.Any(*saw)
	}
}

// overAll returns the summary of all processes' cells.
func (s summary) overAll(g *group.Group) summary {
	if s.known == 0 {
		s.low, s.high = math.Inf(1), math.Inf(-1)
	}
	sums := g.Sum([]float64{s.sum, float64(s.known), float64(s.nonzero)})
	maxima := g.Max([]float64{-s.low, s.high, float64(s.decimals)})
	s.sum = sums[0]
	s.known, s.nonzero = int(sums[1]), int(sums[2])
	s.low, s.high = -maxima[0], maxima[1]
	s.decimals = int(maxima[2])
	return s
}
