package polyad

import (
	"context"
	"strconv"
	"strings"

	"github.com/polyad-go/polyad/cluster"
)

// Clustering asks a fit to end by grouping the labels of a mode, as [Cluster] does by default.
type Clustering struct {
	// Cluster is MODE=K, for so many groups.
	Cluster string
	// Truth holds known classes, as FILE[:COLUMN].
	Truth      string
	SaveGroups string
}

func (c *Clustering) declare(set *optionSet) {
	set.group = GroupOutput
	set.add(&c.Cluster, "cluster", "cut a mode's labels into groups, as `MODE=K`, such as cell=5")
	declareTruth(set, &c.Truth)
	set.output(&c.SaveGroups, "save-groups", "save the groups of `cluster` in `FILE`")
}

// A clusterStep is a Clustering that has been checked against the data.
type clusterStep struct {
	mode, groups int
	classes      []string
}

// plan returns nil if no groups are asked for.
func (c *Clustering) plan(j *fitJob) (_ *clusterStep, err error) {
	if c.Cluster == "" {
		if c.Truth != "" || c.SaveGroups != "" {
			return nil, usagef("`truth` and `save-groups` need `cluster`")
		}
		return nil, nil
	}
	if j.reader.shared {
		return nil, usagef("`cluster` runs on a single process only: use the command cluster on the model")
	}
	step, x := new(clusterStep), j.data.Tensor
	name, count, _ := strings.Cut(c.Cluster, "=")
	step.mode, err = Mode(name).find("cluster", x.Axes())
	if err != nil {
		return nil, err
	}
	size := x.Shape()[step.mode]
	step.groups, err = strconv.Atoi(strings.TrimSpace(count))
	if err != nil || step.groups < 1 || step.groups > size {
		return nil, usagef("`cluster` %s: write MODE=K, with K from 1 to %d", c.Cluster, size)
	}
	step.classes, err = j.readTruth(c.Truth, j.data, step.mode)
	if err != nil {
		return nil, err
	}
	return step, j.checkTableOutput(c.SaveGroups, size, mostGroupColumns)
}

// run adds the groups to the findings of a fit.
func (step *clusterStep) run(ctx context.Context, s *session, f *fitted) (err error) {
	g := newGrouping(f.model, step.mode)
	g.Result, err = cluster.Mode(ctx, f.model, step.mode, cluster.Options{Groups: step.groups})
	if err != nil {
		return err
	}
	g.score(step.classes)
	f.add(object{"clusters": g.facts()}, func(p *page) {
		p.gap()
		g.describe(p)
	}, g.sections)
	return s.saveGroups("save-groups", g)
}
