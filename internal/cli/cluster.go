package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/polyad-go/polyad/cluster"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

type clusterFlags struct {
	*session
	options                       cluster.Options
	mode, truth, output, treePath string
	axes                          []string
}

func clusterCommand(s *session) *cobra.Command {
	f := clusterFlags{session: s}
	cmd := &cobra.Command{
		Use:   "cluster MODEL… --mode MODE",
		Short: "Find groups among the labels of a mode",
		Long: `Find groups among the labels of a mode, and print them as CSV: label,group.

If the model is nonnegative and the groups equal its rank, each label goes to its
largest weighted component, or to group 0 if it has none. Otherwise a tree of the
labels' scores is cut. Several models of the same data give their consensus: the
tree of how often two labels share a component, with its cophenetic correlation.`,
		Example: `  polyad cluster model.npz --mode sample --groups 2
  polyad cluster model.npz --mode sample --linkage average -o groups.csv --tree tree.csv`,
		Args: arguments(1, math.MaxInt),
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("groups") && f.options.Groups < 1 {
				return usagef("--groups must be at least 1")
			}
			if err := cmp.Or(require(cmd, "mode"), f.check(len(args))); err != nil {
				return err
			}
			return f.run(cmd.Context(), args)
		},
	}
	groupGeneral.add(cmd, func(set *pflag.FlagSet) {
		set.StringVar(&f.mode, "mode", "", "group the labels of this `MODE`")
		set.IntVar(&f.options.Groups, "groups", 0, "make `K` groups (default the rank)")
		choiceVar(set, &f.options.By, "by", "how to form the groups", cluster.ByTree, cluster.ByComponent)
		choiceVar(
			set,
			&f.options.Linkage,
			"linkage",
			"the tree's linkage (default ward)",
			cluster.Ward,
			cluster.Average,
			cluster.Complete,
			cluster.Single,
		)
		choiceVar(
			set,
			&f.options.Scaling,
			"scaling",
			"compare the mix of components, or also its level (default profile)",
			cluster.Profile,
			cluster.Size,
		)
		set.StringVar(&f.truth, "truth", "", "give the adjusted Rand index against the classes in `FILE[:COLUMN]`")
		axisVar(set, &f.axes)
	})
	groupOutput.add(cmd, func(set *pflag.FlagSet) {
		outputVar(
			set, &f.output, "output", "save the groups in `FILE` (.csv, .tsv, .xlsx or .parquet), and print a summary",
		)
		outputVar(set, &f.treePath, "tree", "save the tree's merges in `FILE`")
	})
	s.printFlags(cmd)
	return cmd
}

func (f *clusterFlags) check(models int) error {
	o := &f.options
	switch shapesTree := o.Linkage != "" || o.Scaling != ""; {
	case models > 1 && (shapesTree || o.By != ""):
		return usagef("--by, --linkage and --scaling do not apply to the consensus of several models")
	case o.By == cluster.ByComponent && (shapesTree || f.treePath != ""):
		return usagef("--by component builds no tree, and so takes no --linkage, --scaling or --tree")
	case f.treePath != "":
		o.By = cluster.ByTree
	}
	return nil
}

func (f *clusterFlags) run(ctx context.Context, paths []string) error {
	var csv io.Writer
	if f.output == "" && !f.json {
		csv, f.stdout = f.stdout, f.stderr // keep the notes out of the table
	}
	models := make([]*model.Model, len(paths))
	for k, path := range paths {
		var err error
		models[k], err = f.loadModel(path, f.axes...)
		if err != nil {
			return err
		}
	}
	mode, err := findMode("mode", f.mode, models[0].Axes)
	if err != nil {
		return err
	}
	classes, err := f.readTruth(paths[0], models[0], mode)
	if err != nil {
		return err
	}
	if err := f.checkTableOutputs(models[0].Shape()[mode], 5, f.output, f.treePath); err != nil {
		return err
	}
	g, err := f.group(ctx, models, mode)
	if err != nil {
		return err
	}
	g.score(classes)
	if slices.Contains(g.Groups, cluster.Unassigned) {
		f.warn("some labels have no loading on any component, and are in group 0")
	}
	if err := f.save(g, csv); err != nil {
		return err
	}
	return f.print(g.object(), g.describe)
}

// readTruth returns each index's class, or "" where the file gives none.
func (f *clusterFlags) readTruth(path string, m *model.Model, mode int) ([]string, error) {
	if f.truth == "" {
		return nil, nil
	}
	keys, size := tensor.Axis{Labels: m.Axes[mode].Labels}, m.Shape()[mode]
	axis, err := f.readAxis(f.truth, path, keys, size)
	err = cmp.Or(err, axis.Check(size))
	if err != nil {
		return nil, fmt.Errorf("--truth: %w", err)
	}
	if len(axis.Titles) > 0 {
		return axis.Titles, nil
	}
	if len(axis.Coords) > 0 {
		axis.Labels = nil
	}
	return tensorio.LabelColumns("", axis, size)[0].Text, nil
}

func (f *clusterFlags) group(ctx context.Context, models []*model.Model, mode int) (g *grouping, err error) {
	m := models[0]
	g = &grouping{axis: m.Axes[mode]}
	for i := range m.Shape()[mode] {
		g.labels = append(g.labels, key(g.axis, i, m.IndexBase))
	}
	if len(models) == 1 {
		g.Result, err = cluster.Mode(ctx, m, mode, f.options)
		return g, err
	}
	consensus, err := cluster.NewConsensus(ctx, models, mode)
	if err != nil {
		return nil, err
	}
	options := cluster.Options{
		Groups:  cmp.Or(f.options.Groups, min(m.Ranks()[mode], len(g.labels))),
		By:      "consensus",
		Linkage: cluster.Average,
	}
	g.Result, g.cophenetic = &cluster.Result{Tree: consensus.Tree, Options: options}, &consensus.Cophenetic
	g.Groups, err = consensus.Tree.Cut(options.Groups)
	return g, err
}

func (f *clusterFlags) save(g *grouping, csv io.Writer) error {
	if f.treePath != "" {
		if err := f.saveTable(f.treePath, "the tree", treeColumns(g.Tree)...); err != nil {
			return err
		}
	}
	if csv != nil {
		return tensorio.PrintTable(csv, g.columns()...)
	}
	return f.saveTable(f.output, "the groups", g.columns()...)
}
