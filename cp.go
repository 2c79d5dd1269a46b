package polyad

import (
	"context"
	"strings"

	"github.com/polyad-go/polyad/cp"
	"github.com/polyad-go/polyad/model"
)

// CP fits a CP (PARAFAC) model. Its details are a *cp.Result.
type CP struct {
	Data Source
	// Shards lists further .tns or Parquet files that hold more of the same tensor.
	Shards []string
	Rank   Rank
	Fitting
	Refitting
	Reading
	Saving
	Resampling
}

var cpCommand = Command{
	Name:    "cp",
	Purpose: "Fit a CP (PARAFAC) model",
	Description: "Fit a CP (PARAFAC) model: a sum of R components, each a weight times one vector for every mode. " +
		"The summary shows where each component is largest in each mode.\n\n" +
		"Missing cells are left out of the fit. The methods are " + methodNames() + ".\n\n" +
		"With `output=NAME.npz`, an interrupted fit is kept in NAME.partial.npz for `resume`.",
	New: func() Request { return new(CP) },
}

func methodNames() string {
	var names []string
	for _, method := range cp.Methods() {
		names = append(names, string(method))
	}
	return strings.Join(names, ", ")
}

func (r *CP) declare(set *optionSet) {
	declareData(set, &r.Data)
	declareShards(set, &r.Shards)
	r.Rank.declare(set)
	r.Fitting.declare(set)
	r.Refitting.declare(set)
	r.Reading.declare(set)
	r.Saving.declare(set)
	r.Resampling.declare(set, "the first")
}

func declareData(set *optionSet, data *Source) {
	set.argument(data, "data", "the tensor, matrix or table").required()
}

func declareShards(set *optionSet, shards *[]string) {
	set.argument(shards, "shards", "further .tns or Parquet files that hold more of the same tensor")
}

func (r *CP) run(ctx context.Context, s *session) error {
	if err := r.requireRank(r.Rank, r.Saving); err != nil {
		return err
	}
	j := s.newFitJob(r.Data, r.Reading, r.Saving, r.Threads)
	j.reader.shards = r.Shards
	if err := j.readInPlace(model.CP); err != nil {
		return err
	}
	fit := cpFit{
		rank:       r.Rank,
		given:      r.Fitting,
		resampling: r.Resampling,
		refitting:  &r.Refitting,
		defaults:   r.defaultsFor(j),
	}
	return fit.run(ctx, j)
}
