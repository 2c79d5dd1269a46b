package polyad

import (
	"cmp"
	"fmt"

	"github.com/polyad-go/polyad/tensor"
	"github.com/polyad-go/polyad/tensorio"
)

func declareWeights(set *optionSet, weights *Source) {
	set.add(weights, "weights",
		"weight each cell's loss by `FILE`, laid out as the data is, or by a long table's FILE:COLUMN")
}

// loadWeights reads a tensor in the shape and order of data, as that was read. The
// cells that it does not list have weight 0.
func (s *session) loadWeights(source Source, data *dataset, r reader) (tensor.Tensor, error) {
	var column string
	source.Path, column = tensorio.SplitPath(source.Path)
	o, err := r.companionOptions(source, data)
	if err != nil {
		return nil, err
	}
	o.Missing = nil
	o.Var = ""
	o.Value = cmp.Or(column, o.Value)
	o.DefaultAbsent = tensorio.AbsentZero
	var in *tensorio.Input
	if r.shared {
		in, err = s.readShards([]string{source.Path}, o)
	} else {
		in, err = s.readBesideData(source, o)
	}
	if err == nil && in.Tensor == nil {
		err = notData(source)
	}
	if err != nil {
		return nil, fmt.Errorf("`weights`: %w", err)
	}
	return in.Tensor, nil
}
