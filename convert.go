package polyad

import (
	"context"

	"github.com/polyad-go/polyad/model"
	"github.com/polyad-go/polyad/tensorio"
)

// Convert rewrites a tensor or a model in another format.
type Convert struct {
	Data   Source
	Output string
	Reading
	Storage tensorio.WriteOptions
}

var convertCommand = Command{
	Name:    "convert",
	Purpose: "Rewrite a tensor or a model in another format",
	Description: "Rewrite a tensor or a model in the format that the output's extension names. A further .gz or " +
		".zst compresses it, and a model's output with no extension is a folder of CSV.",
	New: func() Request { return new(Convert) },
}

func (r *Convert) declare(set *optionSet) {
	set.argument(&r.Data, "data", "the tensor, table or model").required()
	set.argument(&r.Output, "output", "the file or folder to write").required()
	r.Reading.declare(set)
	declareStorage(set, &r.Storage)
}

func (r *Convert) run(_ context.Context, s *session) error {
	if err := r.checkOutput(s); err != nil {
		return err
	}
	d, err := s.load(r.Data, reader{Reading: r.Reading})
	switch {
	case err != nil:
	case d.Model == nil:
		err = s.saveTensor(r.Output, d.Tensor, countingFrom(d.IndexBase, r.Output, r.Storage))
	case r.Storage != usualStorage:
		err = usagef("%s holds a model, and the output options are for tensors", r.Data)
	default:
		err = s.saveModel(r.Output, d.Model)
	}
	if err != nil {
		return err
	}
	s.summarise(object{"format": d.Format, "output": r.Output}, nil)
	return nil
}

// checkOutput refuses an output that could take neither a tensor nor a model.
func (r *Convert) checkOutput(s *session) error {
	asTensor := s.checkTensorOutput(r.Output, anyTensor, r.Storage)
	asModel := s.checkModelOutput(r.Output, anyModel(model.CP))
	switch {
	case asTensor == nil || asModel == nil:
		return nil
	case extensionOf(r.Output) == "": // only a model is saved as a folder
		return asModel
	}
	return asTensor
}
