package polyad

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/recommend"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

// Recommend lists the best labels of a mode for a user, or for all, as the table
// "output". Its details are a *recommend.List, with Test recommend.Metrics, and with
// All nil. A program that makes many lists keeps a [recommend.Recommender] instead.
type Recommend struct {
	Model Source
	// Mode is the one whose labels are ranked.
	Mode Mode
	// For gives the user and any context, each element as MODE=LABEL.
	For []string
	// Rated gives fresh values, each element as LABEL=VALUE or, for a click, LABEL.
	Rated []string
	All   bool
	// Like asks for the labels nearest to one, as MODE=LABEL.
	Like string
	// Only and Except list labels, and OnlyIn and ExceptIn name tables of more.
	Only, Except     []string
	OnlyIn, ExceptIn string
	Top              *int
	Explain          bool
	IncludeSeen      bool
	User             Mode
	Seen             Source
	// Reading describes Test and Seen.
	Reading
	Output    string
	Test      Source
	InContext bool
}

var recommendCommand = Command{
	Name:    "recommend",
	Purpose: "List the best labels of a mode that a user has not seen",
	Description: "List the labels of one mode that a model scores highest, given labels of others. What the user " +
		"has seen in any context is left out, as is the user in a network. Modes that are not given are " +
		"averaged over the combinations that occur in the data.\n\n" +
		"With `test`, make a list for every user and score the lists by recall and NDCG, beside those of the " +
		"most popular labels. The input options describe the files of `test` and `seen`.",
	New: func() Request { return new(Recommend) },
}

func (r *Recommend) declare(set *optionSet) {
	declareModel(set, &r.Model)
	set.add(&r.Mode, "mode",
		"the `MODE` whose labels are ranked (default the first that is not given, after the users')")
	set.add(&r.For, "for", "the user or a context, as `MODE=LABEL`").repeatable()
	set.add(&r.Rated, "rated", "a new or known user's fresh rating as `LABEL=VALUE`, or a click as LABEL").repeatable()
	set.add(&r.All, "all", "make every user's list, as rows of user, item, place and score")
	set.add(&r.Like, "like", "list the labels that are nearest to `MODE=LABEL`")
	set.add(&r.Only, "only", "list none but these `LABELS`")
	set.table(&r.OnlyIn, "only-in", "list none but the labels in `FILE[:COLUMN]`")
	set.add(&r.Except, "except", "never list these `LABELS`")
	set.table(&r.ExceptIn, "except-in", "never list the labels in `FILE[:COLUMN]`")
	set.add(&r.Top, "top", "list `N` labels").byDefault(recommend.DefaultTop).atLeast(1)
	set.add(&r.Explain, "explain", "show the components behind each score")
	set.add(&r.IncludeSeen, "include-seen", "keep the labels that the user has seen")
	set.add(&r.User, "user", "the `MODE` of the users (default the first or the largest that is not a time)")
	set.add(&r.Seen, "seen", "take what was seen from the data in `FILE`, not from the model")
	r.Reading.declare(set)
	set.withhold("min-cells")
	set.group = GroupOutput
	set.output(&r.Output, "output", "save the list as a table in `FILE`")
	set.add(&r.Test, "test", "score every user's list on the cells in `FILE`")
	set.add(&r.InContext, "in-context", "with `test`, rank each distinct row in its own context")
}

func (r *Recommend) check(set *optionSet) error {
	if r.Test.given() {
		return set.refuse("lists, not `test`", "for", "rated", "all", "like", "only", "only-in", "except", "except-in",
			"explain", "include-seen", "output")
	}
	err := set.refuse("`test`", "in-context")
	if !r.Seen.given() {
		err = cmp.Or(err, set.refuseInput("the files of `test` and `seen`", "axis"))
	}
	switch {
	case r.Like != "":
		return cmp.Or(err,
			set.refuse("users' lists, not `like`", "for", "rated", "all", "mode", "explain", "include-seen", "seen"))
	case r.All:
		return cmp.Or(err, set.refuse("one list, not `all`", "rated", "explain"))
	}
	return err
}

func (r *Recommend) run(ctx context.Context, s *session) error {
	if err := cmp.Or(r.check(s.options), s.checkTableOutput(r.Output, 1, 1)); err != nil {
		return err
	}
	m, err := r.load(s)
	if err != nil {
		return err
	}
	recommender, request, err := r.prepare(s, m)
	if err != nil {
		return err
	}
	switch {
	case r.Test.given():
		return r.evaluate(ctx, s, m, recommender)
	case r.All:
		return r.listAll(ctx, s, m, recommender, request)
	}
	return r.listOne(s, m, recommender, request)
}

// load returns the model, with what it has seen.
func (r *Recommend) load(s *session) (*model.Model, error) {
	oneList := !r.All && !r.Test.given()
	m, err := s.loadModelBy(r.Model, reader{Reading: Reading{Axis: r.Axis}, deferRecords: oneList && !r.Seen.given()})
	if err != nil {
		return nil, err
	}
	if r.Seen.given() {
		return m, r.readSeen(s, m)
	}
	if m.Seen == nil && m.CheckRecords() == nil && !r.IncludeSeen && r.Like == "" {
		s.warnf("%s does not say which cells were seen, so none is left out; give the data with `seen`", r.Model)
	}
	return m, nil
}

// cellReader reads the files of test and seen.
func (r *Recommend) cellReader(m *model.Model) reader {
	cells := reader{Reading: r.Reading, like: m, besideData: true}
	cells.Axis = nil // those were for the model
	return cells
}

func (r *Recommend) readSeen(s *session, m *model.Model) error {
	cells := r.cellReader(m)
	cells.defaultAbsent = tensorio.AbsentMissing
	if m.ZerosKnown {
		cells.defaultAbsent = tensorio.AbsentZero
	}
	d, err := s.loadTensor(r.Seen, cells)
	if err != nil {
		return err
	}
	x := d.Tensor
	if m.Treatment().Mirrored && m.Run.United != nil {
		x, _, err = tensor.Symmetrize(x, m.Run.United)
		if err != nil {
			return fmt.Errorf("%s: %w", r.Seen, err)
		}
	}
	return m.Remember(x)
}

func (r *Recommend) evaluate(ctx context.Context, s *session, m *model.Model, by *recommend.Recommender) error {
	if err := m.CheckRecords(); err != nil {
		return fmt.Errorf("%s: %w", r.Model, err)
	}
	if hidden := m.Treatment().Hidden; m.ZerosKnown && filepath.Base(hidden) == filepath.Base(r.Test.String()) {
		return usagef("`test`: the fit hid the cells of %s, which told them from the zeros and flatters their "+
			"places; fit without `test`, or by complete", r.Test)
	}
	cells := r.cellReader(m)
	o, err := cells.options()
	if err != nil {
		return err
	}
	file, err := s.loadTestCells(r.Test, o)
	if err != nil {
		return err
	}
	test := recommend.Test{Cells: file.Cells, Keys: file.Keys, Top: valueOr(r.Top, 0), InContext: r.InContext}
	metrics, err := by.Evaluate(ctx, test)
	if errors.Is(err, recommend.ErrNoHits) {
		s.warnf("%s: %v", r.Test, err)
	} else if err != nil {
		return fmt.Errorf("%s: %w", r.Test, err)
	}
	s.result.Details = metrics
	_, item := by.Modes()
	s.summarise(object{"mode": item + 1, "test": metrics}, func(p *page) { p.lists("Test", metrics) })
	return nil
}
