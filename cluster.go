package polyad

import (
	"cmp"
	"context"

	"github.com/polyad-go/polyad/cluster"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/report"
)

// Cluster finds groups among the labels of a mode, and gives them as the table
// "output". Its details are a *cluster.Result.
type Cluster struct {
	// Models holds one model, or several of the same data for their consensus.
	Models  []Source
	Mode    Mode
	Groups  *int
	By      cluster.Method
	Linkage cluster.Linkage
	Scaling cluster.Scaling
	// Truth holds known classes, as FILE[:COLUMN].
	Truth        string
	Axis, ReadAs []string
	Output, Tree string
	Drawing
}

var clusterCommand = Command{
	Name:    "cluster",
	Purpose: "Find groups among the labels of a mode",
	Description: "Find groups among the labels of a mode, and give them as a table: label, group.\n\n" +
		"If the model is nonnegative and the groups equal its rank, each label goes to its largest weighted " +
		"component, or to group 0 if it has none. Otherwise a tree of the labels' scores is cut. Several models " +
		"of the same data give their consensus: the tree of how often two labels share a component, with its " +
		"cophenetic correlation.",
	New: func() Request { return new(Cluster) },
}

func (r *Cluster) declare(set *optionSet) {
	set.argument(&r.Models, "models", "one model, or several of the same data").required()
	set.add(&r.Mode, "mode", "group the labels of this `MODE`").required()
	set.add(&r.Groups, "groups", "make `K` groups (default the rank)").atLeast(1)
	addChoice(set, &r.By, "by", "how to form the groups", cluster.ByTree, cluster.ByComponent)
	addChoice(set, &r.Linkage, "linkage", "the tree's linkage (default ward)",
		cluster.Ward, cluster.Average, cluster.Complete, cluster.Single)
	addChoice(set, &r.Scaling, "scaling", "compare the mix of components, or also its level (default profile)",
		cluster.Profile, cluster.Size)
	declareTruth(set, &r.Truth)
	declareAxis(set, &r.Axis)
	declareReadAs(set, &r.ReadAs)
	set.output(&r.Output, "output", "save the groups in `FILE` (.csv, .tsv, .xlsx or .parquet), and print a summary")
	set.output(&r.Tree, "tree", "save the tree's merges in `FILE`")
	r.Drawing.declare(set)
}

func declareTruth(set *optionSet, spec *string) {
	set.table(spec, "truth", "give the groups' adjusted Rand index against the classes in `FILE[:COLUMN]`")
}

func (r *Cluster) check() error {
	shapesTree := r.Linkage != "" || r.Scaling != ""
	switch {
	case len(r.Models) == 0:
		return usagef("there is no model")
	case len(r.Models) > 1 && (shapesTree || r.By != ""):
		return usagef("`by`, `linkage` and `scaling` do not apply to the consensus of several models")
	case r.By == cluster.ByComponent && (shapesTree || r.Tree != ""):
		return usagef("`by=component` builds no tree, and so takes no `linkage`, `scaling` or `tree`")
	}
	return nil
}

func (r *Cluster) run(ctx context.Context, s *session) error {
	if err := r.check(); err != nil {
		return err
	}
	var models []*model.Model
	for _, source := range r.Models {
		m, err := s.loadModel(source, r.Axis...)
		if err != nil {
			return err
		}
		models = append(models, m)
	}
	mode, err := r.Mode.find("mode", models[0].Axes)
	if err != nil {
		return err
	}
	size := models[0].Shape()[mode]
	classes, err := s.readTruth(r.Truth, modelDataset(models[0], r.Models[0]), mode)
	if err != nil {
		return err
	}
	err = cmp.Or(
		s.checkTableOutput(r.Output, size, mostGroupColumns),
		s.checkTableOutput(r.Tree, size, mostGroupColumns),
		s.checkDrawing(r.Drawing),
	)
	if err != nil {
		return err
	}
	g, err := r.group(ctx, models, mode)
	if err != nil {
		return err
	}
	g.score(classes)
	if err := r.save(s, g); err != nil || !r.draws() {
		return err
	}
	o := report.Options{Title: pageTitle(r.Models[0])}
	return s.drawModel(ctx, r.Drawing, models[0], o, g.sections()...)
}

func (r *Cluster) group(ctx context.Context, models []*model.Model, mode int) (g *grouping, err error) {
	m := models[0]
	g = newGrouping(m, mode)
	if len(models) == 1 {
		o := cluster.Options{Groups: valueOr(r.Groups, 0), By: r.By, Linkage: r.Linkage, Scaling: r.Scaling}
		if r.Tree != "" {
			o.By = cluster.ByTree
		}
		g.Result, err = cluster.Mode(ctx, m, mode, o)
		return g, err
	}
	consensus, err := cluster.NewConsensus(ctx, models, mode)
	if err != nil {
		return nil, err
	}
	groups := valueOr(r.Groups, min(m.Ranks()[mode], len(g.labels)))
	o := cluster.Options{Groups: groups, By: "consensus", Linkage: cluster.Average}
	g.Result = &cluster.Result{Tree: consensus.Tree, Options: o}
	g.cophenetic = &consensus.Cophenetic
	g.Groups, err = consensus.Tree.Cut(groups)
	return g, err
}

func (r *Cluster) save(s *session, g *grouping) error {
	s.result.Details = g.Result
	if g.Tree != nil {
		if err := s.saveTable("tree", "the tree", treeColumns(g.Tree)); err != nil {
			return err
		}
	}
	if err := s.saveGroups("output", g); err != nil {
		return err
	}
	s.summarise(g.facts(), g.describe)
	return nil
}
