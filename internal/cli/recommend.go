package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"gonum.org/v1/gonum/mat"

	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/recommend"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

type recommendFlags struct {
	*session
	cmd                            *cobra.Command
	input                          inputFlags
	given, rated                   []string
	mode, user, seen, test, output string
	explain                        bool

	query recommend.Query
	model *model.Model
}

func recommendCommand(s *session) *cobra.Command {
	f := recommendFlags{session: s}
	f.cmd = &cobra.Command{
		Use:   "recommend MODEL --for MODE=LABEL --mode M",
		Short: "List the best labels of a mode that a user has not seen",
		Long: `List the labels of one mode that a model scores highest, given labels of others.
What the user has seen in any context is left out, as is the user in a network.
Modes that are not given are averaged over the combinations that occur in the data.

With --test, make a list for every user and score the lists by recall and NDCG,
beside those of the most popular labels. The input flags describe the files of
--test and --seen.`,
		Example: `  polyad complete example:ratings --rank 3 -o tastes.npz
  polyad recommend tastes.npz --for user=U042 --mode item --top 5 --explain
  polyad recommend tastes.npz --for user=U042,context=family --mode item
  polyad recommend tastes.npz --rated I07=5,I12=1.5 --mode item`,
		Args: arguments(1, 1),
		RunE: func(_ *cobra.Command, args []string) error { return f.run(args[0]) },
	}
	groupGeneral.add(f.cmd, func(set *pflag.FlagSet) {
		set.StringVar(
			&f.mode,
			"mode",
			"",
			"the `MODE` whose labels are ranked (default the first that is not given, after the users')",
		)
		set.StringArrayVar(&f.given, "for", nil, "the user or a context, as `MODE=LABEL`; repeatable")
		set.StringArrayVar(
			&f.rated, "rated", nil, "a new user's rating as `LABEL=VALUE`, or a click as LABEL; repeatable",
		)
		set.IntVar(&f.query.Top, "top", recommend.DefaultTop, "list `N` labels")
		set.BoolVar(&f.explain, "explain", false, "show the components behind each score")
		set.BoolVar(&f.query.IncludeSeen, "include-seen", false, "keep the labels that the user has seen")
		set.StringVar(
			&f.user, "user", "", "the `MODE` of the users (default the first or the largest that is not a time)",
		)
		set.StringVar(&f.seen, "seen", "", "take what was seen from the data in `FILE`, not from the model")
	})
	f.input.register(f.cmd)
	groupOutput.add(f.cmd, func(set *pflag.FlagSet) {
		outputVar(set, &f.output, "output", "save the list as a table in `FILE`")
		set.StringVar(&f.test, "test", "", "score every user's list on the cells in `FILE`")
	})
	s.printFlags(f.cmd)
	return f.cmd
}

func (f *recommendFlags) run(path string) (err error) {
	if err := f.check(); err != nil {
		return err
	}
	f.model, err = f.loadModel(path, f.input.axes...)
	if err != nil {
		return err
	}
	f.input.axes, f.input.Like = nil, f.model
	if err := cmp.Or(f.readSeen(path), f.readQuery()); err != nil {
		return err
	}
	if f.test != "" {
		return f.evaluate()
	}
	list, err := recommend.Top(f.model, f.query)
	if err != nil {
		return err
	}
	if err := f.save(list); err != nil {
		return err
	}
	return f.print(f.object(list), func(p *page) { f.describe(p, list) })
}

func (f *recommendFlags) check() error {
	switch {
	case f.query.Top < 1:
		return usagef("--top must be at least 1")
	case f.test != "":
		return refuse(f.cmd, "one list, not --test", "for", "rated", "explain", "include-seen", "output")
	case f.seen == "":
		return f.input.refuse("the files of --test and --seen", "axis")
	}
	return nil
}

func (f *recommendFlags) readSeen(path string) error {
	if f.seen == "" {
		if f.model.Seen == nil && !f.query.IncludeSeen {
			f.warn(path + " does not say which cells were seen, so none is left out; give the data with --seen")
		}
		return nil
	}
	f.input.DefaultAbsent = tensorio.AbsentMissing
	if f.model.ZerosKnown {
		f.input.DefaultAbsent = tensorio.AbsentZero
	}
	in, err := f.loadTensor(f.seen, &f.input)
	if err != nil {
		return err
	}
	x := in.Tensor
	if ranWith(f.model, "symmetric") && f.model.Run.United != nil {
		x, _, err = tensor.Symmetrize(x, f.model.Run.United)
		if err != nil {
			return fmt.Errorf("%s: %w", f.seen, err)
		}
	}
	return f.model.Remember(x)
}

func (f *recommendFlags) evaluate() error {
	if f.model.ZerosKnown && hid(f.model, f.test) {
		return usagef(
			"--test: the fit hid the cells of %s, which told them from the zeros and flatters their places; fit without --test, or by complete",
			f.test,
		)
	}
	o, err := f.input.options()
	if err != nil {
		return err
	}
	cells, err := f.loadCells(f.test, o)
	if err != nil {
		return err
	}
	metrics, err := recommend.Evaluate(f.cmd.Context(), f.model, cells.Cells, f.query)
	if err != nil {
		return fmt.Errorf("%s: %w", f.test, err)
	}
	return f.print(object{"mode": f.query.Mode + 1, "test": metrics}, func(p *page) { p.lists("Test", metrics) })
}

