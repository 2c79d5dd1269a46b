package tensorio

import (
	"fmt"
	"slices"
	"strings"

	"github.com/polyad-go/polyad/internal/base/naming"
	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/internal/codec/table"
	"github.com/polyad-go/polyad/tensor"
)

// LoadTriples reads a knowledge graph from a table of heads, relations and
// tails. It returns a [tensor.Sparse] that counts the rows naming each triple,
// and whose first and third modes have the same labels. If the table has a column of
// times, that is a fourth mode, whose labels are numbers or dates in their order.
//
// The columns are those of o.Modes, or else those that a header names in a usual
// way, or else the first in order. Only o.Modes can leave a column out. Of the other
// options it uses Header, Separator, Sheet, Encoding, DateOrder, Stdin, Table and Threads.
func LoadTriples(path string, o Options) (_ *Input, err error) {
	defer pool.Recover(&err)
	defer pool.Limit(o.Threads)()
	return withTable(path, o, triplesNoun, func(f *format, t *table.Table) (*Input, error) {
		in := &Input{Format: f.name}
		return in, readTriples(in, t, o)
	})
}

// ListTriples reads the table that [LoadTriples] would, and returns its rows in their order.
// Each has a head, a relation, a tail and, if the table has times, a time.
func ListTriples(path string, o Options) (_ [][]string, err error) {
	defer pool.Recover(&err)
	defer pool.Limit(o.Threads)()
	return withTable(path, o, triplesNoun, func(_ *format, t *table.Table) ([][]string, error) {
		l, err := readTripleTable(t, o)
		if err != nil {
			return nil, err
		}
		rows := make([][]string, len(l.modes[0].index))
		for _, m := range l.modes {
			for row, i := range m.index {
				rows[row] = append(rows[row], m.axis.Labels[i])
			}
		}
		return rows, nil
	})
}

const triplesNoun = "a table of triples"

// headsAndTails are the modes that share their labels.
var headsAndTails = [][]int{{0, 2}}

func readTripleTable(t *table.Table, o Options) (*longTable, error) {
	t.SkipRowNumbers()
	modes, chosen, err := tripleColumns(t, o)
	if err != nil {
		return nil, err
	}
	l, err := readLongTable(t, Options{Modes: modes, Header: o.Header, SameLabels: headsAndTails}, false)
	if err != nil {
		return nil, err
	}
	if err := l.checkTriples(chosen); err != nil {
		return nil, err
	}
	if len(l.modes) > timeRole {
		return l, l.modes[timeRole].orderTimes(o.DateOrder)
	}
	return l, flags{flagDateOrder: o.DateOrder != ""}.refuse("triples without times")
}

func readTriples(in *Input, t *table.Table, o Options) error {
	l, err := readTripleTable(t, o)
	if err != nil {
		return err
	}
	o = Options{SameLabels: headsAndTails}
	c, err := l.contents(o)
	if err != nil {
		return err
	}
	if _, err := c.list.finish(in, o); err != nil {
		return err
	}
	axes := in.Tensor.Axes()
	for mode, names := range roleNames {
		axes[mode] = tensor.Axis{Name: names[0], Labels: axes[mode].Labels}
	}
	if len(axes) > timeRole {
		axes[timeRole] = tensor.Axis{Name: timeNames[0], Labels: axes[timeRole].Labels, Bin: axes[timeRole].Bin}
	}
	for _, axis := range axes[:2] {
		if warning := naming.Lookalikes(axis.Labels); warning != "" {
			in.Warnings = append(in.Warnings, warning)
		}
	}
	in.Description = describeTriples(in, l, t.Notes)
	return nil
}

func describeTriples(in *Input, l *longTable, notes []string) string {
	notes = slices.Concat([]string{in.Format}, notes, []string{
		fmt.Sprintf("head, relation and tail from %s, %s and %s",
			l.modes[0].source, l.modes[1].source, l.modes[2].source),
	})
	shape := in.Tensor.Shape()
	if len(shape) > timeRole {
		notes = append(notes, spell.Count(shape[timeRole], "time")+" from "+l.modes[timeRole].source)
	}
	if in.Repeats > 0 {
		notes = append(notes, spell.Count(in.Repeats, "repeat"))
	}
	triples := spell.Count(len(in.Tensor.Values())+in.Repeats, "triple")
	return fmt.Sprintf("%s of %d entities and %s (%s)",
		triples, shape[0], spell.Count(shape[1], "relation"), strings.Join(notes, ", "))
}

// checkTriples refuses what would otherwise give a wrong graph in silence.
func (l *longTable) checkTriples(chosen bool) error {
	for mode, m := range l.modes[:timeRole] {
		if m.firstBlank > 0 {
			return fmt.Errorf("triple %d has no %s", m.firstBlank, roleNames[mode][0])
		}
	}
	if chosen {
		return nil
	}
	heads := l.modes[0].labelsInUse()
	shared := func(mode int) (n int) {
		find := tensor.Axis{Labels: l.modes[mode].labelsInUse()}.Indexer(0)
		for _, label := range heads {
			if find(label) != tensor.Unseen {
				n++
			}
		}
		return n
	}
	if 2*len(l.modes[1].axis.Labels) <= len(heads) { // the second column has too few labels to hold most heads
		return nil
	}
	if second := shared(1); 2*second > len(heads) && second > 2*shared(2) {
		return fmt.Errorf("the second column seems to hold entities: "+
			"pass `modes=1,3,2%s` for head, tail, relation, or else `modes=1,2,3%[1]s`",
			either(len(l.modes) > timeRole, ",4", ""))
	}
	return nil
}

// labelsInUse leaves out the labels that only another mode has.
func (m *tableMode) labelsInUse() []string {
	used := make([]bool, len(m.axis.Labels))
	for _, i := range m.index {
		used[i] = true
	}
	labels := make([]string, 0, len(used))
	for i, label := range m.axis.Labels {
		if used[i] {
			labels = append(labels, label)
		}
	}
	return labels
}
