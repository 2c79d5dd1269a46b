package polyad

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/recommend"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

// Recommend lists the best labels of a mode for a user, as the table "output". Its
// details are a *recommend.List, or with Test recommend.Metrics.
type Recommend struct {
	Model Source
	// Mode is the one whose labels are ranked.
	Mode Mode
	// For gives the user and any context, each element as MODE=LABEL.
	For []string
	// Rated describes a new user, each element as LABEL=VALUE or, for a click, LABEL.
	Rated       []string
	Top         *int
	Explain     bool
	IncludeSeen bool
	User        Mode
	Seen        Source
	// Reading describes Test and Seen.
	Reading
	Output string
	Test   Source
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
	set.add(&r.Rated, "rated", "a new user's rating as `LABEL=VALUE`, or a click as LABEL").repeatable()
	set.add(&r.Top, "top", "list `N` labels").byDefault(recommend.DefaultTop).atLeast(1)
	set.add(&r.Explain, "explain", "show the components behind each score")
	set.add(&r.IncludeSeen, "include-seen", "keep the labels that the user has seen")
	set.add(&r.User, "user", "the `MODE` of the users (default the first or the largest that is not a time)")
	set.add(&r.Seen, "seen", "take what was seen from the data in `FILE`, not from the model")
	r.Reading.declare(set)
	set.group = GroupOutput
	set.output(&r.Output, "output", "save the list as a table in `FILE`")
	set.add(&r.Test, "test", "score every user's list on the cells in `FILE`")
}

func (r *Recommend) check(set *optionSet) error {
	switch {
	case r.Test.given():
		return set.refuse("one list, not `test`", "for", "rated", "explain", "include-seen", "output")
	case !r.Seen.given():
		return set.refuseInput("the files of `test` and `seen`", "axis")
	}
	return nil
}

func (r *Recommend) run(ctx context.Context, s *session) error {
	if err := r.check(s.options); err != nil {
		return err
	}
	m, err := s.loadModel(r.Model, r.Axis...)
	if err != nil {
		return err
	}
	cells := reader{Reading: r.Reading, like: m}
	cells.Axis = nil // those were for the model
	if err := r.readSeen(s, m, cells); err != nil {
		return err
	}
	query, err := r.query(m)
	if err != nil {
		return err
	}
	if r.Test.given() {
		if err := m.CheckRecords(); err != nil {
			return fmt.Errorf("%s: %w", r.Model, err)
		}
		return r.evaluate(ctx, s, m, query, cells)
	}
	list, err := recommend.Top(m, query)
	if err != nil {
		return err
	}
	s.result.Details = list
	shown := &shownList{List: list, model: m, mode: query.Mode, explain: r.Explain}
	if err := s.saveTable("output", "the list", shown.columns()); err != nil {
		return err
	}
	s.summarise(shown.facts(), shown.describe)
	return nil
}

func (r *Recommend) readSeen(s *session, m *model.Model, cells reader) error {
	if !r.Seen.given() {
		if m.Seen == nil && m.CheckRecords() == nil && !r.IncludeSeen {
			s.warnf("%s does not say which cells were seen, so none is left out; give the data with `seen`", r.Model)
		}
		return nil
	}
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

func (r *Recommend) evaluate(ctx context.Context, s *session, m *model.Model, q recommend.Query, cells reader) error {
	if hidden := m.Treatment().Hidden; m.ZerosKnown && filepath.Base(hidden) == filepath.Base(r.Test.String()) {
		return usagef("`test`: the fit hid the cells of %s, which told them from the zeros and flatters their "+
			"places; fit without `test`, or by complete", r.Test)
	}
	o, err := cells.options()
	if err != nil {
		return err
	}
	test, err := s.loadCells(r.Test, o)
	if err != nil {
		return err
	}
	metrics, err := recommend.Evaluate(ctx, m, test.Cells, q)
	if err != nil {
		return fmt.Errorf("%s: %w", r.Test, err)
	}
	s.result.Details = metrics
	s.summarise(object{"mode": q.Mode + 1, "test": metrics}, func(p *page) { p.lists("Test", metrics) })
	return nil
}