// lists describes how well a model's lists hold what users chose.
func (p *page) lists(part string, m recommend.Metrics) {
	p.row()
	p.linef("%s", listsSentence(part, m))
	p.table(listsRows(m))
}

func listsSentence(part string, m recommend.Metrics) string {
	return fmt.Sprintf("%s on %s of %s (%d with an unseen label; %d seen before were left out).",
		part, spell.Count(m.Count, "choice"), spell.Count(m.Users, "user"), m.Unseen, m.Repeated)
}

func listsRows(m recommend.Metrics) [][]any {
	return [][]any{
		{"", fmt.Sprint("Recall@", m.Top), fmt.Sprint("NDCG@", m.Top)},
		{"Model", fmt.Sprintf("%.4f", m.Recall), fmt.Sprintf("%.4f", m.NDCG)},
		{"Popularity", fmt.Sprintf("%.4f", m.Popularity.Recall), fmt.Sprintf("%.4f", m.Popularity.NDCG)},
	}
}

// names returns the label and the title of an index of the mode that is ranked.
func (f *recommendFlags) names(i int) (label, shown string) {
	axis := f.model.Axes[f.query.Mode]
	return key(axis, i, f.model.IndexBase), title(axis, i, f.model.IndexBase)
}

func (f *recommendFlags) titled() bool { return len(f.model.Axes[f.query.Mode].Titles) > 0 }

func (f *recommendFlags) save(list *recommend.List) error {
	columns := []tensorio.Column{
		{Name: modeName(f.model.Axes, f.query.Mode), Text: []string{}},
		{Name: "title", Text: []string{}},
		{Name: "score"},
	}
	for _, s := range list.Suggestions {
		label, shown := f.names(s.Index)
		columns[0].Text, columns[1].Text, columns[2].Numbers = append(
			columns[0].Text,
			label,
		), append(
			columns[1].Text,
			shown,
		), append(
			columns[2].Numbers,
			s.Score,
		)
	}
	if !f.titled() {
		columns = slices.Delete(columns, 1, 2)
	}
	return f.saveTable(f.output, "the list", columns...)
}

func (f *recommendFlags) object(list *recommend.List) object {
	suggestions := []object{}
	for _, s := range list.Suggestions {
		label, shown := f.names(s.Index)
		suggestion := object{"label": label, "title": shown, "score": defined(s.Score)}
		if s.Components != nil {
			suggestion["baseline"], suggestion["components"] = s.Baseline, s.Components
		}
		suggestions = append(suggestions, suggestion)
	}
	return object{
		"mode":            f.query.Mode + 1,
		"user_mode":       list.User + 1,
		"left_out":        list.LeftOut,
		"contexts":        list.Contexts,
		"recommendations": suggestions,
	}
}

func (f *recommendFlags) describe(p *page, list *recommend.List) {
	if list.LeftOut > 0 {
		p.linef("Left out: %s already seen, which --include-seen keeps.", spell.Count(list.LeftOut, "label"))
	}
	if list.Contexts > 1 {
		p.linef("Scores are averaged over %d combinations of the other modes.", list.Contexts)
	}
	p.row()
	row := func(place any, label, shown, score, why string) {
		cells := []any{place, label}
		if f.titled() {
			cells = append(cells, shown)
		}
		cells = append(cells, score)
		if f.explain {
			cells = append(cells, why)
		}
		p.row(cells...)
	}
	row("", modeName(f.model.Axes, f.query.Mode), "Title", "Score", "Largest parts")
	var cited []int
	for k, s := range list.Suggestions {
		label, shown := f.names(s.Index)
		why, components := reasons(s)
		row(k+1, label, shown, strconv.FormatFloat(s.Score, 'g', 4, 64), why)
		cited = append(cited, components...)
	}
	slices.Sort(cited)
	if f.explain && cited != nil {
		p.row()
		described := loadings(f.model, f.query.Mode, slices.Max(cited)+1)
		for _, r := range slices.Compact(cited) {
			p.row(fmt.Sprint("Component ", r+1), described[r])
		}
	}
}

// reasons spells the largest parts of a score, and returns their components.
func reasons(s recommend.Suggestion) (string, []int) {
	const shown = 3
	if s.Components == nil {
		return "none: the model is not a plain sum of components", nil
	}
	var words []string
	if s.Baseline != 0 {
		words = append(words, fmt.Sprintf("baseline %.3g", s.Baseline))
	}
	components := leading(mat.NewDense(len(s.Components), 1, s.Components), 1, shown)[0]
	for _, r := range components {
		words = append(words, fmt.Sprintf("component %d %+.2g", r+1, s.Components[r]))
	}
	return strings.Join(words, ", "), components
}
