package polyad

import (
	"context"
	"fmt"
	"slices"

	"github.com/polyad-go/polyad/internal/base/spell"
	"github.com/polyad-go/polyad/kg"
	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

// KG learns a knowledge graph's embeddings from triples or, if Data is a model, uses
// them. Its details are a *kg.Result, a query's []kg.Answer, a fact's kg.FactScore, a
// file's []kg.FactScore, or a test's *kg.Metrics. The table "output" holds a file's scores.
type KG struct {
	Data Source
	// The query, for a model.
	Head, Tail, Relation string
	Time                 string
	Top                  *int
	New                  bool
	// Facts holds triples for a model to score.
	Facts Source
	// Seen holds the training triples, for a model that lacks its records.
	Seen Source

	Score      model.Kind
	Rank       *int
	N3, Step   *float64
	Smoothness *float64
	Batch      *int
	Negatives  *int
	Patience   *int
	Control
	Valid Source
	Reading
	Saving
}

var kgCommand = Command{
	Name:    "kg",
	Purpose: "Predict the missing links of a knowledge graph",
	Description: "Learn ComplEx or CP embeddings from a table of head, relation and tail, stopping when the MRR of " +
		"the validation triples no longer rises. A fourth column is the time, and makes the model TNTComplEx.\n\n" +
		"Given the saved model instead, find whichever of `head`, `relation` and `tail` is left out, score the " +
		"fact that all three name, score a file of `facts`, or rank `test` triples.\n\n" +
		"MRR and Hits@k are filtered and cover both directions. Ties count against the model, and a triple with " +
		"a name that training lacks counts as a miss.",
	New: func() Request { return new(KG) },
}

const usualAnswers = 10

var queryOptions = []string{"head", "tail", "relation", "time", "top", "new"}

func (r *KG) declare(set *optionSet) {
	set.argument(&r.Data, "data", "the training triples, or a model").required()
	set.add(&r.Head, "head", "the `ENTITY` at the head of a query to MODEL")
	set.add(&r.Tail, "tail", "the `ENTITY` at its tail")
	set.add(&r.Relation, "relation", "the `NAME` of its relation")
	set.add(&r.Time, "time", "its date or other `TIME`, for a model of dated facts (default the mean over all times)")
	set.add(&r.Top, "top", "give the best `N` answers, or all for 0").byDefault(usualAnswers).atLeast(0)
	set.add(&r.New, "new", "leave out the answers that the training triples hold")
	set.add(&r.Facts, "facts", "score each triple in `FILE` under MODEL")
	set.add(&r.Seen, "seen", "take MODEL's training triples from `FILE`, not from the records beside it")
	r.declareTraining(set)
	set.group = GroupInput
	set.add(&r.Valid, "valid", "the validation triples' `FILE` (default a twentieth of TRAIN, or none with `tol=0`)")
	set.borrow(r.Reading.declare, "modes", "header", "totals", "separator", "sheet", "encoding", "date-order")
	set.borrow(r.Saving.declare, "output", "test", "checkpoint", "resume", "replay")
	set.reword("modes", "the `COLUMNS` of head, relation, tail and any time, by name or number; the rest are left out")
	set.reword("output",
		"save the model in `FILE`, which ends in .npz, and its triples beside it; or the table of scores of `facts`")
	set.reword("test", "rank the triples in `FILE`, which training does not see")
}

func (r *KG) declareTraining(set *optionSet) {
	set.group = GroupFitting
	addChoice(set, &r.Score, "score", "the kind of model (default complex)", model.ComplEx, model.CP)
	set.add(&r.Rank, "rank", "the number `R` of components, which for ComplEx are complex "+
		"(default 100, or 256 with times)").atLeast(1)
	set.add(&r.N3, "n3",
		"the `WEIGHT` of the N3 penalty (default by the graph's size, and lowered while that gains)").atLeast(0)
	set.add(&r.Smoothness, "smoothness", "the `WEIGHT` of the penalty on change from one time to the next").
		byDefault(kg.DefaultSmoothness).atLeast(0)
	set.add(&r.Step, "step", "Adagrad's learning `RATE`").byDefault(kg.DefaultStep).positive()
	set.add(&r.Batch, "batch", "take `N` questions a step; each is an entity and a relation with their answers").
		byDefault(kg.DefaultBatch).atLeast(1)
	set.add(&r.Negatives, "negatives",
		"sample `N` wrong answers a step; 0 takes all "+
			"(default all, or 4096 above 100,000 entities, or with times 768 above 2,000)").atLeast(0)
	r.declareWith(set, kg.DefaultTol, kg.DefaultMaxIter)
	set.reword("tol", "stop when the MRR gains less than this `SHARE`; 0 runs all of `max-iter`").
		byDefault(kg.DefaultTol)
	set.reword("max-iter", "run at most `N` epochs").byDefault(kg.DefaultMaxIter)
	set.add(&r.Patience, "patience", "measure the gain of `tol` over `N` epochs").
		byDefault(kg.DefaultPatience).atLeast(1)
}

func (r *KG) run(ctx context.Context, s *session) error {
	if r.Data.isModel() {
		return r.use(ctx, s)
	}
	if err := s.options.refuse("a saved model", "seen", "facts"); err != nil {
		return err
	}
	return r.train(ctx, s)
}

// loadTriples is session.load for a graph.
func (r *KG) loadTriples(s *session, source Source) (*tensorio.Input, error) {
	if !source.needsReader() {
		d, err := s.loadTensor(source, reader{threads: r.Threads})
		if err != nil {
			return nil, err
		}
		return d.Input, nil
	}
	o, err := (&reader{Reading: r.Reading, threads: r.Threads}).options()
	if err != nil {
		return nil, err
	}
	in, err := tensorio.LoadTriples(source.locate(o))
	if err == nil {
		s.announce(source.String(), in)
	}
	return in, err
}

// heldOutTriples are those for validation and for the test. Either may be nil.
type heldOutTriples struct{ valid, test tensor.Tensor }

func (r *KG) loadHeldOut(s *session) (held heldOutTriples, err error) {
	load := func(source Source) (tensor.Tensor, error) {
		if !source.given() {
			return nil, nil
		}
		in, err := r.loadTriples(s, source)
		if err != nil {
			return nil, err
		}
		return in.Tensor, nil
	}
	held.valid, err = load(r.Valid)
	if err == nil {
		held.test, err = load(r.Test)
	}
	return held, err
}

// evaluate returns nil if there is no test.
func (h heldOutTriples) evaluate(ctx context.Context, m *model.Model, threads int) (*kg.Metrics, error) {
	if h.test == nil {
		return nil, nil
	}
	metrics, err := kg.Evaluate(ctx, m, h.test, kg.EvaluateOptions{Known: h.valid, Threads: threads})
	if err != nil {
		return nil, err
	}
	return &metrics, nil
}

// addRankings adds the figures that are not nil to the findings, and returns warnings
// of what flatters or lowers them.
func (r *KG) addRankings(f *findings, valid, test *kg.Metrics) (warnings []string) {
	facts := object{}
	var rows [][]any
	add := func(name string, source Source, m *kg.Metrics) {
		if m == nil {
			return
		}
		facts[name] = m
		warnings = append(warnings, rankingWarnings(source, m)...)
		row := []any{name, m.Count}
		for _, figure := range []float64{m.MRR, m.Hits1, m.Hits3, m.Hits10} {
			row = append(row, fmt.Sprintf("%.4f", figure))
		}
		rows = append(rows, row)
	}
	add("valid", r.Valid, valid)
	add("test", r.Test, test)
	f.add(facts, func(p *page) {
		if rows != nil {
			p.gap()
			p.row("Filtered", "Triples", "MRR", "Hits@1", "Hits@3", "Hits@10")
			p.table(rows)
		}
	}, nil)
	return warnings
}

// What some of a file's triples may do.
const (
	unseenNames  = "name an entity or relation that training lacks"
	outsideTimes = "are dated outside the training times, and take the nearest"
)

func rankingWarnings(source Source, m *kg.Metrics) []string {
	warning := func(count int, what string) []string { return countWarning(source, count, m.Count, what) }
	return slices.Concat(
		warning(m.Unseen, unseenNames+", and count as misses"),
		warning(m.OutsideTimes, outsideTimes),
		warning(m.InTraining, "are also in the training data, which flatters the figures"),
		warning(m.InValidation, "are also in `valid`, which chose the model, and that flatters the figures"),
	)
}

// countWarning says what some of a file's triples do. It returns nothing if none does.
func countWarning(source Source, count, all int, what string) []string {
	if count == 0 || !source.given() {
		return nil
	}
	return []string{fmt.Sprintf("%s: %d of %s %s", source, count, spell.Count(all, "triple"), what)}
}
