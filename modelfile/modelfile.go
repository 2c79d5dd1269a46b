// Package modelfile reads and writes models as streams, in the .npz form that the
// command saves. It links none of the readers of tables, so a program that only
// serves a model stays small. Package tensorio does the same for paths.
//
// A model's records of its data (the cells seen, a graph's triples, trips) are a
// second stream, so that the first can be shared.
package modelfile

import (
	"bytes"
	"errors"
	"io"

	"github.com/polyad-go/polyad/internal/base/pool"
	"github.com/polyad-go/polyad/internal/codec/native"
	"github.com/polyad-go/polyad/internal/codec/npy"
	"github.com/polyad-go/polyad/model"
)

// Read returns the model in a stream. If it is a start that leaves modes out,
// their factors are nil. If it was saved without its records, Detached says so.
func Read(r io.Reader) (_ *model.Model, err error) {
	defer pool.Recover(&err)
	archive, err := open(r)
	if err != nil {
		return nil, err
	}
	meta, err := native.ReadMetadata(archive)
	if err != nil {
		return nil, err
	}
	if !native.HoldsModel(archive, meta) {
		return nil, errors.New("it holds data, not a model")
	}
	m, err := native.ReadModel(archive, meta)
	if err != nil {
		return nil, err
	}
	return m, nil
}

// Write saves all of a model but its records.
func Write(w io.Writer, m *model.Model) error {
	if m == nil || len(m.Factors) == 0 {
		return m.Validate()
	}
	return native.WriteModel(w, m)
}

// HasRecords reports whether [WriteRecords] has anything to save.
func HasRecords(m *model.Model) bool { return native.HasRecords(m) }

// WriteRecords saves the records of a model.
func WriteRecords(w io.Writer, m *model.Model) error {
	if !HasRecords(m) {
		return errors.New("the model has no records of its data")
	}
	return native.WriteRecords(w, m)
}

// ReadRecords gives a model from [Read] its records back. It refuses those of
// any other model, and then leaves m as it was.
func ReadRecords(r io.Reader, m *model.Model) error {
	if m == nil || m.Detached == nil {
		return errors.New("the model lacks no records")
	}
	archive, err := open(r)
	if err != nil {
		return err
	}
	whole, err := native.WithRecords(m, archive)
	if err != nil {
		return err
	}
	*m = *whole
	return nil
}

// open takes in the whole stream, since an archive's index is at its end.
func open(r io.Reader) (npy.Archive, error) {
	data, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	return npy.OpenArchive(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))))
}
